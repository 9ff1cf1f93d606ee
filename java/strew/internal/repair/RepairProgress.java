package strew.internal.repair;

import java.util.Collections;
import java.util.Map;
import java.util.TreeMap;

/** How one NameNode's repair stands. The counts of blocks are as of its last whole scan. */
public final class RepairProgress {
  /** Before the first scan has ended, and on a NameNode that is not active. */
  static final RepairProgress NONE = new RepairProgress(null, 0, 0, 0);

  public final boolean hasScanned;

  /** When the last scan ended, on the monotonic clock. */
  public final long scannedAt;

  public final long blocksAtRisk;

  /** At risk, and left alone because only racks are enforced. */
  public final long blocksHeldBack;

  /** The blocks that cannot be repaired now, by words that go on from "12 blocks need". */
  public final Map<String, Long> unrepairable;

  public final int copiesInFlight;

  /** Over about the last minute. */
  public final double copiesPerSecond;

  final ScanResult scan;

  RepairProgress(ScanResult last, int stuck, int copiesInFlight, double copiesPerSecond) {
    this.copiesInFlight = copiesInFlight;
    this.copiesPerSecond = copiesPerSecond;
    hasScanned = last != null;
    scan = hasScanned ? last : new ScanResult();
    scannedAt = scan.endedAt;
    blocksAtRisk = scan.atRisk;
    blocksHeldBack = scan.heldBack;
    Map<String, Long> causes = new TreeMap<>(scan.obstacles);
    if (stuck > 0) {
      causes.put("a place that is safer at one level and no worse at the others", (long) stuck);
    }
    unrepairable = Collections.unmodifiableMap(causes);
  }

  /** All the blocks that cannot be repaired now. */
  public long blocksUnrepairable() {
    return unrepairable.values().stream().mapToLong(Long::longValue).sum();
  }
}
