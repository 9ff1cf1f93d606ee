package strew.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Arrays.asList;
import static java.util.Collections.singletonList;
import static org.assertj.core.api.Assertions.assertThat;
import static strew.support.Eventually.eventually;
import static strew.support.VirtualCluster.BLOCK_SIZE;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.StorageType;
import org.apache.hadoop.hdfs.DFSOutputStream;
import org.apache.hadoop.hdfs.DFSTestUtil;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo.AdminStates;
import org.apache.hadoop.hdfs.protocol.ExtendedBlock;
import org.apache.hadoop.hdfs.protocol.LocatedBlock;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import strew.support.Layout;
import strew.support.Placement;
import strew.support.Setup;
import strew.support.VirtualCluster;

/** The strew command, on what fsck and dfsadmin really print for a stock cluster. */
final class AuditTest {
  private static final String FULL =
      "/ -files -blocks -racks -replicaDetails -maintenance -openforwrite -includeSnapshots";

  /** VMs 0 and 1 are on host0, and host0 and host1 are in rack0. */
  private final Layout layout = Layout.of(3, 2, 2);

  private final Map<String, byte[]> files = new LinkedHashMap<>();
  private VirtualCluster cluster;

  @BeforeEach
  void startWithoutRepairs() throws IOException {
    Setup setup =
        Setup.stock()
            .set("dfs.namenode.redundancy.interval.seconds", "1h")
            .set("dfs.namenode.redundancy.considerLoad", false)
            // A reader asks each DataNode of an open block for its length, even the stopped ones.
            .set("ipc.client.connect.max.retries", 0);
    cluster = VirtualCluster.start(layout, setup);
    cluster.erasureCode("/coded", 3, 2);
  }

  @AfterEach
  void stop() throws IOException {
    cluster.close();
  }

  @Test
  void stopNamesTheFilesThatAreUnreadableOnceTheHostsAreDown() throws Exception {
    for (int i = 0; i < 12; i++) {
      write("/data/part " + i, 2 * BLOCK_SIZE);
      // From one byte to two groups, so most groups are short.
      write("/coded/" + i, 1 + i * i * BLOCK_SIZE / 12);
    }
    write("/données/a, b <dir>.txt", 10, 0, 1, 4);
    write("/data/two\nlines", 10, 0, 1, 4);
    write("/data/spread", 10, 0, 4, 8);
    write("/data/empty", 0);
    write("/data/corrupt", 10, 0, 4, 8);
    corrupt("/data/corrupt", 8);
    write("/old/deleted", 10, 0, 1, 4);
    cluster.fs().allowSnapshot(new Path("/old"));
    cluster.fs().createSnapshot(new Path("/old"), "s1");
    cluster.fs().delete(new Path("/old/deleted"), false);
    files.put("/old/.snapshot/s1/deleted", files.remove("/old/deleted"));
    write("/data/single", 10, 11);
    FSDataOutputStream open = create("/data/open", 10, 0, 1, 4);
    open.hflush();
    abandon(open);

    save(FULL);
    assertThat(audit(0, "--stop", "vm10")).startsWith("SAFE to stop");
    cluster.kill(singletonList(cluster.vm(11)));
    save(FULL);

    List<String> hosts = new ArrayList<>();
    for (String host : asList("host0", "host2", "host4")) {
      hosts.add(host);
      String[] named = audit(1, "--stop", String.join(",", hosts), "--paths", "-0").split("\0");
      cluster.stop(layout.in(host));
      assertThat(named).as("without %s", hosts).containsExactlyInAnyOrderElementsOf(unreadable());
      if (hosts.size() == 2) {
        assertThat(named)
            .contains("/data/single", "/data/corrupt", "/data/open", "/old/.snapshot/s1/deleted")
            .contains("/données/a, b <dir>.txt", "/data/two\nlines")
            .doesNotContain("/data/spread", "/data/empty");
      }
    }
  }

  @Test
  void theAuditCountsWhatTheNameNodeHoldsAndRefusesOutputThatHidesIt() throws Exception {
    write("/data/shared", 10, 0, 1, 4);
    write("/data/spread", 10, 0, 4, 8);
    write("/data/many", 40 * BLOCK_SIZE);
    write("/coded/short", 1);
    long sharing = 1 + cluster.blocks("/data/many").stream().filter(Placement::sharesHost).count();
    long crowded = cluster.blocks("/coded/short").stream().filter(Placement::sharesHost).count();
    // fsck lists the blocks again under each snapshot. A rename lets its name hold a colon.
    Path data = new Path("/data");
    cluster.fs().allowSnapshot(data);
    cluster.fs().createSnapshot(data, "first");
    cluster.fs().createSnapshot(data, "second");
    cluster.fs().renameSnapshot(data, "second", "2027-01-04T14:00");

    for (String flags :
        asList(
            FULL,
            "/ -files -blocks -racks",
            "/ -files -blocks -locations",
            FULL.replace("-racks", "-locations") + " -upgradedomains",
            FULL + " -upgradedomains")) {
      save(flags);
      JsonNode facts = new ObjectMapper().readTree(audit(1, "--json"));
      assertThat(facts.at("/total/replicated/blocks").asLong()).isEqualTo(42);
      assertThat(facts.at("/total/erasure_coded/blocks").asLong()).isEqualTo(1);
      assertThat(facts.at("/total/in_snapshots/blocks").asLong()).isZero();
      assertThat(facts.at("/at_risk/replicated/blocks").asLong()).isEqualTo(sharing);
      assertThat(facts.at("/at_risk/erasure_coded/blocks").asLong()).isEqualTo(crowded);
      assertThat(facts.at("/repair/copies").asLong()).isEqualTo(sharing + crowded);
    }

    for (String flags :
        asList("/", "/ -files", "/ -files -blocks", "/absent -files -blocks -racks")) {
      save(flags);
      assertThat(audit(2)).as(flags).contains("hdfs fsck " + FULL);
    }
    save("/ -files -blocks -racks");
    assertThat(audit(2, "--stop", "host5")).contains("needs replica states");

    FSDataOutputStream open = create("/coded/open", 4 * BLOCK_SIZE);
    eventually(() -> assertThat(cluster.fsck(FULL.split(" "))).contains("Expected_repl=5"));
    abandon(open);
    save(FULL.replace(" -openforwrite", ""));
    assertThat(audit(2, "--stop", "vm10")).contains("leaves out 1 open file");

    cluster.decommission(singletonList(cluster.vm(8)));
    save(FULL);
    assertThat(audit(1, "--stop", "host0,host2"))
        .contains("/data/shared\n", "/data/spread\n", "replicas that may be corrupt");

    cluster.setAdminState(singletonList(cluster.vm(8)), AdminStates.NORMAL);
    cluster.setAdminState(singletonList(cluster.vm(8)), AdminStates.IN_MAINTENANCE);
    eventually(() -> assertThat(cluster.node(cluster.vm(8)).isInMaintenance()).isTrue());
    save(FULL);
    assertThat(audit(1, "--stop", "host0,host2", "--paths")).contains("/data/spread\n");
  }

  /** Creates a file on exactly these VMs or, given none, wherever Hadoop chooses. */
  private FSDataOutputStream create(String path, int length, int... vms) throws IOException {
    InetSocketAddress[] favored =
        IntStream.of(vms)
            .mapToObj(
                vm -> new InetSocketAddress("127.0.0.1", cluster.id(cluster.vm(vm)).getXferPort()))
            .toArray(InetSocketAddress[]::new);
    short replication = (short) (vms.length == 0 ? 3 : vms.length);
    FSDataOutputStream out =
        cluster
            .fs()
            .create(new Path(path), null, false, 4096, replication, BLOCK_SIZE, null, favored);
    files.put(path, Arrays.copyOf(VirtualCluster.content(path, 1 + length / BLOCK_SIZE), length));
    out.write(files.get(path));
    return out;
  }

  private void write(String path, int length, int... vms) throws IOException {
    try (OutputStream out = create(path, length, vms)) {
      out.flush();
    }
    eventually(
        () -> assertThat(cluster.blockManager().getPendingReconstructionBlocksCount()).isZero());
  }

  /** Leaves the file open, as a writer that dies does. A live one would mend its pipeline. */
  private static void abandon(FSDataOutputStream out) throws IOException {
    DFSTestUtil.abortStream((DFSOutputStream) out.getWrappedStream());
  }

  /** Damages the VM's replica, and tells the NameNode as a reader would. */
  private void corrupt(String path, int vm) throws IOException {
    ExtendedBlock block = DFSTestUtil.getFirstBlock(cluster.fs(), new Path(path));
    DatanodeInfo[] holder = {cluster.node(cluster.vm(vm))};
    cluster.mini().corruptReplica(cluster.mini().getDataNode(holder[0].getIpcPort()), block);
    LocatedBlock bad = new LocatedBlock(block, holder, null, (StorageType[]) null);
    cluster.fs().getClient().reportBadBlocks(new LocatedBlock[] {bad});
  }

  private List<String> unreadable() {
    List<String> paths = new ArrayList<>();
    files.forEach(
        (path, content) -> {
          try {
            assertThat(DFSTestUtil.readFileAsBytes(cluster.fs(), new Path(path)))
                .as(path)
                .isEqualTo(content);
          } catch (IOException | NullPointerException e) {
            // Hadoop 3.5.0 closes a group that lacks pieces, and then trips over its own retry.
            paths.add(path);
          }
        });
    return paths;
  }

  private void save(String flags) throws IOException {
    Files.write(cluster.file("fsck"), cluster.fsck(flags.split(" ")).getBytes(UTF_8));
    Files.write(cluster.file("report"), cluster.dfsadmin("-report").getBytes(UTF_8));
  }

  /** Runs strew audit, which must exit with this status, and returns its answer or its refusal. */
  private String audit(int status, String... options) throws IOException, InterruptedException {
    List<String> command =
        new ArrayList<>(asList(System.getProperty("strew.command"), "audit", "fsck"));
    command.addAll(asList("--report", "report", "--host-map", cluster.hostMap().toString()));
    command.addAll(asList(options));
    Process process =
        new ProcessBuilder(command)
            .directory(cluster.file("fsck").getParent().toFile())
            .redirectOutput(cluster.file("out").toFile())
            .redirectError(cluster.file("err").toFile())
            .start();
    assertThat(process.waitFor()).as("%s%s", read("out"), read("err")).isEqualTo(status);
    return read(status == 2 ? "err" : "out");
  }

  private String read(String name) throws IOException {
    return new String(Files.readAllBytes(cluster.file(name)), UTF_8);
  }
}
