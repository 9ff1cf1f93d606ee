package strew.releases;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static strew.support.Eventually.eventually;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.util.VersionInfo;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;
import strew.internal.metrics.Counter;
import strew.support.Counts;

/** One cluster's life with Strew. The build runs it on each supported release. */
class StoryTest {
  private static final String RELEASE = VersionInfo.getVersion();
  private static final boolean HAS_ERASURE_CODING = !RELEASE.startsWith("2.");
  private static final boolean BALANCER_ASKS_THE_POLICY = !RELEASE.startsWith("2.7.");
  private static final int PIECES = 5;

  /** Each file, and the number of VMs that should hold each of its blocks or groups. */
  private final Map<String, Integer> files = new LinkedHashMap<>();

  private final List<String> gone = new ArrayList<>();
  private final Counts counts = new Counts();
  private PortableCluster cluster;

  @AfterEach
  void stopCluster() {
    if (cluster != null) {
      cluster.close();
    }
  }

  @Test
  @Timeout(600)
  void aClusterAdoptsStrewAndLivesWithIt(@TempDir(cleanup = CleanupMode.ON_SUCCESS) Path folder)
      throws Exception {
    cluster = new PortableCluster(folder);
    writeUnderStock();
    restartWithStrewAndLetItRepair();
    writeAndLowerTheReplication("/rack-aware");
    loseANode();
    decommissionAHost();
    balance();
    cluster.restartWith("strew.HostAwarePolicy");
    writeAndLowerTheReplication("/host-aware");
    askTheNameNode();
    audit();
    stopTwoHostsAndReadEverything();
    counts.assertRustDecided();
  }

  private void writeUnderStock() throws Exception {
    write("/stock", 80, 3);
    if (HAS_ERASURE_CODING) {
      cluster.erasureCode("/coded");
      writeErasureCoded("/coded/stock", 16);
    }
    for (String file : files.keySet()) {
      eventually(
          () -> assertThat(cluster.holders(file)).allMatch(vms -> vms.size() == files.get(file)));
      assertThat(cluster.holders(file)).as(file).anyMatch(vms -> hosts(vms).size() < vms.size());
    }
    assertThat(audit(1)).contains("Crowded in one host");
  }

  private void restartWithStrewAndLetItRepair() throws IOException {
    cluster.restartWith("strew.RackAwarePolicy");
    assertSettlesSafely();
    assertThat(counts.of(Counter.TRIM_CALLS)).isPositive();
  }

  private void writeAndLowerTheReplication(String file) throws IOException {
    long repairs = counts.of(Counter.REPAIRS_STARTED);
    write(file, 12, 5);
    if (HAS_ERASURE_CODING) {
      writeErasureCoded("/coded" + file, 3);
    }
    assertSettlesSafely();

    cluster.setReplication(file, 3);
    files.put(file, 3);
    assertSettlesSafely();
    assertThat(counts.of(Counter.REPAIRS_STARTED))
        .as("writes and trims leave nothing to repair")
        .isEqualTo(repairs);
  }

  private void loseANode() throws IOException {
    kill("127.1.1.1");
    assertSettlesSafely();
  }

  private void decommissionAHost() throws IOException {
    List<String> host = cluster.vmsOf("127.2.1");
    cluster.decommission(host);
    for (String vm : host) {
      eventually(
          () -> assertThat(cluster.isDecommissioned(vm)).as(vm + " is decommissioned").isTrue());
    }
    for (String vm : host) {
      kill(vm);
    }
    assertSettlesSafely();
  }

  private void balance() throws Exception {
    long before = blocksOn(PortableCluster.LARGE_VM);
    if (BALANCER_ASKS_THE_POLICY) {
      cluster.balance();
    } else {
      cluster.balanceUntil(
          () -> assertThat(blocksOn(PortableCluster.LARGE_VM)).isGreaterThan(before + 8));
    }
    assertSettlesSafely();
    assertThat(blocksOn(PortableCluster.LARGE_VM)).isGreaterThan(before);
    assertThat(counts.of(Counter.MOVE_CALLS) > 0).isEqualTo(BALANCER_ASKS_THE_POLICY);
  }

  private void askTheNameNode() throws Exception {
    Closeable open = cluster.leaveOpen("/open");
    // The NameNode withholds "safe" until every DataNode has reported since the restart.
    eventually(() -> strew(0, "status"));
    strew(0, "can-stop", "host-127.2.2,host-127.2.3");
    assertThat(strew(1, "can-stop", "rack1,rack2")).contains("/stock", "/open");
    assertThat(strew(0, "waves")).contains("Every host can go down");
    // This NameNode has its keys in memory only, so a reload would find them gone.
    assertThat(strew(0, "reload", "--dry-run")).contains("would apply", "strew.host-map.file");
    open.close();
    files.put("/open", 3);
    assertSettlesSafely();
  }

  private void audit() throws Exception {
    audit(0);
    assertThat(new String(Files.readAllBytes(cluster.fsck()), UTF_8))
        .contains("is HEALTHY")
        .doesNotContain("Under replicated", "placement policy is violated");
  }

  /** These two hosts are a whole rack by now. Every block has three hosts, and every group five. */
  private void stopTwoHostsAndReadEverything() throws IOException {
    cluster.vmsOf("127.2.2").forEach(cluster::stop);
    cluster.vmsOf("127.2.3").forEach(cluster::stop);
    cluster.assertIntact();
  }

  private void write(String file, int blocks, int replication) throws IOException {
    cluster.write(file, blocks, replication);
    files.put(file, replication);
  }

  private void writeErasureCoded(String file, int groups) throws IOException {
    cluster.write(file, 3 * groups, 1);
    files.put(file, PIECES);
  }

  private void kill(String vm) throws IOException {
    cluster.kill(vm);
    gone.add(vm);
  }

  private void assertSettlesSafely() {
    files.forEach(
        (file, copies) ->
            eventually(
                () ->
                    assertThat(cluster.holders(file))
                        .as(file)
                        .isNotEmpty()
                        .filteredOn(vms -> !isSafe(vms, copies, file.startsWith("/coded")))
                        .isEmpty()));
  }

  /** Each piece has a host of its own. Replicas need three hosts, however many they are. */
  private boolean isSafe(List<String> vms, int copies, boolean coded) {
    return vms.size() == copies
        && hosts(vms).size() >= (coded ? copies : 3)
        && vms.stream().map(vm -> vm.split("\\.")[1]).distinct().count() == 2
        && vms.stream().noneMatch(gone::contains);
  }

  private long blocksOn(String vm) throws IOException {
    long count = 0;
    for (String file : files.keySet()) {
      count += cluster.holders(file).stream().filter(vms -> vms.contains(vm)).count();
    }
    return count;
  }

  private static List<String> hosts(List<String> vms) {
    return vms.stream().map(PortableCluster::hostOf).distinct().collect(toList());
  }

  private String audit(int status) throws Exception {
    return strew(
        status,
        "audit",
        "" + cluster.fsck(),
        "--report",
        "" + cluster.report(),
        "--host-map",
        "" + cluster.hostMap());
  }

  /** Runs the strew command, and returns what it printed. */
  private String strew(int status, String... arguments) throws Exception {
    List<String> command = new ArrayList<>(Arrays.asList(arguments));
    command.add(0, System.getProperty("strew.command"));
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true);
    builder.environment().put("HADOOP_HOME", cluster.hadoopHome().toString());
    Process process = builder.start();
    String output = new String(IOUtils.toByteArray(process.getInputStream()), UTF_8);
    assertThat(process.waitFor()).as("exit status, after:%n%s", output).isEqualTo(status);
    return output;
  }
}
