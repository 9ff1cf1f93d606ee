package strew.internal.mirror;

import static java.util.stream.Collectors.toList;
import static org.apache.hadoop.metrics2.lib.Interns.info;

import java.lang.ref.WeakReference;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.metrics2.MetricsRecordBuilder;
import org.apache.hadoop.net.NetworkTopology;
import strew.internal.hadoop.SetupException;
import strew.internal.metrics.Fallbacks;
import strew.internal.metrics.Metrics;

/**
 * Finds each topology's mirror, and runs the one timer that looks after them all.
 *
 * <p>Nothing ever closes a policy. So only policies hold a mirror, and when the last is collected
 * the timer frees Rust's half. The timer's thread ends when it has nothing left to look after.
 */
public final class Mirrors {
  /** Half of the second by which a node's share may lag. */
  private static final long TICK_MILLIS = 500;

  private static final Map<NetworkTopology, Watch> WATCHES = new WeakHashMap<>();

  /** For the metrics, which must not wait while a host map is read. */
  private static final Set<AtomicReference<Snapshot>> WATCHED = ConcurrentHashMap.newKeySet();

  private static final ScheduledThreadPoolExecutor TIMER =
      new ScheduledThreadPoolExecutor(1, Mirrors::timerThread);

  static {
    TIMER.setKeepAliveTime(4 * TICK_MILLIS, TimeUnit.MILLISECONDS);
    TIMER.allowCoreThreadTimeOut(true);
    Metrics.addGauges(Mirrors::addGauges);
  }

  private Mirrors() {}

  /**
   * The mirror for a policy that is being initialized.
   *
   * @param topology null when the Balancer only checks the class
   * @param live whether the policy is a NameNode's own. Its settings then replace the mirror's. Any
   *     other adopts them: after a live switch, fsck's configuration has no {@code strew.*} key.
   */
  public static synchronized Mirror of(Configuration conf, NetworkTopology topology, boolean live)
      throws SetupException {
    Watch watch = WATCHES.get(topology);
    Mirror mirror = watch == null ? null : watch.mirror.get();
    if (mirror == null) {
      NetworkTopology watched = topology == null ? new NetworkTopology() : topology;
      mirror = new Mirror(watched);
      mirror.refresher.configure(conf, live);
      watch = new Watch(mirror);
      WATCHES.put(watched, watch);
      WATCHED.add(mirror.current);
      watch.schedule(mirror.current);
    } else if (live) {
      mirror.refresher.configure(conf, true);
    }
    if (live) {
      Metrics.register();
    }
    return mirror;
  }

  /** The gauges are sums, as several NameNodes may share the JVM. */
  private static void addGauges(MetricsRecordBuilder record) {
    List<Snapshot> all = WATCHED.stream().map(AtomicReference::get).collect(toList());
    record.addGauge(
        info("MirrorNodes", "DataNodes in the mirror"),
        all.stream().mapToLong(Snapshot::size).sum());
    record.addGauge(
        info("MirrorBytes", "Native memory that the mirror holds"),
        all.stream().mapToLong(snapshot -> snapshot.nativeBytes).sum());
    record.addGauge(
        info("UnmappedNodes", "DataNodes for which the host map has no host"),
        all.stream().mapToLong(snapshot -> snapshot.unmapped).sum());
  }

  private static Thread timerThread(Runnable work) {
    Thread thread = new Thread(work, "Strew mirror");
    thread.setDaemon(true);
    return thread;
  }

  /** Refers to a mirror without keeping it, or its topology, alive. */
  private static final class Watch {
    final WeakReference<Mirror> mirror;

    Watch(Mirror mirror) {
      this.mirror = new WeakReference<>(mirror);
    }

    void schedule(AtomicReference<Snapshot> current) {
      TIMER.schedule(() -> tick(current), TICK_MILLIS, TimeUnit.MILLISECONDS);
    }

    private void tick(AtomicReference<Snapshot> current) {
      Mirror alive = mirror.get();
      if (alive == null) {
        WATCHED.remove(current);
        current.get().retire();
        return;
      }
      try {
        alive.refresher.tick();
      } catch (Throwable fault) {
        Fallbacks.log("looking over the mirror; it tries again shortly", fault);
      } finally {
        schedule(current);
      }
    }
  }
}
