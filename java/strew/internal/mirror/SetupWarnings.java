package strew.internal.mirror;

import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.util.Time;
import strew.internal.bridge.ControlRequest;
import strew.internal.bridge.ControlResponse;
import strew.internal.bridge.Native;
import strew.internal.bridge.Wire;

/** Logs each of Rust's warnings about the set-up once, when it has lasted a while. */
final class SetupWarnings {
  /** While DataNodes are still registering, a cluster has weaknesses that pass by themselves. */
  private static final long LASTING_MILLIS = 3000;

  private Map<Long, Warning> byTopic = new HashMap<>();

  /** The id of the snapshot that the warnings are about. */
  private long askedAbout;

  void consider(Snapshot snapshot) {
    if (snapshot.id != askedAbout) {
      try {
        update(Native.ask(Wire.ADVISE, snapshot.id, new ControlRequest()));
      } catch (Native.Retired e) {
        return;
      }
      askedAbout = snapshot.id;
    }
    for (Warning warning : byTopic.values()) {
      if (!warning.logged && Time.monotonicNow() - warning.since >= LASTING_MILLIS) {
        Native.log(warning.level, warning.text);
        warning.logged = true;
      }
    }
  }

  private void update(ControlResponse response) {
    Map<Long, Warning> now = new HashMap<>();
    for (long count = response.number(); count > 0; count--) {
      long topic = response.number();
      Warning warning = new Warning(response.number(), response.text());
      Warning before = byTopic.get(topic);
      now.put(topic, before != null && before.text.equals(warning.text) ? before : warning);
    }
    byTopic = now;
  }

  /** One warning. */
  private static final class Warning {
    final long level;
    final String text;
    final long since = Time.monotonicNow();
    boolean logged;

    Warning(long level, String text) {
      this.level = level;
      this.text = text;
    }
  }
}
