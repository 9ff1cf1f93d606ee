package strew.internal.metrics;

import static org.apache.hadoop.metrics2.lib.Interns.info;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import org.apache.hadoop.metrics2.MetricsCollector;
import org.apache.hadoop.metrics2.MetricsRecordBuilder;
import org.apache.hadoop.metrics2.MetricsSource;
import org.apache.hadoop.metrics2.MetricsSystem;
import org.apache.hadoop.metrics2.lib.DefaultMetricsSystem;

/** Shows the counters to Hadoop's metrics system. There is one for the JVM. */
public final class Metrics implements MetricsSource {
  private static final String NAME = "Strew";

  private static final List<Consumer<MetricsRecordBuilder>> GAUGES = new CopyOnWriteArrayList<>();

  private Metrics() {}

  /** Has this function add its gauges to each reading. Call it once for the JVM. */
  public static void addGauges(Consumer<MetricsRecordBuilder> gauges) {
    GAUGES.add(gauges);
  }

  public static void register() {
    MetricsSystem system = DefaultMetricsSystem.instance();
    if (system.getSource(NAME) == null) {
      system.register(NAME, "Strew block placement", new Metrics());
    }
  }

  @Override
  public void getMetrics(MetricsCollector collector, boolean all) {
    MetricsRecordBuilder record = collector.addRecord(NAME).setContext("dfs");
    for (Counter counter : Counter.values()) {
      record.addCounter(info(counter.metricName, counter.description), counter.value());
    }
    GAUGES.forEach(gauges -> gauges.accept(record));
  }
}
