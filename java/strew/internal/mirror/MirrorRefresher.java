package strew.internal.mirror;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.Future;
import org.apache.hadoop.conf.Configuration;
import strew.internal.hadoop.Log;
import strew.internal.hadoop.SetupException;
import strew.internal.metrics.Counter;
import strew.internal.metrics.Fallbacks;

/** Brings new keys and new versions of the host map into a mirror, off the placement path. */
final class MirrorRefresher {
  /** Why the host map's file, as it now stands, is not in use; or null. */
  volatile String refusal;

  private final Mirror mirror;

  /** Null if there is no host map. */
  private volatile HostMapFile file;

  /** The look at the file that is under way, or the last one. Only the timer uses it. */
  private Future<?> poll;

  MirrorRefresher(Mirror mirror) {
    this.mirror = mirror;
  }

  /** If this fails, nothing has changed. The lock is never held while the file is read. */
  synchronized void apply(ConfigChange change) {
    if (mirror.current.get() == null || !change.lines().isEmpty()) {
      mirror.apply(change.config);
    }
    file = change.file;
    refusal = null;
  }

  /** See {@link Mirror#reload}. */
  List<String> reload(Configuration conf, boolean checkOnly) throws SetupException {
    try (ConfigChange change = ConfigChange.of(StrewConfig.keysOf(conf), mirror)) {
      if (!checkOnly) {
        apply(change);
        change.log();
      }
      return change.lines();
    }
  }

  /** Has another thread look at the host map's file, unless the last look has not ended. */
  void pollHostMap() {
    HostMapFile watched = file;
    if (watched != null && (poll == null || poll.isDone())) {
      poll = HostMapFile.THREADS.submit(() -> poll(watched));
    }
  }

  private void poll(HostMapFile watched) {
    try {
      if (watched.hasSettled()) {
        try (ConfigChange change = new ConfigChange(mirror.config().keys, watched, mirror)) {
          applyIfWatched(change);
        }
      }
    } catch (IOException | RuntimeException e) {
      refuseIfWatched(watched, ConfigChange.cause(e));
    } catch (Error e) {
      Fallbacks.log("reading the host map; it tries again when the file changes", e);
    }
  }

  /** A reload that came in between has its own reading of the file, and newer keys. */
  private synchronized void applyIfWatched(ConfigChange change) {
    if (change.file == file) {
      if (refusal != null && change.lines().isEmpty()) {
        Log.LOG.info(ConfigChange.NO_MOVES);
      }
      apply(change);
      change.log();
    }
  }

  private synchronized void refuseIfWatched(HostMapFile watched, String cause) {
    if (watched == file) {
      Log.LOG.warn(
          "Strew keeps the last good host map, as it cannot use {}: {}. It tries again when the"
              + " file changes.",
          watched,
          cause);
      refusal = cause;
      Counter.FAILED_RELOADS.add(1);
    }
  }
}
