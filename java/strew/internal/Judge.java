package strew.internal;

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
import org.apache.hadoop.hdfs.server.blockmanagement.StrewAccess;
import org.apache.hadoop.util.Time;

/** Carries one policy's verify, trim and move calls to Rust, and the answers back. */
public final class Judge {
  /** The verdict on a block that passes. */
  public static final BlockPlacementStatus SAFE = new Verdict(0, 0, 0, 0);

  private final int shape;
  private final Mirror mirror;
  private final long overdueMillis;

  /** A heartbeat older than {@code overdueMillis} marks a replica for trimming. */
  public Judge(int shape, Mirror mirror, long overdueMillis) {
    this.shape = shape;
    this.mirror = mirror;
    this.overdueMillis = overdueMillis;
  }

  /**
   * Judges a block. This runs for every block while DataNodes register, so it has the mirror
   * rebuilt only where the change could alter the verdict.
   */
  public BlockPlacementStatus verify(DatanodeInfo[] holders, int expected) {
    Desk desk = Desk.own();
    desk.stopwatch.start(Counter.VERIFY_CALLS);
    Snapshot snapshot = mirror.current.get();
    for (int attempt = 1; ; attempt = Mirror.after(attempt)) {
      desk.begin(shape, expected);
      desk.put(Wire.LISTED, holders.length);
      for (int i = 0; i < holders.length; i++) {
        desk.put(Wire.LIST + i, desk.idOf(snapshot, holders[i]));
      }
      long reply;
      try {
        reply = desk.call(Wire.VERIFY, snapshot);
      } catch (Native.Retired e) {
        snapshot = mirror.current.get();
        continue;
      }
      Census census = snapshot.census;
      boolean holds = (reply & Wire.REPLY_DOUBTFUL) != 0 ? census.holds() : census.holdsForRacks();
      if (holds && !desk.sawNewUpgradeDomain() || attempt >= Mirror.ATTEMPTS) {
        desk.stopwatch.stop(Counter.VERIFY_CALLS);
        int needed = (int) reply & Wire.REPLY_COUNT;
        return needed == 0 ? SAFE : Verdict.read(needed, desk);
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
    Desk desk = Desk.own();
    desk.stopwatch.start(Counter.TRIM_CALLS);
    // Rust counts a node once, at its first mention.
    List<DatanodeStorageInfo> listed = new ArrayList<>(candidates);
    if (replicas != candidates) {
      listed.addAll(replicas);
    }
    for (int attempt = 1; ; attempt = Mirror.after(attempt)) {
      Snapshot snapshot = mirror.counted();
      desk.begin(shape, expected);
      desk.put(Wire.CANDIDATES, candidates.size());
      desk.put(Wire.TYPES, Types.counts(excess));
      desk.put(Wire.ADDED, indexOf(added, listed));
      desk.put(Wire.HINT, indexOf(hint, listed));
      writeReplicas(listed, snapshot, desk);
      long reply;
      try {
        reply = desk.call(Wire.TRIM, snapshot);
      } catch (Native.Retired e) {
        continue;
      }
      boolean doubtful = (reply & Wire.REPLY_DOUBTFUL) != 0 || desk.sawNewUpgradeDomain();
      boolean sure = !doubtful || mirror.swept(snapshot) == snapshot;
      if (sure || attempt >= Mirror.ATTEMPTS) {
        int count = sure ? (int) reply & Wire.REPLY_COUNT : 0;
        List<DatanodeStorageInfo> deleted = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
          deleted.add(listed.get((int) desk.get(Wire.LIST + i)));
          excess.remove(deleted.get(i).getStorageType());
        }
        desk.stopwatch.stop(Counter.TRIM_CALLS);
        return deleted;
      }
    }
  }

  /** Whether a replica may move. */
  public boolean isMovable(
      Collection<DatanodeInfo> holders, DatanodeInfo source, DatanodeInfo target) {
    Desk desk = Desk.own();
    desk.stopwatch.start(Counter.MOVE_CALLS);
    for (int attempt = 1; ; attempt = Mirror.after(attempt)) {
      Snapshot snapshot = mirror.counted();
      try {
        writeMove(holders, source, target, snapshot, desk);
        boolean allowed =
            desk.hasStrangers()
                ? isMovableApart(holders, source, target, snapshot)
                : desk.call(Wire.MOVE, snapshot) != 0;
        desk.stopwatch.stop(Counter.MOVE_CALLS);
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
      writeMove(holders, source, target, apart, Desk.own());
      return Desk.own().call(Wire.MOVE, apart) != 0;
    } finally {
      apart.retire();
    }
  }

  private void writeMove(
      Collection<DatanodeInfo> holders,
      DatanodeInfo source,
      DatanodeInfo target,
      Snapshot snapshot,
      Desk desk) {
    desk.begin(shape, 0);
    int at = Wire.LIST;
    for (DatanodeInfo holder : holders) {
      desk.put(at++, desk.idOf(snapshot, holder));
    }
    desk.put(Wire.LISTED, at - Wire.LIST);
    desk.put(Wire.SOURCE, desk.idOf(snapshot, source));
    desk.put(Wire.DESTINATION, desk.idOf(snapshot, target));
  }

  private void writeReplicas(List<DatanodeStorageInfo> listed, Snapshot snapshot, Desk desk) {
    long now = Time.monotonicNow();
    desk.put(Wire.OVERDUE_MS, overdueMillis);
    desk.put(Wire.LISTED, listed.size());
    for (int i = 0, at = Wire.LIST; i < listed.size(); i++, at += Wire.REPLICA_WORDS) {
      DatanodeStorageInfo storage = listed.get(i);
      DatanodeDescriptor node = storage.getDatanodeDescriptor();
      long id = desk.idOf(snapshot, node);
      desk.put(
          at + Wire.REPLICA_TARGET, id << Wire.TARGET_SHIFT | storage.getStorageType().ordinal());
      desk.put(at + Wire.REPLICA_SILENT_MS, now - node.getLastUpdateMonotonic());
      desk.put(at + Wire.REPLICA_FREE, StrewAccess.free(storage));
    }
  }

  private static int indexOf(DatanodeDescriptor node, List<DatanodeStorageInfo> listed) {
    for (int i = 0; node != null && i < listed.size(); i++) {
      if (listed.get(i).getDatanodeDescriptor() == node) {
        return i;
      }
    }
    return Wire.NONE;
  }
}
