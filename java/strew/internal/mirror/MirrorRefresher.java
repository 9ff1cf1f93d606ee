package strew.internal.mirror;

import java.io.IOException;
import java.nio.file.InvalidPathException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.DFSConfigKeys;
import strew.internal.bridge.ControlRequest;
import strew.internal.bridge.Loader;
import strew.internal.bridge.Native;
import strew.internal.bridge.Wire;
import strew.internal.hadoop.Log;
import strew.internal.hadoop.SetupException;
import strew.internal.metrics.Counter;

/** A mirror's upkeep, all of it off the placement path: settings, host map, weights and advice. */
final class MirrorRefresher {
  private static final String LIBRARY_KEY = "strew.library.path";
  private static final String MAP_KEY = "strew.host-map.file";
  private static final String REPLICATED_KEY = DFSConfigKeys.DFS_BLOCK_REPLICATOR_CLASSNAME_KEY;
  private static final String STRIPED_KEY = DFSConfigKeys.DFS_BLOCK_PLACEMENT_EC_CLASSNAME_KEY;
  private static final String STRIPED_CLASS = "strew.ErasureCodedPolicy";

  private final Mirror mirror;
  private final SetupWarnings warnings = new SetupWarnings();
  private HostMapFile file;
  private boolean live;
  private boolean stockErasureCoding;

  MirrorRefresher(Mirror mirror) {
    this.mirror = mirror;
  }

  /** Puts a configuration into force. If it fails, nothing has changed. */
  synchronized void configure(Configuration conf, boolean forNameNode) throws SetupException {
    String striped = conf.getTrimmed(STRIPED_KEY, "");
    if (conf.getTrimmed(REPLICATED_KEY, "").equals(STRIPED_CLASS)) {
      throw wrongClass(REPLICATED_KEY, STRIPED_CLASS, "strew.HostAwarePolicy");
    } else if (striped.matches("strew\\.(Rack|Host)AwarePolicy")) {
      throw wrongClass(STRIPED_KEY, striped, STRIPED_CLASS);
    }
    Loader.load(conf.get(LIBRARY_KEY));
    String path = conf.getTrimmed(MAP_KEY, "");
    try (StrewConfig keys = StrewConfig.of(conf)) {
      if (path.isEmpty()) {
        mirror.apply(keys);
        file = null;
      } else {
        file = applyWithMap(keys, path);
      }
    } catch (Native.Refused e) {
      throw new SetupException("Strew cannot start. " + e.getMessage(), e);
    }
    live = forNameNode;
    stockErasureCoding = !striped.equals(STRIPED_CLASS);
  }

  synchronized void tick() {
    if (file != null && file.hasSettled()) {
      reload();
    }
    Snapshot snapshot = mirror.current.get();
    if (mirror.isFailing() || !snapshot.isCurrent() || snapshot.weightsHaveDrifted()) {
      snapshot = mirror.rebuildAnyway(snapshot);
    }
    if (live) {
      warnings.consider(snapshot, stockErasureCoding);
    }
  }

  private HostMapFile applyWithMap(StrewConfig keys, String path) throws SetupException {
    try {
      HostMapFile map = new HostMapFile(path);
      try (StrewConfig config = keys.with(map.read())) {
        mirror.apply(config);
      }
      return map;
    } catch (IOException | InvalidPathException | Native.Refused e) {
      throw new SetupException(
          "Strew cannot use the host map "
              + path
              + ": "
              + cause(e)
              + ". Mend the file, or "
              + MAP_KEY
              + ".",
          e);
    }
  }

  private void reload() {
    try (StrewConfig config = mirror.current.get().config.with(file.read())) {
      compareWith(config);
      mirror.apply(config);
    } catch (IOException | RuntimeException e) {
      Counter.FAILED_RELOADS.add(1);
      Log.LOG.warn(
          "Strew keeps the last good host map, as it cannot use {}: {}. It tries again when the"
              + " file changes.",
          file,
          cause(e));
    }
  }

  private void compareWith(StrewConfig config) {
    for (int attempt = 1; ; attempt = Mirror.after(attempt)) {
      Snapshot snapshot = mirror.checkAllNodes(mirror.current.get());
      try {
        Native.ask(
            Wire.COMPARE,
            snapshot.id,
            MirroredNode.describeAll(new ControlRequest().number(config.id), snapshot.nodesById()));
        return;
      } catch (Native.Retired e) {
        continue;
      }
    }
  }

  private static String cause(Exception e) {
    return e instanceof Native.Refused ? e.getMessage().replaceFirst("\\.$", "") : e.toString();
  }

  private static SetupException wrongClass(String key, String given, String right) {
    return new SetupException(
        "Strew cannot start: "
            + given
            + " is not made for "
            + key
            + ". Set that to "
            + right
            + ".");
  }
}
