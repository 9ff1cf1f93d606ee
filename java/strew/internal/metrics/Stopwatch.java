package strew.internal.metrics;

/**
 * Counts one thread's calls of one kind, and times one in 256. Reading the clock for each would
 * cost as much as a verify.
 */
public final class Stopwatch {
  private static final int ONE_IN = 256;

  private final Counter calls;
  private final Counter samples;
  private final Counter sampledNanos;
  private int started;
  private boolean timing;
  private long since;

  public Stopwatch(Counter calls, Counter samples, Counter sampledNanos) {
    this.calls = calls;
    this.samples = samples;
    this.sampledNanos = sampledNanos;
  }

  public void start() {
    timing = (started++ & (ONE_IN - 1)) == 0;
    if (timing) {
      since = System.nanoTime();
    }
  }

  public void stop() {
    calls.add(1);
    if (timing) {
      sampledNanos.add(System.nanoTime() - since);
      samples.add(1);
    }
  }
}
