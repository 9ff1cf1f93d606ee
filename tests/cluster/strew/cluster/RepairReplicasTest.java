package strew.cluster;

import static java.util.Arrays.asList;
import static java.util.Collections.singletonList;
import static org.apache.hadoop.fs.StorageType.ARCHIVE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static strew.support.Eventually.eventually;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DFSTestUtil;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo.AdminStates;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockPlacementPolicyWithUpgradeDomain;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import strew.internal.metrics.Counter;
import strew.support.Hosts;
import strew.support.Layout;
import strew.support.Placement;
import strew.support.Setup;
import strew.support.VirtualCluster;
import strew.support.Vm;

/** The ways in which replicas lose their protection, and get it back. */
@Tag(StrewTest.ENGINE)
class RepairReplicasTest extends RepairTestBase {
  @Test
  void writesDuringOneOfTwoRacksMaintenanceAreCountedAndThenSpread() throws IOException {
    start(Layout.racks(3, 2), mapped());
    List<Vm> rack = cluster.layout().in("rack1");
    cluster.setAdminState(rack, AdminStates.IN_MAINTENANCE);
    cluster.write(FILE, 20);

    assertThat(counts.of(Counter.GAVE_WAY_RACK)).isGreaterThanOrEqualTo(20);
    eventually(
        () ->
            assertThat(cluster.repair().unrepairable)
                .containsExactly(entry("another rack; \"/rack1\" is in maintenance", 20L)));

    cluster.setAdminState(rack, AdminStates.NORMAL);
    assertRepaired(FILE, SAFE);
  }

  @Test
  void aVmThatMovesTakesNoProtectionFromOpenFilesOrSnapshots() throws IOException {
    start(Layout.of(2, 2, 2), mapped());
    cluster.write("/data/gone", 30);
    cluster.fs().allowSnapshot(new Path("/data"));
    cluster.fs().createSnapshot(new Path("/data"), "s");
    cluster.fs().delete(new Path("/data/gone"), false);
    cluster.write(FILE, 10);
    List<String> files = asList(FILE, "/data/.snapshot/s/gone", "/open");

    long atRisk = 0;
    try (FSDataOutputStream open = cluster.fs().create(new Path("/open"))) {
      open.write(VirtualCluster.content("/open", 30));
      open.hflush();
      awaitAtRisk(0);
      assertThat(copies()).as("copies on a safe cluster").isZero();

      cluster.vm(1).host("host1");
      cluster.vm(2).host("host0");
      for (String file : files) {
        atRisk += count(file, Placement::sharesHost);
      }
      assertThat(count("/open", Placement::sharesHost)).isPositive();
      assertThat(count(files.get(1), Placement::sharesHost)).isPositive();
      cluster.writeHostMap();

      eventually(
          () -> {
            assertThat(cluster.blocks(files.get(1))).allMatch(SAFE);
            assertThat(cluster.blocks("/open").subList(0, 29)).allMatch(SAFE);
          });
    }
    eventually(() -> assertThat(cluster.blocks("/open")).allMatch(SAFE));
    assertRepaired(FILE, SAFE);
    assertThat(copies()).as("one copy for each block at risk").isEqualTo(atRisk);
    assertThat(DFSTestUtil.readFileAsBytes(cluster.fs(), new Path(files.get(1))))
        .isEqualTo(VirtualCluster.content("/data/gone", 30));
  }

  @Test
  void aVmThatMovesWhileItIsPoweredOffIsFoundWhenItReturns() throws IOException {
    start(Layout.racks(3, 3), mapped());
    cluster.write(FILE, 30);
    List<Vm> vm = singletonList(cluster.vm(0));
    cluster.setAdminState(vm, AdminStates.IN_MAINTENANCE);
    eventually(() -> assertThat(cluster.node(vm.get(0)).isInMaintenance()).isTrue());
    cluster.kill(vm);

    vm.get(0).host("host1");
    cluster.writeHostMap();
    long atRisk = count(FILE, block -> block.size() < 3 && block.contains(cluster.vm(1)));
    assertThat(atRisk).isPositive();
    awaitAtRisk(atRisk);

    cluster.setAdminState(vm, AdminStates.NORMAL);
    cluster.restart(vm);
    assertRepaired(FILE, SAFE);
  }

  @Test
  void aSecondRackThatJoinsUnderRackAndHostLevelsGetsItsReplicas() throws IOException {
    start(Layout.racks(3), rackAware().hosts(Hosts.LOCATIONS));
    cluster.write(FILE, 20);

    cluster.join(singletonList(cluster.layout().add("rack1", "host3")));

    assertRepaired(FILE, SAFE);
    assertThat(copies()).isEqualTo(20);
  }

  @Test
  void aPodThatIsMappedLateIsPartedFromItsNeighbour() throws IOException {
    start(Layout.of(1, 3, 1), mapped());
    cluster.join(singletonList(cluster.layout().add("rack0", "host0")));
    cluster.write(FILE, 20);
    assertThat(count(FILE, Placement::sharesHost)).isPositive();

    cluster.writeHostMap();

    assertRepaired(FILE, block -> block.size() == 3 && block.hosts() == 3);
  }

  @Test
  void decommissioningEndsThoughTheOnlyThirdHostIsFull() throws IOException {
    Layout layout = Layout.of(1, 2, 2);
    List<Vm> third = singletonList(layout.add("rack0", "host2"));
    start(layout, mapped());
    assertDecommissionEndsWhileFull(third, "another host with room; \"host2\" is full");
    assertRepaired(FILE, block -> inService(block).size() == 3 && inService(block).hosts() == 3);
  }

  @Test
  void decommissioningEndsThoughTheSecondZoneIsFull() throws IOException {
    start(Layout.racks(2, 2, 2).inZones(2, 1), mapped());
    assertDecommissionEndsWhileFull(
        cluster.layout().in("zone1"), "another zone with room; \"/zone1\" is full");
    assertRepaired(FILE, block -> inService(block).size() == 3 && inService(block).zones() == 2);
  }

  @Test
  void theStoragePolicySatisfiersMovesEndSafeAndWithoutASurplus() throws IOException {
    Layout layout = Layout.of(1, 3, 1);
    for (String host : asList("host3", "host3", "host4", "host4", "host5")) {
      layout.add("rack0", host).disks(ARCHIVE);
    }
    start(layout, mapped().set("dfs.storage.policy.satisfier.mode", "external"));
    // In each pass the Satisfier moves only one block of a file from each node.
    int files = 16;
    for (int i = 0; i < files; i++) {
      cluster.write(FILE + i, 1);
    }

    Closeable satisfier = cluster.startSatisfier();
    try {
      cluster.fs().setStoragePolicy(new Path("/data"), "COLD");
      cluster.fs().satisfyStoragePolicy(new Path("/data"));
      for (int i = 0; i < files; i++) {
        assertRepaired(
            FILE + i,
            block -> block.hosts() == 3 && block.types().equals(asList(ARCHIVE, ARCHIVE, ARCHIVE)));
      }
    } finally {
      satisfier.close();
    }
    assertThat(copies()).as("moves that the Satisfier got wrong").isPositive();
  }

  @Test
  void blocksFromStocksUpgradeDomainPolicyEndWithThreeReplicas() throws IOException {
    Layout layout = Layout.of(2, 2, 2).each(vm -> vm.upgradeDomain("ud" + vm.number() % 3));
    start(
        layout,
        Setup.stock()
            .set(Setup.REPLICATED_KEY, BlockPlacementPolicyWithUpgradeDomain.class.getName()));
    cluster.refreshNodes();
    cluster.write(FILE, 60);
    assertThat(count(FILE, Placement::sharesHost)).isPositive();

    cluster.reconfigure(mapped());

    assertRepaired(FILE, SAFE.and(block -> block.pattern(Vm::upgradeDomain).size() == 3));
  }

  private void assertDecommissionEndsWhileFull(List<Vm> full, String obstacle) throws IOException {
    cluster.fill(full);
    cluster.write(FILE, 10);
    Vm leaving = cluster.blocks(FILE).get(0).get(0);

    cluster.decommission(singletonList(leaving));

    eventually(() -> assertThat(cluster.node(leaving).isDecommissioned()).isTrue());
    eventually(
        () -> assertThat(cluster.repair().unrepairable).containsExactly(entry(obstacle, 10L)));
    assertThat(copies()).isZero();
    cluster.empty(full);
  }

  private Placement inService(Placement block) {
    return Placement.of(
        cluster.layout().where(vm -> block.contains(vm) && cluster.node(vm).isInService()));
  }
}
