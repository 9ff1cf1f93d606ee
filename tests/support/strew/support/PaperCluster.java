package strew.support;

import static java.util.stream.Collectors.toList;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.DFSTestUtil;
import org.apache.hadoop.hdfs.protocol.DatanodeID;
import org.apache.hadoop.hdfs.security.token.block.ExportedBlockKeys;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockManagerTestUtil;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeStorageInfo;
import org.apache.hadoop.hdfs.server.common.StorageInfo;
import org.apache.hadoop.hdfs.server.namenode.EditLogFileOutputStream;
import org.apache.hadoop.hdfs.server.namenode.NameNode;
import org.apache.hadoop.hdfs.server.protocol.DatanodeCommand;
import org.apache.hadoop.hdfs.server.protocol.DatanodeRegistration;
import org.apache.hadoop.hdfs.server.protocol.DatanodeStorage;
import org.apache.hadoop.hdfs.server.protocol.HeartbeatResponse;
import org.apache.hadoop.hdfs.server.protocol.SlowDiskReports;
import org.apache.hadoop.hdfs.server.protocol.SlowPeerReports;
import org.apache.hadoop.hdfs.server.protocol.StorageReport;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.apache.hadoop.net.StaticMapping;
import org.apache.hadoop.util.ExitUtil;
import org.apache.hadoop.util.Time;
import org.apache.hadoop.util.VersionInfo;

/**
 * A real NameNode whose DataNodes exist only on paper: they register and send heartbeats but hold
 * no data, so there can be thousands. Tests call the policy directly.
 *
 * <p>Each VM has a loopback address of its own, to which nothing connects. Heartbeats come only
 * when asked for.
 */
public final class PaperCluster extends Cluster {
  private static final int PORT = 9866;

  static {
    DefaultMetricsSystem.setMiniClusterMode(true);
    EditLogFileOutputStream.setShouldSkipFsyncForTesting(true);
    ExitUtil.disableSystemExit();
  }

  private final NameNode nameNode;
  private final Map<Vm, DatanodeRegistration> registrations = new ConcurrentHashMap<>();
  private final Set<Vm> live = ConcurrentHashMap.newKeySet();
  private final ScheduledExecutorService pulse = Executors.newSingleThreadScheduledExecutor();
  private volatile BiConsumer<Vm, DatanodeCommand> commands = (vm, command) -> {};

  private PaperCluster(Layout layout, Setup setup) throws IOException {
    super(layout, setup, "paper.properties");
    Configuration conf = daemonConf();
    conf.set("dfs.namenode.name.dir", file("name").toUri().toString());
    try {
      nameNode =
          files.start(
              () -> {
                DFSTestUtil.formatNameNode(conf);
                return new NameNode(conf);
              });
    } catch (IOException | RuntimeException e) {
      files.close();
      throw e;
    }
  }

  /** Starts a NameNode, and has every VM of the layout join. */
  public static PaperCluster start(Layout layout, Setup setup) throws IOException {
    PaperCluster cluster = empty(layout, setup);
    layout.forEach(cluster::join);
    if (layout.stream().anyMatch(vm -> vm.upgradeDomain() != null)) {
      cluster.refreshNodes();
    }
    return cluster;
  }

  /** Starts a NameNode that none of the VMs has joined yet. */
  public static PaperCluster empty(Layout layout, Setup setup) throws IOException {
    return new PaperCluster(layout, setup);
  }

  /** The VM's address. */
  public static String address(Vm vm) {
    return "127.1." + vm.number() / 250 + "." + (vm.number() % 250 + 1);
  }

  @Override
  public NameNode nameNode() {
    return nameNode;
  }

  @Override
  public DatanodeID id(Vm vm) {
    return registration(vm);
  }

  /** Registers the VM, or registers it again, where it now says it is, and sends a heartbeat. */
  public void join(Vm vm) {
    register(vm);
    heartbeat(vm);
  }

  /** Registers the VM. The NameNode knows no storage of a new one until its first heartbeat. */
  public void register(Vm vm) {
    StaticMapping.addNodeToRack(vm.name(), location(vm));
    try {
      nameNode.getRpcServer().registerDatanode(registration(vm));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    live.add(vm);
  }

  /** Has the VM come back with wiped disks: a new DataNode at the old address. */
  public void reinstall(Vm vm) {
    registrations.remove(vm);
    join(vm);
  }

  /** Reports the VM's disks, free space and load as they now stand. */
  public void heartbeat(Vm vm) {
    heartbeat(vm, SlowPeerReports.EMPTY_REPORT);
  }

  /** The same, with the VM's complaints about slow peers. */
  public void heartbeat(Vm vm, SlowPeerReports slowPeers) {
    DatanodeRegistration registration = registration(vm);
    StorageReport[] reports = new StorageReport[vm.disks().size()];
    long used = vm.diskSize() - vm.free();
    for (int i = 0; i < reports.length; i++) {
      DatanodeStorage disk = disk(vm, i);
      reports[i] = new StorageReport(disk, false, vm.diskSize(), used, vm.free(), used, 0);
    }
    try {
      HeartbeatResponse response =
          nameNode
              .getRpcServer()
              .sendHeartbeat(
                  registration,
                  reports,
                  0,
                  0,
                  0,
                  vm.load(),
                  0,
                  null,
                  false,
                  slowPeers,
                  SlowDiskReports.EMPTY_REPORT);
      Stream.of(response.getCommands()).forEach(command -> commands.accept(vm, command));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Sends one heartbeat from each live VM. */
  public void heartbeats() {
    live.forEach(this::heartbeat);
  }

  /** From now on each live VM sends a heartbeat every three seconds, spread over that time. */
  public void keepBeating() {
    int slices = 100;
    AtomicInteger tick = new AtomicInteger();
    pulse.scheduleAtFixedRate(
        () -> {
          for (int i = tick.getAndIncrement() % slices; i < layout().size(); i += slices) {
            if (live.contains(vm(i))) {
              heartbeat(vm(i));
            }
          }
        },
        0,
        3000 / slices,
        TimeUnit.MILLISECONDS);
  }

  /** Ends the VMs' heartbeats, and has the NameNode declare them dead. */
  public void kill(Collection<Vm> vms) {
    live.removeAll(vms);
    declareDead(vms);
  }

  /** Has the NameNode notice that the VMs' last heartbeats came this long ago. */
  public void silence(Collection<Vm> vms, Duration ago) {
    vms.forEach(vm -> node(vm).setLastUpdateMonotonic(Time.monotonicNow() - ago.toMillis()));
    BlockManagerTestUtil.checkHeartbeat(blockManager());
  }

  /** Has the NameNode expect one more block on each VM, as it does after choosing it. */
  public void scheduleBlockOn(List<Vm> vms) {
    storages(vms).forEach(DatanodeStorageInfo::incrementBlocksScheduled);
  }

  /** Begins a request for this many replicas. */
  public Request replicas(int count) {
    return new Request(this, policy(), count);
  }

  /** Begins a request for this many erasure-coded pieces. */
  public Request pieces(int count) {
    return new Request(this, stripedPolicy(), count);
  }

  /** A block that lies on these VMs. */
  public StoredBlock block(List<Vm> holders) {
    return new StoredBlock(this, policy(), holders);
  }

  /** A block that lies on the VMs with these numbers. */
  public StoredBlock block(int... holders) {
    return block(vms(holders));
  }

  /** An erasure-coded group that lies on these VMs. */
  public StoredBlock group(List<Vm> holders) {
    return new StoredBlock(this, stripedPolicy(), holders);
  }

  /** The VMs with these numbers. */
  public List<Vm> vms(int... numbers) {
    return IntStream.of(numbers).mapToObj(this::vm).collect(toList());
  }

  /** The storages that hold the replicas: of the placement's types, or else each VM's first. */
  public List<DatanodeStorageInfo> storages(List<Vm> holders) {
    Placement placement =
        holders instanceof Placement ? (Placement) holders : Placement.of(holders);
    List<DatanodeStorageInfo> storages = new ArrayList<>();
    for (int i = 0; i < placement.size(); i++) {
      Vm vm = placement.get(i);
      storages.add(
          node(vm)
              .getStorageInfo(
                  id(vm).getDatanodeUuid() + "-" + vm.disks().indexOf(placement.types().get(i))));
    }
    return storages;
  }

  /** The VMs and types of these storages. */
  public Placement placement(List<DatanodeStorageInfo> storages) {
    DatanodeStorageInfo[] array = storages.toArray(new DatanodeStorageInfo[0]);
    return placement(
        DatanodeStorageInfo.toDatanodeInfos(array), DatanodeStorageInfo.toStorageTypes(array));
  }

  @Override
  void stopDaemons() {
    pulse.shutdownNow();
    nameNode.stop();
    nameNode.join();
  }

  /** Has this function carry out the commands that heartbeats bring back. */
  void onCommand(BiConsumer<Vm, DatanodeCommand> obey) {
    commands = obey;
  }

  DatanodeStorage disk(Vm vm, int index) {
    return new DatanodeStorage(
        id(vm).getDatanodeUuid() + "-" + index,
        DatanodeStorage.State.NORMAL,
        vm.disks().get(index));
  }

  DatanodeRegistration registration(Vm vm) {
    return registrations.computeIfAbsent(
        vm,
        absent ->
            new DatanodeRegistration(
                new DatanodeID(
                    address(vm), vm.name(), UUID.randomUUID().toString(), PORT, 9864, 0, 9867),
                new StorageInfo(nameNode.getFSImage().getStorage()),
                new ExportedBlockKeys(),
                VersionInfo.getVersion()));
  }
}
