package strew.internal.repair;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Map;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeDescriptor;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeStorageInfo;
import org.apache.hadoop.util.Time;
import strew.internal.hadoop.BlockMap;
import strew.internal.hadoop.BlockSlice;
import strew.internal.hadoop.DataNodes;
import strew.internal.metrics.Counter;

/** The copies that have been asked for and have not yet arrived, and the streams that they use. */
final class CopiesInFlight {
  private final BlockMap blocks;
  private final RepairQueue queue;
  private final BlockSlice slice = new BlockSlice();
  private final Deque<Copy> copies = new ArrayDeque<>();
  private final Map<DatanodeDescriptor, Integer> sending = new IdentityHashMap<>();
  private final Map<DatanodeDescriptor, Integer> receiving = new IdentityHashMap<>();
  private long arrived;

  CopiesInFlight(BlockMap blocks, RepairQueue queue) {
    this.blocks = blocks;
    this.queue = queue;
  }

  int size() {
    return copies.size();
  }

  /** How many have arrived so far. */
  long arrived() {
    return arrived;
  }

  /**
   * Whether a node has a stream to spare. One is left to HDFS, unless there is only one, and a node
   * that HDFS has given work to is left alone.
   */
  boolean canSend(DatanodeDescriptor node) {
    int own = sending.getOrDefault(node, 0);
    return own < Math.max(1, blocks.maxStreams() - 1) && BlockMap.queuedCopies(node) <= own;
  }

  /** Where few nodes would help, as when a small rack is new, they must not be swamped. */
  boolean canReceive(DatanodeDescriptor node) {
    return receiving.getOrDefault(node, 0) < 2L * blocks.maxStreams();
  }

  /** Takes the streams for a copy that has been planned. */
  void reserve(Copy copy) {
    sending.merge(copy.source, 1, Integer::sum);
    receiving.merge(DataNodes.nodeOf(copy.target), 1, Integer::sum);
  }

  /** Gives them back. */
  void release(Copy copy) {
    sending.computeIfPresent(copy.source, (node, count) -> count > 1 ? count - 1 : null);
    receiving.computeIfPresent(
        DataNodes.nodeOf(copy.target), (node, count) -> count > 1 ? count - 1 : null);
  }

  /** Under the lock: asks for a copy whose streams are reserved. */
  void start(Copy copy, long timeoutMillis) {
    copy.bytes = blocks.copyLength(copy.entry.block, copy.piece);
    copy.deadline = Time.monotonicNow() + timeoutMillis;
    blocks.copy(copy.entry.block, copy.piece, copy.source, copy.target);
    copies.add(copy);
    Counter.REPAIRS_STARTED.add(1);
  }

  /** Under the lock, until the given {@code System.nanoTime}: finds the copies that have ended. */
  void collect(long until) {
    long now = Time.monotonicNow();
    for (int left = copies.size(); left > 0 && System.nanoTime() - until < 0; left--) {
      Copy copy = copies.remove();
      if (hasEnded(copy, now)) {
        release(copy);
      } else {
        copies.add(copy);
      }
    }
  }

  private boolean hasEnded(Copy copy, long now) {
    DatanodeDescriptor target = DataNodes.nodeOf(copy.target);
    slice.clear();
    if (!blocks.read(copy.entry.block, slice)) {
      queue.drop(copy.entry);
    } else if (hasSoundCopyOn(target)) {
      arrived++;
      Counter.REPAIRS_DONE.add(1);
      Counter.REPAIRED_BYTES.add(copy.bytes);
      queue.copied(copy.entry);
    } else if (now >= copy.deadline
        || !BlockMap.isAlive(copy.source)
        || !BlockMap.isAlive(target)) {
      Counter.REPAIRS_FAILED.add(1);
      queue.failed(copy.entry, copy.source, target, now);
    } else {
      return false;
    }
    return true;
  }

  /** The DataNode picks the disk, so any of its storages will do. */
  private boolean hasSoundCopyOn(DatanodeDescriptor node) {
    for (int replica = 0; replica < slice.firstReplica(1); replica++) {
      if (DataNodes.nodeOf(slice.storage(replica)) == node) {
        return slice.mark(replica) != BlockSlice.Mark.CORRUPT;
      }
    }
    return false;
  }

  /** One copy of a replica or a piece. */
  static final class Copy {
    final RepairQueue.Entry entry;
    private final int piece;
    private final DatanodeDescriptor source;
    private final DatanodeStorageInfo target;
    private long bytes;
    private long deadline;

    Copy(
        RepairQueue.Entry entry, int piece, DatanodeDescriptor source, DatanodeStorageInfo target) {
      this.entry = entry;
      this.piece = piece;
      this.source = source;
      this.target = target;
    }
  }
}
