package strew.internal.metrics;

import java.util.concurrent.atomic.LongAdder;

/** What Strew counts, across the JVM. Each is a metric. */
public enum Counter {
  CHOOSE_CALLS("ChooseCalls", "Requests for targets that Rust answered"),
  CHOOSE_SAMPLES("ChooseSamples", "Those of them that were timed"),
  CHOOSE_SAMPLED_NANOS("ChooseSampledNanos", "The time that those took"),
  VERIFY_CALLS("VerifyCalls", "Blocks that Rust verified"),
  VERIFY_SAMPLES("VerifySamples", "Those of them that were timed"),
  VERIFY_SAMPLED_NANOS("VerifySampledNanos", "The time that those took"),
  TRIM_CALLS("TrimCalls", "Blocks that Rust trimmed"),
  TRIM_SAMPLES("TrimSamples", "Those of them that were timed"),
  TRIM_SAMPLED_NANOS("TrimSampledNanos", "The time that those took"),
  MOVE_CALLS("MoveCalls", "Moves that Rust judged"),
  MOVE_SAMPLES("MoveSamples", "Those of them that were timed"),
  MOVE_SAMPLED_NANOS("MoveSampledNanos", "The time that those took"),

  SHORT_FULL("ShortFull", "Short results where most of the barred nodes were full"),
  SHORT_NO_STORAGE("ShortNoStorage", "Short results where most lacked a permitted storage type"),
  SHORT_DECOMMISSIONING("ShortDecommissioning", "Short results where most were decommissioning"),
  SHORT_MAINTENANCE("ShortMaintenance", "Short results where most were in maintenance"),
  SHORT_GONE("ShortGone", "Short results where most left during the call"),
  SHORT_EXCLUDED("ShortExcluded", "Short results where most were excluded by the caller"),
  SHORT_TOO_FEW_NODES("ShortTooFewNodes", "Short results where every node already had a replica"),

  GAVE_WAY_HOST("GaveWayHost", "Placements on fewer hosts than a healthy cluster allows"),
  GAVE_WAY_RACK("GaveWayRack", "Placements on fewer racks than a healthy cluster allows"),
  GAVE_WAY_ZONE("GaveWayZone", "Placements in fewer zones than a healthy cluster allows"),
  GAVE_WAY_UPGRADE_DOMAIN(
      "GaveWayUpgradeDomain", "Placements in fewer upgrade domains than a healthy cluster allows"),

  REPAIRS_STARTED("RepairsStarted", "Copies that the repairer asked for"),
  REPAIRS_DONE("RepairsDone", "Those of them that arrived"),
  REPAIRS_FAILED("RepairsFailed", "Those that did not, and are tried again"),
  REPAIRED_BYTES("RepairedBytes", "The bytes of the copies that arrived"),
  REPAIRER_FAULTS("RepairerFaults", "Steps of the repairer in which Strew failed"),
  FALLBACKS("Fallbacks", "Calls that got the safe answer because Strew failed"),
  MIRROR_REBUILDS("MirrorRebuilds", "Times that the mirror was built"),
  FAILED_RELOADS("FailedReloads", "Changes to the host map that were refused");

  public final String metricName;
  public final String description;
  private final LongAdder total = new LongAdder();

  Counter(String metricName, String description) {
    this.metricName = metricName;
    this.description = description;
  }

  /** The count so far. */
  public long value() {
    return total.sum();
  }

  public void add(long amount) {
    total.add(amount);
  }
}
