package strew.benchmark;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;
import org.openjdk.jmh.runner.options.VerboseMode;

/**
 * Has JMH time one call. It does not fork: both sides then meet the very same NameNode, in a JVM
 * that has run every other kind of call too, as a real one has.
 */
@State(Scope.Thread)
public class Timing {
  private static final TimeValue ROUND = TimeValue.milliseconds(150);
  private static volatile IntFunction<Object> next;

  private final IntFunction<Object> call = next;
  private int input = ThreadLocalRandom.current().nextInt();

  /** Makes the call with the next input. */
  @Benchmark
  public Object call() {
    return call.apply(input++ & (Inputs.COUNT - 1));
  }

  /** Times a call on this many threads. One that takes seconds gets a single round. */
  static Result of(IntFunction<Object> call, int threads, boolean takesSeconds)
      throws RunnerException {
    next = call;
    RunResult run =
        new Runner(
                new OptionsBuilder()
                    .include(Timing.class.getName())
                    .forks(0)
                    .threads(threads)
                    .mode(Mode.AverageTime)
                    .timeUnit(TimeUnit.NANOSECONDS)
                    .warmupIterations(takesSeconds ? 0 : 4)
                    .warmupTime(ROUND)
                    .measurementIterations(takesSeconds ? 1 : 5)
                    .measurementTime(ROUND)
                    .addProfiler(GCProfiler.class)
                    .shouldFailOnError(true)
                    .verbosity(VerboseMode.SILENT)
                    .build())
            .runSingle();
    return new Result(
        run.getPrimaryResult().getStatistics().getPercentile(50),
        run.getSecondaryResults().get("gc.alloc.rate.norm").getStatistics().getMin());
  }

  /** The median round's time for a call, and the heap that a call takes. */
  static final class Result {
    final double nanos;
    final double bytes;

    Result(double nanos, double bytes) {
      this.nanos = nanos;
      this.bytes = bytes;
    }
  }
}
