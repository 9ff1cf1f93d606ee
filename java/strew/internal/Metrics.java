package strew.internal;

import static org.apache.hadoop.metrics2.lib.Interns.info;

import java.util.List;
import java.util.Locale;
import org.apache.hadoop.metrics2.MetricsCollector;
import org.apache.hadoop.metrics2.MetricsRecordBuilder;
import org.apache.hadoop.metrics2.MetricsSource;
import org.apache.hadoop.metrics2.MetricsSystem;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;

/** Shows the counters to Hadoop's metrics system. There is one for the JVM. */
final class Metrics implements MetricsSource {
  private static final String NAME = "Strew";

  private Metrics() {}

  static void register() {
    MetricsSystem system = DefaultMetricsSystem.instance();
    if (system.getSource(NAME) == null) {
      system.register(NAME, "Strew block placement", new Metrics());
    }
  }

  @Override
  public void getMetrics(MetricsCollector collector, boolean all) {
    MetricsRecordBuilder record = collector.addRecord(NAME).setContext("dfs");
    for (Counter counter : Counter.values()) {
      record.addCounter(info(camelCase(counter.name()), counter.description), counter.value());
    }
    List<Snapshot> mirrors = Mirrors.snapshots();
    record.addGauge(
        info("MirrorNodes", "DataNodes in the mirror"),
        mirrors.stream().mapToLong(Snapshot::size).sum());
    record.addGauge(
        info("MirrorBytes", "Native memory that the mirror holds"),
        mirrors.stream().mapToLong(mirror -> mirror.nativeBytes).sum());
    record.addGauge(
        info("UnmappedNodes", "DataNodes for which the host map has no host"),
        mirrors.stream().mapToLong(mirror -> mirror.unmapped).sum());
  }

  private static String camelCase(String name) {
    StringBuilder text = new StringBuilder();
    for (String word : name.split("_")) {
      text.append(word.charAt(0)).append(word.substring(1).toLowerCase(Locale.ROOT));
    }
    return text.toString();
  }
}
