package strew.internal.mirror;

import static java.util.stream.Collectors.toList;
import static org.apache.hadoop.metrics2.lib.Interns.info;

import java.lang.ref.WeakReference;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.server.blockmanagement.FSClusterStats;
import org.apache.hadoop.metrics2.MetricsRecordBuilder;
import org.apache.hadoop.net.NetworkTopology;
import strew.internal.bridge.Native;
import strew.internal.hadoop.BlockMap;
import strew.internal.hadoop.MoverStorages;
import strew.internal.hadoop.SetupException;
import strew.internal.hadoop.TopologyScan;
import strew.internal.metrics.Fallbacks;
import strew.internal.metrics.Metrics;

/**
 * Gives each policy its mirror, and runs the one timer that looks after them all.
 *
 * <p>Each pair of policies that a NameNode builds gets a mirror of its own. So new settings hold
 * from the new policies' first call, and never reach the old ones if the reconfiguration fails.
 *
 * <p>Nothing ever closes a policy. So only policies hold a mirror, and when the last is collected
 * the timer frees Rust's half. The timer's thread ends when it has nothing left to look after.
 */
public final class Mirrors {
  /** Half of the second by which a node's share may lag. */
  private static final long TICK_MILLIS = 500;

  static final ScheduledThreadPoolExecutor TIMER =
      new ScheduledThreadPoolExecutor(1, work -> daemon(work, "Strew mirror"));

  private static final Map<NetworkTopology, TopologyMirrors> BY_TOPOLOGY =
      Collections.synchronizedMap(new WeakHashMap<>());

  private static final Set<Watch> WATCHES = ConcurrentHashMap.newKeySet();

  static {
    TIMER.setKeepAliveTime(4 * TICK_MILLIS, TimeUnit.MILLISECONDS);
    TIMER.allowCoreThreadTimeOut(true);
    Metrics.addGauges(Mirrors::addGauges);
  }

  private Mirrors() {}

  /** The mirrors that a topology has now or later. */
  public static TopologyMirrors of(NetworkTopology topology) {
    return BY_TOPOLOGY.computeIfAbsent(topology, absent -> new TopologyMirrors());
  }

  /**
   * The mirror for a policy that is being initialized.
   *
   * @param stats null unless the policy is a NameNode's own
   * @param topology null when the Balancer only checks the class
   */
  public static Mirror forPolicy(
      Object policy, Configuration conf, FSClusterStats stats, NetworkTopology topology)
      throws SetupException {
    PolicyClasses classes = new PolicyClasses(conf);
    NetworkTopology watched = topology == null ? TopologyScan.emptyTopology() : topology;
    return stats == null
        ? forTool(conf, watched)
        : forNameNode(policy, conf, classes, BlockMap.of(stats), watched);
  }

  static Thread daemon(Runnable work, String name) {
    Thread thread = new Thread(work, name);
    thread.setDaemon(true);
    return thread;
  }

  private static Mirror forNameNode(
      Object policy,
      Configuration conf,
      PolicyClasses classes,
      BlockMap blockMap,
      NetworkTopology topology)
      throws SetupException {
    Map<String, String> keys = StrewConfig.keysOf(conf);
    Mirror newest = of(topology).newest();
    if (newest != null
        && newest.use != null
        && newest.use.admits(policy, conf)
        && newest.config().keys.equals(keys)) {
      return newest;
    }
    Mirror before = of(topology).inForce();
    try (ConfigChange change = ConfigChange.of(keys, before)) {
      NameNodeUse use =
          new NameNodeUse(
              policy, blockMap, conf, classes, change, before == null ? null : before.use);
      Mirror mirror = start(new Mirror(topology, use, null), change, topology);
      Metrics.register();
      return mirror;
    }
  }

  /**
   * For fsck, the Balancer or the Mover. fsck's policies take the NameNode's mirror: after a live
   * switch to Strew, the configuration that they are given has no {@code strew.*} key.
   */
  private static Mirror forTool(Configuration conf, NetworkTopology topology)
      throws SetupException {
    Mirror inForce = of(topology).inForce();
    Mirror known = inForce != null ? inForce : of(topology).newest();
    if (known != null) {
      return known;
    }
    try (ConfigChange change = ConfigChange.of(StrewConfig.keysOf(conf), null)) {
      boolean mover = MoverStorages.isMoverCalling();
      return start(
          new Mirror(topology, null, mover ? MoverStorages.fetch(conf) : null), change, topology);
    }
  }

  private static Mirror start(Mirror mirror, ConfigChange change, NetworkTopology topology)
      throws SetupException {
    try {
      mirror.refresher.apply(change);
    } catch (Native.Refused e) {
      throw new SetupException("Strew cannot start. " + e.getMessage(), e);
    }
    of(topology).add(mirror);
    Watch watch = new Watch(mirror);
    WATCHES.add(watch);
    watch.schedule();
    return mirror;
  }

  /** The gauges are sums, as several NameNodes may share the JVM. */
  private static void addGauges(MetricsRecordBuilder record) {
    List<Mirror> inForce =
        WATCHES.stream()
            .map(watch -> watch.mirror.get())
            .filter(mirror -> mirror != null && mirror.isInForce())
            .collect(toList());
    record.addGauge(
        info("MirrorNodes", "DataNodes in the mirror"),
        inForce.stream().mapToLong(mirror -> mirror.current.get().size()).sum());
    record.addGauge(
        info("MirrorBytes", "Native memory that mirrors hold"),
        WATCHES.stream().mapToLong(watch -> watch.current.get().nativeBytes).sum());
    record.addGauge(
        info("UnmappedNodes", "DataNodes for which the host map has no host"),
        inForce.stream().mapToLong(mirror -> mirror.current.get().unmapped).sum());
    record.addGauge(
        info("HostMapRefused", "1 while the host map's file is not the map in use"),
        inForce.stream().anyMatch(mirror -> mirror.hostMapRefusal() != null) ? 1L : 0L);
  }

  /** Runs the timer for a mirror without keeping it, or its topology, alive. */
  private static final class Watch {
    final WeakReference<Mirror> mirror;

    /** Outlives the mirror, so that its last snapshot can be retired. */
    final AtomicReference<Snapshot> current;

    Watch(Mirror mirror) {
      this.mirror = new WeakReference<>(mirror);
      current = mirror.current;
    }

    void schedule() {
      TIMER.schedule(this::tick, TICK_MILLIS, TimeUnit.MILLISECONDS);
    }

    private void tick() {
      Mirror alive = mirror.get();
      if (alive == null) {
        WATCHES.remove(this);
        current.get().retire();
        return;
      }
      try {
        alive.tick();
      } catch (Throwable fault) {
        Fallbacks.log("looking over the mirror; it tries again shortly", fault);
      } finally {
        schedule();
      }
    }
  }
}
