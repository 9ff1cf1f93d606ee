package strew.cluster;

import static java.util.Arrays.asList;
import static org.apache.hadoop.fs.StorageType.ARCHIVE;
import static org.apache.hadoop.fs.StorageType.DISK;
import static org.apache.hadoop.fs.StorageType.RAM_DISK;
import static org.apache.hadoop.fs.StorageType.SSD;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo.AdminStates;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;
import strew.internal.metrics.Counter;
import strew.internal.mirror.HeldTimer;
import strew.internal.mirror.Snapshot;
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
 * The timer runs only when a test says so. Each test also runs on a large cluster, where the mirror
 * checks less on each call.
 */
@ParameterizedClass
@CsvSource({"RACK_AWARE, false", "HOST_AWARE, true"})
class MirrorTest extends StrewTest {
  @AutoClose private final HeldTimer timer = new HeldTimer();

  @Parameter(0)
  Policy policy;

  @Parameter(1)
  boolean large;

  /** A cluster whose mirror is built and current. */
  private PaperCluster mirrored(Layout layout) throws IOException {
    return mirrored(layout, Setup.strew(policy));
  }

  private PaperCluster mirrored(Layout layout, Setup setup) throws IOException {
    // These nodes only make the cluster large: no block here may go to RAM_DISK.
    for (int i = 0; large && i < HeldTimer.SMALL_CLUSTER + 4; i++) {
      layout.add("rack0", "host0").disks(RAM_DISK);
    }
    PaperCluster cluster = paper(layout, setup);
    timer.tick(cluster);
    cluster.replicas(1).write();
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
  void aNewNodeGetsItsShareAfterOneTick() throws IOException {
    PaperCluster cluster = mirrored(Layout.racks(5, 4));
    Vm added = cluster.layout().add("rack1", "new");

    cluster.join(added);
    timer.tick(cluster);

    assertThat(holding(cluster.replicas(3).write(2000), added)).isBetween(480L, 720L);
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
    Vm added = cluster.layout().add("rack1", "new");
    cluster.join(added);

    assertThat(cluster.replicas(4).write())
        .containsExactlyInAnyOrderElementsOf(cluster.vms(0, 1, 2, added.number()));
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
    PaperCluster cluster = mirrored(Layout.of(1, 3, 2), Setup.strew(policy).hosts(Hosts.MAP));
    List<Vm> host = cluster.layout().in("host2");

    cluster.decommission(host);
    assertThat(cluster.replicas(3).write(MANY)).allMatch(block -> block.hosts() == 2);
    timer.tick(cluster);
    assertThat(cluster.block(0, 1, 2).passes()).isTrue();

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
    timer.tick(cluster);
    assertThat(cluster.replicas(3).storagePolicy("ONE_SSD").write().types()).contains(SSD);
  }

  @Test
  void aWriteIsNotShortWhenOneNodeGainsItsTypeAsAnotherLeaves() throws IOException {
    Layout layout = Layout.racks(3, 3);
    layout.get(0).disks(ARCHIVE).free(0);
    PaperCluster cluster = mirrored(layout);
    assertThat(cluster.replicas(1).storagePolicy("COLD").write()).isEmpty();

    cluster.kill(cluster.vms(0));
    cluster.heartbeat(cluster.vm(1).disks(DISK, ARCHIVE));
    assertThat(cluster.replicas(1).storagePolicy("COLD").write()).containsExactly(cluster.vm(1));
  }

  @Test
  void aShortWriteDoesNotRebuildALargeClustersMirrorForNodesOfOtherTypes() throws IOException {
    PaperCluster cluster = mirrored(Layout.racks(3, 3));
    Counts since = new Counts();

    cluster.kill(cluster.vms(1));
    assertThat(cluster.replicas(1).storagePolicy("COLD").write()).isEmpty();
    assertThat(since.of(Counter.MIRROR_REBUILDS)).isEqualTo(large ? 0 : 1);
  }

  @Test
  void aClusterThatIsAlwaysShortDoesNotRebuildForEachCall() throws IOException {
    Layout layout = Layout.racks(2, 2);
    layout.in("rack1").forEach(vm -> vm.free(0));
    PaperCluster cluster = mirrored(layout);
    Counts since = new Counts();

    assertThat(cluster.replicas(3).write(1000)).allMatch(block -> block.size() == 2);
    assertThat(cluster.replicas(3).storagePolicy("COLD").write(1000)).allMatch(Placement::isEmpty);

    assertThat(since.of(Counter.MIRROR_REBUILDS)).isLessThan(2);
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

    assertThat(since.of(Counter.MIRROR_REBUILDS)).isLessThan(2);
  }

  @Test
  void aHostThatLeavesMaintenanceAsAnotherEntersIsUsedAtOnce() throws IOException {
    PaperCluster cluster = mirrored(Layout.of(1, 4, 2), Setup.strew(policy).hosts(Hosts.MAP));
    cluster.setAdminState(cluster.layout().in("host2", "host3"), AdminStates.IN_MAINTENANCE);
    timer.tick(cluster);
    assertThat(cluster.replicas(3).write(MANY)).allMatch(block -> block.hosts() == 2);

    cluster.setAdminState(cluster.layout().in("host2"), AdminStates.NORMAL);
    cluster.setAdminState(cluster.vms(0, 2), AdminStates.IN_MAINTENANCE);

    assertThat(cluster.replicas(3).write(MANY)).allMatch(block -> block.hosts() == 3);
  }

  @Test
  void aThirdHostThatJoinsAsANodeLeavesIsUsedAtOnce() throws IOException {
    PaperCluster cluster = mirrored(Layout.of(1, 2, 20), Setup.strew(policy).hosts(Hosts.MAP));
    assertThat(cluster.replicas(3).write().hosts()).isEqualTo(2);

    cluster.kill(cluster.vms(0));
    cluster.join(cluster.layout().add("rack0", "new"));

    assertThat(cluster.replicas(3).write().hosts()).isEqualTo(3);
  }

  @Test
  void aThirdUpgradeDomainIsUsedOnceACallMeetsOneOfItsNodes() throws IOException {
    Layout layout = Layout.racks(6, 6).each(vm -> vm.upgradeDomain("u" + vm.number() % 2));
    PaperCluster cluster = mirrored(layout, Setup.strew(policy));
    layout.forEach(vm -> vm.upgradeDomain("u" + vm.number() % 2));
    cluster.refreshNodes();
    timer.tick(cluster);

    cluster.vm(2).upgradeDomain("u2");
    cluster.refreshNodes();
    cluster.replicas(3).write(MANY);

    assertThat(cluster.replicas(3).write(MANY)).allMatch(block -> block.contains(cluster.vm(2)));
  }

  @Test
  void onTwoUpgradeDomainsOnlyANodeOfAThirdMakesALargeClustersCallRebuild() throws IOException {
    Layout layout = Layout.racks(6, 6);
    PaperCluster cluster = mirrored(layout);
    Vm ordinary = layout.add("rack1", "ordinary");
    Vm third = layout.add("rack1", "third");
    Stream.of(ordinary, third).forEach(cluster::join);
    layout.forEach(vm -> vm.upgradeDomain(vm == third ? "u2" : "u" + vm.number() % 2));
    cluster.refreshNodes();
    cluster.kill(asList(ordinary, third));
    timer.tick(cluster);
    Counts since = new Counts();

    cluster.kill(cluster.vms(0));
    cluster.join(ordinary);
    assertThat(cluster.replicas(3).write(MANY)).noneMatch(block -> block.contains(cluster.vm(0)));
    assertThat(since.of(Counter.MIRROR_REBUILDS)).isEqualTo(large ? 0 : 1);

    cluster.join(third);
    assertThat(cluster.replicas(3).write(MANY)).allMatch(block -> block.contains(third));
  }

  @Test
  void trimKeepsTheDiskReplicaAsSoonAsTheArchiveHasAThirdHost() throws IOException {
    Layout layout = Layout.racks(1, 1);
    for (String host : new String[] {"a", "b", "b", "c", "d"}) {
      layout.add(host.equals("a") ? "rack0" : "rack1", host).disks(ARCHIVE);
    }
    PaperCluster cluster = mirrored(layout, Setup.strew(policy).hosts(Hosts.MAP));
    Supplier<Placement> trim = () -> cluster.block(0, 2, 3, 4).trim(3, "COLD", cluster.vm(0));
    cluster.kill(cluster.vms(5));
    cluster.decommission(cluster.vms(6));
    timer.tick(cluster);
    assertThat(trim.get()).isEqualTo(cluster.vms(0));

    cluster.join(cluster.vm(5));
    assertThat(trim.get()).as("a host has joined").isEmpty();

    cluster.kill(cluster.vms(5));
    timer.tick(cluster);
    assertThat(trim.get()).isEqualTo(cluster.vms(0));
    cluster.setAdminState(cluster.vms(6), AdminStates.NORMAL);
    assertThat(trim.get()).as("a host is back in service").isEmpty();
  }

  @Test
  void aHolderThatTheMirrorLacksIsJudgedByWhereItIsNow() throws IOException {
    PaperCluster cluster = mirrored(Layout.racks(4, 4));
    cluster.kill(cluster.vms(0));
    timer.tick(cluster);
    assertThat(cluster.replicas(1).repair(cluster.vms(0)).get(0).rack()).isEqualTo("rack1");

    cluster.node(cluster.vm(0)).setNetworkLocation("/rack1");

    assertThat(cluster.replicas(1).repair(cluster.vms(0)).get(0).rack()).isEqualTo("rack0");
  }

  @Test
  void theTimerCatchesUpEarlyWithANodeThatJoinsButNotWithOneThatLeaves() throws IOException {
    PaperCluster cluster = mirrored(Layout.racks(4, 4));
    Snapshot before = HeldTimer.mirrorOf(cluster).current.get();

    cluster.kill(cluster.vms(0));
    timer.catchUp(cluster);
    assertThat(HeldTimer.mirrorOf(cluster).current.get()).isSameAs(before);

    Vm added = cluster.layout().add("rack1", "new");
    cluster.join(added);
    timer.catchUp(cluster);
    assertThat(HeldTimer.mirrorOf(cluster).current.get().find(cluster.node(added))).isNotNull();
  }

  @Test
  void theLayoutVersionIgnoresWeightsAlone() throws IOException {
    PaperCluster cluster = mirrored(Layout.racks(2, 2));
    Snapshot before = HeldTimer.mirrorOf(cluster).current.get();

    cluster.heartbeat(cluster.vm(0).diskSize(2 * Vm.DISK_SIZE));
    timer.tick(cluster);
    Snapshot heavier = HeldTimer.mirrorOf(cluster).current.get();
    assertThat(heavier).isNotSameAs(before);
    assertThat(heavier.layoutVersion).isEqualTo(before.layoutVersion);

    cluster.decommission(cluster.vms(0));
    timer.tick(cluster);
    assertThat(HeldTimer.mirrorOf(cluster).current.get().layoutVersion)
        .isNotEqualTo(before.layoutVersion);
  }

  // The counts of nodes and racks stay as they were.
  private PaperCluster afterVm2MovedToRack0() throws IOException {
    PaperCluster cluster = mirrored(Layout.racks(2, 2));
    cluster.join(cluster.vm(2).rack("rack0"));
    return cluster;
  }
}
