package strew.cluster;

import static org.apache.hadoop.fs.StorageType.ARCHIVE;
import static org.apache.hadoop.fs.StorageType.DISK;
import static org.apache.hadoop.fs.StorageType.SSD;
import static org.assertj.core.api.Assertions.assertThat;
import static strew.support.Eventually.eventually;

import java.io.IOException;
import java.util.Collections;
import java.util.List;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo.AdminStates;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import strew.internal.metrics.Counter;
import strew.support.Counts;
import strew.support.Hosts;
import strew.support.Layout;
import strew.support.PaperCluster;
import strew.support.Placement;
import strew.support.Policy;
import strew.support.Setup;
import strew.support.Vm;

/**
 * Rust's copy of the topology may lag, but the very next call after a change must still be right.
 */
@ParameterizedClass
@EnumSource
class MirrorTest extends StrewTest {
  // For thousands of calls. The count is the JVM's, so earlier tests' mirrors may add to it.
  private static final long FEW_REBUILDS = 20;

  @Parameter Policy policy;

  /** A cluster whose mirror is built and current. */
  private PaperCluster mirrored(Layout layout) throws IOException {
    PaperCluster cluster = paper(layout, Setup.strew(policy));
    cluster.replicas(layout.size()).write();
    return cluster;
  }

  @Test
  void aNewNodeIsUsedAtOnceWhenItIsNeeded() throws IOException {
    PaperCluster cluster = mirrored(Layout.racks(2));
    Vm added = cluster.layout().add("rack0", "new");

    cluster.register(added);
    assertThat(cluster.replicas(3).write()).as("before it reports a disk").hasSize(2);
    cluster.heartbeat(added);
    assertThat(cluster.replicas(3).write()).hasSize(3);
  }

  @Test
  void aSecondRackIsUsedAtOnce() throws IOException {
    PaperCluster cluster = mirrored(Layout.racks(4));
    Vm added = cluster.layout().add("rack1", "new");

    cluster.register(added);
    assertThat(cluster.block(0, 1, 2).passes())
        .as("the NameNode checks before the node reports a disk")
        .isFalse();
    cluster.heartbeat(added);
    assertThat(cluster.replicas(3).write(MANY)).allMatch(block -> block.contains(added));
  }

  @Test
  void aNewNodeSoonGetsItsShare() throws IOException {
    PaperCluster cluster = mirrored(Layout.racks(5, 4));
    Vm added = cluster.layout().add("rack1", "new");

    cluster.join(added);

    eventually(
        () -> assertThat(holding(cluster.replicas(3).write(1000), added)).isBetween(250L, 350L));
  }

  @Test
  void aDeadNodeIsNeverChosenAndIsAgainWhenItReturns() throws IOException {
    PaperCluster cluster = mirrored(Layout.racks(2, 2));

    cluster.kill(cluster.vms(0));
    assertThat(cluster.replicas(4).writer(cluster.vm(0)).favored(cluster.vms(0)).write())
        .containsExactlyInAnyOrderElementsOf(cluster.vms(1, 2, 3));

    cluster.join(cluster.vm(0));
    assertThat(cluster.replicas(4).write()).hasSize(4);
  }

  @Test
  void aWriteSeesThatANodeRegisteredAgainInAnotherRack() throws IOException {
    PaperCluster cluster = afterVm2MovedToRack0();

    assertThat(cluster.replicas(2).writer(cluster.vm(0)).write(MANY))
        .allMatch(block -> block.equals(cluster.vms(0, 3)));
  }

  @Test
  void verifySeesThatANodeRegisteredAgainInAnotherRack() throws IOException {
    assertThat(afterVm2MovedToRack0().block(0, 1, 2).passes()).isFalse();
  }

  @Test
  void trimSeesThatANodeRegisteredAgainInAnotherRack() throws IOException {
    PaperCluster cluster = afterVm2MovedToRack0();
    cluster.heartbeat(cluster.vm(3).free(0));

    assertThat(cluster.block(0, 1, 2, 3).trim(3)).hasSize(1).doesNotContain(cluster.vm(3));
  }

  @Test
  void aNodeThatMovedIsFoundWhenOnlyItCanMakeABlockSafe() throws IOException {
    Layout layout = Layout.racks(30, 1);
    layout.get(30).free(0);
    PaperCluster cluster = mirrored(layout);

    cluster.join(cluster.vm(7).rack("rack1"));

    assertThat(cluster.replicas(2).writer(cluster.vm(0)).write()).isEqualTo(cluster.vms(0, 7));
  }

  @Test
  void aSwapThatLeavesTheCountsEqualIsSeen() throws IOException {
    PaperCluster cluster = mirrored(Layout.racks(2, 2));

    cluster.kill(cluster.vms(3));
    cluster.join(cluster.layout().add("rack1", "new"));

    assertThat(cluster.replicas(4).write())
        .containsExactlyInAnyOrderElementsOf(cluster.vms(0, 1, 2, 4));
  }

  @Test
  void aNewDataNodeAtAnOldAddressReplacesTheOldOne() throws IOException {
    PaperCluster cluster = mirrored(Layout.racks(2, 2));

    cluster.reinstall(cluster.vm(3));

    // A request fails if any target is not the NameNode's current record of its VM.
    assertThat(cluster.replicas(4).write()).hasSize(4);
  }

  @Test
  void aDecommissioningRackIsNeitherChosenNorDemandedUntilItIsBackInService() throws IOException {
    PaperCluster cluster = mirrored(Layout.racks(4, 2));
    List<Vm> rack = cluster.layout().in("rack1");

    cluster.decommission(rack);
    assertThat(cluster.block(0, 1, 2).passes()).isTrue();
    assertThat(cluster.replicas(3).write(MANY))
        .allMatch(block -> block.size() == 3 && Collections.disjoint(block, rack));

    cluster.setAdminState(rack, AdminStates.NORMAL);
    assertThat(cluster.replicas(3).write(MANY)).allMatch(block -> block.racks() == 2);
    assertThat(cluster.block(0, 1, 2).passes()).isFalse();
  }

  @Test
  void aThirdHostThatComesBackIntoServiceIsUsedAtOnce() throws IOException {
    PaperCluster cluster = paper(Layout.of(1, 3, 2), Setup.strew(policy).hosts(Hosts.MAP));
    List<Vm> host = cluster.layout().in("host2");

    cluster.decommission(host);
    assertThat(cluster.replicas(3).write(MANY)).allMatch(block -> block.hosts() == 2);
    eventually(() -> assertThat(cluster.block(0, 1, 2).passes()).isTrue());

    cluster.setAdminState(host, AdminStates.NORMAL);
    assertThat(cluster.replicas(3).write(MANY)).allMatch(block -> block.hosts() == 3);
  }

  @Test
  void aStorageTypeThatANodeGainsIsUsed() throws IOException {
    PaperCluster cluster = mirrored(Layout.racks(3, 3));

    cluster.heartbeat(cluster.vm(1).disks(DISK, ARCHIVE));
    assertThat(cluster.replicas(1).storagePolicy("COLD").write())
        .as("at once, as COLD has no fallback")
        .containsExactly(cluster.vm(1));

    cluster.heartbeat(cluster.vm(4).disks(DISK, SSD));
    eventually(
        () ->
            assertThat(cluster.replicas(3).storagePolicy("ONE_SSD").write().types()).contains(SSD));
  }

  @Test
  void aClusterThatIsAlwaysShortDoesNotRebuildForEachCall() throws IOException {
    Layout layout = Layout.racks(2, 2);
    layout.in("rack1").forEach(vm -> vm.free(0));
    PaperCluster cluster = mirrored(layout);
    Counts since = new Counts();

    assertThat(cluster.replicas(3).write(1000)).allMatch(block -> block.size() == 2);
    assertThat(cluster.replicas(3).storagePolicy("COLD").write(1000)).allMatch(Placement::isEmpty);

    assertThat(since.of(Counter.MIRROR_REBUILDS)).isLessThan(FEW_REBUILDS);
  }

  @Test
  void aHolderOutsideTheTopologyIsJudgedByItsOwnLocationWithoutARebuildForEachCall()
      throws IOException {
    PaperCluster cluster = mirrored(Layout.racks(4, 2));
    cluster.kill(cluster.vms(0, 4));
    Counts since = new Counts();

    for (int i = 0; i < 1000; i++) {
      assertThat(cluster.block(1, 2, 4).passes()).isTrue();
      assertThat(cluster.block(0, 1, 2).passes()).isFalse();
      assertThat(cluster.replicas(1).repair(cluster.vms(0, 1))).containsExactly(cluster.vm(5));
    }

    assertThat(since.of(Counter.MIRROR_REBUILDS)).isLessThan(FEW_REBUILDS);
  }

  // The counts of nodes and racks stay as they were.
  private PaperCluster afterVm2MovedToRack0() throws IOException {
    PaperCluster cluster = mirrored(Layout.racks(2, 2));
    cluster.join(cluster.vm(2).rack("rack0"));
    return cluster;
  }
}
