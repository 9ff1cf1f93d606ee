package org.apache.hadoop.hdfs.server.blockmanagement;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.AddBlockFlag;
import org.apache.hadoop.hdfs.protocol.BlockStoragePolicy;
import org.apache.hadoop.net.Node;

/** Reaches the package-private parts of a policy's contract. */
public final class PolicyAccess {
  private PolicyAccess() {}

  /** The call that the NameNode makes for every new block. */
  public static DatanodeStorageInfo[] chooseForNewBlock(
      BlockPlacementPolicy policy,
      int replicas,
      Node writer,
      Set<Node> excluded,
      long size,
      List<DatanodeDescriptor> favored,
      BlockStoragePolicy storagePolicy,
      EnumSet<AddBlockFlag> flags) {
    return policy.chooseTarget(
        "/file", replicas, writer, excluded, size, favored, storagePolicy, flags);
  }

  /** Builds both policies as each fsck request does. */
  public static BlockPlacementPolicies asFsck(Configuration conf, DatanodeManager manager) {
    return new BlockPlacementPolicies(
        conf, null, manager.getNetworkTopology(), manager.getHost2DatanodeMap());
  }

  /** Builds both policies as a live reconfiguration does, without installing them. */
  public static BlockPlacementPolicies asNameNode(Configuration conf, DatanodeManager manager) {
    return new BlockPlacementPolicies(
        conf,
        manager.getFSClusterStats(),
        manager.getNetworkTopology(),
        manager.getHost2DatanodeMap());
  }

  /** The blocks with a replica that is on its way, or written but not yet reported. */
  public static int pendingBlocks(BlockManager manager) {
    return manager.pendingReconstruction.size();
  }
}
