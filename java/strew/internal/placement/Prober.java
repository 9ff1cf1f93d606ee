package strew.internal.placement;

import java.util.Set;
import org.apache.hadoop.fs.StorageType;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeDescriptor;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeStorageInfo;
import org.apache.hadoop.hdfs.server.blockmanagement.FSClusterStats;
import org.apache.hadoop.util.Time;
import strew.internal.bridge.Wire;
import strew.internal.hadoop.ClusterLoad;
import strew.internal.hadoop.DataNodes;
import strew.internal.hadoop.HadoopConfig;
import strew.internal.hadoop.NodeStorages;
import strew.internal.mirror.MirroredNode;
import strew.internal.mirror.Snapshot;

/** Reads the live status of the nodes that Rust proposes: room, load, heartbeat and admin state. */
public final class Prober {
  private final HadoopConfig keys;
  private final FSClusterStats stats;
  private volatile ClusterLoad loads;

  public Prober(HadoopConfig keys, FSClusterStats stats) {
    this.keys = keys;
    this.stats = stats;
    loads = stats == null || keys.loadFactor == 0 ? ClusterLoad.IGNORED : ClusterLoad.UNREAD;
  }

  /** Writes the limits that Rust holds each node's status to. */
  public void writeChecks(CallContext context, long blockSize) {
    boolean avoidStale = stats != null && DataNodes.avoidsStale(stats);
    context.put(Wire.BLOCK_SIZE, blockSize);
    context.put(Wire.MIN_BLOCKS, keys.minBlocks());
    context.put(Wire.STALE_AFTER_MS, avoidStale ? keys.staleAfterMillis : Wire.NONE);
    context.put(Wire.LOAD_FACTOR, keys.loadFactor);
  }

  /**
   * Answers the probes in the buffer. The time goes in waiting for memory, so the nodes are read in
   * short passes, within which the processor waits for all the nodes at once.
   */
  public void answer(CallContext context, Snapshot snapshot, int probes) {
    int end = Wire.LIST + probes * Wire.PROBE_WORDS;
    long least = context.get(Wire.LEAST_FREE);
    for (int at = Wire.LIST; at < end; at += Wire.PROBE_WORDS) {
      long probe = context.get(at + Wire.PROBE_TARGET);
      DatanodeDescriptor node = nodeOf(snapshot, probe).descriptor;
      context.put(
          at + Wire.PROBE_SCHEDULED,
          node == null ? 0 : Math.max(0, DataNodes.blocksScheduled(node, typeOf(probe))));
    }
    double unit = Math.max(least, context.get(Wire.BLOCK_SIZE));
    for (int at = Wire.LIST; at < end; at += Wire.PROBE_WORDS) {
      long probe = context.get(at + Wire.PROBE_TARGET);
      // More than Rust can ask for: each scheduled block, and this one, with one to spare.
      double enough = unit * (context.get(at + Wire.PROBE_SCHEDULED) + 2.0);
      context.put(
          at + Wire.PROBE_FREE, free(nodeOf(snapshot, probe), typeOf(probe), least, enough));
    }
    boolean avoidStale = context.get(Wire.STALE_AFTER_MS) != Wire.NONE;
    long now = avoidStale ? Time.monotonicNow() : 0;
    Set<String> slow = keys.avoidSlowNodes() ? DataNodes.slowUuids() : null;
    for (int at = Wire.LIST; at < end; at += Wire.PROBE_WORDS) {
      MirroredNode entry = nodeOf(snapshot, context.get(at + Wire.PROBE_TARGET));
      DatanodeDescriptor node = entry.descriptor;
      if (node == null) {
        context.put(at + Wire.PROBE_FLAGS, 0);
        continue;
      }
      boolean inPlace = entry.isInPlace();
      context.probedOutdatedNode |= !inPlace && entry.node.getParent() != null;
      int flags = inPlace && DataNodes.isInService(node) ? Wire.PROBE_IS_PRESENT : 0;
      flags |= slow != null && slow.contains(entry.node.getDatanodeUuid()) ? Wire.PROBE_IS_SLOW : 0;
      context.put(at + Wire.PROBE_FLAGS, flags | (keys.loadByVolume ? Wire.PROBE_HAS_VOLUMES : 0));
      if (avoidStale) {
        context.put(at + Wire.PROBE_SILENT_MS, now - DataNodes.lastHeartbeat(node));
      }
      writeLoad(context, at, entry);
    }
  }

  private static MirroredNode nodeOf(Snapshot snapshot, long target) {
    return snapshot.entry((int) (target >> Wire.TARGET_SHIFT));
  }

  /** A storage for a target, or null if it has just lost the last. The DataNode picks the disk. */
  public static DatanodeStorageInfo storageOf(Snapshot snapshot, long target) {
    StorageType type = typeOf(target);
    for (DatanodeStorageInfo storage : nodeOf(snapshot, target).disks().storages) {
      if (DataNodes.typeOf(storage) == type && DataNodes.isWorking(storage)) {
        return storage;
      }
    }
    return null;
  }

  static StorageType typeOf(long target) {
    return DataNodes.storageType((int) target & ((1 << Wire.TARGET_SHIFT) - 1));
  }

  private void writeLoad(CallContext context, int at, MirroredNode entry) {
    DatanodeDescriptor node = entry.descriptor;
    ClusterLoad usual = loads;
    // An average is as fresh as need be if it is newer than the load that it is compared with.
    if (DataNodes.lastHeartbeat(node) >= usual.readAt) {
      usual = new ClusterLoad(stats, keys);
      loads = usual;
    }
    context.put(at + Wire.PROBE_LOAD, DataNodes.load(node));
    context.put(at + Wire.PROBE_USUAL_LOAD, usual.usualFor(entry.disks()));
    if (keys.loadByVolume) {
      context.put(at + Wire.PROBE_VOLUMES, DataNodes.workingVolumes(node));
      context.put(at + Wire.PROBE_USUAL_VOLUME_LOAD, usual.perVolume);
    }
  }

  /**
   * Adds up the storages with at least {@code least} free; {@code NONE} if the type has none that
   * works. Each storage costs a cache miss, so it stops at {@code enough}, and when none of them
   * has that much. Neither changes an answer.
   */
  private static long free(MirroredNode entry, StorageType type, long least, double enough) {
    long sum = Wire.NONE;
    NodeStorages disks = entry.disks();
    for (DatanodeStorageInfo storage : disks.storages) {
      if (DataNodes.typeOf(storage) == type && DataNodes.isWorking(storage)) {
        long free = DataNodes.free(storage);
        if (free < least && disks.mostFree(type) < least) {
          return 0;
        }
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
