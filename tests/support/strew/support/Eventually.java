package strew.support;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;

/** Waits for work that HDFS does in the background. */
public final class Eventually {
  // Far more than any of it needs, so that only a real fault runs out of time.
  private static final Duration PATIENCE = Duration.ofSeconds(60);

  private Eventually() {}

  /** Repeats the assertions until they hold; else fails as they last did. */
  public static void eventually(ThrowingRunnable assertions) {
    Awaitility.await()
        .pollInSameThread()
        .dontCatchUncaughtExceptions()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(100))
        .atMost(PATIENCE)
        .untilAsserted(assertions);
  }
}
