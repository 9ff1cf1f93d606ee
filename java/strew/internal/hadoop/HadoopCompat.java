package strew.internal.hadoop;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.fs.StorageType;
import org.apache.hadoop.util.VersionInfo;

/** What the running release of Hadoop has, of the internals that Strew uses. */
public final class HadoopCompat {
  private static final String HADOOP = "org.apache.hadoop.";
  private static final String MANAGEMENT = "hdfs.server.blockmanagement.";

  /** Since 3.4. */
  public static final boolean HAS_MIN_BLOCKS =
      has(MANAGEMENT + "BlockPlacementPolicyDefault#getMinBlocksForWrite");

  /** Since 3.4. */
  public static final boolean HAS_VOLUME_LOAD =
      has(MANAGEMENT + "FSClusterStats#getInServiceXceiverAverageForVolume");

  /** Found now, a missing one cannot turn every later call into a fallback. */
  private static final List<String> NEEDED =
      Arrays.asList(
          "net.NetworkTopology#getNumOfNonEmptyRacks",
          "net.NetworkTopology#getDatanodesInRack",
          "hdfs.protocol.DatanodeInfo#getUpgradeDomain",
          "hdfs.protocol.DatanodeInfo#getLastUpdateMonotonic",
          "hdfs.protocol.BlockStoragePolicy#chooseStorageTypes",
          "hdfs.protocol.BlockStoragePolicy#getCreationFallbacks",
          MANAGEMENT + "BlockPlacementPolicyDefault#getExcludeSlowNodesEnabled",
          MANAGEMENT + "BlockPlacementStatus#getAdditionalReplicasRequired",
          MANAGEMENT + "DatanodeDescriptor#getStorageInfos",
          MANAGEMENT + "DatanodeDescriptor#getBlocksScheduled",
          MANAGEMENT + "DatanodeManager#getSlowNodesUuidSet",
          MANAGEMENT + "DatanodeStorageInfo#getState",
          MANAGEMENT + "DatanodeStorageInfo#getCapacity",
          MANAGEMENT + "DatanodeStorageInfo#getRemaining",
          MANAGEMENT + "FSClusterStats#getStorageTypeStats",
          MANAGEMENT + "StorageTypeStats#getNodesInServiceXceiverCount");

  /** Types cross to Rust by ordinal. A release may lack the last. */
  private static final List<String> TYPES =
      Arrays.asList("RAM_DISK", "SSD", "DISK", "ARCHIVE", "PROVIDED", "NVDIMM");

  private static final List<String> LACKING = lacking();

  private HadoopCompat() {}

  /** Fails, by name, if this release lacks anything. */
  public static void check() throws SetupException {
    if (!LACKING.isEmpty()) {
      throw new SetupException(
          "Strew cannot run on Hadoop "
              + VersionInfo.getVersion()
              + ", which lacks "
              + String.join(", ", LACKING)
              + ". Use Hadoop 3.3.6, 3.4 or 3.5.");
    }
  }

  private static List<String> lacking() {
    List<String> lacking = new ArrayList<>();
    NEEDED.stream().filter(name -> !has(name)).forEach(name -> lacking.add(HADOOP + name));
    if (Arrays.stream(StorageType.values()).anyMatch(t -> TYPES.indexOf(t.name()) != t.ordinal())) {
      lacking.add("the storage types " + TYPES + " alone and in that order");
    }
    return lacking;
  }

  private static boolean has(String entry) {
    String[] names = entry.split("#");
    try {
      return Arrays.stream(
              Class.forName(HADOOP + names[0], false, HadoopCompat.class.getClassLoader())
                  .getDeclaredMethods())
          .anyMatch(method -> method.getName().equals(names[1]));
    } catch (ClassNotFoundException e) {
      return false;
    }
  }
}
