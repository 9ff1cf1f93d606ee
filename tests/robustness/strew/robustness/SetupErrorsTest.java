package strew.robustness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockPlacementPolicy;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockPlacementPolicyDefault;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import strew.internal.hadoop.SetupException;
import strew.support.Hosts;
import strew.support.Layout;
import strew.support.PaperCluster;
import strew.support.Placement;
import strew.support.Policy;
import strew.support.Setup;

@ExtendWith(NoFallback.class)
class SetupErrorsTest {
  private final Layout layout = Layout.of(2, 3, 3);

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "strew.hostmap.file    | /etc/hosts | strew.hostmap.file  | strew.host-map.file",
        "strew.topology.level  | rack       | strew.topology.level | strew.topology.levels",
        "strew.libary.path     | /opt       | strew.libary.path   | strew.library.path",
        "strew.balance         | spcae      | spcae               | space",
        "strew.verify          | rack       | strew.verify        | racks",
        "strew.topology.levels | rack,hots  | rack,hots           | rack,host",
        "strew.host-map.file   | /no/map    | /no/map             | strew.host-map.file",
        "strew.library.path    | /no/lib.so | /no/lib.so          | strew.library.path"
      })
  void mistakeStopsTheNameNodeFromStartingAndNamesTheFix(
      String key, String value, String mistake, String fix) {
    assertThatThrownBy(
            () ->
                PaperCluster.start(layout, Setup.strew(Policy.RACK_AWARE).set(key, value)).close())
        .isInstanceOf(SetupException.class)
        .hasMessageContainingAll(mistake, fix);
  }

  @ParameterizedTest
  @CsvSource({
    "strew.balance, spcae, spcae",
    "strew.host-map.file, /no/map, /no/map",
    "strew.library.path, /no/lib.so, no native library at /no/lib.so"
  })
  void failedReconfigurationReportsItsCauseKeepsThePolicyAndAllowsTheNext(
      String key, String value, String cause) throws IOException {
    try (PaperCluster cluster = PaperCluster.start(layout, mapped(Policy.RACK_AWARE))) {
      BlockPlacementPolicy old = cluster.policy();

      assertThat(cluster.reconfigure(mapped(Policy.HOST_AWARE).set(key, value)))
          .contains("FAILED", cause);
      assertThat(cluster.policy()).isSameAs(old);
      assertThat(cluster.replicas(3).write(100)).noneMatch(Placement::sharesHost);
      assertThat(cluster.fsck("/")).contains("is HEALTHY");

      assertThat(cluster.reconfigure(mapped(Policy.HOST_AWARE))).doesNotContain("FAILED");
      assertThat(cluster.policy().getClass().getName()).isEqualTo(Policy.HOST_AWARE.className());
      assertThat(cluster.replicas(3).write(100)).noneMatch(Placement::sharesHost);
    }
  }

  @Test
  void failedSwitchFromStockLeavesStockInPlace() throws IOException {
    try (PaperCluster cluster = PaperCluster.start(layout, Setup.stock())) {
      assertThat(cluster.reconfigure(mapped(Policy.RACK_AWARE).set("strew.verify", "some")))
          .contains("FAILED", "strew.verify");

      assertThat(cluster.policy()).isExactlyInstanceOf(BlockPlacementPolicyDefault.class);
      assertThat(cluster.fsck("/")).contains("is HEALTHY");
    }
  }

  private static Setup mapped(Policy policy) {
    return Setup.strew(policy).hosts(Hosts.MAP);
  }
}
