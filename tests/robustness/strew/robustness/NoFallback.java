package strew.robustness;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import strew.internal.metrics.Counter;

/** Fails a test in which the stock policy stood in for Rust, as that would hide a fault. */
final class NoFallback implements BeforeEachCallback, AfterEachCallback {
  private long before;

  @Override
  public void beforeEach(ExtensionContext context) {
    before = Counter.FALLBACKS.value();
  }

  @Override
  public void afterEach(ExtensionContext context) {
    assertThat(Counter.FALLBACKS.value() - before).as("fallbacks").isZero();
  }
}
