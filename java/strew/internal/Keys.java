package strew.internal;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.DFSConfigKeys;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockPlacementPolicyDefault;

/** Hadoop's own keys for choosing targets, which its default policy keeps private. */
public final class Keys {
  /** Zero where load is not to count. */
  final double loadFactor;

  final boolean loadByType;
  final boolean loadByVolume;
  final long staleAfterMillis;

  private final boolean peerStats;

  /** Holds the two values that the NameNode changes while it runs. */
  private final BlockPlacementPolicyDefault policy;

  private boolean preferLocalNode;

  /** Reads the keys for one policy. */
  public Keys(Configuration conf, BlockPlacementPolicyDefault policy) {
    this.policy = policy;
    boolean considerLoad =
        conf.getBoolean(
            DFSConfigKeys.DFS_NAMENODE_REDUNDANCY_CONSIDERLOAD_KEY,
            DFSConfigKeys.DFS_NAMENODE_REDUNDANCY_CONSIDERLOAD_DEFAULT);
    double factor =
        conf.getDouble(
            DFSConfigKeys.DFS_NAMENODE_REDUNDANCY_CONSIDERLOAD_FACTOR,
            DFSConfigKeys.DFS_NAMENODE_REDUNDANCY_CONSIDERLOAD_FACTOR_DEFAULT);
    loadFactor = considerLoad ? factor : 0;
    loadByType =
        conf.getBoolean(
            DFSConfigKeys.DFS_NAMENODE_REDUNDANCY_CONSIDERLOADBYSTORAGETYPE_KEY,
            DFSConfigKeys.DFS_NAMENODE_REDUNDANCY_CONSIDERLOADBYSTORAGETYPE_DEFAULT);
    loadByVolume =
        Release.HAS_VOLUME_LOAD
            && conf.getBoolean(
                DFSConfigKeys.DFS_NAMENODE_REDUNDANCY_CONSIDERLOADBYVOLUME_KEY,
                DFSConfigKeys.DFS_NAMENODE_REDUNDANCY_CONSIDERLOADBYVOLUME_DEFAULT);
    staleAfterMillis =
        conf.getLong(
            DFSConfigKeys.DFS_NAMENODE_STALE_DATANODE_INTERVAL_KEY,
            DFSConfigKeys.DFS_NAMENODE_STALE_DATANODE_INTERVAL_DEFAULT);
    peerStats =
        conf.getBoolean(
            DFSConfigKeys.DFS_DATANODE_PEER_STATS_ENABLED_KEY,
            DFSConfigKeys.DFS_DATANODE_PEER_STATS_ENABLED_DEFAULT);
    preferLocalNode =
        conf.getBoolean(
            DFSConfigKeys.DFS_NAMENODE_BLOCKPLACEMENTPOLICY_DEFAULT_PREFER_LOCAL_NODE_KEY,
            DFSConfigKeys.DFS_NAMENODE_BLOCKPLACEMENTPOLICY_DEFAULT_PREFER_LOCAL_NODE_DEFAULT);
  }

  /** Overrides the key, as Hadoop's tests do. */
  public void setPreferLocalNode(boolean prefer) {
    preferLocalNode = prefer;
  }

  boolean preferLocalNode() {
    return preferLocalNode;
  }

  boolean avoidSlowNodes() {
    return peerStats && policy.getExcludeSlowNodesEnabled();
  }

  int minBlocks() {
    return Release.HAS_MIN_BLOCKS
        ? policy.getMinBlocksForWrite()
        : DFSConfigKeys.DFS_NAMENODE_BLOCKPLACEMENTPOLICY_MIN_BLOCKS_FOR_WRITE_DEFAULT;
  }
}
