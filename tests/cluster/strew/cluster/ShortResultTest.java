package strew.cluster;

import static org.apache.hadoop.fs.StorageType.ARCHIVE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import strew.support.Layout;
import strew.support.LogCapture;
import strew.support.PaperCluster;

/** The warning for a call that finds too few targets. */
class ShortResultTest extends StrewTest {
  private static final String WARNING = "Failed to place enough replicas";

  @AutoClose private final LogCapture log = new LogCapture();

  @Test
  void itStartsAsStocksDoesAndCountsTheTrueCauses() throws IOException {
    Layout layout = Layout.racks(20, 20);
    layout.subList(0, 31).forEach(vm -> vm.free(0));
    PaperCluster cluster = paper(layout, rackAware());
    cluster.decommission(layout.subList(31, 37));

    assertThat(cluster.replicas(3).excluded(layout.subList(37, 40)).write()).isEmpty();

    assertThat(log.warnings(WARNING))
        .singleElement()
        .asString()
        .startsWith(WARNING + ", still in need of 3")
        .contains("of 40 nodes", "31 full", "6 decommissioning", "3 excluded");
  }

  @Test
  void itBlamesTheStorageTypeOnlyWhenThatIsTheCause() throws IOException {
    Layout layout = Layout.racks(3, 3);
    layout.get(0).disks(ARCHIVE);

    assertThat(paper(layout, rackAware()).replicas(3).storagePolicy("COLD").write()).hasSize(1);

    assertThat(log.warnings(WARNING))
        .singleElement()
        .asString()
        .startsWith(WARNING + ", still in need of 2")
        .containsPattern("5 [a-z ]*(storage|ARCHIVE)")
        .doesNotContain("full");
  }

  @Test
  void eachPolicyInstanceWarnsOnceForABurst() throws IOException {
    PaperCluster cluster = paper(Layout.racks(2, 2), rackAware());

    cluster.replicas(3).write(MANY);
    assertThat(log.warnings(WARNING)).isEmpty();

    cluster.heartbeat(cluster.vm(0).free(0));
    cluster.replicas(4).write(MANY);
    assertThat(log.warnings(WARNING)).hasSize(1);

    cluster.pieces(4).write(MANY);
    assertThat(log.warnings(WARNING)).hasSize(2);
  }
}
