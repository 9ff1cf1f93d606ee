package strew.benchmark;

import static java.util.Collections.singletonList;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.Arrays;
import java.util.Locale;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockPlacementPolicy;
import org.apache.hadoop.net.Node;
import org.apache.hadoop.test.MetricsAsserts;
import strew.internal.metrics.Counter;
import strew.support.Hosts;
import strew.support.PaperCluster;
import strew.support.Policy;
import strew.support.Setup;
import strew.support.Vm;

/** What the mirror costs on 5,000 nodes with a host map: memory, rebuilds and the slowest calls. */
public final class Upkeep {
  private static final int NODES = 5000;
  private static final int CHANGES_A_SECOND = 10;
  private static final int CALLS_A_SECOND = 20_000;
  private static final int SECONDS = 10;

  private Upkeep() {}

  /** Runs the benchmark. */
  public static void main(String[] args) throws IOException {
    // A small rack needs share limits. With two upgrade domains, a third could improve any block.
    for (Scene scene : new Scene[] {Scene.HOST_MAP, Scene.SMALL_RACK, Scene.TWO_DOMAINS}) {
      measure(scene, false);
      measure(scene, true);
    }
    // Reading the heap is last, as it forces collections.
    memory();
  }

  private static void measure(Scene scene, boolean strew) throws IOException {
    Setup setup = strew ? Setup.strew(Policy.RACK_AWARE).hosts(Hosts.MAP) : Setup.stock();
    System.out.println(scene + (strew ? ", Strew" : ", stock"));
    try (PaperCluster cluster = PaperCluster.empty(scene.layout(NODES), setup)) {
      registration(cluster);
      cluster.refreshNodes();
      Inputs inputs = new Inputs(cluster);
      cluster.keepBeating();
      for (int i = 0; i < 20; i++) {
        inputs.blocks(cluster.policy(), 3);
      }
      churn(cluster, inputs);
      if (strew) {
        rebuilds(cluster, inputs);
      }
    }
  }

  /** Each node registers, and blocks on the newest nodes are verified, as in a block report. */
  private static void registration(PaperCluster cluster) {
    long rebuilds = Counter.MIRROR_REBUILDS.value();
    long verifying = 0;
    long start = System.nanoTime();
    for (Vm vm : cluster.layout()) {
      cluster.join(vm);
      int last = vm.number();
      DatanodeInfo[] block =
          cluster.vms(last, last / 2, last / 3).stream()
              .map(cluster::node)
              .toArray(DatanodeInfo[]::new);
      long before = System.nanoTime();
      for (int i = 0; i < 10; i++) {
        cluster.policy().verifyBlockPlacement(block, 3);
      }
      verifying += System.nanoTime() - before;
    }
    print(
        "%,d nodes register in %.2f s, with %.2f s in ten verify calls after each, and %d rebuilds",
        NODES,
        (System.nanoTime() - start) / 1e9,
        verifying / 1e9,
        Counter.MIRROR_REBUILDS.value() - rebuilds);
  }

  /** A call from a writer that has only just joined pays for a rebuild. */
  private static void rebuilds(PaperCluster cluster, Inputs inputs) {
    long[] nanos = new long[200];
    for (int i = 0; i < nanos.length; i++) {
      cluster.reinstall(cluster.vm(i));
      nanos[i] = timeWrite(cluster, inputs, cluster.node(cluster.vm(i)));
    }
    Arrays.sort(nanos);
    print("a call that rebuilds the mirror takes %.1f ms (median)", nanos[nanos.length / 2] / 1e6);
  }

  private static void churn(PaperCluster cluster, Inputs inputs) {
    ScheduledExecutorService changes = Executors.newSingleThreadScheduledExecutor();
    AtomicInteger step = new AtomicInteger();
    changes.scheduleAtFixedRate(
        () -> change(cluster, step.getAndIncrement()),
        0,
        1000 / CHANGES_A_SECOND,
        TimeUnit.MILLISECONDS);
    long[] nanos = new long[CALLS_A_SECOND * SECONDS];
    long start = System.nanoTime();
    for (int i = 0; i < nanos.length; i++) {
      while (System.nanoTime() - start < i * (1_000_000_000L / CALLS_A_SECOND)) {
        Thread.yield();
      }
      nanos[i] = timeWrite(cluster, inputs, inputs.writers[i % Inputs.COUNT]);
    }
    changes.shutdownNow();
    Arrays.sort(nanos);
    print(
        "at %,d new blocks and %d node changes a second: median %.1f us, p99.9 %.1f us, p99.99 %.0f"
            + " us, %d over 1 ms",
        CALLS_A_SECOND,
        CHANGES_A_SECOND,
        nanos[nanos.length / 2] / 1e3,
        nanos[nanos.length - nanos.length / 1000] / 1e3,
        nanos[nanos.length - nanos.length / 10_000] / 1e3,
        Arrays.stream(nanos).filter(each -> each > 1_000_000).count());
  }

  private static void memory() throws IOException {
    try (PaperCluster cluster = PaperCluster.start(Scene.HOST_MAP.layout(NODES), Setup.stock())) {
      long before = heapInUse();
      BlockPlacementPolicy policy = Scene.HOST_MAP.strew(cluster, Call.WRITE);
      long heap = heapInUse() - before;
      long nativeBytes =
          MetricsAsserts.getLongGauge("MirrorBytes", MetricsAsserts.getMetrics("Strew"));
      print(
          "%s holds %d bytes a node on the Java heap and %d outside it",
          policy.getClass().getSimpleName(), heap / NODES, nativeBytes / NODES);
    }
  }

  private static long heapInUse() {
    for (int i = 0; i < 3; i++) {
      System.gc();
      // The timer lets go of an earlier cluster's mirror only after a collection.
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(600));
    }
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  /** Even steps take a node away, and odd ones bring back the one that left a second before. */
  private static void change(PaperCluster cluster, int step) {
    int turn = step / 2 + (step % 2 == 0 ? CHANGES_A_SECOND / 2 : 0);
    Vm vm = cluster.vm(turn * 37 % NODES);
    if (step % 2 == 0) {
      cluster.kill(singletonList(vm));
    } else {
      cluster.join(vm);
    }
  }

  private static long timeWrite(PaperCluster cluster, Inputs inputs, Node writer) {
    BlockPlacementPolicy policy = cluster.policy();
    long before = System.nanoTime();
    Inputs.write(policy, 3, writer, null, inputs.hot);
    return System.nanoTime() - before;
  }

  private static void print(String format, Object... values) {
    System.out.println("  " + String.format(Locale.ROOT, format, values));
  }
}
