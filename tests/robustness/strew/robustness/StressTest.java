package strew.robustness;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.hdfs.protocol.BlockType;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockPlacementPolicy;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeDescriptor;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeStorageInfo;
import org.apache.hadoop.net.Node;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import strew.support.Hosts;
import strew.support.Layout;
import strew.support.PaperCluster;
import strew.support.Placement;
import strew.support.Policy;
import strew.support.Setup;
import strew.support.StoredBlock;
import strew.support.Vm;

@ExtendWith(NoFallback.class)
class StressTest {
  private static final int THREADS = 32;
  private static final int LEAST_ROUNDS = 6;
  private static final long SECONDS = Long.getLong("stress.seconds", 5);

  private final List<DatanodeDescriptor> firstNodes = new ArrayList<>();

  /** Half of each rack's hosts never change, so there is always room for a safe, whole block. */
  private List<Vm> steady;

  private PaperCluster cluster;
  private Churn churn;
  private volatile BlockPlacementPolicy fsck;
  private volatile boolean running = true;

  // The mirror checks less on each call when a cluster is large, as the second is.
  @ParameterizedTest
  @ValueSource(ints = {4, 36})
  void noThreadGetsAForbiddenAnswerWhileTheClusterChanges(int racks) throws Exception {
    Layout layout = Layout.of(racks, 6, 2);
    steady = layout.where(vm -> vm.number() % 12 < 6);
    ExecutorService pool = Executors.newFixedThreadPool(THREADS);
    try (PaperCluster started =
        PaperCluster.start(layout, Setup.strew(Policy.RACK_AWARE).hosts(Hosts.MAP))) {
      cluster = started;
      layout.forEach(vm -> firstNodes.add(cluster.node(vm)));
      churn = new Churn(cluster, layout.where(vm -> !steady.contains(vm)));
      fsck = Calls.asFsck(cluster, BlockType.CONTIGUOUS);
      List<Future<Long>> workers = new ArrayList<>();
      for (int seed = 0; seed < THREADS; seed++) {
        Random random = new Random(seed);
        workers.add(pool.submit(() -> work(random)));
      }

      long end = System.nanoTime() + TimeUnit.SECONDS.toNanos(SECONDS) / 2;
      while ((System.nanoTime() < end || churn.rounds() < LEAST_ROUNDS)
          && workers.stream().noneMatch(Future::isDone)) {
        churn.round();
        fsck = Calls.asFsck(cluster, BlockType.CONTIGUOUS);
      }
      running = false;

      long blocks = 0;
      for (Future<Long> worker : workers) {
        blocks += worker.get();
      }
      assertThat(blocks).isGreaterThan(THREADS);
      System.out.printf("%,d blocks through %,d rounds of change%n", blocks, churn.rounds());
    } finally {
      running = false;
      pool.shutdown();
    }
  }

  private long work(Random random) {
    long blocks = 0;
    for (; running; blocks++) {
      liveOneBlock(random);
      // Otherwise the thread that changes the cluster would hardly run.
      Thread.yield();
    }
    return blocks;
  }

  /** Writes, verifies, repairs and trims. */
  private void liveOneBlock(Random random) {
    boolean striped = random.nextInt(8) == 0;
    BlockPlacementPolicy policy = striped ? cluster.stripedPolicy() : cluster.policy();
    int count = striped ? 9 : 1 + random.nextInt(5);
    List<DatanodeStorageInfo> replicas =
        new ArrayList<>(choose(policy, count, new ArrayList<>(), random));

    BlockPlacementPolicy verifier = random.nextBoolean() || striped ? policy : fsck;
    boolean passes = Calls.verify(verifier, replicas, count).isPlacementPolicySatisfied();
    boolean isSteady = count == 3 && steady.containsAll(cluster.placement(replicas));
    if (isSteady) {
      assertSafe(replicas);
      assertThat(passes).as("verdict on a safe block").isTrue();
    }

    replicas.addAll(choose(policy, 1, new ArrayList<>(replicas), random));
    if (!striped) {
      List<DatanodeStorageInfo> deleted = Calls.trim(policy, replicas, 1);
      assertThat(deleted).hasSize(1).isSubsetOf(replicas);
      if (isSteady && steady.containsAll(cluster.placement(replicas))) {
        replicas.removeAll(deleted);
        assertSafe(replicas);
      }
    }
  }

  private List<DatanodeStorageInfo> choose(
      BlockPlacementPolicy policy, int count, List<DatanodeStorageInfo> holders, Random random) {
    Set<Node> excluded = new HashSet<>();
    for (int i = random.nextInt(4); i > 0; i--) {
      excluded.add(StoredBlock.copy(anyNode(random)));
    }
    Set<Node> forbidden = new HashSet<>(excluded);
    forbidden.addAll(Calls.nodes(holders));
    Node writer = random.nextBoolean() ? anyNode(random) : null;

    Map<DatanodeDescriptor, Churn.Ban> before = churn.bans();
    List<DatanodeStorageInfo> targets = Calls.choose(policy, count, writer, holders, excluded);
    Map<DatanodeDescriptor, Churn.Ban> after = churn.bans();

    assertThat(targets).hasSize(count);
    for (DatanodeDescriptor node : Calls.nodes(targets)) {
      assertThat(forbidden.add(node)).as("%s is neither excluded nor a holder", node).isTrue();
      Churn.Ban ban = before.get(node);
      if (ban != null) {
        assertThat(after.get(node)).as("chose %s, which is %s", node, ban.reason).isNotSameAs(ban);
      }
    }
    return targets;
  }

  /** May have died or been replaced since, as may a real client's idea of a node. */
  private DatanodeDescriptor anyNode(Random random) {
    return firstNodes.get(random.nextInt(firstNodes.size()));
  }

  private void assertSafe(List<DatanodeStorageInfo> replicas) {
    Placement block = cluster.placement(replicas);
    assertThat(block.hosts()).as("hosts of %s", block).isEqualTo(3);
    assertThat(block.racks()).as("racks of %s", block).isGreaterThan(1);
  }
}
