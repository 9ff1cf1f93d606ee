package strew.internal.mirror;

import java.io.IOException;
import java.nio.file.InvalidPathException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import strew.internal.bridge.ControlRequest;
import strew.internal.bridge.Loader;
import strew.internal.bridge.Native;
import strew.internal.bridge.Wire;
import strew.internal.hadoop.Log;
import strew.internal.hadoop.SetupException;

/**
 * New keys and a new host map that have passed every check, and are ready to apply. Whether they
 * come from the NameNode's start, a reconfiguration, a reload or the timer, they take this path.
 */
final class ConfigChange implements AutoCloseable {
  static final String NO_MOVES = "The host map was reloaded. No DataNode has moved.";

  final StrewConfig config;

  /** Null if there is no host map. */
  final HostMapFile file;

  /** A line for each key that changes, and one if the host map does. */
  private final List<String> lines = new ArrayList<>();

  /** Names the nodes that change hosts; empty if none does. */
  private String moves = "";

  /**
   * Reads the map and checks it. No lock may be held, as this may wait on the file.
   *
   * @param before the mirror whose configuration is to be replaced, or null
   * @throws IOException if the file cannot be read
   * @throws Native.Refused if a key or the map is bad
   */
  ConfigChange(Map<String, String> keys, HostMapFile file, Mirror before) throws IOException {
    this.file = file;
    byte[] map = file == null ? null : file.read();
    boolean newMap =
        before != null
            && !before
                .config()
                .hostMapChecksum()
                .equals(map == null ? "" : StrewConfig.checksum(map));
    if (file != null && newMap) {
      file.confirmQuiet();
    } else if (file != null) {
      file.confirmUnchanged();
    }
    config = new StrewConfig(keys, map);
    try {
      if (before != null) {
        listKeys(before.config());
      }
      if (newMap) {
        moves = compareMaps(before);
        lines.add(moves.isEmpty() ? NO_MOVES : moves);
      }
    } catch (RuntimeException | Error e) {
      close();
      throw e;
    }
  }

  /** The same for an operator, who gets an error that names the fix. */
  static ConfigChange of(Map<String, String> keys, Mirror before) throws SetupException {
    Loader.load(keys.get(StrewConfig.LIBRARY_KEY));
    try {
      // On their own first, so that the map is not blamed for a bad key.
      new StrewConfig(keys, null).release();
    } catch (Native.Refused e) {
      throw new SetupException("Strew cannot use its keys. " + e.getMessage(), e);
    }
    String path = StrewConfig.hostMapPath(keys);
    try {
      return new ConfigChange(keys, path.isEmpty() ? null : new HostMapFile(path), before);
    } catch (IOException | InvalidPathException | Native.Refused e) {
      throw new SetupException(
          String.format(
              "Strew cannot use the host map %s: %s. Mend the file, or %s.",
              path, cause(e), StrewConfig.MAP_KEY),
          e);
    }
  }

  /** Why a map was refused, as part of a sentence. */
  static String cause(Exception e) {
    boolean plain = e instanceof Native.Refused || e instanceof HostMapFile.Unusable;
    return plain ? e.getMessage().replaceFirst("\\.$", "") : e.toString();
  }

  /** What changes, a line for each thing. */
  List<String> lines() {
    return lines;
  }

  void log() {
    for (String line : lines) {
      if (line.equals(moves)) {
        Log.LOG.warn(line);
      } else {
        Log.LOG.info(line);
      }
    }
  }

  @Override
  public void close() {
    config.release();
  }

  private void listKeys(StrewConfig before) {
    config
        .settings()
        .forEach(
            (key, value) -> {
              String old = before.settings().get(key);
              if (!value.equals(old)) {
                lines.add(String.format("%s changes from \"%s\" to \"%s\".", key, old, value));
              }
            });
  }

  private String compareMaps(Mirror before) {
    for (int attempt = 1; ; attempt = Mirror.after(attempt)) {
      Snapshot snapshot = before.checkAllNodes(before.current.get());
      ControlRequest request = new ControlRequest().number(config.id);
      try {
        return Native.ask(
                Wire.COMPARE, snapshot.id, MirroredNode.describeAll(request, snapshot.nodesById()))
            .text();
      } catch (Native.Retired e) {
        continue;
      }
    }
  }
}
