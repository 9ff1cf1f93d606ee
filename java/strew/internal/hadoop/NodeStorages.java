package strew.internal.hadoop;

import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeDescriptor;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeStorageInfo;
import org.apache.hadoop.hdfs.server.blockmanagement.StrewAccess;
import org.apache.hadoop.util.Time;

/** A node's storages as of one heartbeat. Hadoop locks and copies the list for each reader. */
public final class NodeStorages {
  /** For a node that is only a description, as the Balancer's are. */
  public static final NodeStorages NONE = new NodeStorages(0, DatanodeStorageInfo.EMPTY_ARRAY);

  private static final long NEVER = Long.MIN_VALUE;

  public final DatanodeStorageInfo[] storages;

  /** A bit for each type that has a working storage. */
  public final int types;

  private final long heartbeat;

  /** The capacity and the free bytes of each of those types, in order. */
  public final long[] space;

  private NodeStorages(long heartbeat, DatanodeStorageInfo[] storages) {
    this.heartbeat = heartbeat;
    this.storages = storages;
    long[] byType = new long[2 * DataNodes.STORAGE_TYPES];
    int found = 0;
    for (DatanodeStorageInfo storage : storages) {
      if (StrewAccess.isWorking(storage)) {
        int type = storage.getStorageType().ordinal();
        found |= 1 << type;
        byType[2 * type] += StrewAccess.capacity(storage);
        byType[2 * type + 1] += StrewAccess.free(storage);
      }
    }
    types = found;
    space = new long[2 * Integer.bitCount(found)];
    for (int at = 0; found != 0; at += 2, found &= found - 1) {
      System.arraycopy(byType, 2 * Integer.numberOfTrailingZeros(found), space, at, 2);
    }
  }

  public static NodeStorages of(DatanodeDescriptor node) {
    long heartbeat = node.getLastUpdateMonotonic();
    // A second heartbeat within the same millisecond would go unnoticed.
    boolean tooFresh = heartbeat == Time.monotonicNow();
    return new NodeStorages(tooFresh ? NEVER : heartbeat, node.getStorageInfos());
  }

  public boolean isCurrentFor(DatanodeDescriptor node) {
    return heartbeat == node.getLastUpdateMonotonic();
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
}
