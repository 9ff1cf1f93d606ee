package strew.internal.mirror;

import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.hadoop.net.NetworkTopology;
import strew.internal.bridge.Native;
import strew.internal.hadoop.TopologyScan;
import strew.internal.metrics.Counter;

/**
 * Keeps Rust's picture of one topology up to date. All the policies on that topology share it.
 *
 * <p>Whichever thread finds the snapshot wanting builds the next, and the first to finish wins. No
 * thread waits for another.
 */
public final class Mirror {
  /** While nodes change faster than snapshots are built, a call settles for the last of these. */
  public static final int ATTEMPTS = 4;

  public final AtomicReference<Snapshot> current = new AtomicReference<>();
  public final MirrorRefresher refresher = new MirrorRefresher(this);

  private final NetworkTopology topology;

  /** Builds that have failed in a row. */
  private final AtomicInteger failures = new AtomicInteger();

  public Mirror(NetworkTopology topology) {
    this.topology = topology;
  }

  /** Counts a call's attempts, so that no fault can keep it spinning under the NameNode's lock. */
  public static int after(int attempt) {
    if (attempt >= 1000) {
      throw new IllegalStateException("the cluster changed under each of " + attempt + " attempts");
    }
    return attempt + 1;
  }

  /** A snapshot that passes the quick look. */
  public Snapshot checkCounts() {
    Snapshot snapshot = current.get();
    for (int attempt = 0; attempt < ATTEMPTS && !snapshot.seemsCurrent(); attempt++) {
      snapshot = rebuild(snapshot);
    }
    return snapshot;
  }

  /** The same snapshot if every node is as it says, else a newer one. */
  public Snapshot checkAllNodes(Snapshot seen) {
    return seen.isCurrent() ? seen : rebuild(seen);
  }

  /** A newer snapshot than this one, for a call. */
  public Snapshot rebuild(Snapshot seen) {
    // If every call tried a build that keeps failing, the NameNode would stall.
    if (failures.get() > 1) {
      throw new IllegalStateException("the mirror cannot be built; the timer keeps trying");
    }
    return rebuildAnyway(seen);
  }

  /** The same, for the timer. */
  public Snapshot rebuildAnyway(Snapshot seen) {
    try {
      if (current.get() == seen) {
        replace(seen, seen.next(new TopologyScan(topology)));
      }
    } catch (Native.Retired e) {
      return current.get();
    } catch (RuntimeException e) {
      failures.incrementAndGet();
      throw e;
    }
    return current.get();
  }

  /** Whether the last build failed. */
  public boolean isFailing() {
    return failures.get() > 0;
  }

  /** Puts new rules into force. */
  public void apply(StrewConfig config) {
    Snapshot seen;
    do {
      seen = current.get();
    } while (!replace(seen, Snapshot.of(config, new TopologyScan(topology), seen)));
  }

  private boolean replace(Snapshot seen, Snapshot next) {
    Counter.MIRROR_REBUILDS.add(1);
    failures.set(0);
    boolean won = current.compareAndSet(seen, next);
    Snapshot unused = won ? seen : next;
    if (unused != null) {
      unused.retire();
    }
    return won;
  }
}
