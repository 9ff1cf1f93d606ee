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

  /** Answers the probes in the buffer. */
  void answer(Desk desk, Snapshot snapshot, int probes) {
    long least = desk.get(Wire.LEAST_FREE);
    double ample = Math.max(least, desk.get(Wire.BLOCK_SIZE));
    long now = desk.get(Wire.STALE_AFTER_MS) == Wire.NONE ? 0 : Time.monotonicNow();
    Set<String> slow = keys.avoidSlowNodes() ? DatanodeManager.getSlowNodesUuidSet() : null;
    for (int i = 0, at = Wire.LIST; i < probes; i++, at += Wire.PROBE_WORDS) {
      long probe = desk.get(at + Wire.PROBE_TARGET);
      Member member = snapshot.member((int) (probe >> Wire.TARGET_SHIFT));
      DatanodeDescriptor node = member.descriptor;
      if (node == null) {
        desk.put(at + Wire.PROBE_FLAGS, 0);
        continue;
      }
      int flags = member.isInPlace() && node.isInService() ? Wire.PROBE_IS_PRESENT : 0;
      flags |= slow != null && slow.contains(node.getDatanodeUuid()) ? Wire.PROBE_IS_SLOW : 0;
      desk.put(at + Wire.PROBE_FLAGS, flags);
      desk.put(at + Wire.PROBE_SILENT_MS, now - node.getLastUpdateMonotonic());
      writeLoad(desk, at, member);

      StorageType type = typeOf(probe);
      // The node's own total, which leaves out provided storage, spares a walk over its disks.
      boolean hopeless =
          node.getRemaining() < least
              && type != StorageType.PROVIDED
              && member.offered(type.ordinal());
      int scheduled = hopeless ? 0 : node.getBlocksScheduled(type);
      desk.put(at + Wire.PROBE_SCHEDULED, scheduled);
      desk.put(
          at + Wire.PROBE_FREE,
          hopeless ? 0 : free(member, type, least, ample * (scheduled + 2.0)));
    }
  }

  /** A storage for a target, or null if it has just lost the last. The DataNode picks the disk. */
  static DatanodeStorageInfo storageOf(Snapshot snapshot, long target) {
    StorageType type = typeOf(target);
    for (DatanodeStorageInfo storage :
        snapshot.member((int) (target >> Wire.TARGET_SHIFT)).disks().storages) {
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
    desk.put(at + Wire.PROBE_VOLUMES, keys.loadByVolume ? node.getNumVolumesAvailable() : 0);
    desk.put(at + Wire.PROBE_USUAL_VOLUME_LOAD, usual.perVolume);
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
