package strew.cluster;

import static org.apache.hadoop.fs.StorageType.ARCHIVE;
import static org.apache.hadoop.fs.StorageType.DISK;
import static org.assertj.core.api.Assertions.assertThat;
import static strew.support.Eventually.eventually;

import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.StorageType;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import strew.internal.metrics.Counter;
import strew.support.Hosts;
import strew.support.Layout;
import strew.support.Policy;
import strew.support.Setup;
import strew.support.VirtualCluster;

/** The real Mover, between DISK nodes on 3 racks and dedicated ARCHIVE nodes. */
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
