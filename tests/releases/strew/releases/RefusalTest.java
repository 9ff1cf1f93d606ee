package strew.releases;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.apache.hadoop.conf.ReconfigurationException;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.net.NetworkTopology;
import org.junit.jupiter.api.Test;
import strew.RackAwarePolicy;

/** Hadoop 2.7.1 verifies and trims through calls that Strew does not override. */
class RefusalTest {
  @Test
  void initializeNamesThePlacementCallsThatWouldGoToStock() {
    assertThatThrownBy(
            () ->
                new RackAwarePolicy()
                    .initialize(new HdfsConfiguration(), null, new NetworkTopology(), null))
        .isInstanceOf(ReconfigurationException.class)
        .hasMessageContainingAll(
            "Strew cannot run on Hadoop 2.7.1",
            "verifyBlockPlacement(String, LocatedBlock, int)",
            "chooseReplicaToDelete(BlockCollection, Block, short, Collection, Collection, List)")
        .hasMessageNotContaining("chooseTarget");
  }
}
