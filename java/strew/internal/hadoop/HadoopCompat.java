package strew.internal.hadoop;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
import static strew.internal.hadoop.Internals.MANAGEMENT;
import static strew.internal.hadoop.Internals.has;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.fs.StorageType;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockPlacementPolicy;
import org.apache.hadoop.util.VersionInfo;

/**
 * What the running release of Hadoop has. Vendors backport freely, so Strew looks for each feature
 * and never reads the version number.
 *
 * <p>Strew is compiled against a new release. The JVM links a call only when it is first made, so a
 * call behind one of these flags is harmless on a release that lacks the method. The compiler folds
 * the flags away.
 */
public final class HadoopCompat {
  private static final String STOCK = MANAGEMENT + "BlockPlacementPolicyDefault#";

  public static final boolean HAS_LOAD_FACTOR = has(STOCK + "considerLoadFactor");
  public static final boolean HAS_MIN_BLOCKS = has(STOCK + "getMinBlocksForWrite");
  public static final boolean HAS_SLOW_NODES =
      has(STOCK + "getExcludeSlowNodesEnabled")
          && has(MANAGEMENT + "DatanodeManager#getSlowNodesUuidSet");
  public static final boolean HAS_TYPE_LOAD =
      has(MANAGEMENT + "FSClusterStats#getStorageTypeStats");
  public static final boolean HAS_VOLUME_LOAD =
      has(MANAGEMENT + "FSClusterStats#getInServiceXceiverAverageForVolume");
  public static final boolean HAS_ERASURE_CODING = has(MANAGEMENT + "BlockInfoStriped");
  public static final boolean HAS_MAINTENANCE = has("hdfs.protocol.DatanodeInfo#isMaintenance");
  public static final boolean HAS_UPGRADE_DOMAINS =
      has("hdfs.protocol.DatanodeInfo#getUpgradeDomain");
  public static final boolean HAS_RACKS_IN_SERVICE =
      has("net.NetworkTopology#getNumOfNonEmptyRacks");

  /** Checked at start, so that a missing one cannot turn every later call into a fallback. */
  private static final List<String> NEEDED =
      Arrays.asList(
          "net.NetworkTopology#getDatanodesInRack",
          "net.NetworkTopology#netlock",
          "hdfs.protocol.DatanodeInfo#getLastUpdateMonotonic",
          "hdfs.protocol.BlockStoragePolicy#chooseStorageTypes",
          "hdfs.protocol.BlockStoragePolicy#getCreationFallbacks",
          STOCK + "considerLoad",
          MANAGEMENT + "DatanodeDescriptor#getStorageInfos",
          MANAGEMENT + "DatanodeDescriptor#getBlocksScheduled",
          MANAGEMENT + "DatanodeStorageInfo#getState",
          MANAGEMENT + "DatanodeStorageInfo#getCapacity",
          MANAGEMENT + "DatanodeStorageInfo#getRemaining");

  /** Types cross to Rust by ordinal. An old release lacks the last one or two. */
  private static final List<String> TYPES =
      Arrays.asList("RAM_DISK", "SSD", "DISK", "ARCHIVE", "PROVIDED", "NVDIMM");

  /**
   * The methods of {@link BlockPlacementPolicy} that decide nothing: accessors, and two helpers.
   */
  private static final Pattern NOT_ENTRY_POINTS =
      Pattern.compile("[gs]et[A-Z].*|adjustSetsWithChosenReplica|splitNodesWithRack");

  private static final List<String> LACKING = lacking();

  private HadoopCompat() {}

  /**
   * Fails, by name, if this release lacks a method that Strew calls, or has a placement call that
   * {@code policy} does not override. The stock policy would answer that call in silence.
   */
  public static void check(Class<? extends BlockPlacementPolicy> policy) throws SetupException {
    List<String> reasons = new ArrayList<>();
    if (!LACKING.isEmpty()) {
      reasons.add("lacks " + String.join(", ", LACKING));
    }
    List<String> inherited = inheritedEntryPoints(policy);
    if (!inherited.isEmpty()) {
      reasons.add(
          "has placement calls that Strew does not answer: " + String.join(", ", inherited));
    }
    if (!reasons.isEmpty()) {
      throw new SetupException(
          "Strew cannot run on Hadoop "
              + VersionInfo.getVersion()
              + ", which "
              + String.join(", and ", reasons)
              + ". Strew is tested on Hadoop 2.7.7 to 3.5.");
    }
  }

  private static List<String> lacking() {
    List<String> lacking = new ArrayList<>();
    NEEDED.stream().filter(name -> !has(name)).forEach(lacking::add);
    if (Arrays.stream(StorageType.values()).anyMatch(t -> TYPES.indexOf(t.name()) != t.ordinal())) {
      lacking.add("the storage types " + TYPES + " alone and in that order");
    }
    return lacking;
  }

  /**
   * The NameNode holds a policy as a {@link BlockPlacementPolicy}, so that class declares every
   * call it can make. A method that is unknown here counts as an entry point.
   */
  private static List<String> inheritedEntryPoints(Class<?> policy) {
    List<String> overridden = signatures(policy).collect(toList());
    return signatures(BlockPlacementPolicy.class)
        .filter(signature -> !overridden.contains(signature))
        .sorted()
        .collect(toList());
  }

  private static Stream<String> signatures(Class<?> type) {
    return Arrays.stream(type.getDeclaredMethods())
        .filter(method -> (method.getModifiers() & (Modifier.STATIC | Modifier.PRIVATE)) == 0)
        .filter(method -> !NOT_ENTRY_POINTS.matcher(method.getName()).matches())
        .map(HadoopCompat::signature);
  }

  private static String signature(Method method) {
    return Arrays.stream(method.getParameterTypes())
        .map(Class::getSimpleName)
        .collect(joining(", ", method.getName() + "(", ")"));
  }
}
