package strew.internal.placement;

import org.apache.hadoop.hdfs.server.blockmanagement.BlockPlacementStatus;
import strew.internal.bridge.Wire;

/** What verify found. */
final class Verdict implements BlockPlacementStatus {
  /** In the order of Rust's Level. */
  private static final String[] LEVELS = {"host", "rack", "zone", "upgrade domain"};

  private final int needed;
  private final int level;
  private final long missing;
  private final long available;

  Verdict(int needed, int level, long missing, long available) {
    this.needed = needed;
    this.level = level;
    this.missing = missing;
    this.available = available;
  }

  static Verdict read(int needed, CallContext context) {
    return new Verdict(
        needed,
        (int) context.get(Wire.VERDICT_LEVEL),
        context.get(Wire.VERDICT_MISSING),
        context.get(Wire.VERDICT_AVAILABLE));
  }

  @Override
  public boolean isPlacementPolicySatisfied() {
    return needed == 0;
  }

  /** For racks these are stock's words, which scripts look for in fsck's output. */
  @Override
  public String getErrorDescription() {
    if (needed == 0) {
      return null;
    }
    return "Block should be additionally replicated on "
        + missing
        + " more "
        + LEVELS[level]
        + "(s). Total number of "
        + LEVELS[level]
        + "s in the cluster: "
        + available;
  }

  @Override
  public int getAdditionalReplicasRequired() {
    return needed;
  }
}
