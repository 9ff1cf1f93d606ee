package strew.robustness;

import static java.util.Arrays.asList;
import static java.util.Collections.singletonList;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DFSTestUtil;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo.AdminStates;
import org.apache.hadoop.util.ExitUtil;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import strew.internal.metrics.Counter;
import strew.robustness.Faults.Stage;
import strew.support.Counts;
import strew.support.Eventually;
import strew.support.Hosts;
import strew.support.Layout;
import strew.support.Placement;
import strew.support.Policy;
import strew.support.Setup;
import strew.support.VirtualCluster;
import strew.support.Vm;

/**
 * Writes and deletes files while everything goes wrong in turn, with the repairer at work all
 * along. Then every byte must read back, and the cluster must become safe by itself, with no
 * surplus.
 *
 * <p>The seed fixes the order of events, though not how HDFS's threads interleave.
 */
class ChaosTest {
  private static final long SECONDS = Long.getLong("chaos.seconds", 60);
  private static final long SEED = Long.getLong("chaos.seed", 1);
  private static final int MOST_FILES = 16;

  private final Random random = new Random(SEED);
  private final Layout layout = Layout.of(3, 2, 2);
  private final Map<String, Integer> files = new TreeMap<>();
  private final Map<String, Integer> done = new TreeMap<>();
  private VirtualCluster cluster;
  private int written;

  @Test
  @Timeout(value = 2, unit = TimeUnit.HOURS)
  void everyByteSurvivesAndTheClusterEndsSafe() throws Exception {
    Setup setup =
        Setup.strew(Policy.RACK_AWARE)
            .hosts(Hosts.MAP)
            .set("strew.library.path", System.getProperty("faults.library"))
            .set("dfs.namenode.reconstruction.pending.timeout-sec", 3)
            // One copy at a time from each node keeps repairs under way when the next event comes.
            .set("dfs.namenode.replication.max-streams", 2)
            // Stock answers after a panic, and a busy node makes its results short.
            .set("dfs.namenode.redundancy.considerLoad", false);
    Counts counts = new Counts();
    try (VirtualCluster started = VirtualCluster.startWithStandby(layout, setup)) {
      cluster = started;
      cluster.erasureCode("/ec", 3, 2);
      while (files.size() < MOST_FILES / 2) {
        write();
      }
      runEvents();

      Awaitility.await()
          .pollInSameThread()
          .pollInterval(Duration.ofMillis(500))
          .atMost(Duration.ofMinutes(3))
          .untilAsserted(this::assertSafeWithNoSurplus);
      for (String file : files.keySet()) {
        assertIntact(file);
      }
      assertThat(cluster.blockManager().getCorruptReplicaBlocksCount()).isZero();
      assertThat(ExitUtil.terminateCalled()).as("a NameNode tried to exit").isFalse();
    } finally {
      Faults.disarm();
    }
    System.out.printf(
        "Seed %d: %d files, %s; %d repairs, %d failed copies, %d fallbacks, %d repairer faults%n",
        SEED,
        written,
        done,
        counts.of(Counter.REPAIRS_DONE),
        counts.of(Counter.REPAIRS_FAILED),
        counts.of(Counter.FALLBACKS),
        counts.of(Counter.REPAIRER_FAULTS));
    assertThat(counts.of(Counter.REPAIRS_DONE)).isPositive();
    assertThat(counts.of(Counter.FALLBACKS)).isPositive();
    assertThat(counts.of(Counter.REPAIRER_FAULTS)).isPositive();
  }

  /** Every kind of event comes once in each round, and there is at least one round. */
  private void runEvents() throws Exception {
    Map<String, Event> events = new TreeMap<>();
    events.put("deaths", this::killANodeInMidRepair);
    events.put("maintenance", this::maintainAHost);
    events.put("decommissions", this::decommissionAHost);
    events.put("balancing", this::balance);
    events.put("failovers", cluster::failOver);
    events.put("panics", this::panic);
    long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(SECONDS);
    List<String> round = new ArrayList<>();
    while (done.size() < events.size() || System.nanoTime() - end < 0) {
      if (round.isEmpty()) {
        round.addAll(events.keySet());
      }
      String name = round.remove(random.nextInt(round.size()));
      swapTwoVms();
      write();
      events.get(name).happen();
      done.merge(name, 1, Integer::sum);
      assertIntact(anyOf(new ArrayList<>(files.keySet())));
    }
  }

  /** Within a rack, as a VM keeps its network location. Returns once the repair has begun. */
  private void swapTwoVms() throws Exception {
    Vm one = anyOf(layout);
    Vm other = anyOf(layout.where(vm -> vm.rack().equals(one.rack()) && !sameHost(vm, one)));
    String host = one.host();
    one.host(other.host());
    other.host(host);
    Counts counts = new Counts();
    cluster.writeHostMap();
    for (int i = 0; i < 200 && counts.of(Counter.REPAIRS_STARTED) == 0; i++) {
      Thread.sleep(20);
    }
  }

  private void killANodeInMidRepair() throws Exception {
    List<Vm> vm = singletonList(anyOf(layout));
    cluster.kill(vm);
    write();
    cluster.restart(vm);
  }

  private void maintainAHost() throws Exception {
    List<Vm> host = layout.in(anyOf(layout).host());
    cluster.setAdminState(host, AdminStates.IN_MAINTENANCE);
    write();
    write();
    cluster.setAdminState(host, AdminStates.NORMAL);
  }

  private void decommissionAHost() throws Exception {
    List<Vm> host = layout.in(anyOf(layout).host());
    cluster.decommission(host);
    write();
    Eventually.eventually(
        () -> assertThat(host).allMatch(vm -> cluster.node(vm).isDecommissioned()));
    cluster.setAdminState(host, AdminStates.NORMAL);
  }

  private void balance() throws Exception {
    cluster.resizeDisks(128L * VirtualCluster.BLOCK_SIZE);
    cluster.balanceAsFarAsPossible();
    cluster.resizeDisks(1L << 30);
  }

  private void panic() throws Exception {
    List<Stage> stages =
        asList(Stage.PLANNED, Stage.TRIM, Stage.TRIMMED, Stage.READ_ROOM, Stage.SCAN, Stage.PLAN);
    stages.forEach(stage -> stage.panicEvery(3));
    write();
    swapTwoVms();
    write();
    Faults.disarm();
  }

  /** Writes a replicated file or an erasure-coded one, of any size, and may delete another. */
  private void write() throws IOException {
    String file = (written++ % 2 == 0 ? "/plain/" : "/ec/") + written;
    int blocks = 1 + random.nextInt(20);
    try (OutputStream out = cluster.fs().create(new Path(file))) {
      out.write(VirtualCluster.content(file, blocks));
    }
    files.put(file, blocks);
    if (files.size() > MOST_FILES) {
      String old = anyOf(new ArrayList<>(files.keySet()));
      cluster.fs().delete(new Path(old), false);
      files.remove(old);
    }
  }

  private void assertIntact(String file) throws IOException {
    assertThat(DFSTestUtil.readFileAsBytes(cluster.fs(), new Path(file)))
        .as(file)
        .isEqualTo(VirtualCluster.content(file, files.get(file)));
  }

  /** By the test's own knowledge of the hosts, and then by Strew's. */
  private void assertSafeWithNoSurplus() throws IOException {
    for (Map.Entry<String, Integer> file : files.entrySet()) {
      int cellsLeft = file.getValue();
      for (Placement block : cluster.blocks(file.getKey())) {
        boolean striped = file.getKey().startsWith("/ec/");
        int copies = striped ? Math.min(3, cellsLeft) + 2 : 3;
        cellsLeft -= 3;
        assertThat(block).as(file.getKey()).hasSize(copies);
        assertThat(block.hosts()).as("hosts of %s in %s", block, file).isEqualTo(copies);
        assertThat(block.pattern(Vm::rack).get(0)).as("racks of %s", block).isLessThan(3);
      }
    }
    assertThat(cluster.repair().hasScanned).isTrue();
    assertThat(cluster.repair().blocksAtRisk).isZero();
  }

  private static boolean sameHost(Vm a, Vm b) {
    return a.host().equals(b.host());
  }

  private <T> T anyOf(List<T> items) {
    return items.get(random.nextInt(items.size()));
  }

  private interface Event {
    void happen() throws Exception;
  }
}
