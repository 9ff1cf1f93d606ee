package strew.oldhadoop;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.conf.ReconfigurationException;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockPlacementPolicies;
import org.apache.hadoop.net.NetworkTopology;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Strew on a release that is too old for it. */
class RefusalTest {
  @ParameterizedTest
  @CsvSource({
    "dfs.block.replicator.classname, strew.RackAwarePolicy",
    "dfs.block.replicator.classname, strew.HostAwarePolicy",
    "dfs.block.placement.ec.classname, strew.ErasureCodedPolicy"
  })
  void initializeNamesWhatTheReleaseLacks(String key, String policy) {
    Configuration conf = new HdfsConfiguration();
    conf.set(key, policy);

    assertThatThrownBy(() -> new BlockPlacementPolicies(conf, null, new NetworkTopology(), null))
        .isInstanceOf(ReconfigurationException.class)
        .hasMessageContainingAll(
            "Strew cannot run on Hadoop 3.2.4",
            "FSClusterStats#getStorageTypeStats",
            "DatanodeManager#getSlowNodesUuidSet",
            "Use Hadoop 3.3.6")
        .hasMessageNotContaining("getUpgradeDomain");
  }
}
