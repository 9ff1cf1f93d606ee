package org.apache.hadoop.hdfs.server.blockmanagement;

import java.util.Collection;
import java.util.Iterator;

/** The parts of the block map that Hadoop shows only to its own package. */
public final class StrewBlockAccess {
  private StrewBlockAccess() {}

  /** Every block. The iterator survives the release of the lock. */
  public static Iterator<BlockInfo> blocks(BlockManager manager) {
    return manager.blocksMap.getBlocks().iterator();
  }

  /** The storage in one of the block's slots, or null. */
  public static DatanodeStorageInfo storage(BlockInfo block, int slot) {
    return block.getStorageInfo(slot);
  }

  /** Whether any block has a replica that is known to be corrupt. */
  public static boolean hasCorruptReplicas(BlockManager manager) {
    return manager.corruptReplicas.size() > 0;
  }

  /** The nodes whose replica of this block is corrupt, or null. */
  public static Collection<DatanodeDescriptor> corruptNodes(BlockManager manager, BlockInfo block) {
    return manager.corruptReplicas.getNodes(block);
  }

  /** Whether HDFS itself is copying the block, or has it in its queue. */
  public static boolean isQueued(BlockManager manager, BlockInfo block) {
    return manager.pendingReconstruction.getNumReplicas(block) > 0
        || manager.neededReconstruction.contains(block);
  }

  /** How many blocks wait in HDFS's own queue for more replicas. */
  public static int queueLength(BlockManager manager) {
    return manager.neededReconstruction.size();
  }

  /** The copies that the node will be told to send at its next heartbeats. */
  public static int queuedCopies(DatanodeDescriptor node) {
    return node.getNumberOfBlocksToBeReplicated();
  }
}
