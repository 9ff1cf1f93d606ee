package org.apache.hadoop.hdfs.server.blockmanagement;

import org.apache.hadoop.hdfs.server.protocol.DatanodeStorage;

/** Reads what Hadoop shows only to its own package. */
public final class StrewAccess {
  private StrewAccess() {}

  public static boolean considersLoad(BlockPlacementPolicyDefault policy) {
    return policy.considerLoad;
  }

  /** Not in Hadoop 2.7. */
  public static double loadFactor(BlockPlacementPolicyDefault policy) {
    return policy.considerLoadFactor;
  }

  /** Whether the storage takes writes. */
  public static boolean isWorking(DatanodeStorageInfo storage) {
    return storage.getState() == DatanodeStorage.State.NORMAL;
  }

  /** The storage's size in bytes. */
  public static long capacity(DatanodeStorageInfo storage) {
    return storage.getCapacity();
  }

  /** The storage's free bytes. */
  public static long free(DatanodeStorageInfo storage) {
    return storage.getRemaining();
  }
}
