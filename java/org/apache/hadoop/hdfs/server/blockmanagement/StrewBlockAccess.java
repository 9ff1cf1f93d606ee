package org.apache.hadoop.hdfs.server.blockmanagement;

import java.util.Collection;
import org.apache.hadoop.hdfs.protocol.Block;

/**
 * The parts of the block map that some release of Hadoop shows only to its own package.
 *
 * <p>No signature here names {@code BlockInfo}, because Hadoop 2.7 lacks it.
 */
public final class StrewBlockAccess {
  private StrewBlockAccess() {}

  /** The storage in one of a replicated block's slots, or null. */
  public static DatanodeStorageInfo storage(BlockInfoContiguous block, int slot) {
    return block.getStorageInfo(slot);
  }

  /** The storage in one of an erasure-coded group's slots, or null. */
  public static DatanodeStorageInfo groupStorage(Block group, int slot) {
    return ((BlockInfoStriped) group).getStorageInfo(slot);
  }

  /** Which piece of the group the storage holds. */
  public static int pieceOn(Block group, DatanodeStorageInfo storage) {
    return ((BlockInfoStriped) group).getStorageBlockIndex(storage);
  }

  /** Whether any block has a replica that is known to be corrupt. */
  public static boolean hasCorruptReplicas(BlockManager manager) {
    return manager.corruptReplicas.size() > 0;
  }

  /** The nodes whose replica of this block is corrupt, or null. */
  public static Collection<DatanodeDescriptor> corruptNodes(BlockManager manager, Block block) {
    return manager.corruptReplicas.getNodes(block);
  }

  /** Has the source send a block at its next heartbeat. */
  public static void queueCopy(DatanodeDescriptor source, Block block, DatanodeStorageInfo target) {
    source.addBlockToBeReplicated(block, new DatanodeStorageInfo[] {target});
  }

  /** The copies that the node will be told to send at its next heartbeats. */
  public static int queuedCopies(DatanodeDescriptor node) {
    return node.getNumberOfBlocksToBeReplicated();
  }

  public static boolean awaitsBlockReport(DatanodeStorageInfo storage) {
    return storage.areBlockContentsStale();
  }
}
