package strew.internal.hadoop;

import org.apache.hadoop.fs.StorageType;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeDescriptor;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeStorageInfo;
import org.apache.hadoop.hdfs.server.blockmanagement.StrewAccess;
import org.apache.hadoop.hdfs.server.protocol.DatanodeStorage;
import org.apache.hadoop.hdfs.server.protocol.StorageReport;
import org.apache.hadoop.util.Time;

/**
 * A node's storages as of one heartbeat. They are kept because Hadoop locks and copies the list for
 * each reader.
 */
public final class NodeStorages {
  private static final long NEVER = Long.MIN_VALUE;
  private static final DatanodeStorageInfo[] NO_STORAGES = {};

  /** For a node whose storages are not known, as the Balancer's are not. */
  public static final NodeStorages UNKNOWN =
      new NodeStorages(NEVER, NO_STORAGES, false, new Totals());

  /** The NameNode's records. Empty outside the NameNode. */
  public final DatanodeStorageInfo[] storages;

  /** Whether the node has reported any storage, working or not. */
  public final boolean reported;

  /** A bit for each type that has a working storage. */
  public final int types;

  /** The capacity and the free bytes of each of those types, in order. */
  public final long[] space;

  /** The time of the heartbeat, or one that no heartbeat has if that is in doubt. */
  public final long heartbeat;

  private final long[] mostFree;

  private NodeStorages(
      long heartbeat, DatanodeStorageInfo[] storages, boolean reported, Totals totals) {
    this.heartbeat = heartbeat;
    this.storages = storages;
    this.reported = reported;
    types = totals.types;
    space = new long[2 * Integer.bitCount(types)];
    mostFree = new long[Integer.bitCount(types)];
    for (int at = 0, rest = types; rest != 0; at++, rest &= rest - 1) {
      int type = Integer.numberOfTrailingZeros(rest);
      System.arraycopy(totals.byType, 2 * type, space, 2 * at, 2);
      mostFree[at] = totals.mostFree[type];
    }
  }

  /** Reads the NameNode's record of a node. */
  public static NodeStorages of(DatanodeDescriptor node) {
    long heartbeat = node.getLastUpdateMonotonic();
    // A second heartbeat within the same millisecond would go unnoticed.
    boolean tooFresh = heartbeat == Time.monotonicNow();
    DatanodeStorageInfo[] storages = node.getStorageInfos();
    Totals totals = new Totals();
    for (DatanodeStorageInfo storage : storages) {
      if (StrewAccess.isWorking(storage)) {
        totals.add(
            storage.getStorageType(), StrewAccess.capacity(storage), StrewAccess.free(storage));
      }
    }
    return new NodeStorages(tooFresh ? NEVER : heartbeat, storages, storages.length > 0, totals);
  }

  /** Reads a client's report of a node, and leaves out storages with fewer free bytes than this. */
  static NodeStorages withRoom(StorageReport[] reports, long leastFree) {
    Totals totals = new Totals();
    for (StorageReport report : reports) {
      DatanodeStorage storage = report.getStorage();
      if (storage.getState() == DatanodeStorage.State.NORMAL
          && report.getRemaining() >= leastFree) {
        totals.add(storage.getStorageType(), report.getCapacity(), report.getRemaining());
      }
    }
    return new NodeStorages(NEVER, NO_STORAGES, true, totals);
  }

  /** Whether the node has sent no heartbeat since this reading. */
  public boolean isCurrentFor(DatanodeInfo node) {
    return heartbeat == node.getLastUpdateMonotonic();
  }

  /** The free bytes on the emptiest working storage of a type, or -1 if there is none. */
  public long mostFree(StorageType type) {
    int bit = 1 << type.ordinal();
    return (types & bit) == 0 ? -1 : mostFree[Integer.bitCount(types & bit - 1)];
  }

  /** Whether the two readings differ in nothing but their bytes. */
  public boolean hasTypesOf(NodeStorages other) {
    return types == other.types && reported == other.reported;
  }

  /** Whether weights taken from the older reading are now more than about 3% off. */
  public boolean hasDriftedFrom(NodeStorages older, boolean freeSpaceCounts) {
    if (types != older.types) {
      return true;
    }
    for (int at = 0; at < space.length; at += 2) {
      long capacity = older.space[at];
      long free = older.space[at + 1];
      if (Math.abs(space[at] - capacity) > capacity / 32
          || freeSpaceCounts && Math.abs(space[at + 1] - free) > free / 32 + capacity / 1024) {
        return true;
      }
    }
    return false;
  }

  /** Adds up storages by type. */
  private static final class Totals {
    final long[] byType = new long[2 * DataNodes.STORAGE_TYPES];
    final long[] mostFree = new long[DataNodes.STORAGE_TYPES];
    int types;

    void add(StorageType type, long capacity, long free) {
      types |= 1 << type.ordinal();
      byType[2 * type.ordinal()] += capacity;
      byType[2 * type.ordinal() + 1] += free;
      mostFree[type.ordinal()] = Math.max(mostFree[type.ordinal()], free);
    }
  }
}
