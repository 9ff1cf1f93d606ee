package strew.cluster;

import static java.util.Arrays.asList;
import static java.util.Collections.singletonList;
import static org.apache.hadoop.fs.StorageType.ARCHIVE;
import static org.apache.hadoop.fs.StorageType.SSD;
import static org.assertj.core.api.Assertions.assertThat;
import static strew.support.Eventually.eventually;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo.AdminStates;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import strew.support.Layout;
import strew.support.Placement;
import strew.support.Vm;

/** The ways in which erasure-coded groups lose their protection, and get it back. */
class RepairGroupsTest extends RepairTestBase {
  private static final Predicate<Placement> THREE_TO_A_RACK =
      group -> group.pattern(Vm::rack).equals(asList(3, 3, 3));

  @Test
  @Tag(ENGINE)
  void groupsWrittenDuringAHostsMaintenanceFailFsckAndAreThenSpread() throws IOException {
    start(Layout.of(3, 2, 2), mapped());
    cluster.erasureCode("/data", 6, 3);
    List<Vm> host = cluster.layout().in("host0");
    cluster.setAdminState(host, AdminStates.IN_MAINTENANCE);
    cluster.write(FILE, 6 * 8);
    awaitAtRisk(8);
    assertThat(Fsck.misplaced(cluster)).isEqualTo(8);

    cluster.setAdminState(host, AdminStates.NORMAL);

    assertRepaired(FILE, THREE_TO_A_RACK);
    assertThat(copies()).isEqualTo(8);
  }

  @Test
  void groupsOfEverySizeArePartedWhenTwoVmsSwapHosts() throws IOException {
    start(Layout.of(1, 5, 2), mapped());
    cluster.erasureCode("/data", 3, 2);
    cluster.write(FILE, 3 * 20);
    List<String> small = new ArrayList<>();
    for (int i = 0; i < 12; i++) {
      small.add("/data/small" + i);
      cluster.write(small.get(i), 1 + i % 2);
    }
    awaitAtRisk(0);

    cluster.vm(1).host("host1");
    cluster.vm(2).host("host0");
    long extraPieces = surplusOnHosts(FILE);
    for (String file : small) {
      extraPieces += surplusOnHosts(file);
    }
    assertThat(extraPieces).isPositive();
    cluster.writeHostMap();

    assertRepaired(FILE, group -> group.size() == 5 && !group.sharesHost());
    for (String file : small) {
      eventually(() -> assertThat(cluster.blocks(file)).noneMatch(Placement::sharesHost));
      cluster.assertIntact(file);
    }
    assertThat(copies()).isEqualTo(extraPieces);
  }

  @Test
  @Tag(ENGINE)
  void aColdGroupTakesANewArchiveRackWithOneCopy() throws IOException {
    Layout layout = Layout.racks(2, 1, 1, 1, 1).inZones(1, 3, 1).each(vm -> vm.disks(ARCHIVE));
    layout.in("zone2").forEach(vm -> vm.disks(SSD));
    start(layout, mapped());
    cluster.erasureCode("/data", 3, 2);
    cluster.fs().setStoragePolicy(new Path("/data"), "COLD");
    cluster.write(FILE, 3 * 4);

    Vm added = layout.add("rack5", "host6").zone("zone1").disks(ARCHIVE);
    cluster.writeHostMap();
    cluster.join(singletonList(added));

    assertRepaired(FILE, group -> group.size() == 5 && group.racks() == 5);
    assertThat(copies()).isEqualTo(4);
  }

  /** Stock never finishes this decommission. */
  @Test
  @Tag(ENGINE)
  void groupsOnTwoRacksTakeANewRackWhileAnOldNodeIsDecommissioned() throws IOException {
    start(Layout.racks(5, 5), mapped());
    cluster.erasureCode("/data", 6, 3);
    cluster.write(FILE, 6 * 6);
    Vm old = cluster.blocks(FILE).get(0).get(0);

    List<Vm> added = new ArrayList<>();
    for (int i = 0; i < 3; i++) {
      added.add(cluster.layout().add("rack2", "new" + i));
    }
    cluster.writeHostMap();
    cluster.join(added);
    cluster.decommission(singletonList(old));

    eventually(() -> assertThat(cluster.node(old).isDecommissioned()).isTrue());
    cluster.kill(singletonList(old));
    assertRepaired(FILE, THREE_TO_A_RACK);
  }

  private long surplusOnHosts(String file) throws IOException {
    return cluster.blocks(file).stream().mapToLong(group -> group.size() - group.hosts()).sum();
  }
}
