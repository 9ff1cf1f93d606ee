package strew.internal.repair;

import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.hdfs.server.blockmanagement.FSClusterStats;
import strew.internal.hadoop.BlockMap;
import strew.internal.hadoop.Log;
import strew.internal.metrics.Counter;
import strew.internal.metrics.Metrics;
import strew.internal.metrics.Throttle;

/**
 * The thread in each NameNode that finds blocks at risk and has them moved.
 *
 * <p>It only ever asks for copies. The NameNode then finds a surplus, and the policy's trim says
 * what to delete. The thread ends when neither policy is Strew's any more, or the NameNode stops.
 */
public final class Repairer {
  /** A policy comes into force some time after it is built, or never if its partner fails. */
  private static final long STARTUP_NANOS = TimeUnit.SECONDS.toNanos(60);

  private static final long INACTIVE_NANOS = TimeUnit.MILLISECONDS.toNanos(250);
  private static final long AFTER_FAULT_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** A NameNode keeps one object of statistics for life, so that stands for it. */
  private static final Map<FSClusterStats, Repairer> RUNNING = new ConcurrentHashMap<>();

  private static final Throttle FAULTS = new Throttle();

  static {
    Metrics.addGauges(record -> RepairGauges.add(record, all()));
  }

  final BlockMap blocks;
  volatile RepairProgress progress = RepairProgress.NONE;

  private final FSClusterStats stats;

  /** The newest policy's context until it is seen in force, and when to stop waiting for that. */
  private volatile RepairContext awaited;

  private volatile long awaitedUntil;

  private Repairer(FSClusterStats stats, BlockMap blocks) {
    this.stats = stats;
    this.blocks = blocks;
  }

  /** Starts the NameNode's repairer for a policy that is being built, unless it has one. */
  public static void start(FSClusterStats stats, RepairContext policy) {
    BlockMap blocks = BlockMap.of(stats);
    if (blocks == null) {
      return;
    }
    RUNNING.compute(
        stats,
        (key, running) -> {
          Repairer repairer = running == null ? new Repairer(stats, blocks) : running;
          repairer.awaitedUntil = System.nanoTime() + STARTUP_NANOS;
          repairer.awaited = policy;
          if (running == null) {
            Thread thread = new Thread(repairer::run, "Strew repairer");
            thread.setDaemon(true);
            thread.start();
          }
          return repairer;
        });
  }

  /** How the repair stands on the NameNode that has these statistics. */
  public static RepairProgress progress(FSClusterStats stats) {
    Repairer repairer = RUNNING.get(stats);
    return repairer == null ? RepairProgress.NONE : repairer.progress;
  }

  /** Counts and logs a fault in a call to Rust, after which the work goes on. */
  static void report(String doing, Throwable fault, RepairCalls calls) {
    calls.forgetReading();
    report(doing, fault);
  }

  private static void report(String doing, Throwable fault) {
    Counter.REPAIRER_FAULTS.add(1);
    if (FAULTS.allows()) {
      Log.LOG.error("Strew failed " + doing + "; it tries again shortly: " + fault, fault);
    }
  }

  private static Collection<Repairer> all() {
    return RUNNING.values();
  }

  private void run() {
    RepairRun run = null;
    while (true) {
      long rest = INACTIVE_NANOS;
      try {
        // Deciding to end and leaving the map are one step, or a new policy could be left without.
        if (RUNNING.computeIfPresent(stats, (key, self) -> isNeeded() ? self : null) != this) {
          return;
        }
        RepairContext policy = RepairContext.inForce(blocks);
        if (policy != null && blocks.isActive()) {
          run = run == null ? new RepairRun(blocks) : run;
          rest = run.step(policy);
          progress = run.progress();
        } else {
          run = null;
          progress = RepairProgress.NONE;
        }
      } catch (Throwable fault) {
        // The queue may have been left half changed. A new scan finds all that it held.
        report("repairing blocks", fault);
        run = null;
        rest = AFTER_FAULT_NANOS;
      }
      try {
        TimeUnit.NANOSECONDS.sleep(rest);
      } catch (InterruptedException e) {
        Log.LOG.debug("The repairer was woken early.");
      }
    }
  }

  private boolean isNeeded() {
    if (awaited != null
        && (awaited == RepairContext.inForce(blocks, false)
            || awaited == RepairContext.inForce(blocks, true)
            || System.nanoTime() - awaitedUntil > 0)) {
      awaited = null;
    }
    return blocks.isRunning() && (awaited != null || RepairContext.inForce(blocks) != null);
  }
}
