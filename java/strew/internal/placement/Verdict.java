package strew.internal.placement;

import java.util.Locale;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockPlacementStatus;
import strew.internal.bridge.Wire;

/** What verify found. */
final class Verdict implements BlockPlacementStatus {
  private final int needed;
  private final int level;
  private final long available;

  Verdict(int needed, int level, long available) {
    this.needed = needed;
    this.level = level;
    this.available = available;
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
    return String.format(
        Locale.ROOT,
        "Block should be additionally replicated on %1$d more %2$s(s)."
            + " Total number of %2$ss in the cluster: %3$d",
        needed,
        levelName(),
        available);
  }

  @Override
  public int getAdditionalReplicasRequired() {
    return needed;
  }

  private String levelName() {
    switch (level) {
      case Wire.LEVEL_HOST:
        return "host";
      case Wire.LEVEL_RACK:
        return "rack";
      case Wire.LEVEL_ZONE:
        return "zone";
      case Wire.LEVEL_UPGRADE_DOMAIN:
        return "upgrade domain";
      default:
        throw new IllegalArgumentException("level " + level);
    }
  }
}
