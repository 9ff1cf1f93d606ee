package strew.robustness;

import java.util.Map;
import java.util.TreeMap;
import org.apache.hadoop.metrics2.AbstractMetric;
import org.apache.hadoop.metrics2.impl.MetricsCollectorImpl;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;
import org.junit.jupiter.api.function.Executable;

/** Strew's metrics, as Hadoop's metrics system collects them. */
final class Readings {
  private Readings() {}

  static Map<String, Long> all() {
    MetricsCollectorImpl collector = new MetricsCollectorImpl();
    DefaultMetricsSystem.instance().getSource("Strew").getMetrics(collector, true);
    Map<String, Long> readings = new TreeMap<>();
    for (AbstractMetric metric : collector.getRecords().get(0).metrics()) {
      readings.put(metric.name(), metric.value().longValue());
    }
    return readings;
  }

  static long of(String name) {
    return all().get(name);
  }

  /** By how much the step changes each metric with this prefix, if it does. */
  static Map<String, Long> changes(String prefix, Executable step) throws Throwable {
    Map<String, Long> before = all();
    step.execute();
    Map<String, Long> changes = all();
    changes.replaceAll((name, value) -> value - before.get(name));
    changes.entrySet().removeIf(it -> it.getValue() == 0 || !it.getKey().startsWith(prefix));
    return changes;
  }
}
