package strew.cluster;

import static org.apache.hadoop.fs.StorageType.ARCHIVE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import strew.support.Hosts;
import strew.support.Layout;
import strew.support.PaperCluster;
import strew.support.Placement;
import strew.support.Policy;
import strew.support.Setup;
import strew.support.Vm;

/** Which surplus replica goes. */
class TrimTest extends StrewTest {
  @ParameterizedTest
  @MethodSource("policiesAndHosts")
  void aReplicaThatSharesItsHostGoesEvenIfAnotherNodeIsFuller(Policy policy, Hosts hosts)
      throws IOException {
    Layout layout = Layout.of(2, 2, 2);
    layout.get(2).free(0);
    layout.get(1).free(Vm.DISK_SIZE / 2);
    PaperCluster cluster = paper(layout, Setup.strew(policy).hosts(hosts));

    assertThat(cluster.block(0, 1, 2, 4).trim(3)).containsExactly(cluster.vm(1));
  }

  @Test
  void aDeleteHintIsFollowedUnlessItCostsSafety() throws IOException {
    Layout layout = Layout.of(2, 3, 2);
    layout.get(2).free(0);
    PaperCluster cluster = paper(layout, rackAware().hosts(Hosts.MAP));

    assertThat(cluster.block(0, 2, 6, 4).trim(3, "HOT", cluster.vm(0)))
        .containsExactly(cluster.vm(0));
    assertThat(cluster.block(0, 2, 6, 4).trim(3, "HOT", cluster.vm(6)))
        .containsExactly(cluster.vm(2));
    assertThat(cluster.block(0, 2, 6, 1).trim(3, "HOT", cluster.vm(2)))
        .singleElement()
        .isIn(cluster.vms(0, 1));
  }

  @Test
  void theReplicaOfTheUnwantedStorageTypeGoes() throws IOException {
    Layout layout = Layout.racks(3, 3);
    layout.get(1).disks(ARCHIVE);
    layout.get(0).free(0);
    PaperCluster cluster = paper(layout, rackAware());

    assertThat(cluster.block(0, 1, 3, 4).trim(3)).containsExactly(cluster.vm(1));
  }

  @Test
  void aSurplusReplicaStaysWhenDeletingItWouldMakeTheBlockUnsafe() throws IOException {
    Layout layout = Layout.racks(3, 2);
    layout.get(3).disks(ARCHIVE);
    PaperCluster cluster = paper(layout, rackAware());

    assertThat(cluster.block(0, 1, 2, 3).trim(3)).isEmpty();
  }

  @Test
  void theCopyOfAPieceOnTheFullerRackGoes() throws IOException {
    Layout layout = Layout.racks(4, 4, 4);
    layout.get(10).free(0);
    PaperCluster cluster = paper(layout, rackAware());

    Placement deleted =
        cluster.group(cluster.vms(0, 1, 2, 3, 4, 5, 6, 8, 9, 10)).trimPiece(cluster.vms(3, 10));

    assertThat(deleted).containsExactly(cluster.vm(3));
  }
}
