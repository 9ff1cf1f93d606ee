package strew.internal.repair;

import java.util.stream.Stream;
import strew.internal.metrics.Counter;

/** Decides when the next scan starts. A scan that is under way is never started again. */
final class ScanSchedule {
  /** With nothing known to have changed. */
  private static final long PERIOD_MILLIS = 300_000;

  /** Changes come in bursts, as when a host's VMs restart. */
  private static final long LEAST_PAUSE_MILLIS = 1000;

  private ScanResult last;
  private long layoutVersion;
  private long roomChecksum;
  private long unsafeWrites;
  private boolean blocksChanged;

  /** Notes that some blocks may need a look, though the cluster is as it was. */
  void blocksChanged() {
    blocksChanged = true;
  }

  boolean isDue(long now, long layout, long room, boolean hasUnrepairable) {
    if (last == null) {
      return true;
    }
    long pause = now - last.endedAt;
    boolean clusterChanged = layout != layoutVersion || hasUnrepairable && room != roomChecksum;
    // Writes and moves can go on for days, and must not keep a large NameNode scanning all along.
    boolean rested = pause >= last.endedAt - last.startedAt;
    return pause >= PERIOD_MILLIS
        || pause >= LEAST_PAUSE_MILLIS
            && (clusterChanged || rested && (blocksChanged || unsafeWrites != unsafeWrites()));
  }

  /** Whatever changes from now on calls for another scan. */
  void started(long layout, long room) {
    layoutVersion = layout;
    roomChecksum = room;
    unsafeWrites = unsafeWrites();
    blocksChanged = false;
  }

  void ended(ScanResult result) {
    last = result;
  }

  private static long unsafeWrites() {
    return Stream.of(
            Counter.GAVE_WAY_HOST,
            Counter.GAVE_WAY_RACK,
            Counter.GAVE_WAY_ZONE,
            Counter.GAVE_WAY_UPGRADE_DOMAIN,
            Counter.FALLBACKS)
        .mapToLong(Counter::value)
        .sum();
  }
}
