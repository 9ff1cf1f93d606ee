package strew.cluster;

import static java.util.Collections.singletonList;
import static org.apache.hadoop.fs.StorageType.ARCHIVE;
import static org.apache.hadoop.fs.StorageType.DISK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static strew.support.Eventually.eventually;

import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeManager;
import org.apache.hadoop.hdfs.server.protocol.OutlierMetrics;
import org.apache.hadoop.hdfs.server.protocol.SlowPeerReports;
import org.junit.jupiter.api.Test;
import strew.support.Layout;
import strew.support.PaperCluster;
import strew.support.Request;
import strew.support.Setup;
import strew.support.Vm;

/** Hadoop's placement keys keep their meaning. Each test watches vm0 on two racks of four. */
class HadoopKeysTest extends StrewTest {
  private static final String LOAD = "dfs.namenode.redundancy.considerLoad";
  private static final String AVOID_STALE = "dfs.namenode.avoid.write.stale.datanode";
  private static final String PEER_STATS = "dfs.datanode.peer.stats.enabled";
  private static final String EXCLUDE_SLOW =
      "dfs.namenode.block-placement-policy.exclude-slow-nodes.enabled";
  private static final String MIN_BLOCKS = "dfs.namenode.block-placement.min-blocks-for.write";

  private final Layout layout = Layout.racks(4, 4);
  private final Vm watched = layout.get(0);

  @Test
  void aBusyNodeIsAvoidedUnlessLoadIsIgnoredOrTheFactorIsHigher() throws IOException {
    layout.each(vm -> vm.load(1));
    watched.load(9);

    assertAvoided(paper(layout, rackAware()));
    assertUsed(paper(layout, rackAware().set(LOAD, false)));
    assertUsed(paper(layout, rackAware().set(LOAD + ".factor", 5)));
  }

  @Test
  void loadByStorageTypeComparesANodeWithItsOwnKind() throws IOException {
    layout.each(vm -> vm.load(4));
    watched.load(8);
    for (int i = 0; i < 4; i++) {
      layout.add("rack" + i % 2, "archive" + i).disks(ARCHIVE);
    }

    assertAvoided(paper(layout, rackAware()));
    assertUsed(paper(layout, rackAware().set(LOAD + "ByStorageType", true)));
  }

  @Test
  void loadByVolumeExpectsLessOfANodeWithFewDisks() throws IOException {
    layout.each(vm -> vm.disks(6, DISK).diskSize(Vm.DISK_SIZE / 6).load(6));
    watched.disks(DISK).diskSize(Vm.DISK_SIZE);

    assertUsed(paper(layout, rackAware()));
    assumeTrue(hadoop34OrLater());
    assertAvoided(paper(layout, rackAware().set(LOAD + "ByVolume", true)));
  }

  @Test
  void aStaleNodeIsAvoidedWhenAskedAndOnceTheIntervalHasPassed() throws IOException {
    String interval = "dfs.namenode.stale.datanode.interval";

    assertUsed(silentForAnHour(rackAware()));
    assertAvoided(silentForAnHour(rackAware().set(AVOID_STALE, true)));
    assertUsed(
        silentForAnHour(
            rackAware().set(AVOID_STALE, true).set(interval, Duration.ofHours(2).toMillis())));
  }

  @Test
  void trimPrefersANodeWhoseHeartbeatIsOverdueToTheFullest() throws IOException {
    Vm fullest = layout.get(1).free(0);
    Setup tolerant = rackAware().set("dfs.namenode.tolerate.heartbeat.multiplier", 10_000);

    assertThat(silentForAnHour(rackAware()).block(0, 1, 4, 5).trim(3)).containsExactly(watched);
    assertThat(silentForAnHour(tolerant).block(0, 1, 4, 5).trim(3)).containsExactly(fullest);
  }

  @Test
  void withoutPreferLocalNodeTheFirstReplicaGoesAnywhereOnTheWritersRack() throws IOException {
    PaperCluster cluster =
        paper(
            layout,
            rackAware()
                .set("dfs.namenode.block-placement-policy.default.prefer-local-node", false));

    assertThat(cluster.replicas(3).writer(watched).write(MANY))
        .extracting(block -> block.get(0))
        .hasSameElementsAs(layout.in("rack0"));
  }

  @Test
  void aSlowNodeIsAvoidedWhileTheLiveKeySaysSo() throws IOException {
    Setup setup =
        rackAware().set(PEER_STATS, true).set("dfs.namenode.slowpeer.collect.interval", "100ms");
    PaperCluster cluster = paper(layout, setup.set(EXCLUDE_SLOW, true));
    cluster.heartbeat(
        cluster.vm(1),
        SlowPeerReports.create(
            Collections.singletonMap(
                cluster.id(watched).getXferAddr(), new OutlierMetrics(1.0, 1.0, 5.0, 500.0))));
    eventually(
        () ->
            assertThat(DatanodeManager.getSlowNodesUuidSet())
                .contains(cluster.id(watched).getDatanodeUuid()));
    assertAvoided(cluster);

    cluster.reconfigure(setup.set(EXCLUDE_SLOW, false));
    assertUsed(cluster);

    cluster.reconfigure(setup.set(EXCLUDE_SLOW, true));
    assertAvoided(cluster);
  }

  @Test
  void aNodeNeedsRoomForAsManyBlocksAsTheLiveKeySays() throws IOException {
    watched.free(3 * Request.BLOCK_SIZE);
    PaperCluster cluster = paper(layout, rackAware());
    assertUsed(cluster);
    assumeTrue(hadoop34OrLater());

    cluster.reconfigure(rackAware().set(MIN_BLOCKS, 4));
    assertThat(cluster.replicas(8).write()).hasSize(7).doesNotContain(watched);
    assertThat(cluster.pieces(8).write()).hasSize(7).doesNotContain(watched);

    cluster.reconfigure(rackAware().set(MIN_BLOCKS, 3));
    assertUsed(cluster);
    assertThat(paper(layout, rackAware().set(MIN_BLOCKS, 4)).replicas(8).write())
        .hasSize(7)
        .doesNotContain(watched);
  }

  @Test
  void blocksOnTheirWayCountAgainstANodesRoom() throws IOException {
    watched.free(2 * Request.BLOCK_SIZE);
    PaperCluster cluster = paper(layout, rackAware());

    cluster.scheduleBlockOn(singletonList(watched));
    assertUsed(cluster);
    cluster.scheduleBlockOn(singletonList(watched));
    assertThat(cluster.replicas(8).write()).hasSize(7).doesNotContain(watched);
  }

  private PaperCluster silentForAnHour(Setup setup) throws IOException {
    PaperCluster cluster = paper(layout, setup);
    cluster.silence(singletonList(watched), Duration.ofHours(1));
    return cluster;
  }

  private void assertUsed(PaperCluster cluster) {
    assertThat(cluster.replicas(3).writer(watched).write()).startsWith(watched);
    assertThat(holding(cluster.pieces(4).write(MANY), watched)).isPositive();
  }

  // Avoided is not excluded: the node still serves when nothing else would.
  private void assertAvoided(PaperCluster cluster) {
    assertThat(holding(cluster.replicas(3).write(MANY), watched)).isZero();
    assertThat(holding(cluster.pieces(4).write(MANY), watched)).isZero();
    assertThat(cluster.replicas(8).write()).hasSize(8).contains(watched);
  }
}
