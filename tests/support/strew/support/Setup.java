package strew.support;

import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;

/** What an operator would put in hdfs-site.xml. */
public final class Setup {
  /** The key that names the policy for replicated blocks. */
  public static final String REPLICATED_KEY = "dfs.block.replicator.classname";

  /** The key that names the policy for erasure-coded blocks. */
  public static final String STRIPED_KEY = "dfs.block.placement.ec.classname";

  private final Map<String, String> keys = new LinkedHashMap<>();
  private Hosts hosts = Hosts.UNKNOWN;

  private Setup() {}

  /** Hadoop's default policies. */
  public static Setup stock() {
    return new Setup();
  }

  /** The given policy for replicas, and Strew's for erasure coding. */
  public static Setup strew(Policy policy) {
    return new Setup()
        .set(REPLICATED_KEY, policy.className())
        .set(STRIPED_KEY, Policy.ERASURE_CODED);
  }

  /** Under Strew this also sets the levels and the host map's key, unless {@link #set} does. */
  public Setup hosts(Hosts source) {
    hosts = source;
    return this;
  }

  Hosts hosts() {
    return hosts;
  }

  public Setup set(String key, Object value) {
    keys.put(key, value.toString());
    return this;
  }

  Map<String, String> keys(Layout layout, Path hostMap) {
    Map<String, String> all = new LinkedHashMap<>();
    if (keys.getOrDefault(REPLICATED_KEY, "").startsWith("strew.")) {
      boolean zones = layout.stream().anyMatch(vm -> vm.zone() != null);
      if (zones || hosts == Hosts.LOCATIONS) {
        all.put(
            "strew.topology.levels",
            (zones ? "zone," : "") + (hosts == Hosts.LOCATIONS ? "rack,host" : "rack"));
      }
      if (hosts == Hosts.MAP) {
        all.put("strew.host-map.file", hostMap.toString());
      }
    }
    all.putAll(keys);
    return all;
  }
}
