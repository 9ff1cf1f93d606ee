package strew.internal.repair;

import java.util.List;
import org.apache.hadoop.util.Time;
import strew.internal.bridge.Wire;
import strew.internal.hadoop.BlockMap;
import strew.internal.hadoop.BlockSlice;
import strew.internal.repair.RepairQueue.Priority;

/** One walk over the block map, a slice at a time. It counts the blocks and fills the queue. */
final class Scan {
  /** Blocks and replicas in a slice: about a third of a millisecond under the lock. */
  private static final int SLICE = 12_000;

  private static final String STOCK_POLICY =
      "Strew's policy for their kind of block; the class key names another";

  final ScanResult result = new ScanResult();

  private final BlockMap blocks;
  private final BlockMap.Cursor cursor;
  private final BlockSlice slice = new BlockSlice();
  private final RepairQueue queue;
  private final RepairCalls calls;
  private final LockBudget lock;
  private boolean more = true;
  private boolean missedSlice;

  Scan(BlockMap blocks, RepairQueue queue, RepairCalls calls, LockBudget lock) {
    this.blocks = blocks;
    this.queue = queue;
    this.calls = calls;
    this.lock = lock;
    cursor = blocks.cursor();
    result.startedAt = Time.monotonicNow();
    queue.beginScan();
    calls.forgetHolders();
  }

  /** Takes the next slice, and returns whether there are more. Rust must have a reading. */
  boolean step() {
    try {
      more = cursor.next(slice, SLICE);
      lock.spent(cursor.heldNanos());
      judge();
    } catch (RuntimeException fault) {
      // Going on keeps one bad block from holding up the repair of all that come after it.
      Repairer.report("scanning the blocks", fault, calls);
      missedSlice = true;
    }
    result.blocks += slice.size();
    if (!more) {
      queue.endScan();
      result.endedAt = Time.monotonicNow();
    }
    return more;
  }

  /** Whether every slice was judged, so that the counts can be believed. */
  boolean isWhole() {
    return !missedSlice;
  }

  private void judge() {
    boolean movesReplicas = RepairContext.inForce(blocks, false) != null;
    boolean movesPieces = RepairContext.inForce(blocks, true) != null;
    List<String> obstacles = null;
    for (long found : calls.scan(slice)) {
      int block = (int) (found >>> Wire.FOUND_INDEX_SHIFT);
      int obstacle = (char) (found >> Wire.FOUND_OBSTACLE_SHIFT);
      boolean atRisk = result.count(found, slice.bytes(block));
      if (!(slice.width(block) == 0 ? movesReplicas : movesPieces)) {
        if (atRisk) {
          result.blockedBy(STOCK_POLICY);
        }
      } else if ((found & Wire.FOUND_REPAIRABLE) != 0) {
        queue.offer(slice.block(block), result.blocks + block, priority(found), atRisk);
      } else if (obstacle != 0) {
        obstacles = obstacles == null ? calls.obstacles() : obstacles;
        result.blockedBy(obstacles.get(obstacle - 1));
      } else if (atRisk) {
        result.heldBack++;
      } else if ((found & Wire.FOUND_SHORT) != 0) {
        queue.offer(slice.block(block), result.blocks + block, Priority.UNFINISHED, false);
      }
    }
    for (int block = 0; block < slice.size(); block++) {
      if (!slice.isComplete(block)) {
        queue.offer(slice.block(block), result.blocks + block, Priority.UNFINISHED, false);
      }
    }
  }

  private static Priority priority(long found) {
    if ((found & Wire.FOUND_ON_ONE_HOST) != 0) {
      return Priority.LOST_WITH_ONE_HOST;
    }
    return (found & Wire.FOUND_IN_ONE_RACK_OR_ZONE) != 0
        ? Priority.LOST_WITH_ONE_RACK_OR_ZONE
        : Priority.OTHER;
  }
}
