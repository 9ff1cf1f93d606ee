package strew.cluster;

import static java.util.Collections.nCopies;
import static java.util.Collections.singletonList;
import static org.apache.hadoop.fs.StorageType.ARCHIVE;
import static org.apache.hadoop.fs.StorageType.DISK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchIOException;
import static strew.support.Eventually.eventually;

import java.io.IOException;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.StorageType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import strew.internal.metrics.Counter;
import strew.support.Hosts;
import strew.support.Layout;
import strew.support.Placement;
import strew.support.Policy;
import strew.support.Setup;
import strew.support.VirtualCluster;
import strew.support.Vm;

/** The real Mover, between DISK nodes on 3 racks and dedicated ARCHIVE nodes, and the Balancer. */
class MoverTest extends StrewTest {
  private static final String FILE = "/file";

  // The host-aware policy writes to three racks, and must give one up to reach this archive.
  @ParameterizedTest
  @CsvSource({"RACK_AWARE, 3", "HOST_AWARE, 2"})
  void aFileGoesToTheArchiveAndBackWithItsReplicasApart(Policy policy, int archiveRacks)
      throws IOException {
    Layout layout = Layout.of(3, 2, 1);
    for (int vm = 0; vm < 3 * archiveRacks; vm++) {
      // In each of those racks, a host of two VMs and a host of one.
      layout.add("rack" + vm / 3, "archive" + vm / 3 + (vm % 3 == 2 ? "b" : "a")).disks(ARCHIVE);
    }
    VirtualCluster cluster =
        own(VirtualCluster.start(layout, Setup.strew(policy).hosts(Hosts.MAP)));
    cluster.write(FILE, 12);
    assertSettlesOn(cluster, DISK, DISK, DISK);

    cluster.fs().setStoragePolicy(new Path(FILE), "COLD");
    cluster.mover("-p", FILE);
    assertSettlesOn(cluster, ARCHIVE, ARCHIVE, ARCHIVE);

    cluster.fs().setStoragePolicy(new Path(FILE), "WARM");
    cluster.mover("-p", FILE);
    assertSettlesOn(cluster, DISK, ARCHIVE, ARCHIVE);
    assertThat(counts.of(Counter.MOVE_CALLS)).isPositive();
  }

  @Test
  void aFileReachesAnArchiveOfTwoHostsAsUnderStockAndUsesBoth() throws IOException {
    archiveOnTwoHosts(Layout.racks(3), Setup.stock());
    assertThat(archiveOnTwoHosts(Layout.racks(3), Setup.strew(Policy.RACK_AWARE)))
        .allMatch(block -> block.hosts() == 2);
  }

  // Stock refuses these moves, though it writes a fresh COLD file there.
  @Test
  void aFileOnThreeRacksReachesAnArchiveInOne() throws IOException {
    assertThat(archiveOnTwoHosts(Layout.racks(1, 1, 1), Setup.strew(Policy.HOST_AWARE)))
        .allMatch(block -> block.hosts() == 2);
  }

  @Test
  void theBalancerLeavesAGroupOfThreeOnThreeRacksAsUnderStock() throws IOException {
    assertGroupsKeepThreeRacks(Setup.stock());
    assertGroupsKeepThreeRacks(Setup.strew(Policy.HOST_AWARE));
  }

  private static void assertGroupsKeepThreeRacks(Setup setup) throws IOException {
    Layout layout = Layout.racks(1, 1, 1);
    try (VirtualCluster cluster = VirtualCluster.start(layout, setup)) {
      cluster.erasureCode("/striped", 2, 1);
      cluster.write("/striped/file", 48);
      Vm empty = layout.add("rack0", "empty");
      cluster.join(singletonList(empty));
      cluster.resizeDisks(32L * VirtualCluster.BLOCK_SIZE);

      // Racks 1 and 2 can shed nothing, so the Balancer ends by saying that no block can be moved.
      catchIOException(() -> cluster.balancer("-threshold", "5", "-idleiterations", "1"));

      eventually(
          () -> assertThat(cluster.blocks("/striped/file")).allMatch(group -> group.size() == 3));
      assertThat(cluster.blocks("/striped/file"))
          .allMatch(group -> group.racks() == 3)
          .anyMatch(group -> group.contains(empty));
      cluster.assertIntact("/striped/file");
    }
  }

  private static List<Placement> archiveOnTwoHosts(Layout layout, Setup setup) throws IOException {
    for (int vm = 0; vm < 4; vm++) {
      layout.add("rack0", vm < 3 ? "archive-a" : "archive-b").disks(ARCHIVE);
    }
    try (VirtualCluster cluster = VirtualCluster.start(layout, setup.hosts(Hosts.MAP))) {
      cluster.write(FILE, 12);
      cluster.fs().setStoragePolicy(new Path(FILE), "COLD");
      cluster.mover("-p", FILE);
      eventually(
          () ->
              assertThat(cluster.blocks(FILE))
                  .extracting(Placement::types)
                  .containsOnly(nCopies(3, ARCHIVE)));
      cluster.assertIntact(FILE);
      return cluster.blocks(FILE);
    }
  }

  private static void assertSettlesOn(VirtualCluster cluster, StorageType... types)
      throws IOException {
    eventually(
        () ->
            assertThat(cluster.blocks(FILE))
                .allSatisfy(
                    block -> {
                      assertThat(block.types()).containsExactlyInAnyOrder(types);
                      assertThat(block).matches(vms -> block.hosts() == 3 && block.racks() > 1);
                    }));
    cluster.assertIntact(FILE);
    Fsck.assertClean(cluster);
  }
}
