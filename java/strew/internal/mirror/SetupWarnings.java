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

  private Map<Long, Advice> byTopic = new HashMap<>();
  private long askedAbout;

  void consider(Snapshot snapshot, boolean stockErasureCoding) {
    if (snapshot.id != askedAbout) {
      try {
        update(
            Native.ask(
                Wire.ADVISE, snapshot.id, new ControlRequest().number(stockErasureCoding ? 1 : 0)));
      } catch (Native.Retired e) {
        return;
      }
      askedAbout = snapshot.id;
    }
    for (Advice advice : byTopic.values()) {
      if (!advice.logged && Time.monotonicNow() - advice.since >= LASTING_MILLIS) {
        Native.log(advice.level, advice.text);
        advice.logged = true;
      }
    }
  }

  private void update(ControlResponse answer) {
    Map<Long, Advice> now = new HashMap<>();
    for (long count = answer.number(); count > 0; count--) {
      long topic = answer.number();
      Advice advice = new Advice(answer.number(), answer.text());
      Advice before = byTopic.get(topic);
      now.put(topic, before != null && before.text.equals(advice.text) ? before : advice);
    }
    byTopic = now;
  }

  /** One warning. */
  private static final class Advice {
    final long level;
    final String text;
    final long since = Time.monotonicNow();
    boolean logged;

    Advice(long level, String text) {
      this.level = level;
      this.text = text;
    }
  }
}
