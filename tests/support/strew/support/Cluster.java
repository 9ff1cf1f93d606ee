package strew.support;

import static java.util.Arrays.asList;
import static java.util.Collections.singletonList;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static strew.support.Eventually.eventually;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.StorageType;
import org.apache.hadoop.hdfs.DFSTestUtil;
import org.apache.hadoop.hdfs.protocol.DatanodeAdminProperties;
import org.apache.hadoop.hdfs.protocol.DatanodeID;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo.AdminStates;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockManager;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockManagerTestUtil;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockPlacementPolicy;
import org.apache.hadoop.hdfs.server.blockmanagement.CombinedHostFileManager;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeDescriptor;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeManager;
import org.apache.hadoop.hdfs.server.namenode.NameNode;
import org.apache.hadoop.hdfs.tools.DFSAdmin;
import org.apache.hadoop.hdfs.tools.DFSck;
import org.apache.hadoop.hdfs.util.CombinedHostsFileWriter;
import strew.internal.repair.RepairProgress;
import strew.internal.repair.Repairer;

/** A real NameNode over a layout of VMs, and what an operator can do to it. */
public abstract class Cluster implements AutoCloseable {
  final SiteFiles files = new SiteFiles();
  private final Layout layout;
  private final Map<String, String> baseKeys;
  private final Map<Vm, AdminStates> adminStates = new HashMap<>();
  private final Hosts hosts;
  private Configuration conf;

  Cluster(Layout layout, Setup setup, String keysResource) throws IOException {
    this.layout = layout;
    baseKeys = keysIn(keysResource);
    hosts = setup.hosts();
    files.replace(adminFile(), singletonList("[]"));
    writeHostMap();
    writeSite(setup);
  }

  /** The active NameNode. */
  public abstract NameNode nameNode();

  /** How the VM last introduced itself to the NameNode. */
  public abstract DatanodeID id(Vm vm);

  abstract void stopDaemons();

  public final Layout layout() {
    return layout;
  }

  public final Vm vm(int number) {
    return layout.get(number);
  }

  public final Vm vm(DatanodeID node) {
    return vm(Integer.parseInt(node.getHostName().substring("vm".length())));
  }

  public final BlockManager blockManager() {
    return nameNode().getNamesystem().getBlockManager();
  }

  public final DatanodeManager datanodeManager() {
    return blockManager().getDatanodeManager();
  }

  public final BlockPlacementPolicy policy() {
    return blockManager().getBlockPlacementPolicy();
  }

  public final BlockPlacementPolicy stripedPolicy() {
    return blockManager().getStriptedBlockPlacementPolicy();
  }

  /** How the active NameNode's repair stands. */
  public final RepairProgress repair() {
    return Repairer.progress(datanodeManager().getFSClusterStats());
  }

  /** The NameNode's record of the VM. */
  public final DatanodeDescriptor node(Vm vm) {
    return datanodeManager().getDatanode(id(vm).getDatanodeUuid());
  }

  /** The site's keys as they now stand, for a tool that is about to run against this cluster. */
  public Configuration conf() {
    Configuration copy = new Configuration(conf);
    FileSystem.setDefaultUri(copy, "hdfs://" + nameNode().getNameNodeAddressHostPortString());
    copy.set("dfs.namenode.http-address", "127.0.0.1:" + nameNode().getHttpAddress().getPort());
    return copy;
  }

  /** A place for a test's own file, which goes when the cluster does. */
  public final Path file(String name) {
    return files.resolve(name);
  }

  public final Path hostMap() {
    return file("host-map");
  }

  /** Writes the host map from the layout as it now stands, then the extra lines. */
  public final void writeHostMap(String... extraLines) throws IOException {
    replaceHostMap(
        Stream.concat(layout.stream().map(vm -> vm.name() + " " + vm.host()), Stream.of(extraLines))
            .collect(toList()));
  }

  public final void replaceHostMap(List<String> lines) throws IOException {
    files.replace(hostMap(), lines);
  }

  /** Has the NameNode notice now that the VMs stopped sending heartbeats long ago. */
  public final void declareDead(Collection<Vm> vms) {
    vms.forEach(vm -> DFSTestUtil.setDatanodeDead(node(vm)));
    BlockManagerTestUtil.checkHeartbeat(blockManager());
  }

  /** Starts to decommission the VMs. */
  public final void decommission(Collection<Vm> vms) throws IOException {
    setAdminState(vms, AdminStates.DECOMMISSIONED);
  }

  /** Lists the VMs in this state in the hosts file, and refreshes the nodes. */
  public final void setAdminState(Collection<Vm> vms, AdminStates state) throws IOException {
    vms.forEach(vm -> adminStates.put(vm, state));
    refreshNodes();
  }

  /** Writes admin states and upgrade domains to the hosts file and runs dfsadmin -refreshNodes. */
  public final void refreshNodes() throws IOException {
    // One node listed as in service shuts out all that are not listed, so list all or none.
    boolean listAll = layout.stream().anyMatch(vm -> vm.upgradeDomain() != null);
    Set<DatanodeAdminProperties> entries = new HashSet<>();
    for (Vm vm : layout) {
      AdminStates state = adminStates.getOrDefault(vm, AdminStates.NORMAL);
      if (listAll || state != AdminStates.NORMAL) {
        DatanodeAdminProperties entry = new DatanodeAdminProperties();
        entry.setHostName(id(vm).getIpAddr());
        entry.setPort(id(vm).getXferPort());
        entry.setAdminState(state);
        entry.setUpgradeDomain(vm.upgradeDomain());
        entries.add(entry);
      }
    }
    CombinedHostsFileWriter.writeFile(adminFile().toString(), entries);
    dfsadmin("-refreshNodes");
  }

  /** Rewrites the site file, runs dfsadmin -reconfig, and returns its report once it is done. */
  public final String reconfigure(Setup setup) throws IOException {
    writeSite(setup);
    String address = nameNode().getNameNodeAddressHostPortString();
    dfsadmin("-reconfig", "namenode", address, "start");
    eventually(
        () ->
            assertThat(nameNode().getReconfigurationTaskStatus().stopped())
                .as("reconfiguration ended")
                .isTrue());
    return dfsadmin("-reconfig", "namenode", address, "status");
  }

  /** Runs hdfs dfsadmin, which must succeed, and returns what it printed. */
  public final String dfsadmin(String... args) throws IOException {
    return Tools.succeed(new DFSAdmin(conf()), args);
  }

  /** Runs hdfs fsck and returns what it printed, healthy or not. */
  public final String fsck(String... args) throws IOException {
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    new DFSck(conf(), new PrintStream(output, true, "UTF-8")).run(args);
    return output.toString("UTF-8");
  }

  @Override
  public final void close() throws IOException {
    try {
      stopDaemons();
    } finally {
      files.close();
    }
  }

  final String location(Vm vm) {
    return hosts.location(vm);
  }

  /** The site's keys, for a daemon that is about to start. */
  final Configuration daemonConf() {
    return new Configuration(conf);
  }

  final Placement placement(DatanodeInfo[] nodes, StorageType[] types) {
    return new Placement(Stream.of(nodes).map(this::vm).collect(toList()), asList(types));
  }

  private Path adminFile() {
    return file("hosts.json");
  }

  private void writeSite(Setup setup) throws IOException {
    Map<String, String> keys = new LinkedHashMap<>(baseKeys);
    keys.put("dfs.namenode.hosts.provider.classname", CombinedHostFileManager.class.getName());
    keys.put("dfs.hosts", adminFile().toString());
    keys.putAll(setup.keys(layout, hostMap()));
    conf = files.writeSite(keys);
  }

  /** Reads the keys in a properties file that lies beside this class. */
  private static Map<String, String> keysIn(String resource) throws IOException {
    Properties properties = new Properties();
    try (InputStream in = Cluster.class.getResourceAsStream(resource)) {
      properties.load(in);
    }
    Map<String, String> keys = new HashMap<>();
    properties.forEach((key, value) -> keys.put((String) key, (String) value));
    return keys;
  }
}
