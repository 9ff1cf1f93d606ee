package strew.internal.hadoop;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.DFSConfigKeys;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockPlacementPolicyDefault;

/** Hadoop's own keys for choosing targets, which its default policy keeps private. */
public final class HadoopConfig {
  /** Zero where load is not to count. */
  public final double loadFactor;

  public final boolean loadByType;
  public final boolean loadByVolume;
  public final long staleAfterMillis;

  private final boolean peerStats;

  /** Holds the two values that the NameNode changes while it runs. */
  private final BlockPlacementPolicyDefault policy;

  private boolean preferLocalNode;

  /** Reads the keys for one policy. */
  public HadoopConfig(Configuration conf, BlockPlacementPolicyDefault policy) {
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
        HadoopCompat.HAS_VOLUME_LOAD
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

  public boolean preferLocalNode() {
    return preferLocalNode;
  }

  public boolean avoidSlowNodes() {
    return peerStats && policy.getExcludeSlowNodesEnabled();
  }

  public int minBlocks() {
    return HadoopCompat.HAS_MIN_BLOCKS
        ? policy.getMinBlocksForWrite()
        : DFSConfigKeys.DFS_NAMENODE_BLOCKPLACEMENTPOLICY_MIN_BLOCKS_FOR_WRITE_DEFAULT;
  }
}
