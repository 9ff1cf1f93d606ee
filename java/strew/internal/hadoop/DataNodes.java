package strew.internal.hadoop;

import java.util.Arrays;
import java.util.Set;
import org.apache.hadoop.fs.StorageType;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeDescriptor;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeManager;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeStorageInfo;
import org.apache.hadoop.hdfs.server.blockmanagement.FSClusterStats;
import org.apache.hadoop.hdfs.server.blockmanagement.StrewAccess;

/** Reads the NameNode's records of DataNodes and their storages. */
public final class DataNodes {
  private static final StorageType[] TYPES = StorageType.values();
  private static final StorageType PROVIDED =
      Arrays.stream(TYPES).filter(type -> type.name().equals("PROVIDED")).findAny().orElse(null);

  /** How many storage types this release has. */
  public static final int STORAGE_TYPES = TYPES.length;

  /** Hadoop's admin states. A node that is entering a state counts as being in it. */
  public enum AdminState {
    NORMAL,
    DECOMMISSIONING,
    MAINTENANCE
  }

  private DataNodes() {}

  /**
   * Null for a type that this release lacks. Rust asks about those too, for a node that has not yet
   * reported its storages.
   */
  public static StorageType storageType(int ordinal) {
    return ordinal < TYPES.length ? TYPES[ordinal] : null;
  }

  /** Whether this is storage outside HDFS, which Hadoop 2 does not have. */
  public static boolean isProvided(StorageType type) {
    return type != null && type == PROVIDED;
  }

  public static AdminState adminState(DatanodeInfo node) {
    if (isInService(node)) {
      return AdminState.NORMAL;
    }
    return HadoopCompat.HAS_MAINTENANCE && node.isMaintenance()
        ? AdminState.MAINTENANCE
        : AdminState.DECOMMISSIONING;
  }

  public static boolean isInService(DatanodeInfo node) {
    return HadoopCompat.HAS_MAINTENANCE
        ? node.isInService()
        : !node.isDecommissionInProgress() && !node.isDecommissioned();
  }

  /** Null if it has none. */
  public static String upgradeDomain(DatanodeInfo node) {
    return HadoopCompat.HAS_UPGRADE_DOMAINS ? node.getUpgradeDomain() : null;
  }

  /** On the monotonic clock, in milliseconds. */
  public static long lastHeartbeat(DatanodeInfo node) {
    return node.getLastUpdateMonotonic();
  }

  /** Its active transfers. */
  public static int load(DatanodeInfo node) {
    return node.getXceiverCount();
  }

  public static int workingVolumes(DatanodeDescriptor node) {
    return node.getNumVolumesAvailable();
  }

  /** The blocks on their way to its storages of one type. */
  public static int blocksScheduled(DatanodeDescriptor node, StorageType type) {
    return type == null ? 0 : node.getBlocksScheduled(type);
  }

  /** The nodes that their peers report as slow. */
  public static Set<String> slowUuids() {
    return DatanodeManager.getSlowNodesUuidSet();
  }

  /** Whether writes should now keep away from stale nodes. */
  public static boolean avoidsStale(FSClusterStats stats) {
    return stats.isAvoidingStaleDataNodesForWrite();
  }

  public static DatanodeDescriptor nodeOf(DatanodeStorageInfo storage) {
    return storage.getDatanodeDescriptor();
  }

  public static StorageType typeOf(DatanodeStorageInfo storage) {
    return storage.getStorageType();
  }

  /** Whether the storage takes writes. */
  public static boolean isWorking(DatanodeStorageInfo storage) {
    return StrewAccess.isWorking(storage);
  }

  /** The storage's free bytes. */
  public static long free(DatanodeStorageInfo storage) {
    return StrewAccess.free(storage);
  }
}
