package strew.internal.placement;

import org.apache.hadoop.util.Time;
import strew.internal.bridge.Wire;
import strew.internal.mirror.HeartbeatTable;

/**
 * Tells Rust which of many nodes are plainly stale or full. A probe would say the same of them, so
 * this only saves work.
 */
final class Screener {
  private Screener() {}

  /** Answers the screens in the buffer, which follow this many probes. */
  static void answer(CallContext context, HeartbeatTable table, int probes) {
    long staleAfter = context.get(Wire.STALE_AFTER_MS);
    long staleUpTo = staleAfter == Wire.NONE ? Long.MIN_VALUE : Time.monotonicNow() - staleAfter;
    long least = context.get(Wire.LEAST_FREE);
    int at = Wire.LIST + probes * Wire.PROBE_WORDS;
    for (long left = context.get(Wire.SCREENS); left > 0; left--, at += Wire.SCREEN_WORDS) {
      long target = context.get(at + Wire.SCREEN_TARGET);
      long nodes = context.get(at + Wire.SCREEN_NODES);
      int first = (int) (target >> Wire.TARGET_SHIFT);
      long stale = table.silentSince(staleUpTo, first, nodes);
      context.put(at + Wire.SCREEN_STALE, stale);
      context.put(
          at + Wire.SCREEN_FULL,
          table.withLessFree(Prober.typeOf(target), least, first, nodes & ~stale));
    }
  }
}
