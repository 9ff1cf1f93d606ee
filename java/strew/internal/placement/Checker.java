package strew.internal.placement;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.apache.hadoop.fs.StorageType;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockPlacementStatus;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeDescriptor;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeStorageInfo;
import org.apache.hadoop.net.NetworkTopology;
import org.apache.hadoop.util.Time;
import strew.internal.bridge.Native;
import strew.internal.bridge.Wire;
import strew.internal.hadoop.BlockMap;
import strew.internal.hadoop.DataNodes;
import strew.internal.hadoop.Log;
import strew.internal.hadoop.Topologies;
import strew.internal.mirror.Mirror;
import strew.internal.mirror.Snapshot;

/** Carries one policy's verify and trim calls to Rust, and the answers back. */
public final class Checker {
  /** The verdict on a block that passes. */
  public static final BlockPlacementStatus SAFE = new Verdict(0, Wire.LEVEL_RACK, 0);

  private final int shape;
  private final Mirror mirror;
  private final long overdueMillis;

  /** Null unless the policy is a NameNode's own. */
  private final NetworkTopology ownTopology;

  private volatile boolean sawSurplus;
  private boolean checkedAllNodes;

  /**
   * @param overdueMillis a heartbeat older than this marks a replica for trimming
   * @param ownTopology the topology, if the policy is a NameNode's own; null if it is fsck's
   */
  public Checker(int shape, Mirror mirror, long overdueMillis, NetworkTopology ownTopology) {
    this.shape = shape;
    this.mirror = mirror;
    this.overdueMillis = overdueMillis;
    this.ownTopology = ownTopology;
  }

  /** Judges a block: for the NameNode by stock's demand at most, and for fsck by Safe in full. */
  public BlockPlacementStatus verify(DatanodeInfo[] holders, int expected) {
    CallContext context = CallContext.own();
    context.verifyTimer.start();
    if (holders.length > expected && !sawSurplus) {
      sawSurplus = true;
    }
    BlockPlacementStatus verdict =
        ownTopology != null && plainlyPasses(holders, expected) && !Log.LOG.isDebugEnabled()
            ? SAFE
            : askRust(holders, expected, context);
    context.verifyTimer.stop();
    return verdict;
  }

  /**
   * Whether a block with more copies than it should have was verified since the last time that this
   * was asked. The NameNode verifies each block that gains a replica, so this shows a move by
   * anyone, even one that never asked the policy.
   */
  public boolean takeSawSurplus() {
    boolean saw = sawSurplus;
    sawSurplus = false;
    return saw;
  }

  /**
   * Saves the crossing for a block that stock passes, as Rust then does too. The NameNode verifies
   * every block at a failover, under its write lock.
   */
  private boolean plainlyPasses(DatanodeInfo[] holders, int expected) {
    for (int i = 1; i < holders.length; i++) {
      if (!Topologies.shareLocation(holders[0], holders[i])) {
        return true;
      }
    }
    return expected <= 1 && holders.length > 0 || Topologies.racksInService(ownTopology) <= 1;
  }

  private BlockPlacementStatus askRust(DatanodeInfo[] holders, int expected, CallContext context) {
    boolean forFsck = ownTopology == null;
    // Each fsck request builds its own policies, so this is once for each request.
    if (forFsck && !checkedAllNodes) {
      checkedAllNodes = true;
      mirror.checkAllNodes(mirror.checkCounts());
    }
    for (int attempt = 1; ; attempt = Mirror.after(attempt)) {
      Snapshot snapshot = mirror.checkCounts();
      context.begin(shape, expected);
      context.put(Wire.LISTED, holders.length);
      if (forFsck && shape == Wire.SHAPE_ERASURE_CODED) {
        context.put(Wire.WIDTHS, BlockMap.enabledSchemeWidths());
      }
      int needed;
      try {
        for (int i = 0; i < holders.length; i++) {
          context.put(Wire.LIST + i, context.idOf(snapshot, holders[i]));
        }
        needed = (int) context.call(forFsck ? Wire.VERIFY_FOR_FSCK : Wire.VERIFY, snapshot);
      } catch (Native.Retired e) {
        continue;
      }
      return needed == 0
          ? SAFE
          : new Verdict(
              needed, (int) context.get(Wire.VERDICT_LEVEL), context.get(Wire.VERDICT_AVAILABLE));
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
      context.put(Wire.ADDED, indexOf(added, listed));
      context.put(Wire.HINT, indexOf(hint, listed));
      context.put(Wire.OVERDUE_MS, overdueMillis);
      long reply;
      try {
        writeReplicas(listed, excess, snapshot, context);
        reply = context.call(Wire.TRIM, snapshot);
      } catch (Native.Retired e) {
        continue;
      }
      boolean sure =
          context.sawNewUpgradeDomain()
              ? mirror.checkAllNodes(snapshot) == snapshot
              : (reply & Wire.REPLY_NEEDS_RECHECK) == 0
                  || mirror.recheck(snapshot, reply) == snapshot;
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

  /** Writes replicas, and the types that are in excess (for trim) or wanted (for a repair). */
  public static void writeReplicas(
      List<DatanodeStorageInfo> listed,
      List<StorageType> types,
      Snapshot snapshot,
      CallContext context) {
    context.put(Wire.TYPES, WantedTypes.counts(types));
    long now = Time.monotonicNow();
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
