package strew.robustness;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.support.Eventually.eventually;

import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.concurrent.FutureTask;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.protocol.BlockType;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockPlacementPolicies;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockPlacementPolicy;
import org.apache.hadoop.hdfs.server.blockmanagement.PolicyAccess;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.function.Executable;
import strew.internal.metrics.Counter;
import strew.internal.mirror.HeldTimer;
import strew.support.Dispatcher;
import strew.support.Layout;
import strew.support.PaperCluster;

/** Needs a Java heap that is fixed and touched at start, so that any other growth is native. */
@ExtendWith(NoFallback.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class LeakTest {
  private static final long MB = 1 << 20;
  private static final int BATCHES = 10;

  private PaperCluster cluster;

  @BeforeAll
  void start() throws IOException {
    cluster = SoleCluster.start(Layout.of(5, 10, 4));
  }

  @AfterAll
  void stop() throws IOException {
    cluster.close();
  }

  @Test
  void tenThousandPolicyInstancesLeaveNothingBehind() throws Throwable {
    Configuration conf = cluster.conf();
    assertFlat(
        1_000,
        () -> {
          for (int i = 0; i < 4; i++) {
            use(PolicyAccess.asFsck(conf, cluster.datanodeManager()));
          }
          use(PolicyAccess.asNameNode(conf, cluster.datanodeManager()));
        });
  }

  @Test
  void tenThousandShortLivedThreadsLeaveNothingBehind() throws Throwable {
    assertFlat(
        10_000,
        () -> {
          FutureTask<Boolean> call =
              new FutureTask<>(() -> cluster.block(cluster.replicas(3).write()).passes());
          new Thread(call).start();
          assertThat(call.get()).isTrue();
        });
  }

  @Test
  void theMirrorOfEachBalancerRoundGoesWithItsTopology() throws Throwable {
    assertFlat(
        1_000,
        () ->
            assertThat(
                    new Dispatcher(cluster)
                        .mayMove(cluster.vms(0, 40, 44), cluster.vm(0), cluster.vm(1)))
                .isTrue());
  }

  @Test
  void fsckRequestsDoNotRebuildTheMirror() throws IOException {
    Configuration conf = cluster.conf();
    cluster.replicas(3).write();
    long rebuilds = Counter.MIRROR_REBUILDS.value();
    long verdicts = Counter.VERIFY_CALLS.value();

    assertThat(cluster.fsck("/")).contains("is HEALTHY");
    for (int i = 0; i < 100; i++) {
      use(PolicyAccess.asFsck(conf, cluster.datanodeManager()));
    }

    assertThat(Counter.VERIFY_CALLS.value()).isEqualTo(verdicts + 200);
    // The timer may still have been building one for the last node that joined.
    assertThat(Counter.MIRROR_REBUILDS.value() - rebuilds).isLessThan(2);
  }

  private void use(BlockPlacementPolicies policies) {
    for (BlockType type : BlockType.values()) {
      BlockPlacementPolicy policy = policies.getPolicy(type);
      assertThat(Calls.verify(policy, cluster.storages(cluster.vms(0, 40, 80)), 3))
          .matches(verdict -> verdict.isPlacementPolicySatisfied());
    }
  }

  /** Repeats the step, after a warm-up that loads classes and fills the allocators' pools. */
  private void assertFlat(int times, Executable step) throws Throwable {
    repeat(2, times / BATCHES, step);
    int threads = Thread.activeCount();
    long heap = liveHeap();
    long resident = resident();

    repeat(BATCHES, times / BATCHES, step);

    eventually(
        () -> {
          assertThat(liveHeap() - heap).as("heap growth").isLessThan(2 * MB);
          assertThat(Thread.activeCount()).as("threads").isLessThanOrEqualTo(threads + 2);
        });
    System.out.printf("Growth: heap %,d, resident %,d%n", liveHeap() - heap, resident() - resident);
    assertThat(resident() - resident).as("native growth").isLessThan(8 * MB);
  }

  private void repeat(int batches, int size, Executable step) throws Throwable {
    for (int batch = 0; batch < batches; batch++) {
      for (int i = 0; i < size; i++) {
        step.execute();
      }
      // Memory that only waits for a collection is no leak, but would stay resident once freed.
      eventually(
          () -> {
            System.gc();
            // The NameNode's own mirror is left, and for a minute that of the newest policies.
            assertThat(Readings.of("MirrorBytes"))
                .isLessThanOrEqualTo(2 * HeldTimer.mirrorOf(cluster).current.get().nativeBytes);
          });
    }
  }

  private static long liveHeap() {
    System.gc();
    return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
  }

  private static long resident() throws IOException {
    return Files.readAllLines(Paths.get("/proc/self/status")).stream()
        .filter(line -> line.startsWith("VmRSS:"))
        .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) << 10)
        .sum();
  }
}
