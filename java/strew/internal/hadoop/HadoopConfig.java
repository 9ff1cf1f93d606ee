package strew.internal.hadoop;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.DFSConfigKeys;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockPlacementPolicyDefault;
import org.apache.hadoop.hdfs.server.blockmanagement.StrewAccess;

/** Hadoop's own keys for choosing targets. One that the running release lacks has no effect. */
public final class HadoopConfig {
  /** What Hadoop 2.7 uses, which has no key for it. */
  private static final double FIXED_LOAD_FACTOR = 2;

  /** A node is busy above this many times the average load. Zero if load is to be ignored. */
  public final double loadFactor;

  public final boolean loadByType;
  public final boolean loadByVolume;
  public final long staleAfterMillis;

  private final boolean peerStats;

  /** Holds the two values that the NameNode changes while it runs. */
  private final BlockPlacementPolicyDefault policy;

  private boolean preferLocalNode;

  /** Reads the keys for a policy, after the stock policy's {@code initialize} has run on it. */
  public HadoopConfig(Configuration conf, BlockPlacementPolicyDefault policy) {
    this.policy = policy;
    // These two keys have other names in Hadoop 2, so take what the stock policy made of them.
    double factor =
        HadoopCompat.HAS_LOAD_FACTOR ? StrewAccess.loadFactor(policy) : FIXED_LOAD_FACTOR;
    loadFactor = StrewAccess.considersLoad(policy) ? factor : 0;
    loadByType =
        HadoopCompat.HAS_TYPE_LOAD
            && conf.getBoolean(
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
    return HadoopCompat.HAS_SLOW_NODES && peerStats && policy.getExcludeSlowNodesEnabled();
  }

  public int minBlocks() {
    return HadoopCompat.HAS_MIN_BLOCKS
        ? policy.getMinBlocksForWrite()
        : DFSConfigKeys.DFS_NAMENODE_BLOCKPLACEMENTPOLICY_MIN_BLOCKS_FOR_WRITE_DEFAULT;
  }
}
