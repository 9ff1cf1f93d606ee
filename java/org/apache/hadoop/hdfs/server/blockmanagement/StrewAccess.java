package org.apache.hadoop.hdfs.server.blockmanagement;

import org.apache.hadoop.hdfs.server.protocol.DatanodeStorage;

/** The facts about a storage that Hadoop shows only to its own package. */
public final class StrewAccess {
  private StrewAccess() {}

  /** Whether it takes writes. */
  public static boolean isWorking(DatanodeStorageInfo storage) {
    return storage.getState() == DatanodeStorage.State.NORMAL;
  }

  /** Its size in bytes. */
  public static long capacity(DatanodeStorageInfo storage) {
    return storage.getCapacity();
  }

  /** Its free bytes. */
  public static long free(DatanodeStorageInfo storage) {
    return storage.getRemaining();
  }
}
