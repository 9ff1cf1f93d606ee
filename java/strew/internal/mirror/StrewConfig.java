package strew.internal.mirror;

import java.math.BigInteger;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Collections;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.DFSConfigKeys;
import strew.internal.bridge.ControlRequest;
import strew.internal.bridge.ControlResponse;
import strew.internal.bridge.Native;
import strew.internal.bridge.Wire;

/** Strew's keys and one version of the host map, as Rust has accepted them. */
public final class StrewConfig {
  static final String MAP_KEY = "strew.host-map.file";
  static final String LIBRARY_KEY = "strew.library.path";

  private static final String FACTOR_KEY = DFSConfigKeys.DFS_UPGRADE_DOMAIN_FACTOR;

  /** The id of a snapshot without nodes, from which the first real one is built. */
  final long id;

  /** Whether weights follow free space. */
  final boolean byFreeSpace;

  /** As {@link #keysOf} read them. */
  final Map<String, String> keys;

  private final SortedMap<String, String> settings = new TreeMap<>();
  private final String hostMapChecksum;
  private final long mappedHosts;

  /**
   * Has Rust check the keys and the map, which is null if there is none. The caller must {@link
   * #release} the result.
   */
  StrewConfig(Map<String, String> keys, byte[] hostMap) {
    this.keys = keys;
    hostMapChecksum = hostMap == null ? "" : checksum(hostMap);
    Map<String, String> own = new TreeMap<>(keys);
    ControlRequest request = new ControlRequest().number(Integer.parseInt(own.remove(FACTOR_KEY)));
    request.number(own.size());
    own.forEach((key, value) -> request.text(key).text(value));
    request.number(hostMap == null ? 0 : 1).bytes(hostMap == null ? new byte[0] : hostMap);
    ControlResponse response = Native.ask(Wire.CONFIGURE, 0, request);
    id = response.number();
    byFreeSpace = response.number() != 0;
    mappedHosts = response.number();
    for (long count = response.number(); count > 0; count--) {
      settings.put(response.text(), response.text());
    }
    settings.put(FACTOR_KEY, keys.get(FACTOR_KEY));
    settings.put(MAP_KEY, hostMapPath(keys));
  }

  /** Every key that a mirror follows, with its value here or its default. */
  public SortedMap<String, String> settings() {
    return Collections.unmodifiableSortedMap(settings);
  }

  /** What {@code sha256sum} prints for the host map in use; empty if there is none. */
  public String hostMapChecksum() {
    return hostMapChecksum;
  }

  /** How many hosts the host map names. */
  public long mappedHosts() {
    return mappedHosts;
  }

  public boolean hasHostMap() {
    return !hostMapChecksum.isEmpty();
  }

  /** The {@code strew.*} keys that are set, and Hadoop's upgrade domain factor. */
  static Map<String, String> keysOf(Configuration conf) {
    Map<String, String> keys = new TreeMap<>(conf.getValByRegex("^strew\\."));
    int factor = conf.getInt(FACTOR_KEY, DFSConfigKeys.DFS_UPGRADE_DOMAIN_FACTOR_DEFAULT);
    keys.put(FACTOR_KEY, String.valueOf(factor));
    return keys;
  }

  /** Empty if there is no host map. */
  static String hostMapPath(Map<String, String> keys) {
    return keys.getOrDefault(MAP_KEY, "").trim();
  }

  static String checksum(byte[] bytes) {
    try {
      return String.format(
          "%064x", new BigInteger(1, MessageDigest.getInstance("SHA-256").digest(bytes)));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException(e);
    }
  }

  /** Frees Rust's snapshot without nodes. Those that were built from it keep the configuration. */
  void release() {
    Native.ask(Wire.RETIRE, id, new ControlRequest());
  }
}
