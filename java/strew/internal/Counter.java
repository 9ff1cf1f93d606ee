package strew.internal;

import java.util.concurrent.atomic.LongAdder;

/** What Strew counts, across the JVM. Each is a metric, named in camel case. */
public enum Counter {
  CHOOSE_CALLS("Requests for targets that Rust answered"),
  CHOOSE_SAMPLES("Those of them that were timed"),
  CHOOSE_SAMPLED_NANOS("The time that those took"),
  VERIFY_CALLS("Blocks that Rust verified"),
  VERIFY_SAMPLES("Those of them that were timed"),
  VERIFY_SAMPLED_NANOS("The time that those took"),
  TRIM_CALLS("Blocks that Rust trimmed"),
  TRIM_SAMPLES("Those of them that were timed"),
  TRIM_SAMPLED_NANOS("The time that those took"),
  MOVE_CALLS("Moves that Rust judged"),
  MOVE_SAMPLES("Those of them that were timed"),
  MOVE_SAMPLED_NANOS("The time that those took"),

  // In the order of Rust's Cause.
  SHORT_FULL("Short results where most of the barred nodes were full"),
  SHORT_NO_STORAGE("Short results where most lacked a permitted storage type"),
  SHORT_DECOMMISSIONING("Short results where most were decommissioning"),
  SHORT_MAINTENANCE("Short results where most were in maintenance"),
  SHORT_GONE("Short results where most left during the call"),
  SHORT_EXCLUDED("Short results where most were excluded by the caller"),
  SHORT_TOO_FEW_NODES("Short results where every node already had a replica"),

  // In the order of Rust's Level.
  GAVE_WAY_HOST("Placements on fewer hosts than a healthy cluster allows"),
  GAVE_WAY_RACK("Placements on fewer racks than a healthy cluster allows"),
  GAVE_WAY_ZONE("Placements in fewer zones than a healthy cluster allows"),
  GAVE_WAY_UPGRADE_DOMAIN("Placements in fewer upgrade domains than a healthy cluster allows"),

  FALLBACKS("Calls that got the safe answer because Strew failed"),
  MIRROR_REBUILDS("Times that the mirror was built"),
  FAILED_RELOADS("Changes to the host map that were refused");

  private static final Counter[] ALL = values();

  final String description;
  private final LongAdder total = new LongAdder();

  Counter(String description) {
    this.description = description;
  }

  /** The count so far. */
  public long value() {
    return total.sum();
  }

  void add(long amount) {
    total.add(amount);
  }

  /** The counter that is declared this many places later. */
  Counter plus(int places) {
    return ALL[ordinal() + places];
  }
}
