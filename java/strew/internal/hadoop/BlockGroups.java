package strew.internal.hadoop;

import static strew.internal.hadoop.Internals.MANAGEMENT;

import java.lang.invoke.MethodHandle;
import org.apache.hadoop.hdfs.protocol.Block;
import org.apache.hadoop.hdfs.protocol.BlockType;
import org.apache.hadoop.hdfs.protocol.ErasureCodingPolicy;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockInfoStriped;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockManager;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockPlacementPolicies;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeStorageInfo;
import org.apache.hadoop.hdfs.server.blockmanagement.StrewBlockAccess;
import org.apache.hadoop.hdfs.server.namenode.ErasureCodingPolicyManager;
import org.apache.hadoop.hdfs.util.StripedBlockUtil;

/** The erasure-coded half of {@link BlockMap}. It is never loaded on Hadoop 2. */
final class BlockGroups {
  private static final MethodHandle POLICIES =
      Internals.required(MANAGEMENT + "BlockManager#placementPolicies");

  private BlockGroups() {}

  static long enabledSchemeWidths() {
    long widths = 0;
    for (ErasureCodingPolicy scheme :
        ErasureCodingPolicyManager.getInstance().getEnabledPolicies()) {
      widths |= 1L << scheme.getNumDataUnits() + scheme.getNumParityUnits();
    }
    return widths;
  }

  /** The placement policy for groups, or null while the block manager is being built. */
  static Object policy(BlockManager manager) {
    BlockPlacementPolicies policies = (BlockPlacementPolicies) Internals.call(POLICIES, manager);
    return policies == null ? null : policies.getPolicy(BlockType.STRIPED);
  }

  /** Adds a group and its pieces to the slice, unless it has been deleted. */
  static boolean read(Block block, BlockSlice slice) {
    BlockInfoStriped group = (BlockInfoStriped) block;
    if (group.isDeleted()) {
      return false;
    }
    int width = group.getTotalBlockNum();
    for (int slot = 0, slots = group.getCapacity(); slot < slots; slot++) {
      DatanodeStorageInfo storage = StrewBlockAccess.groupStorage(block, slot);
      if (storage != null) {
        // Each piece has the slot of its index, and second copies come after them all.
        slice.addReplica(storage, slot < width ? slot : StrewBlockAccess.pieceOn(block, storage));
      }
    }
    slice.addBlock(
        block, group.getRealTotalBlockNum(), width, group.getParityBlockNum(), group.isComplete());
    return true;
  }

  /** One piece, by the id and the length under which its DataNode keeps it. */
  static Block piece(Block block, int piece) {
    BlockInfoStriped group = (BlockInfoStriped) block;
    long length =
        StripedBlockUtil.getInternalBlockLength(
            group.getNumBytes(), group.getCellSize(), group.getDataBlockNum(), piece);
    return new Block(group.getBlockId() + piece, length, group.getGenerationStamp());
  }
}
