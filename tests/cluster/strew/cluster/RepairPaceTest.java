package strew.cluster;

import static java.util.Collections.singletonList;
import static org.assertj.core.api.Assertions.assertThat;
import static strew.support.Eventually.eventually;

import java.io.IOException;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.protocol.HdfsConstants.SafeModeAction;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import strew.internal.metrics.Counter;
import strew.support.Layout;
import strew.support.Placement;
import strew.support.Setup;
import strew.support.Vm;

/** When the repairer holds back, and what it does when a copy fails. */
@Tag(StrewTest.ENGINE)
class RepairPaceTest extends RepairTestBase {
  @Test
  void blocksThatAreShortOfReplicasDoNotWaitBehindAFirstRepair() throws IOException {
    String streams = "dfs.namenode.replication.max-streams";
    start(Layout.of(1, 3, 2), Setup.stock().set(streams, 2));
    cluster.write(FILE, 300);
    cluster.fs().mkdirs(new Path("/other"));
    cluster.reconfigure(mapped().set(streams, 2));
    cluster.write("/other/file", 6);
    eventually(() -> assertThat(copies()).isPositive());
    assertThat(cluster.blockManager().getLowRedundancyBlocksCount())
        .as("blocks in HDFS's own queue")
        .isZero();

    cluster.fs().setReplication(new Path("/other/file"), (short) 4);

    eventually(
        () -> {
          assertThat(cluster.repair().copiesInFlight).as("one for each node").isLessThan(7);
          assertThat(cluster.blocks("/other/file")).allMatch(block -> block.size() == 4);
        });
    assertThat(count(FILE, Placement::sharesHost)).as("blocks still to repair").isPositive();
    assertRepaired(FILE, block -> block.size() == 3 && block.hosts() == 3);
  }

  @Test
  void underVerifyRacksOnlyMissingRacksAreRepairedAndTheRestIsCounted() throws IOException {
    Layout layout = Layout.of(1, 2, 2);
    start(layout, mapped().set("strew.verify", "racks"));
    cluster.write(FILE, 10);
    Vm thirdHost = layout.add("rack0", "host2");
    cluster.writeHostMap();
    cluster.join(singletonList(thirdHost));

    awaitAtRisk(10);
    assertThat(cluster.repair().blocksHeldBack).isEqualTo(10);
    Fsck.assertClean(cluster);
    assertThat(copies()).isZero();

    Vm secondRack = layout.add("rack1", "host3");
    cluster.writeHostMap();
    cluster.join(singletonList(secondRack));
    assertRepaired(FILE, SAFE);
  }

  @Test
  @SuppressWarnings("deprecation")
  void nothingStartsInSafeModeOrAfterASwitchBackToStock() throws IOException {
    start(Layout.of(1, 3, 2), Setup.stock());
    cluster.write(FILE, 20);
    cluster.fs().setSafeMode(SafeModeAction.SAFEMODE_ENTER);
    cluster.reconfigure(mapped());
    // fsck's look at every block takes longer than the repairer needs for its first copy.
    eventually(() -> assertThat(Fsck.misplaced(cluster)).isPositive());
    assertThat(repairerThreads()).isOne();
    assertThat(cluster.repair().hasScanned).isFalse();

    cluster.reconfigure(Setup.stock());

    eventually(() -> assertThat(repairerThreads()).isZero());
    assertThat(copies()).isZero();
  }

  @Test
  void aCopyToANodeThatHasJustDiedIsMadeAgainElsewhere() throws IOException {
    Layout layout = Layout.racks(5);
    String timeout = "dfs.namenode.reconstruction.pending.timeout-sec";
    start(layout, mapped().set(timeout, 2));
    List<Vm> spare = layout.subList(3, 5);
    cluster.fill(spare);
    cluster.write(FILE, 20);
    cluster.empty(spare);

    // The NameNode takes the stopped node for a live one.
    cluster.stop(singletonList(spare.get(0)));
    cluster.vm(1).host("host0");
    cluster.writeHostMap();

    assertRepaired(FILE, block -> block.size() == 3 && block.contains(spare.get(1)));
    assertThat(counts.of(Counter.REPAIRS_FAILED)).isPositive();
    assertThat(counts.of(Counter.REPAIRS_DONE)).isEqualTo(20);
    assertThat(counts.of(Counter.REPAIRED_BYTES)).isEqualTo(20L * 16384);
  }

  private static long repairerThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().equals("Strew repairer"))
        .count();
  }
}
