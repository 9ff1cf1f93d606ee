package strew.internal.mirror;

import static java.util.Collections.emptyList;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.util.Time;
import strew.internal.bridge.Wire;
import strew.internal.hadoop.DataNodes;

/**
 * Watches for nodes that have become usable since a snapshot was built, and says whether one could
 * improve a result. Rust's reply tells what such a node would have to offer.
 *
 * <p>On some clusters every result could be improved, as on one with two upgrade domains. So this
 * must be cheap, and must not call for a rebuild whenever a node comes or goes.
 */
final class LateNodes {
  private static final MirroredNode[] NONE = {};

  private final Snapshot snapshot;
  private final Set<String> upgradeDomains;
  private final MirroredNode[] withoutStorage;
  private final OutOfService[] outOfService;
  private volatile Arrivals arrivals;

  /** For each storage type, the nodes that Rust has it for. */
  private final MirroredNode[][] byType = new MirroredNode[DataNodes.STORAGE_TYPES][];

  /** On a small cluster, every node and its upgrade domain. */
  private final DatanodeInfo[] watched;

  private final String[] watchedDomains;

  /** The times of their heartbeats added up, as of when they were last all found current. */
  private volatile long checkedHeartbeats = -1;

  LateNodes(Snapshot snapshot, List<MirroredNode> nodes) {
    this.snapshot = snapshot;
    upgradeDomains =
        nodes.stream().map(entry -> entry.upgradeDomain).filter(Objects::nonNull).collect(toSet());
    withoutStorage = nodes.stream().filter(MirroredNode::hadNoStorage).toArray(MirroredNode[]::new);
    outOfService =
        nodes.stream()
            .filter(entry -> entry.state != DataNodes.AdminState.NORMAL)
            .collect(groupingBy(entry -> Arrays.<Object>asList(entry.state, entry.types())))
            .values()
            .stream()
            .map(OutOfService::new)
            .toArray(OutOfService[]::new);
    Arrays.setAll(
        byType,
        type ->
            nodes.stream()
                .filter(it -> (it.types() >> type & 1) != 0)
                .toArray(MirroredNode[]::new));
    List<MirroredNode> few = nodes.size() > Snapshot.SMALL_CLUSTER ? emptyList() : nodes;
    watched = few.stream().map(entry -> entry.node).toArray(DatanodeInfo[]::new);
    watchedDomains = few.stream().map(entry -> entry.upgradeDomain).toArray(String[]::new);
  }

  /** Whether one that had no working storage has changed. */
  boolean someHaveReported() {
    return !MirroredNode.allCurrent(withoutStorage);
  }

  /**
   * @param reply Rust's reply, which asks for a recheck
   * @param changes the topology's present count of changes
   */
  boolean couldImprove(long reply, long changes) {
    int types = (int) (reply >> Wire.REPLY_TYPES_SHIFT) & Wire.REPLY_TYPES;
    if ((reply & Wire.REPLY_SHORT) != 0) {
      // That can fail a write, so no change may be left to the timer.
      return !snapshotHasAllNodesWith(types);
    }
    boolean needsNewDomain = (reply & Wire.REPLY_NEEDS_UPGRADE_DOMAIN) != 0;
    if (watched.length > 0 && someWatchedHaveChanged()) {
      return true;
    }
    for (MirroredNode arrival : arrivalsAt(changes)) {
      int offered = arrival.disks().types;
      if (needsNewDomain
          ? !upgradeDomains.contains(DataNodes.upgradeDomain(arrival.node))
          : offered == 0 || (offered & types) != 0) {
        return true;
      }
    }
    if (needsNewDomain) {
      return false;
    }
    for (OutOfService group : outOfService) {
      // A node in maintenance counts towards Safe already, so it can only help as a target.
      boolean matters =
          group.state == DataNodes.AdminState.DECOMMISSIONING
              || (reply & Wire.REPLY_LACKED_TARGETS) != 0;
      if (matters && (group.types == 0 || (group.types & types) != 0) && group.someHaveChanged()) {
        return true;
      }
    }
    return someHaveReported();
  }

  /** The nodes in the topology that the snapshot lacks, or has in another place. */
  MirroredNode[] arrivalsAt(long changes) {
    if (changes <= snapshot.checkedAt) {
      return NONE;
    }
    Arrivals known = arrivals;
    if (known == null || known.changes != changes) {
      known = new Arrivals(changes, snapshot);
      arrivals = known;
    }
    return known.nodes;
  }

  /** Whether its nodes of these types are all current, and Hadoop counts no others. */
  private boolean snapshotHasAllNodesWith(int types) {
    for (int type = 0; type < byType.length; type++) {
      if ((types >> type & 1) != 0
          && (snapshot.scan.nodesWith(DataNodes.storageType(type)) != byType[type].length
              || !MirroredNode.allCurrent(byType[type]))) {
        return false;
      }
    }
    return true;
  }

  /** Finds new upgrade domains, and new storage types, which only a heartbeat can bring. */
  private boolean someWatchedHaveChanged() {
    long heartbeats = 0;
    boolean sameDomains = true;
    for (int i = 0; i < watched.length; i++) {
      heartbeats += DataNodes.lastHeartbeat(watched[i]);
      sameDomains &= DataNodes.upgradeDomain(watched[i]) == watchedDomains[i];
    }
    if (sameDomains && heartbeats == checkedHeartbeats) {
      return false;
    }
    long now = Time.monotonicNow();
    boolean current = snapshot.allNodesAreCurrent();
    // A second heartbeat within the same millisecond would go unnoticed.
    if (current && Arrays.stream(watched).allMatch(node -> DataNodes.lastHeartbeat(node) != now)) {
      checkedHeartbeats = heartbeats;
    }
    return !current;
  }

  /** What one walk over the topology found. */
  private static final class Arrivals {
    final long changes;
    final MirroredNode[] nodes;

    Arrivals(long changes, Snapshot snapshot) {
      this.changes = changes;
      // A join counts as two changes, and one more may be under way.
      nodes =
          snapshot.scan.mayHaveJoined(Math.max(0, changes - snapshot.checkedAt) / 2 + 1).stream()
              .filter(node -> !snapshot.has(node))
              .map(node -> new MirroredNode(node, null))
              .toArray(MirroredNode[]::new);
    }
  }

  /** Nodes that had one admin state and the same storage types. */
  private static final class OutOfService {
    final DataNodes.AdminState state;
    final int types;
    final DatanodeInfo[] nodes;

    OutOfService(List<MirroredNode> entries) {
      state = entries.get(0).state;
      types = entries.get(0).types();
      nodes = entries.stream().map(entry -> entry.node).toArray(DatanodeInfo[]::new);
    }

    boolean someHaveChanged() {
      for (DatanodeInfo node : nodes) {
        if (DataNodes.adminState(node) != state) {
          return true;
        }
      }
      return false;
    }
  }
}
