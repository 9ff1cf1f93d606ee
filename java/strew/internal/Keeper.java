package strew.internal;

import java.io.IOException;
import java.nio.file.InvalidPathException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.DFSConfigKeys;

/** A mirror's upkeep, all of it off the placement path: settings, host map, weights and advice. */
final class Keeper {
  private static final String LIBRARY_KEY = "strew.library.path";
  private static final String MAP_KEY = "strew.host-map.file";
  private static final String REPLICATED_KEY = DFSConfigKeys.DFS_BLOCK_REPLICATOR_CLASSNAME_KEY;
  private static final String STRIPED_KEY = DFSConfigKeys.DFS_BLOCK_PLACEMENT_EC_CLASSNAME_KEY;
  private static final String STRIPED_CLASS = "strew.ErasureCodedPolicy";

  private final Mirror mirror;
  private final Advisor advisor = new Advisor();
  private HostMapFile file;
  private boolean live;
  private boolean stockErasureCoding;

  Keeper(Mirror mirror) {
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
    try (Rules keys = Rules.of(conf)) {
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
      advisor.consider(snapshot, stockErasureCoding);
    }
  }

  private HostMapFile applyWithMap(Rules keys, String path) throws SetupException {
    try {
      HostMapFile map = new HostMapFile(path);
      try (Rules rules = keys.with(map.read())) {
        mirror.apply(rules);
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
    try (Rules rules = mirror.current.get().rules.with(file.read())) {
      compareWith(rules);
      mirror.apply(rules);
    } catch (IOException | RuntimeException e) {
      Counter.FAILED_RELOADS.add(1);
      Native.LOG.warn(
          "Strew keeps the last good host map, as it cannot use {}: {}. It tries again when the"
              + " file changes.",
          file,
          cause(e));
    }
  }

  private void compareWith(Rules rules) {
    for (int attempt = 1; ; attempt = Mirror.after(attempt)) {
      Snapshot snapshot = mirror.swept(mirror.current.get());
      try {
        Native.ask(
            Wire.COMPARE, snapshot.id, new Letter().number(rules.id).nodes(snapshot.members()));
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
