package strew.internal;

import java.util.Set;
import org.apache.hadoop.fs.StorageType;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeDescriptor;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeManager;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeStorageInfo;
import org.apache.hadoop.hdfs.server.blockmanagement.FSClusterStats;
import org.apache.hadoop.hdfs.server.blockmanagement.StrewAccess;
import org.apache.hadoop.util.Time;

/** Reads the live facts of the nodes that Rust proposes. */
final class Prober {
  private final Keys keys;
  private final FSClusterStats stats;
  private volatile Loads loads;

  Prober(Keys keys, FSClusterStats stats) {
    this.keys = keys;
    this.stats = stats;
    loads = stats == null || keys.loadFactor == 0 ? Loads.IGNORED : Loads.UNREAD;
  }

  /** Writes the limits that the facts are held to. */
  void writeChecks(Desk desk, long blockSize) {
    boolean avoidStale = stats != null && stats.isAvoidingStaleDataNodesForWrite();
    desk.put(Wire.BLOCK_SIZE, blockSize);
    desk.put(Wire.MIN_BLOCKS, keys.minBlocks());
    desk.put(Wire.STALE_AFTER_MS, avoidStale ? keys.staleAfterMillis : Wire.NONE);
    desk.put(Wire.LOAD_FACTOR, keys.loadFactor);
  }

  /**
   * Answers the probes in the buffer. The time goes in waiting for memory, so the facts are read in
   * short passes, within which the processor waits for all the nodes at once.
   */
  void answer(Desk desk, Snapshot snapshot, int probes) {
    int end = Wire.LIST + probes * Wire.PROBE_WORDS;
    long least = desk.get(Wire.LEAST_FREE);
    for (int at = Wire.LIST; at < end; at += Wire.PROBE_WORDS) {
      long probe = desk.get(at + Wire.PROBE_TARGET);
      Member member = memberOf(snapshot, probe);
      boolean counts = member.mayHaveRoom(typeOf(probe), least);
      desk.put(
          at + Wire.PROBE_SCHEDULED,
          counts ? Math.max(0, member.descriptor.getBlocksScheduled(typeOf(probe))) : Wire.NONE);
    }
    double ample = Math.max(least, desk.get(Wire.BLOCK_SIZE));
    for (int at = Wire.LIST; at < end; at += Wire.PROBE_WORDS) {
      long probe = desk.get(at + Wire.PROBE_TARGET);
      long scheduled = desk.get(at + Wire.PROBE_SCHEDULED);
      desk.put(
          at + Wire.PROBE_FREE,
          scheduled == Wire.NONE
              ? 0
              : free(memberOf(snapshot, probe), typeOf(probe), least, ample * (scheduled + 2.0)));
    }
    boolean avoidStale = desk.get(Wire.STALE_AFTER_MS) != Wire.NONE;
    long now = avoidStale ? Time.monotonicNow() : 0;
    Set<String> slow = keys.avoidSlowNodes() ? DatanodeManager.getSlowNodesUuidSet() : null;
    for (int at = Wire.LIST; at < end; at += Wire.PROBE_WORDS) {
      Member member = memberOf(snapshot, desk.get(at + Wire.PROBE_TARGET));
      DatanodeDescriptor node = member.descriptor;
      if (node == null) {
        desk.put(at + Wire.PROBE_FLAGS, 0);
        continue;
      }
      int flags = member.isInPlace() && node.isInService() ? Wire.PROBE_IS_PRESENT : 0;
      flags |= slow != null && slow.contains(node.getDatanodeUuid()) ? Wire.PROBE_IS_SLOW : 0;
      desk.put(at + Wire.PROBE_FLAGS, flags | (keys.loadByVolume ? Wire.PROBE_HAS_VOLUMES : 0));
      if (avoidStale) {
        desk.put(at + Wire.PROBE_SILENT_MS, now - node.getLastUpdateMonotonic());
      }
      writeLoad(desk, at, member);
    }
  }

  private static Member memberOf(Snapshot snapshot, long target) {
    return snapshot.member((int) (target >> Wire.TARGET_SHIFT));
  }

  /** A storage for a target, or null if it has just lost the last. The DataNode picks the disk. */
  static DatanodeStorageInfo storageOf(Snapshot snapshot, long target) {
    StorageType type = typeOf(target);
    for (DatanodeStorageInfo storage : memberOf(snapshot, target).disks().storages) {
      if (storage.getStorageType() == type && StrewAccess.isWorking(storage)) {
        return storage;
      }
    }
    return null;
  }

  private static StorageType typeOf(long target) {
    return Types.BY_ORDINAL[(int) target & ((1 << Wire.TARGET_SHIFT) - 1)];
  }

  private void writeLoad(Desk desk, int at, Member member) {
    DatanodeDescriptor node = member.descriptor;
    Loads usual = loads;
    // An average is as fresh as need be if it is newer than the load that it is compared with.
    if (node.getLastUpdateMonotonic() >= usual.readAt) {
      usual = new Loads(stats, keys);
      loads = usual;
    }
    desk.put(at + Wire.PROBE_LOAD, node.getXceiverCount());
    desk.put(at + Wire.PROBE_USUAL_LOAD, usual.usualFor(member));
    if (keys.loadByVolume) {
      desk.put(at + Wire.PROBE_VOLUMES, node.getNumVolumesAvailable());
      desk.put(at + Wire.PROBE_USUAL_VOLUME_LOAD, usual.perVolume);
    }
  }

  /** Adds up the storages with at least {@code least}, and stops once more could not matter. */
  private static long free(Member member, StorageType type, long least, double enough) {
    long sum = Wire.NONE;
    for (DatanodeStorageInfo storage : member.disks().storages) {
      if (storage.getStorageType() == type && StrewAccess.isWorking(storage)) {
        long free = StrewAccess.free(storage);
        sum = Math.max(sum, 0) + (free >= least ? free : 0);
        // Provided storage reports sizes near the largest long.
        if (sum < 0 || sum >= enough) {
          return sum < 0 ? Long.MAX_VALUE : sum;
        }
      }
    }
    return sum;
  }
}
