package strew.internal.metrics;

import strew.internal.hadoop.Log;

/** Counts and logs faults within Strew. */
public final class Fallbacks {
  private static final Throttle THROTTLE = new Throttle();

  private Fallbacks() {}

  /** Reports a call that Rust did not answer, and what is done instead. */
  public static void report(String instead, Throwable fault) {
    Counter.FALLBACKS.add(1);
    log("in a placement call, so " + instead + " this once", fault);
  }

  public static void log(String where, Throwable fault) {
    if (THROTTLE.allows()) {
      Log.LOG.error("Strew failed " + where + ": " + fault, fault);
    }
  }
}
