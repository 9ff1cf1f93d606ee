package strew.internal.mirror;

import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.StorageType;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import strew.internal.hadoop.DataNodes;
import strew.internal.hadoop.NodeStorages;

/**
 * The nodes that were stale or full, among 64 that have consecutive ids. Only a heartbeat can end
 * either. So the finding is checked with one read of each node, and is shared until then.
 */
public final class UnfitNodes {
  public static final UnfitNodes NONE =
      new UnfitNodes(0, 0, 0, Long.MIN_VALUE, -1, new DatanodeInfo[0]);

  /** A bit for each node that is stale. */
  public final long stale;

  /** A bit for each other node that has working storages of the type, none of them with room. */
  public final long full;

  /** The times of their heartbeats added up. The next heartbeat of any of them raises it. */
  private final long heartbeats;

  private final long latestOfStale;
  private final long mostFreeOfFull;
  private final DatanodeInfo[] nodes;

  private UnfitNodes(
      long stale, long full, long heartbeats, long latest, long mostFree, DatanodeInfo[] nodes) {
    this.stale = stale;
    this.full = full;
    this.heartbeats = heartbeats;
    this.latestOfStale = latest;
    this.mostFreeOfFull = mostFree;
    this.nodes = nodes;
  }

  /** What makes a node unfit for one call. */
  public static final class Limits {
    final StorageType type;
    final long leastFree;
    final long staleUpTo;

    /**
     * @param leastFree a storage of the type with fewer free bytes has no room
     * @param staleUpTo a node whose last heartbeat is no later is stale
     */
    public Limits(StorageType type, long leastFree, long staleUpTo) {
      this.type = type;
      this.leastFree = leastFree;
      this.staleUpTo = staleUpTo;
    }

    private boolean isFull(NodeStorages disks) {
      long free = disks.mostFree(type);
      return free >= 0 && free < leastFree;
    }
  }

  /**
   * A finding that is true now, and covers the nodes of these bits. It is this one if it can be.
   */
  UnfitNodes updated(Limits limits, MirroredNode[] entries, int first, long bits) {
    long known = stale | full;
    return holds(limits) && allAreFit(limits, entries, first, bits & ~known)
        ? this
        : read(limits, entries, first, bits | known);
  }

  private boolean holds(Limits limits) {
    long sum = 0;
    for (DatanodeInfo node : nodes) {
      sum += DataNodes.lastHeartbeat(node);
    }
    return sum == heartbeats
        && latestOfStale <= limits.staleUpTo
        && mostFreeOfFull < limits.leastFree;
  }

  private static boolean allAreFit(Limits limits, MirroredNode[] entries, int first, long bits) {
    for (long rest = bits; rest != 0; rest &= rest - 1) {
      MirroredNode entry = entries[first + Long.numberOfTrailingZeros(rest)];
      if (DataNodes.lastHeartbeat(entry.node) <= limits.staleUpTo || limits.isFull(entry.disks())) {
        return false;
      }
    }
    return true;
  }

  private static UnfitNodes read(Limits limits, MirroredNode[] entries, int first, long bits) {
    long stale = 0;
    long full = 0;
    long heartbeats = 0;
    long latest = Long.MIN_VALUE;
    long mostFree = -1;
    List<DatanodeInfo> nodes = new ArrayList<>();
    for (long rest = bits; rest != 0; rest &= rest - 1) {
      MirroredNode entry = entries[first + Long.numberOfTrailingZeros(rest)];
      long heartbeat = DataNodes.lastHeartbeat(entry.node);
      NodeStorages disks = entry.disks();
      if (heartbeat <= limits.staleUpTo) {
        stale |= Long.lowestOneBit(rest);
        heartbeats += heartbeat;
        latest = Math.max(latest, heartbeat);
        nodes.add(entry.node);
      } else if (limits.isFull(disks) && disks.isCurrentFor(entry.node)) {
        full |= Long.lowestOneBit(rest);
        heartbeats += disks.heartbeat;
        mostFree = Math.max(mostFree, disks.mostFree(limits.type));
        nodes.add(entry.node);
      }
    }
    return new UnfitNodes(
        stale, full, heartbeats, latest, mostFree, nodes.toArray(new DatanodeInfo[0]));
  }
}
