package strew.internal;

/** Counts one thread's calls, and times a few: reading the clock costs as much as a verify. */
final class Stopwatch {
  private static final int ONE_IN = 256;

  private final int[] calls = new int[Counter.MOVE_CALLS.ordinal() + 1];
  private boolean running;
  private long started;

  void start(Counter kind) {
    running = (calls[kind.ordinal()]++ & (ONE_IN - 1)) == 0;
    if (running) {
      started = System.nanoTime();
    }
  }

  void stop(Counter kind) {
    kind.add(1);
    if (running) {
      kind.plus(2).add(System.nanoTime() - started);
      kind.plus(1).add(1);
    }
  }
}
