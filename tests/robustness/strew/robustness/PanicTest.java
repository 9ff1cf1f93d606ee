package strew.robustness;

import static java.util.Collections.emptyList;
import static java.util.Collections.singletonList;
import static org.assertj.core.api.Assertions.assertThat;
import static strew.support.Eventually.eventually;

import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.concurrent.FutureTask;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.hdfs.protocol.LocatedBlock;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockInfo;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockManager;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockPlacementPolicy;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeDescriptor;
import org.apache.hadoop.hdfs.server.namenode.FSNamesystem;
import org.apache.hadoop.net.Node;
import org.apache.hadoop.net.NodeBase;
import org.apache.hadoop.util.ExitUtil;
import org.apache.hadoop.util.Lists;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import strew.internal.metrics.Counter;
import strew.robustness.Faults.Stage;
import strew.support.Dispatcher;
import strew.support.Hosts;
import strew.support.Layout;
import strew.support.LogCapture;
import strew.support.Placement;
import strew.support.Policy;
import strew.support.Setup;
import strew.support.StoredBlock;
import strew.support.VirtualCluster;
import strew.support.Vm;

/** Rust panics while a cluster writes, repairs and trims. The NameNode and the data survive. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class PanicTest {
  private static final int BLOCKS = 6;

  private final Setup setup =
      Setup.strew(Policy.RACK_AWARE)
          .hosts(Hosts.MAP)
          .set("strew.library.path", System.getProperty("faults.library"))
          // A busy node makes stock's results short.
          .set("dfs.namenode.redundancy.considerLoad", false);

  private VirtualCluster cluster;

  @BeforeAll
  void start() throws IOException {
    cluster = VirtualCluster.start(Layout.of(2, 2, 2), setup);
    assertThat(Stage.values()).hasSize(Faults.stages());
  }

  @AfterEach
  void nameNodeLivesAndRustAnswersAgain() {
    Faults.disarm();
    assertThat(ExitUtil.terminateCalled()).as("the NameNode tried to exit").isFalse();
    eventually(
        () -> {
          long fallbacks = Counter.FALLBACKS.value();
          assertServed(null);
          assertThat(Counter.FALLBACKS.value()).isEqualTo(fallbacks);
        });
  }

  @AfterAll
  void stop() throws IOException {
    cluster.close();
  }

  // The stages that are left out are the repairer's, which ChaosTest covers.
  @ParameterizedTest
  @EnumSource(
      mode = EnumSource.Mode.EXCLUDE,
      names = {"READ_ROOM", "SCAN", "PLAN"})
  void everyPassOfOneStagePanics(Stage stage) throws Exception {
    String file = "/" + stage;
    long panics = stage.panics();
    long fallbacks = Counter.FALLBACKS.value();
    stage.panicEvery(1);

    provoke(stage);
    List<Placement> kept = writeRepairAndTrim(file);

    eventually(() -> assertThat(stage.panics()).isGreaterThan(panics));
    if (!EnumSet.of(Stage.CONFIGURE, Stage.COMPARE, Stage.ADVISE).contains(stage)) {
      assertThat(Counter.FALLBACKS.value()).isGreaterThan(fallbacks);
    }
    if (stage == Stage.TRIM || stage == Stage.TRIMMED) {
      assertThat(kept).as("a failed trim deletes nothing").allMatch(block -> block.size() >= 4);
    }
    assertRecovers(file);
  }

  @Test
  void allStagesPanicNowAndThen() throws Exception {
    cluster.erasureCode("/striped", 3, 2);
    EnumSet.allOf(Stage.class).forEach(stage -> stage.panicEvery(5 + stage.ordinal() % 7));

    cluster.write("/striped/file", 5 * BLOCKS);
    writeRepairAndTrim("/replicated");

    cluster.assertIntact("/striped/file");
    assertRecovers("/replicated");
  }

  @Test
  void theLogNamesThePanicAndWhatWasDoneInstead() {
    Stage.PLANNED.panicEvery(1);
    try (LogCapture log = new LogCapture()) {
      // An earlier fault may have begun a pause in the log.
      eventually(
          () -> {
            assertServed(null);
            assertThat(log.errors("injected at Planned")).isNotEmpty();
          });
      for (int i = 0; i < 100; i++) {
        assertServed(null);
      }

      assertThat(log.errors("injected at Planned"))
          .hasSizeLessThan(10)
          .allSatisfy(line -> assertThat(line).contains("the stock policy answers", "faults.rs"));
    }
  }

  /** Reaches a stage that writing, repairing and trimming might not. */
  private void provoke(Stage stage) throws Exception {
    switch (stage) {
      case OPEN:
        FutureTask<?> firstCall = new FutureTask<>(() -> assertServed(null), null);
        new Thread(firstCall).start();
        firstCall.get();
        break;
      case VERIFY:
      case VERIFIED:
        // The NameNode's own verify does not ask Rust about a block on two racks.
        assertThat(Calls.passesFsck(cluster, copyOf(0), copyOf(2), copyOf(4))).isTrue();
        break;
      case LOCATE:
        assertServed(new NodeBase("127.0.9.9", "/rack0"));
        break;
      case INTRODUCE:
        DatanodeInfo[] holders = {copyOf(0), copyOf(2), copyOf(3)};
        holders[2].setNetworkLocation("/elsewhere");
        assertThat(Calls.passesFsck(cluster, holders)).isTrue();
        break;
      case MOVE:
        List<Vm> block = cluster.layout().where(vm -> vm.number() < 6 && vm.number() % 2 == 0);
        assertThat(new Dispatcher(cluster).mayMove(block, cluster.vm(0), cluster.vm(1))).isFalse();
        break;
      case CONFIGURE:
        BlockPlacementPolicy before = cluster.policy();
        assertThat(cluster.reconfigure(setup.set(Setup.REPLICATED_KEY, "strew.HostAwarePolicy")))
            .contains("FAILED", "injected at Configure");
        assertThat(cluster.policy()).isSameAs(before);
        break;
      case COMPARE:
        long refused = Counter.FAILED_RELOADS.value();
        cluster.writeHostMap("client host0");
        eventually(() -> assertThat(Counter.FAILED_RELOADS.value()).isGreaterThan(refused));
        break;
      case BUILD:
      case ADVISE:
        cluster.join(singletonList(cluster.layout().add("rack0", "host-" + stage)));
        break;
      default:
        break;
    }
  }

  /** Returns the replicas that the NameNode means to keep, before any repair could hide a loss. */
  private List<Placement> writeRepairAndTrim(String file) throws IOException {
    cluster.write(file, BLOCKS);
    assertThat(cluster.blocks(file)).hasSize(BLOCKS);
    cluster.fs().setReplication(new Path(file), (short) 4);
    eventually(() -> assertThat(kept(file)).allMatch(block -> block.size() >= 4));
    List<Placement> before = kept(file);

    cluster.fs().setReplication(new Path(file), (short) 3);

    List<Placement> kept = kept(file);
    for (int i = 0; i < BLOCKS; i++) {
      assertThat(kept.get(i)).hasSizeGreaterThanOrEqualTo(3);
      assertThat(kept.get(i).hosts()).isGreaterThanOrEqualTo(Math.min(3, before.get(i).hosts()));
      assertThat(kept.get(i).racks()).isEqualTo(2);
    }
    cluster.assertIntact(file);
    return kept;
  }

  /** Once the panics end, the scan that follows a failover leaves each block as it should be. */
  private void assertRecovers(String file) throws IOException {
    Faults.disarm();
    FSNamesystem names = cluster.nameNode().getNamesystem();
    eventually(
        () -> {
          names.writeLock();
          try {
            cluster.blockManager().processMisReplicatedBlocks();
          } finally {
            names.writeUnlock();
          }
          assertThat(cluster.blocks(file))
              .allMatch(block -> block.size() == 3 && block.hosts() == 3 && block.racks() == 2);
        });
    cluster.assertIntact(file);
    cluster.fs().delete(new Path(file), false);
  }

  private List<Placement> kept(String file) throws IOException {
    BlockManager manager = cluster.blockManager();
    List<Placement> kept = new ArrayList<>();
    for (LocatedBlock located :
        cluster.fs().getClient().getLocatedBlocks(file, 0, Long.MAX_VALUE).getLocatedBlocks()) {
      cluster.nameNode().getNamesystem().readLock();
      try {
        BlockInfo block = manager.getStoredBlock(located.getBlock().getLocalBlock());
        List<Vm> holders = new ArrayList<>();
        for (DatanodeDescriptor node : Calls.nodes(Lists.newArrayList(block.getStorageInfos()))) {
          if (!manager.isExcess(node, block)) {
            holders.add(cluster.vm(node));
          }
        }
        kept.add(Placement.of(holders));
      } finally {
        cluster.nameNode().getNamesystem().readUnlock();
      }
    }
    return kept;
  }

  private void assertServed(Node writer) {
    assertThat(Calls.choose(cluster.policy(), 3, writer, emptyList(), null)).hasSize(3);
  }

  private DatanodeInfo copyOf(int vm) {
    return StoredBlock.copy(cluster.node(cluster.vm(vm)));
  }
}
