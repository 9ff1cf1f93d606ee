package strew.support;

import java.util.List;
import org.apache.hadoop.fs.StorageType;
import org.apache.hadoop.hdfs.protocol.BlockType;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockPlacementPolicy;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockPlacementStatus;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeStorageInfo;
import org.apache.hadoop.hdfs.server.blockmanagement.PolicyAccess;

/**
 * A block or an erasure-coded group on a paper cluster, and the questions that HDFS asks about it.
 */
public final class StoredBlock {
  private final PaperCluster cluster;
  private final BlockPlacementPolicy policy;
  private final List<Vm> holders;

  StoredBlock(PaperCluster cluster, BlockPlacementPolicy policy, List<Vm> holders) {
    this.cluster = cluster;
    this.policy = policy;
    this.holders = holders;
  }

  /** A node as it looks after crossing the wire. */
  public static DatanodeInfo copy(DatanodeInfo node) {
    return new DatanodeInfo.DatanodeInfoBuilder().setFrom(node).build();
  }

  /** The NameNode's own verdict, for a block that has as many replicas as it should. */
  public BlockPlacementStatus verify() {
    return verify(holders.size());
  }

  public BlockPlacementStatus verify(int replication) {
    return policy.verifyBlockPlacement(
        holders.stream().map(cluster::node).toArray(DatanodeInfo[]::new), replication);
  }

  /** The verdict of the policy that an fsck request builds, on copies of the nodes. */
  public BlockPlacementStatus asFsckSeesIt() {
    return asFsckSeesIt(holders.size());
  }

  public BlockPlacementStatus asFsckSeesIt(int replication) {
    return PolicyAccess.asFsck(cluster.nameNode().getConf(), cluster.datanodeManager())
        .getPolicy(policy == cluster.policy() ? BlockType.CONTIGUOUS : BlockType.STRIPED)
        .verifyBlockPlacement(
            holders.stream().map(cluster::node).map(StoredBlock::copy).toArray(DatanodeInfo[]::new),
            replication);
  }

  /** Whether fsck passes it, which under Strew means that it is safe. */
  public boolean passes() {
    return asFsckSeesIt().isPlacementPolicySatisfied();
  }

  /** The replicas that the policy deletes to bring a HOT block down to this many. */
  public Placement trim(int replication) {
    return trim(replication, "HOT", null);
  }

  /**
   * The same under any storage policy, with a delete hint or null. The last holder is the newest.
   */
  public Placement trim(int replication, String storagePolicy, Vm hint) {
    List<DatanodeStorageInfo> storages = cluster.storages(holders);
    return cluster.placement(
        policy.chooseReplicasToDelete(
            storages,
            storages,
            replication,
            excess(storagePolicy, replication),
            cluster.node(holders.get(holders.size() - 1)),
            hint == null ? null : cluster.node(hint)));
  }

  /** The copies that the policy deletes from a HOT group in which these VMs hold the same piece. */
  public Placement trimPiece(List<Vm> copies) {
    return cluster.placement(
        policy.chooseReplicasToDelete(
            cluster.storages(holders),
            cluster.storages(copies),
            1,
            excess("HOT", holders.size() - copies.size() + 1),
            null,
            null));
  }

  private List<StorageType> excess(String storagePolicy, int wanted) {
    return cluster
        .blockManager()
        .getStoragePolicy(storagePolicy)
        .chooseExcess((short) wanted, cluster.placement(cluster.storages(holders)).types());
  }
}
