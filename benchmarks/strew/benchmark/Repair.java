package strew.benchmark;

import static java.util.Arrays.asList;
import static org.assertj.core.api.Assertions.assertThat;
import static strew.support.Eventually.eventually;

import java.io.IOException;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.protocol.ExtendedBlock;
import org.apache.hadoop.hdfs.server.namenode.FSNamesystem;
import strew.internal.metrics.Counter;
import strew.support.Counts;
import strew.support.Hosts;
import strew.support.Layout;
import strew.support.PaperBlocks;
import strew.support.PaperCluster;
import strew.support.Placement;
import strew.support.Policy;
import strew.support.Setup;
import strew.support.VirtualCluster;

/** What the repairer costs a NameNode, and how soon it gets its work done. */
public final class Repair {
  private static final int MILLION = 1_000_000;

  private final LargeCluster large;
  private final PaperCluster cluster;
  private int files;

  private Repair(Setup setup) throws IOException {
    large = new LargeCluster(setup);
    cluster = large.cluster;
  }

  /** The arguments name parts to run: scan1, scan10, failover, pace, small. By default, all. */
  public static void main(String[] args) throws Exception {
    List<String> parts =
        asList(args.length > 0 ? args : "scan1 scan10 failover pace small".split(" "));
    for (String part : parts) {
      if (part.startsWith("scan")) {
        scan(Integer.parseInt(part.substring("scan".length())) * MILLION);
      } else if (part.equals("failover")) {
        failover();
      } else if (part.equals("pace")) {
        pace();
      } else if (part.equals("small")) {
        smallCluster();
      } else {
        throw new IllegalArgumentException("There is no part named " + part);
      }
    }
  }

  private static Setup strew() {
    return Setup.strew(Policy.RACK_AWARE).hosts(Hosts.MAP);
  }

  private static void print(String format, Object... values) {
    System.out.println(String.format(Locale.ROOT, format, values));
  }

  /** A sixth of the blocks are at risk, as after stock, and are held back so that they stay so. */
  private static void scan(int count) throws Exception {
    Repair run = new Repair(Setup.stock());
    run.large.add(count, LargeCluster.ONE_IN_SIX);
    System.gc();
    run.cluster.reconfigure(strew().set("strew.verify", "racks"));
    // A long scan warms the JVM up by itself.
    if (count <= MILLION) {
      run.awaitScan(0);
    }

    long cpu = repairerCpuNanos();
    long start = System.nanoTime();
    long[] waits = run.writeLockWaits(count <= MILLION ? run.startScan() : 0);
    print(
        "%,d blocks: a scan takes %.0f ns of CPU a block, and %.1f s with its pauses."
            + " A writer waits for it %.2f ms at the 99th percentile and %.2f ms at most.",
        count,
        (repairerCpuNanos() - cpu) / (double) count,
        (System.nanoTime() - start) / 1e9,
        waits[waits.length * 99 / 100] / 1e6,
        waits[waits.length - 1] / 1e6);

    if (count <= MILLION) {
      run.addBlocksPerSecond(100_000);
      double[] slowdowns = {run.slowdown(), run.slowdown(), run.slowdown()};
      print(
          "  It slows an addBlock loop by %.1f%%, %.1f%% and %.1f%%.",
          slowdowns[0], slowdowns[1], slowdowns[2]);
    }
    run.cluster.close();
  }

  /** Hadoop's own check of every block, which verifies each under the write lock. */
  private static void failover() throws Exception {
    for (boolean strew : new boolean[] {false, true}) {
      Repair run = new Repair(strew ? strew().set("strew.verify", "racks") : Setup.stock());
      run.large.add(3 * MILLION, LargeCluster.ONE_IN_SIX);
      System.gc();
      long best = LongStream.range(0, 4).map(round -> run.checkAllBlocks()).min().getAsLong();
      print(
          "Hadoop's check of 3 million blocks under %s: %.2f s",
          strew ? "Strew" : "stock", best / 1e9);
      run.cluster.close();
    }
  }

  private static void pace() throws Exception {
    Repair run = new Repair(strew());
    run.large.add(MILLION, block -> true);
    run.startScan();
    Thread.sleep(10_000);
    Counts counts = new Counts();
    int seconds = 15;
    Thread.sleep(TimeUnit.SECONDS.toMillis(seconds));
    double rate = counts.of(Counter.REPAIRS_DONE) / (double) seconds;
    print(
        "1,000 nodes repair %.0f blocks a second at Hadoop's default pace: a million in %.0f"
            + " minutes",
        rate, MILLION / rate / 60);
    run.cluster.close();
  }

  /** Real DataNodes, with Hadoop's default heartbeats and streams. */
  private static void smallCluster() throws Exception {
    Setup defaults =
        strew()
            .set("dfs.heartbeat.interval", "3s")
            .set("dfs.namenode.redundancy.interval.seconds", "3s")
            .set("dfs.namenode.replication.work.multiplier.per.iteration", 2)
            .set("dfs.namenode.replication.max-streams", 2)
            .set("dfs.namenode.replication.max-streams-hard-limit", 4);
    Layout layout = Layout.racks(6, 6);
    try (VirtualCluster cluster = VirtualCluster.start(layout, defaults)) {
      cluster.write("/old", 2000);
      double alone = secondsToAddReplicas(cluster, "alone");

      layout.each(vm -> vm.host("host" + vm.number() / 3));
      Counts counts = new Counts();
      long start = System.nanoTime();
      cluster.writeHostMap();
      eventually(() -> assertThat(counts.of(Counter.REPAIRS_DONE)).isPositive());
      print(
          "The first copy arrives %.1f s after the host map is written.",
          (System.nanoTime() - start) / 1e9);
      long atRisk = cluster.blocks("/old").stream().filter(Placement::sharesHost).count();
      print(
          "48 blocks get another replica in %.1f s alone, and in %.1f s behind a repair of %d.",
          alone, secondsToAddReplicas(cluster, "behind"), atRisk);
    }
  }

  /** The mean of three tries. */
  private static double secondsToAddReplicas(VirtualCluster cluster, String name)
      throws IOException {
    long nanos = 0;
    for (int round = 0; round < 3; round++) {
      String file = "/" + name + round;
      cluster.write(file, 48);
      long start = System.nanoTime();
      cluster.fs().setReplication(new Path(file), (short) 4);
      eventually(() -> assertThat(cluster.blocks(file)).allMatch(block -> block.size() == 4));
      nanos += System.nanoTime() - start;
    }
    return nanos / 3e9;
  }

  private static long repairerCpuNanos() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().equals("Strew repairer"))
        .mapToLong(thread -> ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId()))
        .sum();
  }

  private static long collections() {
    return ManagementFactory.getGarbageCollectorMXBeans().stream()
        .mapToLong(GarbageCollectorMXBean::getCollectionCount)
        .sum();
  }

  /** Changes the cluster, so that the repairer scans. Returns when its last scan ended. */
  private long startScan() {
    long last = cluster.repair().scannedAt;
    cluster.reinstall(large.spare);
    return last;
  }

  /** Waits for a later scan than that, and for any that was called for meanwhile. */
  private void awaitScan(long last) throws InterruptedException {
    while (cluster.repair().scannedAt == last) {
      Thread.sleep(100);
    }
    for (long cpu = 0; repairerCpuNanos() - cpu > 20_000_000; Thread.sleep(2000)) {
      cpu = repairerCpuNanos();
    }
  }

  /** Until a later scan ends: each wait of over 20 microseconds for the write lock, in order. */
  private long[] writeLockWaits(long last) {
    FSNamesystem names = cluster.nameNode().getNamesystem();
    LongStream.Builder waits = LongStream.builder();
    while (cluster.repair().scannedAt == last) {
      long collections = collections();
      long start = System.nanoTime();
      names.writeLock();
      long wait = System.nanoTime() - start;
      names.writeUnlock();
      // A garbage collection stops the writer whoever holds the lock.
      if (wait > 20_000 && collections() == collections) {
        waits.add(wait);
      }
      LockSupport.parkNanos(50_000);
    }
    return waits.build().sorted().toArray();
  }

  /** In percent, against the time just after the scan. A longer scan has the same pace. */
  private double slowdown() throws IOException {
    long scan = startScan();
    // The scan begins during these calls, and outlasts the next.
    addBlocksPerSecond(40_000);
    double scanning = medianAddBlocksPerSecond();
    assertThat(cluster.repair().scannedAt).as("the scan ended too soon").isEqualTo(scan);
    while (cluster.repair().scannedAt == scan) {
      addBlocksPerSecond(1000);
    }
    return 100 * (1 - scanning / medianAddBlocksPerSecond());
  }

  private double medianAddBlocksPerSecond() throws IOException {
    double[] rates = new double[9];
    for (int i = 0; i < rates.length; i++) {
      rates[i] = addBlocksPerSecond(4000);
    }
    Arrays.sort(rates);
    return rates[rates.length / 2];
  }

  /** Each block is a file's first, and the file is deleted again. */
  private double addBlocksPerSecond(int count) throws IOException {
    long start = System.nanoTime();
    for (int i = 0; i < count; i++) {
      String path = "/new/" + files++;
      long file = PaperBlocks.create(cluster, path);
      cluster
          .nameNode()
          .getRpcServer()
          .addBlock(path, "writer", (ExtendedBlock) null, null, file, null, null);
      cluster.nameNode().getRpcServer().delete(path, false);
    }
    return count * 1e9 / (System.nanoTime() - start);
  }

  private long checkAllBlocks() {
    FSNamesystem names = cluster.nameNode().getNamesystem();
    long start = System.nanoTime();
    names.writeLock();
    cluster.blockManager().processMisReplicatedBlocks();
    names.writeUnlock();
    LockSupport.parkNanos(50_000_000);
    while (cluster.blockManager().getReconstructionQueuesInitProgress() < 1) {
      LockSupport.parkNanos(1_000_000);
    }
    return System.nanoTime() - start;
  }
}
