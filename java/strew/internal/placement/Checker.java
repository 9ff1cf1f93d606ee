package strew.internal.placement;

import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.fs.StorageType;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockPlacementStatus;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeDescriptor;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeStorageInfo;
import org.apache.hadoop.util.Time;
import strew.internal.bridge.Native;
import strew.internal.bridge.Wire;
import strew.internal.hadoop.DataNodes;
import strew.internal.hadoop.TopologyScan;
import strew.internal.mirror.Mirror;
import strew.internal.mirror.Snapshot;

/** Carries one policy's verify, trim and move calls to Rust, and the answers back. */
public final class Checker {
  /** The verdict on a block that passes. */
  public static final BlockPlacementStatus SAFE = new Verdict(0, 0, 0, 0);

  private final int shape;
  private final Mirror mirror;
  private final long overdueMillis;

  /** A heartbeat older than {@code overdueMillis} marks a replica for trimming. */
  public Checker(int shape, Mirror mirror, long overdueMillis) {
    this.shape = shape;
    this.mirror = mirror;
    this.overdueMillis = overdueMillis;
  }

  /**
   * Judges a block. This runs for every block while DataNodes register, so it has the mirror
   * rebuilt only where the change could alter the verdict.
   */
  public BlockPlacementStatus verify(DatanodeInfo[] holders, int expected) {
    CallContext context = CallContext.own();
    context.verifyTimer.start();
    Snapshot snapshot = mirror.current.get();
    for (int attempt = 1; ; attempt = Mirror.after(attempt)) {
      context.begin(shape, expected);
      context.put(Wire.LISTED, holders.length);
      for (int i = 0; i < holders.length; i++) {
        context.put(Wire.LIST + i, context.idOf(snapshot, holders[i]));
      }
      long reply;
      try {
        reply = context.call(Wire.VERIFY, snapshot);
      } catch (Native.Retired e) {
        snapshot = mirror.current.get();
        continue;
      }
      TopologyScan scan = snapshot.scan;
      boolean holds = (reply & Wire.REPLY_NEEDS_RECHECK) != 0 ? scan.holds() : scan.holdsForRacks();
      if (holds && !context.sawNewUpgradeDomain() || attempt >= Mirror.ATTEMPTS) {
        context.verifyTimer.stop();
        int needed = (int) reply & Wire.REPLY_COUNT;
        return needed == 0 ? SAFE : Verdict.read(needed, context);
      }
      snapshot = mirror.rebuild(snapshot);
    }
  }

  /** The replicas to delete. As stock does, it takes each one's type out of {@code excess}. */
  public List<DatanodeStorageInfo> trim(
      Collection<DatanodeStorageInfo> replicas,
      Collection<DatanodeStorageInfo> candidates,
      int expected,
      List<StorageType> excess,
      DatanodeDescriptor added,
      DatanodeDescriptor hint) {
    CallContext context = CallContext.own();
    context.trimTimer.start();
    // Rust counts a node once, at its first mention.
    List<DatanodeStorageInfo> listed = new ArrayList<>(candidates);
    if (replicas != candidates) {
      listed.addAll(replicas);
    }
    for (int attempt = 1; ; attempt = Mirror.after(attempt)) {
      Snapshot snapshot = mirror.checkCounts();
      context.begin(shape, expected);
      context.put(Wire.CANDIDATES, candidates.size());
      context.put(Wire.TYPES, WantedTypes.counts(excess));
      context.put(Wire.ADDED, indexOf(added, listed));
      context.put(Wire.HINT, indexOf(hint, listed));
      writeReplicas(listed, snapshot, context);
      long reply;
      try {
        reply = context.call(Wire.TRIM, snapshot);
      } catch (Native.Retired e) {
        continue;
      }
      boolean needsRecheck =
          (reply & Wire.REPLY_NEEDS_RECHECK) != 0 || context.sawNewUpgradeDomain();
      boolean sure = !needsRecheck || mirror.checkAllNodes(snapshot) == snapshot;
      if (sure || attempt >= Mirror.ATTEMPTS) {
        int count = sure ? (int) reply & Wire.REPLY_COUNT : 0;
        List<DatanodeStorageInfo> deleted = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
          deleted.add(listed.get((int) context.get(Wire.LIST + i)));
          excess.remove(DataNodes.typeOf(deleted.get(i)));
        }
        context.trimTimer.stop();
        return deleted;
      }
    }
  }

  /** Whether a replica may move. */
  public boolean isMovable(
      Collection<DatanodeInfo> holders, DatanodeInfo source, DatanodeInfo target) {
    CallContext context = CallContext.own();
    context.moveTimer.start();
    for (int attempt = 1; ; attempt = Mirror.after(attempt)) {
      Snapshot snapshot = mirror.checkCounts();
      try {
        writeMove(holders, source, target, snapshot, context);
        boolean allowed =
            context.hasUnmirroredNodes()
                ? isMovableApart(holders, source, target, snapshot)
                : context.call(Wire.MOVE, snapshot) != 0;
        context.moveTimer.stop();
        return allowed;
      } catch (Native.Retired e) {
        continue;
      }
    }
  }

  /** Strangers may have levels that the mirror lacks, and a move depends on no other node. */
  private boolean isMovableApart(
      Collection<DatanodeInfo> holders, DatanodeInfo source, DatanodeInfo target, Snapshot base) {
    Set<DatanodeInfo> nodes = new LinkedHashSet<>(holders);
    Collections.addAll(nodes, source, target);
    Snapshot apart = base.only(nodes);
    try {
      writeMove(holders, source, target, apart, CallContext.own());
      return CallContext.own().call(Wire.MOVE, apart) != 0;
    } finally {
      apart.retire();
    }
  }

  private void writeMove(
      Collection<DatanodeInfo> holders,
      DatanodeInfo source,
      DatanodeInfo target,
      Snapshot snapshot,
      CallContext context) {
    context.begin(shape, 0);
    int at = Wire.LIST;
    for (DatanodeInfo holder : holders) {
      context.put(at++, context.idOf(snapshot, holder));
    }
    context.put(Wire.LISTED, at - Wire.LIST);
    context.put(Wire.SOURCE, context.idOf(snapshot, source));
    context.put(Wire.DESTINATION, context.idOf(snapshot, target));
  }

  private void writeReplicas(
      List<DatanodeStorageInfo> listed, Snapshot snapshot, CallContext context) {
    long now = Time.monotonicNow();
    context.put(Wire.OVERDUE_MS, overdueMillis);
    context.put(Wire.LISTED, listed.size());
    for (int i = 0, at = Wire.LIST; i < listed.size(); i++, at += Wire.REPLICA_WORDS) {
      DatanodeStorageInfo storage = listed.get(i);
      DatanodeDescriptor node = DataNodes.nodeOf(storage);
      long id = context.idOf(snapshot, node);
      context.put(
          at + Wire.REPLICA_TARGET, id << Wire.TARGET_SHIFT | DataNodes.typeOf(storage).ordinal());
      context.put(at + Wire.REPLICA_SILENT_MS, now - DataNodes.lastHeartbeat(node));
      context.put(at + Wire.REPLICA_FREE, DataNodes.free(storage));
    }
  }

  private static int indexOf(DatanodeDescriptor node, List<DatanodeStorageInfo> listed) {
    for (int i = 0; node != null && i < listed.size(); i++) {
      if (DataNodes.nodeOf(listed.get(i)) == node) {
        return i;
      }
    }
    return Wire.NONE;
  }
}
