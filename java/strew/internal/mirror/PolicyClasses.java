package strew.internal.mirror;

import org.apache.hadoop.conf.Configuration;
import strew.internal.bridge.Loader;
import strew.internal.hadoop.HadoopCompat;
import strew.internal.hadoop.Log;
import strew.internal.hadoop.SetupException;

/** The values of Hadoop's two class keys. */
final class PolicyClasses {
  private static final String REPLICATED_KEY = "dfs.block.replicator.classname";
  private static final String STRIPED_KEY = "dfs.block.placement.ec.classname";
  private static final String STRIPED_CLASS = "strew.ErasureCodedPolicy";
  private static final String REPLICATED_CLASSES = "strew\\.(Rack|Host)AwarePolicy";
  private static final String UNSET = "Hadoop's default";

  private final String replicated;
  private final String striped;

  /** Fails if one of Strew's classes is under the wrong key. */
  PolicyClasses(Configuration conf) throws SetupException {
    replicated = conf.getTrimmed(REPLICATED_KEY, UNSET);
    striped = conf.getTrimmed(STRIPED_KEY, UNSET);
    if (replicated.equals(STRIPED_CLASS)) {
      throw wrongClass(REPLICATED_KEY, replicated, "strew.HostAwarePolicy");
    } else if (striped.matches(REPLICATED_CLASSES)) {
      throw wrongClass(STRIPED_KEY, striped, STRIPED_CLASS);
    }
  }

  /** Logs what has come into force, and warns if one kind of block is left to another policy. */
  void announce(StrewConfig config) {
    Log.LOG.info(
        "Strew {} is in force. Replicas: {}. Erasure coding: {}. Settings: {}. Hosts in the map:"
            + " {}.",
        Loader.version(),
        replicated,
        HadoopCompat.HAS_ERASURE_CODING ? striped : "not in this release",
        config.settings(),
        config.mappedHosts());
    if (!replicated.matches(REPLICATED_CLASSES)) {
      warnOf("replicated blocks", REPLICATED_KEY, "strew.RackAwarePolicy or strew.HostAwarePolicy");
    } else if (HadoopCompat.HAS_ERASURE_CODING && !striped.equals(STRIPED_CLASS)) {
      warnOf("erasure-coded files", STRIPED_KEY, STRIPED_CLASS);
    }
  }

  private static void warnOf(String blocks, String key, String fix) {
    Log.LOG.warn(
        "Strew does not protect {}, as only one class key names its policy. Set {} to {}.",
        blocks,
        key,
        fix);
  }

  private static SetupException wrongClass(String key, String given, String right) {
    return new SetupException(
        String.format(
            "Strew cannot start: %s is not made for %s. Set that to %s.", given, key, right));
  }
}
