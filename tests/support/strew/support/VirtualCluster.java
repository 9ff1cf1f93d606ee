package strew.support;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static strew.support.Eventually.eventually;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.StorageType;
import org.apache.hadoop.hdfs.DFSTestUtil;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.MiniDFSNNTopology;
import org.apache.hadoop.hdfs.protocol.DatanodeID;
import org.apache.hadoop.hdfs.protocol.ErasureCodingPolicy;
import org.apache.hadoop.hdfs.protocol.HdfsConstants;
import org.apache.hadoop.hdfs.server.balancer.BalancerAccess;
import org.apache.hadoop.hdfs.server.balancer.ExitStatus;
import org.apache.hadoop.hdfs.server.balancer.NameNodeConnector;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeStorageInfo;
import org.apache.hadoop.hdfs.server.blockmanagement.PolicyAccess;
import org.apache.hadoop.hdfs.server.common.HdfsServerConstants;
import org.apache.hadoop.hdfs.server.datanode.DataNode;
import org.apache.hadoop.hdfs.server.datanode.fsdataset.FsDatasetSpi;
import org.apache.hadoop.hdfs.server.datanode.fsdataset.impl.FsVolumeImpl;
import org.apache.hadoop.hdfs.server.mover.Mover;
import org.apache.hadoop.hdfs.server.namenode.NameNode;
import org.apache.hadoop.hdfs.server.namenode.ha.HATestUtil;
import org.apache.hadoop.hdfs.server.namenode.sps.StoragePolicySatisfier;
import org.apache.hadoop.hdfs.server.sps.ExternalSPSContext;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.io.erasurecode.ECSchema;
import org.apache.hadoop.util.Tool;

/**
 * A MiniDFSCluster of VMs on hosts in racks, with small blocks and fast heartbeats.
 *
 * <p>Every DataNode has the client's address, so the NameNode takes a random one for each block's
 * writer.
 */
public final class VirtualCluster extends Cluster {
  /** The size of a block, and of a piece of an erasure-coded group. */
  public static final int BLOCK_SIZE = 16384;

  private static final int MOST_DISKS = 4;

  /** More bytes than any disk has. */
  private static final long FILLING = 1L << 55;

  private final MiniDFSCluster mini;
  private final DistributedFileSystem fs;
  private final Map<Vm, DataNode> dataNodes = new HashMap<>();
  private final Map<Vm, MiniDFSCluster.DataNodeProperties> stopped = new HashMap<>();
  private final Map<String, Integer> lengths = new ConcurrentHashMap<>();
  private final Configuration startedWith = daemonConf();
  private volatile int active;

  private VirtualCluster(Layout layout, Setup setup, boolean standby) throws IOException {
    super(layout, setup, "virtual.properties");
    MiniDFSCluster.Builder builder =
        new MiniDFSCluster.Builder(startedWith, file("dfs").toFile())
            .numDataNodes(0)
            .storagesPerDatanode(MOST_DISKS);
    if (standby) {
      builder.nnTopology(MiniDFSNNTopology.simpleHATopology());
    }
    mini = files.start(builder::build);
    if (standby) {
      mini.transitionToActive(active);
    }
    fs = client(standby);
    join(layout);
  }

  /** Starts a NameNode, and a DataNode for each VM. */
  public static VirtualCluster start(Layout layout, Setup setup) throws IOException {
    return new VirtualCluster(layout, setup, false);
  }

  /** The same, with a second NameNode on standby. */
  public static VirtualCluster startWithStandby(Layout layout, Setup setup) throws IOException {
    return new VirtualCluster(layout, setup, true);
  }

  public MiniDFSCluster mini() {
    return mini;
  }

  public DistributedFileSystem fs() {
    return fs;
  }

  @Override
  public NameNode nameNode() {
    return mini.getNameNode(active);
  }

  @Override
  public DatanodeID id(Vm vm) {
    return dataNodes.get(vm).getDatanodeId();
  }

  /** Starts DataNodes for VMs that were added to the layout. */
  public void join(List<Vm> vms) throws IOException {
    int before = mini.getDataNodes().size();
    mini.startDataNodes(
        startedWith,
        vms.size(),
        vms.stream()
            .map(vm -> vm.disks().toArray(new StorageType[0]))
            .toArray(StorageType[][]::new),
        true,
        null,
        vms.stream().map(this::location).toArray(String[]::new),
        vms.stream().map(Vm::name).toArray(String[]::new),
        null,
        null,
        false,
        false,
        false,
        null,
        null,
        null);
    for (int i = 0; i < vms.size(); i++) {
      dataNodes.put(vms.get(i), mini.getDataNodes().get(before + i));
    }
  }

  /** Stops the VMs' DataNodes. The NameNode does not notice until {@link #declareDead}. */
  public void stop(Collection<Vm> vms) {
    vms.forEach(vm -> stopped.put(vm, mini.stopDataNode(id(vm).getXferAddr())));
  }

  /** Stops the VMs' DataNodes, and has the NameNode declare them dead. */
  public void kill(Collection<Vm> vms) {
    stop(vms);
    declareDead(vms);
  }

  /** Restarts stopped DataNodes, and waits until the NameNode has their blocks. */
  public void restart(Collection<Vm> vms) throws IOException {
    for (Vm vm : vms) {
      mini.restartDataNode(stopped.remove(vm));
      dataNodes.put(vm, mini.getDataNodes().get(mini.getDataNodes().size() - 1));
    }
    for (Vm vm : vms) {
      eventually(
          () -> {
            assertThat(dataNodes.get(vm).isDatanodeFullyStarted()).isTrue();
            assertThat(node(vm).getXferPort()).isEqualTo(id(vm).getXferPort());
            assertReported(vm);
          });
    }
  }

  /** Restarts every stopped DataNode. */
  public void restartStopped() throws IOException {
    restart(new ArrayList<>(stopped.keySet()));
  }

  /** Makes the standby NameNode the active one. */
  public void failOver() throws IOException {
    mini.transitionToStandby(active);
    active = 1 - active;
    mini.transitionToActive(active);
    // It deletes no surplus replica until each DataNode has sent a heartbeat and then a report.
    eventually(
        () -> {
          mini.triggerBlockReports();
          dataNodes.keySet().forEach(this::assertReported);
        });
  }

  /** Makes every disk this size, so that a few blocks can give the Balancer something to do. */
  public void resizeDisks(long bytes) throws IOException {
    changeDisks(dataNodes.keySet(), disk -> disk.setCapacityForTesting(bytes));
    eventually(
        () ->
            assertThat(dataNodes.keySet())
                .allMatch(vm -> node(vm).getCapacity() == bytes * vm.disks().size()));
  }

  /** Leaves the VMs' disks no room, as if other data had filled them. */
  public void fill(Collection<Vm> vms) throws IOException {
    changeDisks(vms, disk -> disk.reserveSpaceForReplica(FILLING));
    eventually(() -> assertThat(vms).allMatch(vm -> node(vm).getRemaining() == 0));
  }

  /** Undoes {@link #fill}. */
  public void empty(Collection<Vm> vms) throws IOException {
    changeDisks(vms, disk -> disk.releaseReservedSpace(FILLING));
    eventually(() -> assertThat(vms).allMatch(vm -> node(vm).getRemaining() > 0));
  }

  /** Makes a folder whose files are erasure-coded, in cells as small as this cluster's blocks. */
  public void erasureCode(String folder, int dataPieces, int parityPieces) throws IOException {
    ErasureCodingPolicy policy =
        new ErasureCodingPolicy(new ECSchema("rs", dataPieces, parityPieces), BLOCK_SIZE);
    fs.addErasureCodingPolicies(new ErasureCodingPolicy[] {policy});
    fs.enableErasureCodingPolicy(policy.getName());
    fs.mkdirs(new Path(folder));
    fs.setErasureCodingPolicy(new Path(folder), policy.getName());
  }

  /** The bytes that {@link #write} puts in a file of this name and number of blocks. */
  public static byte[] content(String path, int blocks) {
    byte[] bytes = new byte[blocks * BLOCK_SIZE];
    new Random(path.hashCode()).nextBytes(bytes);
    return bytes;
  }

  /** Writes a file with this many blocks of data, and waits until every replica is reported. */
  public void write(String path, int blocks) throws IOException {
    try (OutputStream out = fs.create(new Path(path))) {
      out.write(content(path, blocks));
    }
    lengths.put(path, blocks);
    eventually(() -> assertThat(PolicyAccess.pendingBlocks(blockManager())).isZero());
  }

  /** Reads the whole of a file that {@link #write} wrote, and fails if a byte differs. */
  public void assertIntact(String path) throws IOException {
    assertThat(DFSTestUtil.readFileAsBytes(fs, new Path(path)))
        .as(path)
        .isEqualTo(content(path, lengths.get(path)));
  }

  /** Where the NameNode says that each block or group of the file is. */
  public List<Placement> blocks(String path) throws IOException {
    return fs.getClient().getLocatedBlocks(path, 0, Long.MAX_VALUE).getLocatedBlocks().stream()
        .map(block -> placement(block.getLocations(), block.getStorageTypes()))
        .collect(toList());
  }

  /** Runs hdfs balancer, which must succeed, and returns what it printed. */
  public String balancer(String... args) throws IOException {
    return Tools.succeed(BalancerAccess.command(conf()), args);
  }

  /** Runs hdfs balancer with a low threshold, until it is done or a round moves nothing. */
  public void balanceAsFarAsPossible() throws Exception {
    int exit = BalancerAccess.command(conf()).run("-threshold 3 -idleiterations 1".split(" "));
    assertThat(exit)
        .isIn(
            ExitStatus.SUCCESS.getExitCode(),
            ExitStatus.NO_MOVE_BLOCK.getExitCode(),
            ExitStatus.NO_MOVE_PROGRESS.getExitCode());
  }

  /** Runs hdfs mover, which must succeed, and returns what it printed. */
  public String mover(String... args) throws IOException {
    Tool mover = new Mover.Cli();
    mover.setConf(conf());
    return Tools.succeed(mover, args);
  }

  /** Starts a Storage Policy Satisfier, as its own process would. Closing the result stops it. */
  public Closeable startSatisfier() throws IOException {
    Configuration conf = conf();
    NameNodeConnector nameNode =
        DFSTestUtil.getNameNodeConnector(conf, HdfsServerConstants.MOVER_ID_PATH, 1, false);
    StoragePolicySatisfier satisfier = new StoragePolicySatisfier(conf);
    satisfier.init(new ExternalSPSContext(satisfier, nameNode));
    satisfier.start(HdfsConstants.StoragePolicySatisfierMode.EXTERNAL);
    return () -> {
      satisfier.stopGracefully();
      nameNode.close();
    };
  }

  @Override
  void stopDaemons() {
    IOUtils.closeStream(fs);
    mini.shutdown(true);
  }

  private void changeDisks(Collection<Vm> vms, Consumer<FsVolumeImpl> change) throws IOException {
    for (Vm vm : vms) {
      try (FsDatasetSpi.FsVolumeReferences disks =
          dataNodes.get(vm).getFSDataset().getFsVolumeReferences()) {
        disks.forEach(disk -> change.accept((FsVolumeImpl) disk));
      }
    }
  }

  private void assertReported(Vm vm) {
    assertThat(node(vm).getStorageInfos()).noneMatch(DatanodeStorageInfo::areBlockContentsStale);
  }

  // MiniDFSCluster's own client would have a replication of 0, as it was built with no DataNodes.
  private DistributedFileSystem client(boolean failover) throws IOException {
    Configuration conf = conf();
    if (failover) {
      HATestUtil.setFailoverConfigurations(mini, conf);
      FileSystem.setDefaultUri(conf, "hdfs://" + HATestUtil.getLogicalHostname(mini));
    }
    return (DistributedFileSystem) FileSystem.newInstance(conf);
  }
}
