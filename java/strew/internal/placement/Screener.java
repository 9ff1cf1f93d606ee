package strew.internal.placement;

import org.apache.hadoop.fs.StorageType;
import org.apache.hadoop.util.Time;
import strew.internal.bridge.Wire;
import strew.internal.mirror.Snapshot;
import strew.internal.mirror.UnfitNodes;

/**
 * Tells Rust which of many nodes are plainly stale or full. A probe would say the same of them, so
 * this only saves work.
 */
final class Screener {
  private Screener() {}

  /** Answers the screens in the buffer, which follow this many probes. */
  static void answer(CallContext context, Snapshot snapshot, int probes) {
    long staleAfter = context.get(Wire.STALE_AFTER_MS);
    long staleUpTo = staleAfter == Wire.NONE ? Long.MIN_VALUE : Time.monotonicNow() - staleAfter;
    long least = context.get(Wire.LEAST_FREE);
    int at = Wire.LIST + probes * Wire.PROBE_WORDS;
    for (long left = context.get(Wire.SCREENS); left > 0; left--, at += Wire.SCREEN_WORDS) {
      long target = context.get(at + Wire.SCREEN_TARGET);
      StorageType type = Prober.typeOf(target);
      // A type that this release lacks is left to the probes.
      UnfitNodes unfit =
          type == null
              ? UnfitNodes.NONE
              : snapshot.findUnfit(
                  new UnfitNodes.Limits(type, least, staleUpTo),
                  (int) (target >> Wire.TARGET_SHIFT),
                  context.get(at + Wire.SCREEN_NODES));
      context.put(at + Wire.SCREEN_STALE, unfit.stale);
      context.put(at + Wire.SCREEN_FULL, unfit.full);
    }
  }
}
