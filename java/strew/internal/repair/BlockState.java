package strew.internal.repair;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.StorageType;
import org.apache.hadoop.hdfs.protocol.Block;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeDescriptor;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeStorageInfo;
import strew.internal.hadoop.BlockMap;
import strew.internal.hadoop.BlockSlice;
import strew.internal.hadoop.DataNodes;

/** A block that HDFS has no work of its own on, as read under the lock. */
final class BlockState {
  final int expected;
  final int width;

  /** The live copies, each with the index of its piece. */
  final Map<DatanodeStorageInfo, Integer> live = new LinkedHashMap<>();

  /** Nodes with a copy that does not count: corrupt, on a failed disk, or decommissioning. */
  final List<DatanodeDescriptor> otherHolders = new ArrayList<>();

  List<StorageType> wantedTypes;
  long longestCopy;

  private BlockState(BlockSlice slice) {
    expected = slice.expected(0);
    width = slice.width(0);
  }

  /**
   * Under the lock: the state of the one block in a slice, or null if the repairer must leave it
   * alone for now. That is so while it is being written, is short of copies, has one that awaits
   * deletion or is in maintenance, is in HDFS's queues, or has a holder whose block report is
   * stale.
   */
  static BlockState ifIdle(BlockMap blocks, BlockSlice slice) {
    Block block = slice.block(0);
    if (!slice.isComplete(0) || blocks.isQueuedByHdfs(block)) {
      return null;
    }
    BlockState state = new BlockState(slice);
    for (int replica = 0; replica < slice.firstReplica(1); replica++) {
      DatanodeStorageInfo storage = slice.storage(replica);
      DatanodeDescriptor node = DataNodes.nodeOf(storage);
      BlockSlice.Mark mark = slice.mark(replica);
      if (mark == BlockSlice.Mark.EXCESS
          || BlockMap.awaitsBlockReport(storage)
          || DataNodes.adminState(node) == DataNodes.AdminState.MAINTENANCE) {
        return null;
      } else if (mark == BlockSlice.Mark.NONE
          && DataNodes.isWorking(storage)
          && DataNodes.isInService(node)) {
        state.live.put(storage, slice.piece(replica));
      } else {
        state.otherHolders.add(node);
      }
    }
    int copies = state.isStriped() ? new HashSet<>(state.live.values()).size() : state.live.size();
    if (copies < state.expected) {
      return null;
    }
    state.wantedTypes = blocks.wantedTypes(block, state.expected);
    state.longestCopy = blocks.copyLength(block, 0);
    return state;
  }

  boolean isStriped() {
    return width > 0;
  }

  /** Whether a plan for the other state still fits this one. */
  boolean sameAs(BlockState other) {
    return expected == other.expected
        && live.equals(other.live)
        && otherHolders.equals(other.otherHolders)
        && wantedTypes.equals(other.wantedTypes);
  }
}
