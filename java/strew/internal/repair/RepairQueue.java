package strew.internal.repair;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.hdfs.protocol.Block;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeDescriptor;

/**
 * The blocks that scans have found to need work, most urgent first.
 *
 * <p>Its size is bounded. When a priority overflows, the next scan starts offering where this one
 * had to stop, so that blocks which must wait cannot keep the others out for ever.
 */
final class RepairQueue {
  /** How urgent a block is. */
  enum Priority {
    LOST_WITH_ONE_HOST,
    LOST_WITH_ONE_RACK_OR_ZONE,
    OTHER,
    /** Being written, or short of copies. Nothing marks the moment at which that ends. */
    UNFINISHED
  }

  /** A block that must wait is looked at again after 1, 2, 4... seconds, up to this. */
  private static final long LONGEST_WAIT_MILLIS = 16_000;

  /** The same for a block whose copy has failed. */
  private static final long LONGEST_RETRY_MILLIS = 600_000;

  /** The failed sources and targets that a block remembers. */
  private static final int AVOIDED_NODES = 8;

  private final int capacity;
  private final Lane[] lanes =
      Stream.of(Priority.values()).map(priority -> new Lane()).toArray(Lane[]::new);

  /** Those that are queued, being copied, or stuck. */
  private final Map<Block, Entry> entries = new IdentityHashMap<>();

  private int scans;
  private int stuck;
  private boolean countsAreOld;

  /** Each priority holds this many blocks. */
  RepairQueue(int capacity) {
    this.capacity = capacity;
  }

  void beginScan() {
    scans++;
    for (Lane lane : lanes) {
      lane.resumeAt = lane.overflowAt < 0 ? 0 : lane.overflowAt;
      lane.overflowAt = -1;
    }
  }

  /** Takes a block that the scan has found at this position, if there is room. */
  void offer(Block block, long position, Priority priority, boolean atRisk) {
    Lane lane = lanes[priority.ordinal()];
    Entry entry = entries.get(block);
    if (entry == null || entry.isStuck) {
      if (entry != null) {
        entry.scan = scans;
      }
      if (position < lane.resumeAt) {
        return;
      } else if (lane.waiting.size() >= capacity) {
        lane.overflowAt = lane.overflowAt < 0 ? position : lane.overflowAt;
        return;
      }
      entry = entries.computeIfAbsent(block, Entry::new);
      if (!entry.isQueued) {
        entry.isQueued = true;
        lane.waiting.add(entry);
      }
    }
    entry.priority = priority;
    entry.atRisk = atRisk;
    entry.waits = 0;
    entry.waitUntil = Long.MIN_VALUE;
  }

  /** Forgets the stuck blocks that the scan did not find again. */
  void endScan() {
    List<Entry> gone = new ArrayList<>(entries.values());
    gone.removeIf(entry -> !entry.isStuck || entry.isQueued || entry.scan == scans);
    gone.forEach(this::drop);
  }

  /** Whether the last scan had to leave blocks out, and there is room for them now. */
  boolean wantsMore() {
    return Arrays.stream(lanes)
        .anyMatch(lane -> lane.isPartial() && lane.waiting.size() <= capacity / 2);
  }

  boolean isEmpty() {
    return Arrays.stream(lanes).allMatch(lane -> lane.waiting.isEmpty());
  }

  int size(Priority priority) {
    return lanes[priority.ordinal()].waiting.size();
  }

  /** The next block of this priority. Hand it back through one of the methods below. */
  Entry take(Priority priority) {
    return lanes[priority.ordinal()].waiting.remove();
  }

  /** The block needs a turn as soon as the others have had theirs. */
  void putBack(Entry entry) {
    lanes[entry.priority.ordinal()].waiting.add(entry);
  }

  /** The block must wait for HDFS. If others want its place, a later scan finds it again. */
  void postpone(Entry entry, long now) {
    if (lanes[entry.priority.ordinal()].isPartial() && entry.failures == 0 && entry.waits > 2) {
      drop(entry);
    } else {
      entry.waitUntil = now + backOff(entry.waits++, LONGEST_WAIT_MILLIS);
      putBack(entry);
    }
  }

  /** A copy has arrived, and the block may need another. */
  void copied(Entry entry) {
    setStuck(entry, false);
    entry.avoided.clear();
    entry.failures = 0;
    entry.waits = 0;
    putBack(entry);
  }

  /** A copy between these nodes has failed, and there is no telling which was at fault. */
  void failed(Entry entry, DatanodeDescriptor source, DatanodeDescriptor target, long now) {
    if (entry.avoided.size() >= AVOIDED_NODES) {
      entry.avoided.clear();
    }
    entry.avoided.add(source);
    entry.avoided.add(target);
    retryLater(entry, now);
  }

  /** Unlike a wait, this delay holds through later scans. */
  void retryLater(Entry entry, long now) {
    entry.retryAt = now + backOff(entry.failures++, LONGEST_RETRY_MILLIS);
    putBack(entry);
  }

  /** The block has no better place now. It costs nothing more until a scan offers it again. */
  void stuck(Entry entry) {
    if (entry.atRisk && (entry.isStuck || stuck < capacity)) {
      countsAreOld |= !entry.isStuck;
      setStuck(entry, true);
      entry.isQueued = false;
      entry.scan = scans;
    } else {
      countsAreOld |= entry.priority == Priority.UNFINISHED;
      drop(entry);
    }
  }

  /** The block needs nothing more. */
  void drop(Entry entry) {
    countsAreOld |= entry.atRisk && entry.isQueued;
    setStuck(entry, false);
    entries.remove(entry.block);
  }

  /**
   * Whether some block has turned out otherwise than its scan counted, since this was last asked.
   */
  boolean takeCountsAreOld() {
    boolean old = countsAreOld;
    countsAreOld = false;
    return old;
  }

  /** The blocks at risk for which planning found no move. */
  int stuckBlocks() {
    return stuck;
  }

  private void setStuck(Entry entry, boolean isStuck) {
    stuck += Boolean.compare(isStuck, entry.isStuck);
    entry.isStuck = isStuck;
  }

  private static long backOff(int times, long longest) {
    return Math.min(longest, 1000L << Math.min(times, 20));
  }

  /** One block, and what has been tried with it. */
  static final class Entry {
    final Block block;

    /** The ends of its failed copies. */
    final List<DatanodeDescriptor> avoided = new ArrayList<>(0);

    private Priority priority;
    private boolean atRisk;

    /** It is waiting, or has been taken and not yet handed back for good. */
    private boolean isQueued;

    private boolean isStuck;
    private int scan;
    private int waits;
    private int failures;
    private long waitUntil = Long.MIN_VALUE;
    private long retryAt = Long.MIN_VALUE;

    private Entry(Block block) {
      this.block = block;
    }

    boolean isDue(long now) {
      return now >= waitUntil && now >= retryAt;
    }
  }

  /** The blocks of one priority. */
  private static final class Lane {
    final Deque<Entry> waiting = new ArrayDeque<>();

    /** The position in the block map before which this scan offers nothing. */
    long resumeAt;

    /** The position of the first block for which this scan found no room, or -1. */
    long overflowAt = -1;

    boolean isPartial() {
      return resumeAt > 0 || overflowAt >= 0;
    }
  }
}
