package strew.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import strew.internal.metrics.Counter;

/** What Strew has counted, across this JVM, since this object was made. */
public final class Counts {
  private final long[] start = Stream.of(Counter.values()).mapToLong(Counter::value).toArray();

  public long of(Counter counter) {
    return counter.value() - start[counter.ordinal()];
  }

  /** The calls of any kind that Rust answered. */
  public long answered() {
    return Stream.of(
            Counter.CHOOSE_CALLS, Counter.VERIFY_CALLS, Counter.TRIM_CALLS, Counter.MOVE_CALLS)
        .mapToLong(this::of)
        .sum();
  }

  /** Fails unless Rust answered some call, and none fell back to Java. */
  public void assertRustDecided() {
    assertThat(of(Counter.FALLBACKS)).as("calls that fell back to Java").isZero();
    assertThat(of(Counter.REPAIRER_FAULTS)).as("faults in the repairer").isZero();
    assertThat(answered()).as("calls that Rust answered").isPositive();
  }
}
