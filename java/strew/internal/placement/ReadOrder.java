package strew.internal.placement;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import org.apache.hadoop.net.NetworkTopology;
import org.apache.hadoop.net.Node;
import strew.internal.bridge.Native;
import strew.internal.hadoop.Distances;
import strew.internal.metrics.Fallbacks;
import strew.internal.mirror.Host;
import strew.internal.mirror.Mirror;
import strew.internal.mirror.Mirrors;
import strew.internal.mirror.TopologyMirrors;

/**
 * Orders a block's replicas for a reader: its own node, then its host, then by Hadoop's distance.
 * This runs for each block that is opened, so it takes no lock and does not call Rust once it knows
 * the reader.
 */
public final class ReadOrder {
  private final NetworkTopology topology;
  private final TopologyMirrors mirrors;

  /** Sorts for this topology, whenever one of Strew's policies is in force on it. */
  public ReadOrder(NetworkTopology topology) {
    this.topology = topology;
    mirrors = Mirrors.of(topology);
  }

  /**
   * Sorts the first {@code active} replicas. Hadoop has put stale, slow and retiring ones after
   * them.
   *
   * @param byLocation whether the reader is outside the topology
   * @param breakTies Hadoop's sort of equally near replicas by load or storage type, or null
   * @return false if the caller must sort them as stock does
   */
  public <T extends Node> boolean sort(
      Node reader, T[] replicas, int active, boolean byLocation, Consumer<List<T>> breakTies) {
    try {
      Mirror mirror = mirrors.inForce();
      if (mirror == null || reader == null) {
        return false;
      }
      sort(reader, hostOf(reader, mirror), replicas, active, byLocation, breakTies);
      return true;
    } catch (Throwable fault) {
      Fallbacks.report("a block's replicas are read in stock's order", fault);
      return false;
    }
  }

  private <T extends Node> void sort(
      Node reader,
      Host host,
      T[] replicas,
      int active,
      boolean byLocation,
      Consumer<List<T>> breakTies) {
    // A shuffle and then a stable sort, so that equal replicas share the reads.
    for (int i = active - 1; i > 0; i--) {
      int other = ThreadLocalRandom.current().nextInt(i + 1);
      T replica = replicas[i];
      replicas[i] = replicas[other];
      replicas[other] = replica;
    }
    long[] ranks = new long[active];
    for (int i = 0; i < active; i++) {
      T replica = replicas[i];
      long distance = Distances.of(topology, reader, replica, byLocation);
      // A DataNode's host lies within its location, unless it is split. That saves a cache miss.
      boolean near = byLocation || distance <= Distances.SAME_LOCATION || host.isSplit;
      long rank = distance == 0 ? 0 : near && host.runs(replica) ? 1 : 1 + distance;
      int at = i;
      for (; at > 0 && ranks[at - 1] > rank; at--) {
        ranks[at] = ranks[at - 1];
        replicas[at] = replicas[at - 1];
      }
      ranks[at] = rank;
      replicas[at] = replica;
    }
    for (int from = 0, to = 1; breakTies != null && from < active; to++) {
      if (to == active || ranks[to] != ranks[from]) {
        if (to - from > 1) {
          breakTies.accept(Arrays.asList(replicas).subList(from, to));
        }
        from = to;
      }
    }
  }

  private static Host hostOf(Node reader, Mirror mirror) {
    for (int attempt = 1; ; attempt = Mirror.after(attempt)) {
      try {
        return mirror.current.get().hostOf(reader);
      } catch (Native.Retired e) {
        continue;
      }
    }
  }
}
