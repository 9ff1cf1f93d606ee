package strew.internal.mirror;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.net.NetworkTopology;
import strew.internal.bridge.Native;
import strew.internal.hadoop.NodeStorages;
import strew.internal.hadoop.SetupException;
import strew.internal.hadoop.TopologyChanges;
import strew.internal.hadoop.TopologyScan;
import strew.internal.metrics.Counter;
import strew.internal.metrics.Fallbacks;

/**
 * Keeps Rust's copy of one topology up to date, under one configuration. The two policies that
 * Hadoop builds together share a mirror.
 *
 * <p>Whichever thread finds the snapshot out of date builds the next, and the first to finish wins.
 * No thread waits for another.
 */
public final class Mirror {
  /** While nodes change faster than snapshots are built, a call settles for the last of these. */
  public static final int ATTEMPTS = 4;

  /** After an early rebuild the timer rests this many times as long, which bounds its load. */
  private static final int REST_FACTOR = 4;

  public final AtomicReference<Snapshot> current = new AtomicReference<>();

  final MirrorRefresher refresher = new MirrorRefresher(this);

  /** Null unless a NameNode built this mirror for its own policies. */
  final NameNodeUse use;

  private final NetworkTopology topology;
  private final TopologyChanges changes;

  /** Null unless this is the Mover's mirror, whose nodes do not say what storages they have. */
  private final Map<String, NodeStorages> moverStorages;

  /** Set from a call's request to the timer until the timer has rested after it. */
  private final AtomicBoolean catchingUp = new AtomicBoolean();

  /** The topology's count of changes when the timer last did that. */
  private volatile long caughtUpWith;

  /** Builds that have failed in a row. */
  private final AtomicInteger failures = new AtomicInteger();

  Mirror(NetworkTopology topology, NameNodeUse use, Map<String, NodeStorages> moverStorages) {
    this.topology = topology;
    this.use = use;
    this.moverStorages = moverStorages;
    changes = TopologyChanges.of(topology);
  }

  /** Counts a call's attempts, so that no fault can keep it spinning under the NameNode's lock. */
  public static int after(int attempt) {
    if (attempt >= 1000) {
      throw new IllegalStateException("the cluster changed under each of " + attempt + " attempts");
    }
    return attempt + 1;
  }

  /** A snapshot that agrees with the topology's counts. Each call starts with this. */
  public Snapshot checkCounts() {
    Snapshot snapshot = current.get();
    for (int attempt = 0; attempt < ATTEMPTS && !snapshot.countsHold(); attempt++) {
      snapshot = rebuild(snapshot);
    }
    if (caughtUpWith != changes.count() && !catchingUp.get()) {
      catchUpSoon();
    }
    return snapshot;
  }

  /**
   * For a result that a node unknown to the snapshot could improve: the same snapshot if there is
   * no such node, else a newer one.
   *
   * <p>On a large cluster two changes are left to the timer: a working node's new storage type,
   * unless the result is short, and a new upgrade domain for nodes that no call meets.
   *
   * @param reply Rust's reply, which says what kind of node would help
   */
  public Snapshot recheck(Snapshot seen, long reply) {
    return seen.late.couldImprove(reply, changes.count()) ? checkAllNodes(seen) : seen;
  }

  /** The same snapshot if every node is as it says, else a newer one. */
  public Snapshot checkAllNodes(Snapshot seen) {
    return isCurrent(seen) ? seen : rebuild(seen);
  }

  /** A newer snapshot than this one, for a call. */
  public Snapshot rebuild(Snapshot seen) {
    // If every call tried a build that keeps failing, the NameNode would stall.
    if (failures.get() > 1) {
      throw new IllegalStateException("the mirror cannot be built; the timer keeps trying");
    }
    return rebuildAnyway(seen);
  }

  /**
   * Applies the {@code strew.*} keys of a freshly read configuration, and the host map that they
   * name, in one step. It waits for a map that has just changed to stay as it is for two seconds,
   * and up to ten seconds for each answer from its file system.
   *
   * @param checkOnly whether to stop short of applying anything
   * @return a line for each thing that changes
   * @throws SetupException if a key or the map is bad. Nothing has changed then.
   */
  public List<String> reload(Configuration conf, boolean checkOnly) throws SetupException {
    return refresher.reload(conf, checkOnly);
  }

  /** The settings and the host map that calls now follow. */
  public StrewConfig config() {
    return current.get().config;
  }

  /** Why the host map's file, as it now stands, is not in use; or null. */
  public String hostMapRefusal() {
    return refresher.refusal;
  }

  /** Whether this is the Mover's mirror. Its nodes offer only the types on which they have room. */
  public boolean isForMover() {
    return moverStorages != null;
  }

  /** Whether a running NameNode places blocks with this mirror. */
  boolean isInForce() {
    return use != null && use.isInForce();
  }

  /** The timer's work. It never waits on the host map's file. */
  void tick() {
    boolean inForce = isInForce();
    if (inForce) {
      refresher.pollHostMap();
    }
    Snapshot snapshot = current.get();
    if (failures.get() > 0
        || !isCurrent(snapshot)
        || snapshot.weightsHaveDrifted()
        || snapshot.unmirrored.areTooMany()) {
      snapshot = rebuildAnyway(snapshot);
    }
    if (inForce) {
      use.report(snapshot);
    }
  }

  /** Makes calls follow another configuration. */
  void apply(StrewConfig config) {
    Snapshot seen;
    do {
      seen = current.get();
    } while (!replace(seen, build(config.id, config, seen)));
  }

  /** Has the timer mirror new nodes early, before a call that needs one has to wait for a build. */
  private void catchUpSoon() {
    if (catchingUp.compareAndSet(false, true)) {
      Mirrors.TIMER.execute(this::catchUp);
    }
  }

  void catchUp() {
    long start = System.nanoTime();
    try {
      caughtUpWith = changes.count();
      Snapshot seen = current.get();
      if (seen.late.arrivalsAt(caughtUpWith).length > 0) {
        rebuild(seen);
      }
    } catch (Throwable fault) {
      Fallbacks.log("looking over the mirror; it tries again shortly", fault);
    } finally {
      long rest = REST_FACTOR * (System.nanoTime() - start);
      Mirrors.TIMER.schedule(() -> catchingUp.set(false), rest, TimeUnit.NANOSECONDS);
    }
  }

  private boolean isCurrent(Snapshot seen) {
    long count = changes.count();
    if (!seen.allNodesAreCurrent()) {
      return false;
    }
    if (seen.checkedAt != count) {
      seen.checkedAt = count;
    }
    return true;
  }

  private Snapshot rebuildAnyway(Snapshot seen) {
    try {
      if (current.get() == seen) {
        replace(seen, build(seen.id, seen.config, seen));
      }
    } catch (Native.Retired e) {
      return current.get();
    } catch (RuntimeException e) {
      failures.incrementAndGet();
      throw e;
    }
    return current.get();
  }

  private Snapshot build(long base, StrewConfig config, Snapshot before) {
    long count = changes.count();
    TopologyScan scan = new TopologyScan(topology, changes.readLock());
    List<MirroredNode> nodes =
        Snapshot.read(scan, before, isForMover() ? moverStorages : Collections.emptyMap());
    Snapshot snapshot = new Snapshot(base, config, scan, nodes, before);
    snapshot.checkedAt = count;
    return snapshot;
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
