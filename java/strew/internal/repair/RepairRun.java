package strew.internal.repair;

import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.hadoop.util.Time;
import strew.internal.hadoop.BlockMap;
import strew.internal.hadoop.Log;

/** The repairer's work and all its state, for as long as its NameNode stays active. */
final class RepairRun {
  /** For each of the four priorities. An entry takes about a hundred bytes. */
  private static final int QUEUE_CAPACITY = 50_000;

  /** How soon a change or a finished copy is noticed when there is nothing else to do. */
  private static final long IDLE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  /** The rate of copying forgets the past over about this time. */
  private static final double RATE_SECONDS = 60;

  private final BlockMap blocks;
  private final RepairCalls calls = new RepairCalls();
  private final RepairQueue queue = new RepairQueue(QUEUE_CAPACITY);
  private final ScanSchedule schedule = new ScanSchedule();
  private final LockBudget lock;
  private final CopiesInFlight inFlight;
  private final Dispatcher dispatcher;

  private Scan scan;
  private ScanResult lastScan;
  private long nextDispatch = System.nanoTime();
  private RepairProgress progress = RepairProgress.NONE;

  private long lastStep = System.nanoTime();
  private long arrived;
  private double recentCopies;
  private double recentSeconds;

  RepairRun(BlockMap blocks) {
    this.blocks = blocks;
    lock = new LockBudget(blocks);
    inFlight = new CopiesInFlight(blocks, queue);
    dispatcher = new Dispatcher(blocks, queue, inFlight, calls, lock);
  }

  RepairProgress progress() {
    return progress;
  }

  /** Does a little of the scan and of the repair. Returns how many nanoseconds to rest. */
  long step(RepairContext policy) throws ReflectiveOperationException {
    if (scan == null) {
      scan = scanIfDue(policy);
    }
    boolean busy = scan != null && calls.refresh(policy);
    if (busy && !scan.step()) {
      endScan();
    }
    if (System.nanoTime() - nextDispatch >= 0) {
      boolean started = dispatcher.dispatch(policy);
      nextDispatch = System.nanoTime() + (started ? 0 : IDLE_NANOS);
      busy |= started;
    }
    progress = new RepairProgress(lastScan, queue.stuckBlocks(), inFlight.size(), rate());
    return Math.max(lock.takeRestNanos(), busy ? 0 : IDLE_NANOS);
  }

  private Scan scanIfDue(RepairContext policy) {
    long moves =
        Stream.of(RepairContext.inForce(blocks, false), RepairContext.inForce(blocks, true))
            .filter(each -> each != null && each.checker.takeSawSurplus())
            .count();
    if (moves > 0 | queue.takeCountsAreOld() | queue.wantsMore()) {
      schedule.blocksChanged();
    }
    boolean hasUnrepairable = progress.blocksUnrepairable() > 0;
    if (hasUnrepairable) {
      calls.refresh(policy);
    }
    long layout = policy.mirror.current.get().layoutVersion;
    if (!schedule.isDue(Time.monotonicNow(), layout, calls.roomChecksum(), hasUnrepairable)) {
      return null;
    }
    calls.refresh(policy);
    schedule.started(layout, calls.roomChecksum());
    return new Scan(blocks, queue, calls, lock);
  }

  private void endScan() {
    schedule.ended(scan.result);
    if (scan.isWhole()) {
      logChange(scan.result);
      lastScan = scan.result;
    } else {
      schedule.blocksChanged();
    }
    scan = null;
  }

  private void logChange(ScanResult now) {
    ScanResult before = lastScan == null ? new ScanResult() : lastScan;
    if (now.atRisk > 0 && before.atRisk == 0) {
      Log.LOG.info(
          "Strew found {} of {} blocks at risk. It holds back {}, and repairs the rest as it can.",
          now.atRisk,
          now.blocks,
          now.heldBack);
    } else if (now.atRisk == 0 && before.atRisk > 0) {
      Log.LOG.info("Strew finds no block at risk any more.");
    }
    now.obstacles.forEach(
        (obstacle, count) -> {
          if (!before.obstacles.containsKey(obstacle)) {
            Log.LOG.warn("Strew cannot repair {} block(s) now. They need {}.", count, obstacle);
          }
        });
  }

  /** Copies a second, counting only the time in which there were some under way. */
  private double rate() {
    long now = System.nanoTime();
    double seconds = (now - lastStep) / 1e9;
    long copies = inFlight.arrived() - arrived;
    lastStep = now;
    arrived += copies;
    if (copies > 0 || inFlight.size() > 0) {
      double kept = Math.exp(-seconds / RATE_SECONDS);
      recentCopies = recentCopies * kept + copies;
      recentSeconds = recentSeconds * kept + seconds;
    }
    return recentSeconds > 0 ? recentCopies / recentSeconds : 0;
  }
}
