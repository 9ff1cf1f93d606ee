package strew.hadoop;

import org.apache.hadoop.hdfs.TestBlockStoragePolicy;
import org.apache.hadoop.hdfs.TestErasureCodingMultipleRacks;
import org.apache.hadoop.hdfs.server.blockmanagement.TestBlocksWithNotEnoughRacks;
import org.apache.hadoop.hdfs.server.blockmanagement.TestReconstructStripedBlocksWithRackAwareness;
import org.apache.hadoop.hdfs.server.blockmanagement.TestReplicationPolicy;
import org.apache.hadoop.hdfs.server.blockmanagement.TestReplicationPolicyConsiderLoad;
import org.apache.hadoop.hdfs.server.blockmanagement.TestReplicationPolicyExcludeSlowNodes;
import org.apache.hadoop.hdfs.server.namenode.TestDefaultBlockPlacementPolicy;
import org.apache.hadoop.hdfs.server.namenode.TestFavoredNodesEndToEnd;
import org.junit.runner.RunWith;
import strew.hadoop.OnStrew.Runs;

/** Hadoop's own placement tests. docs/compatibility.md gives the reason for each one left out. */
class HadoopSuites {
  @RunWith(OnStrew.class)
  @Runs(
      value = TestReplicationPolicy.class,
      except = {
        "testChooseTarget6",
        "testChosenFailureForStorageType",
        "testChosenFailureForNotEnoughStorageSpace"
      })
  public static class ReplicationPolicy {}

  @RunWith(OnStrew.class)
  @Runs(TestReplicationPolicyConsiderLoad.class)
  public static class ReplicationPolicyConsiderLoad {}

  @RunWith(OnStrew.class)
  @Runs(TestReplicationPolicyExcludeSlowNodes.class)
  public static class ReplicationPolicyExcludeSlowNodes {}

  @RunWith(OnStrew.class)
  @Runs(TestDefaultBlockPlacementPolicy.class)
  public static class DefaultBlockPlacementPolicy {}

  @RunWith(OnStrew.class)
  @Runs(TestFavoredNodesEndToEnd.class)
  public static class FavoredNodesEndToEnd {}

  @RunWith(OnStrew.class)
  @Runs(
      value = TestBlocksWithNotEnoughRacks.class,
      except = {
        "testMisReplicatedBlockUsesNewRack",
        "testMultipleReplicasScheduledForUpgradeDomain",
        "testUnderReplicatedRespectsRacksAndUpgradeDomain"
      })
  public static class BlocksWithNotEnoughRacks {}

  @RunWith(OnStrew.class)
  @Runs(
      value = TestReconstructStripedBlocksWithRackAwareness.class,
      except = {"testReconstructForNotEnoughRacks", "testReconstructionWithDecommission"})
  public static class ReconstructStripedBlocksWithRackAwareness {}

  @RunWith(OnStrew.class)
  @Runs(TestErasureCodingMultipleRacks.class)
  public static class ErasureCodingMultipleRacks {}

  @RunWith(OnStrew.class)
  @Runs(TestBlockStoragePolicy.class)
  public static class BlockStoragePolicy {}
}
