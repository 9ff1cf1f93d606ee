package strew.releases;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static strew.support.Eventually.eventually;

import java.io.ByteArrayOutputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Random;
import java.util.concurrent.FutureTask;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.protocol.DatanodeID;
import org.apache.hadoop.hdfs.protocol.ErasureCodingPolicy;
import org.apache.hadoop.hdfs.server.balancer.BalancerAccess;
import org.apache.hadoop.hdfs.server.balancer.ExitStatus;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeManager;
import org.apache.hadoop.hdfs.tools.DFSAdmin;
import org.apache.hadoop.hdfs.tools.DFSck;
import org.apache.hadoop.io.erasurecode.ECSchema;
import org.apache.hadoop.util.ToolRunner;
import org.awaitility.core.ThrowingRunnable;
import strew.support.Tools;

/**
 * A MiniDFSCluster of 2 racks of 3 hosts of 2 VMs, driven only through calls that every supported
 * release has. A VM is named 127.RACK.HOST.VM, and its host 127.RACK.HOST.
 */
final class PortableCluster implements AutoCloseable {
  private static final int BLOCK_SIZE = 65536;

  /** Its disks are far larger than the others', which gives the Balancer work to do. */
  static final String LARGE_VM = "127.2.3.2";

  private final java.nio.file.Path folder;
  private final Configuration conf = new HdfsConfiguration();
  private final MiniDFSCluster mini;
  private final Map<String, DatanodeID> vms = new LinkedHashMap<>();
  private final Map<String, Integer> blocksByFile = new LinkedHashMap<>();

  /** Starts the cluster under the stock policies. */
  PortableCluster(java.nio.file.Path folder) throws IOException {
    this.folder = folder;
    List<String> names = new ArrayList<>();
    for (int i = 0; i < 12; i++) {
      names.add("127." + (1 + i / 6) + "." + (1 + i / 2 % 3) + "." + (1 + i % 2));
    }
    Files.write(hostMap(), names.stream().map(vm -> vm + " host-" + hostOf(vm)).collect(toList()));
    Properties keys = new Properties();
    try (InputStream in = getClass().getResourceAsStream("/story.properties")) {
      keys.load(in);
    }
    keys.forEach((key, value) -> conf.set((String) key, (String) value));
    conf.setInt("dfs.blocksize", BLOCK_SIZE);
    conf.set(MiniDFSCluster.HDFS_MINIDFS_BASEDIR, folder.resolve("dfs").toString());
    conf.set("dfs.hosts.exclude", Files.createFile(folder.resolve("exclude")).toString());
    mini =
        new MiniDFSCluster.Builder(conf)
            .numDataNodes(names.size())
            .hosts(names.toArray(new String[0]))
            .racks(names.stream().map(vm -> "/rack" + vm.split("\\.")[1]).toArray(String[]::new))
            .storagesPerDatanode(1)
            .storageCapacities(
                names.stream()
                    .map(vm -> new long[] {BLOCK_SIZE * (vm.equals(LARGE_VM) ? 600L : 150L)})
                    .toArray(long[][]::new))
            .build();
    mini.waitActive();
    for (int i = 0; i < names.size(); i++) {
      vms.put(names.get(i), mini.getDataNodes().get(i).getDatanodeId());
    }
  }

  static String hostOf(String vm) {
    return vm.substring(0, vm.lastIndexOf('.'));
  }

  java.nio.file.Path hostMap() {
    return folder.resolve("hosts.map");
  }

  Configuration conf() {
    return conf;
  }

  /** Sets Strew's keys, with this policy for replicated blocks, and restarts the NameNode. */
  void restartWith(String policy) throws IOException {
    for (Configuration keys : Arrays.asList(conf, mini.getConfiguration(0))) {
      keys.set("dfs.block.replicator.classname", policy);
      keys.set("dfs.block.placement.ec.classname", "strew.ErasureCodedPolicy");
      // Hadoop 2.7 reads the first of these keys, and later releases the second.
      keys.set("net.topology.impl", "strew.HostAwareNetworkTopology");
      keys.set("dfs.net.topology.impl", "strew.HostAwareTopology");
      keys.set("strew.host-map.file", hostMap().toString());
    }
    mini.restartNameNode(true);
  }

  /** Makes a folder whose files are RS-3-2, in cells as small as this cluster's blocks. */
  void erasureCode(String path) throws IOException {
    ErasureCodingPolicy policy = new ErasureCodingPolicy(new ECSchema("rs", 3, 2), BLOCK_SIZE);
    try (DistributedFileSystem fs = client()) {
      fs.addErasureCodingPolicies(new ErasureCodingPolicy[] {policy});
      fs.enableErasureCodingPolicy(policy.getName());
      fs.mkdirs(new Path(path));
      fs.setErasureCodingPolicy(new Path(path), policy.getName());
    }
  }

  void write(String path, int blocks, int replication) throws IOException {
    blocksByFile.put(path, blocks);
    try (FileSystem fs = client();
        OutputStream out = fs.create(new Path(path), (short) replication)) {
      out.write(content(path));
    }
  }

  /** Starts a file with one flushed byte. It is being written until the result is closed. */
  Closeable leaveOpen(String path) throws IOException {
    FileSystem fs = client();
    FSDataOutputStream out = fs.create(new Path(path), (short) 3);
    out.write(1);
    out.hflush();
    return fs;
  }

  void setReplication(String path, int replication) throws IOException {
    try (FileSystem fs = client()) {
      assertThat(fs.setReplication(new Path(path), (short) replication)).isTrue();
    }
  }

  /** Reads every file that was written, and fails if a byte differs. */
  void assertIntact() throws IOException {
    try (FileSystem fs = client()) {
      for (String path : blocksByFile.keySet()) {
        try (InputStream in = fs.open(new Path(path))) {
          assertThat(Arrays.equals(IOUtils.toByteArray(in), content(path))).as(path).isTrue();
        }
      }
    }
  }

  /** The VMs that hold each block or group of a file. */
  List<List<String>> holders(String path) throws IOException {
    List<List<String>> holders = new ArrayList<>();
    FileSystem fs = mini.getFileSystem();
    for (BlockLocation block : fs.getFileBlockLocations(new Path(path), 0, Integer.MAX_VALUE)) {
      holders.add(Arrays.asList(block.getHosts()));
    }
    return holders;
  }

  List<String> vmsOf(String host) {
    return vms.keySet().stream().filter(vm -> hostOf(vm).equals(host)).collect(toList());
  }

  /** Stops a DataNode. The NameNode does not notice for ten minutes. */
  void stop(String vm) {
    assertThat(mini.stopDataNode(vms.get(vm).getXferAddr())).isNotNull();
  }

  /** Stops a DataNode, and has the NameNode declare it dead. */
  void kill(String vm) throws IOException {
    stop(vm);
    mini.setDataNodeDead(vms.get(vm));
  }

  void decommission(List<String> leaving) throws IOException {
    Files.write(
        folder.resolve("exclude"),
        leaving.stream().map(vm -> vms.get(vm).getXferAddr()).collect(toList()));
    dataNodes().refreshNodes(conf);
  }

  boolean isDecommissioned(String vm) throws IOException {
    return dataNodes().getDatanode(vms.get(vm)).isDecommissioned();
  }

  /** Runs hdfs balancer. It may stop short of its goal, when no further move keeps hosts apart. */
  void balance() throws Exception {
    assertThat(runBalancer())
        .isIn(ExitStatus.SUCCESS.getExitCode(), ExitStatus.NO_MOVE_PROGRESS.getExitCode());
  }

  /**
   * Runs hdfs balancer until the assertions hold, and stops it. One that never asks the policy may
   * keep making moves that trim undoes.
   */
  void balanceUntil(ThrowingRunnable assertions) throws InterruptedException {
    Thread balancer = new Thread(new FutureTask<>(this::runBalancer));
    balancer.start();
    try {
      eventually(assertions);
    } finally {
      while (balancer.isAlive()) {
        balancer.interrupt();
        balancer.join(100);
      }
    }
  }

  private int runBalancer() throws Exception {
    String[] options = {"-threshold", "5", "-idleiterations", "1"};
    return BalancerAccess.command(new Configuration(conf)).run(options);
  }

  /** Saves what hdfs fsck prints about every block. */
  java.nio.file.Path fsck() throws Exception {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    DFSck fsck = new DFSck(conf, new PrintStream(text, true, "UTF-8"));
    ToolRunner.run(fsck, new String[] {"/", "-files", "-blocks", "-racks"});
    return Files.write(folder.resolve("fsck.txt"), text.toByteArray());
  }

  /** Saves what hdfs dfsadmin -report prints. */
  java.nio.file.Path report() throws IOException {
    String text = Tools.succeed(new DFSAdmin(conf), "-report");
    return Files.write(folder.resolve("report.txt"), Collections.singleton(text));
  }

  /** A HADOOP_HOME whose bin/hdfs runs a class on this JVM's class path, against this cluster. */
  java.nio.file.Path hadoopHome() throws IOException {
    Configuration site = new Configuration(false);
    site.set("fs.defaultFS", conf.get("fs.defaultFS"));
    java.nio.file.Path etc = Files.createDirectories(folder.resolve("etc"));
    try (OutputStream out = Files.newOutputStream(etc.resolve("core-site.xml"))) {
      site.writeXml(out);
    }
    java.nio.file.Path hdfs = Files.createDirectories(folder.resolve("bin")).resolve("hdfs");
    String command =
        String.format(
            "exec '%s/bin/java' -XX:TieredStopAtLevel=1 -cp '%s:%s' \"$@\"",
            System.getProperty("java.home"), etc, System.getProperty("java.class.path"));
    assertThat(Files.write(hdfs, Arrays.asList("#!/bin/sh", command)).toFile().setExecutable(true))
        .isTrue();
    return folder;
  }

  @Override
  public void close() {
    mini.shutdown();
  }

  private DatanodeManager dataNodes() {
    return mini.getNamesystem().getBlockManager().getDatanodeManager();
  }

  private DistributedFileSystem client() throws IOException {
    return (DistributedFileSystem) FileSystem.newInstance(conf);
  }

  private byte[] content(String path) {
    byte[] bytes = new byte[blocksByFile.get(path) * BLOCK_SIZE];
    new Random(path.hashCode()).nextBytes(bytes);
    return bytes;
  }
}
