package strew.internal.repair;

import java.util.function.LongConsumer;
import strew.internal.hadoop.BlockMap;

/** Keeps the repairer's share of the NameNode's lock small, however much it has to do. */
final class LockBudget {
  /** It rests this many times as long as it has held the lock, so its share is under 2%. */
  private static final int REST_FACTOR = 50;

  /** A hold that a garbage collection happened to stretch must not stall the repair. */
  private static final long LONGEST_COUNTED_NANOS = 8 * BlockMap.HOLD_NANOS;

  private final BlockMap blocks;
  private long heldNanos;

  LockBudget(BlockMap blocks) {
    this.blocks = blocks;
  }

  /** Runs work under the read lock. It is given the {@code System.nanoTime} by which to stop. */
  void read(LongConsumer work) {
    blocks.readLock();
    long start = System.nanoTime();
    try {
      work.accept(start + BlockMap.HOLD_NANOS);
    } finally {
      spent(System.nanoTime() - start);
      blocks.readUnlock();
    }
  }

  /** Counts a hold of the lock that was taken elsewhere. */
  void spent(long nanos) {
    heldNanos += Math.min(nanos, LONGEST_COUNTED_NANOS);
  }

  /** How long to rest for the holds since this was last asked. */
  long takeRestNanos() {
    long rest = heldNanos * REST_FACTOR;
    heldNanos = 0;
    return rest;
  }
}
