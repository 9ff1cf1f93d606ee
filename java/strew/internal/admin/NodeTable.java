package strew.internal.admin;

import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeDescriptor;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeStorageInfo;
import org.apache.hadoop.util.Time;
import strew.internal.bridge.ControlRequest;
import strew.internal.bridge.Wire;
import strew.internal.hadoop.BlockMap;
import strew.internal.hadoop.DataNodes;
import strew.internal.hadoop.RunningNameNode;
import strew.internal.hadoop.StorageBlocks;
import strew.internal.mirror.MirroredNode;

/** The DataNodes as one question sees them, dead ones too, and how far each storage is trusted. */
final class NodeTable {
  /** In place of a storage's word: its node was not there when the question began. */
  static final int UNKNOWN = -1;

  /** The same: the data is kept outside HDFS. */
  static final int PROVIDED = -2;

  /** Hadoop's own tolerance when it chooses a replica to delete. */
  private static final int LATE_AFTER_HEARTBEATS = 4;

  /** However fast heartbeats are, a short pause must not make a node late. */
  private static final long LEAST_LATE_MILLIS = 10_000;

  private final RunningNameNode nameNode;
  private final List<DatanodeDescriptor> nodes;
  private final List<MirroredNode> readings = new ArrayList<>();
  private final List<String> states = new ArrayList<>();
  private final Map<DatanodeDescriptor, Integer> places = new IdentityHashMap<>();
  private final Map<DatanodeStorageInfo, Integer> words = new IdentityHashMap<>();
  private final ControlRequest request = new ControlRequest();
  private final long lateAfterMillis;

  private long trust = Wire.TRUST_UNLESS_STALE;
  private long silentAfterMillis;

  /** Reads the nodes, and writes them into a request for this question. */
  NodeTable(RunningNameNode nameNode, long heartbeatMillis, String question) {
    this.nameNode = nameNode;
    silentAfterMillis = nameNode.staleAfterMillis();
    lateAfterMillis = Math.max(LATE_AFTER_HEARTBEATS * heartbeatMillis, LEAST_LATE_MILLIS);
    nodes = nameNode.dataNodes();
    for (DatanodeDescriptor node : nodes) {
      places.put(node, readings.size());
      readings.add(new MirroredNode(node, null));
      states.add(state(node));
    }
    MirroredNode.describeAll(request.text(question), readings);
    nodes.forEach(node -> request.number(adminState(node)).number(BlockMap.isAlive(node) ? 1 : 0));
  }

  ControlRequest beginRequest() {
    return request;
  }

  DatanodeDescriptor node(int place) {
    return nodes.get(place);
  }

  /** Sets one of the wire's {@code TRUST_} rules, and waits for heartbeats if it says so. */
  void trust(long rule, Runnable whileWaiting) throws InterruptedException {
    trust = rule;
    if (rule != Wire.TRUST_UNLESS_STALE) {
      silentAfterMillis = Math.min(silentAfterMillis, lateAfterMillis);
    }
    long asked = Time.monotonicNow();
    for (DatanodeDescriptor node : nodes) {
      // A node that has just been switched off looks alive. It turns late here instead.
      while (rule == Wire.TRUST_AFTER_HEARTBEAT
          && DataNodes.lastHeartbeat(node) <= asked
          && !isSilent(node)) {
        whileWaiting.run();
        Thread.sleep(20);
      }
    }
  }

  /** A replica's word, without its piece and its own faults. */
  int word(DatanodeStorageInfo storage) {
    Integer word = words.get(storage);
    if (word == null) {
      word = read(storage);
      words.put(storage, word);
    }
    return word;
  }

  /** Whether no node has joined, moved or changed state, and each trusted storage still is. */
  boolean stillHolds() {
    for (int place = 0; place < nodes.size(); place++) {
      DatanodeDescriptor node = nodes.get(place);
      if (!readings.get(place).matches(node) || !states.get(place).equals(state(node))) {
        return false;
      }
    }
    return places.keySet().containsAll(nameNode.dataNodes())
        && words.entrySet().stream()
            .filter(entry -> entry.getValue() >> Wire.COPY_STATE_SHIFT == Wire.COPY_LIVE)
            .allMatch(entry -> read(entry.getKey()) == entry.getValue());
  }

  private int read(DatanodeStorageInfo storage) {
    Integer place = places.get(DataNodes.nodeOf(storage));
    if (DataNodes.isProvided(DataNodes.typeOf(storage))) {
      return PROVIDED;
    } else if (place == null) {
      return UNKNOWN;
    }
    int state = Wire.COPY_LIVE;
    if (!DataNodes.isWorking(storage)) {
      state = Wire.COPY_CORRUPT;
    } else if (isSilent(nodes.get(place))
        || trust != Wire.TRUST_UNLESS_STALE && !StorageBlocks.hasReported(storage)) {
      state = Wire.COPY_STALE;
    }
    int type = DataNodes.typeOf(storage).ordinal();
    return place | type << Wire.COPY_TYPE_SHIFT | state << Wire.COPY_STATE_SHIFT;
  }

  private boolean isSilent(DatanodeDescriptor node) {
    return !BlockMap.isAlive(node)
        || Time.monotonicNow() - DataNodes.lastHeartbeat(node) >= silentAfterMillis;
  }

  private static String state(DatanodeDescriptor node) {
    return adminState(node) + " " + BlockMap.isAlive(node);
  }

  /** By name, since old releases lack some. */
  private static int adminState(DatanodeInfo node) {
    switch (node.getAdminState().name()) {
      case "NORMAL":
        return Wire.ADMIN_STATE_NORMAL;
      case "DECOMMISSION_INPROGRESS":
        return Wire.ADMIN_STATE_DECOMMISSION_INPROGRESS;
      case "ENTERING_MAINTENANCE":
        return Wire.ADMIN_STATE_ENTERING_MAINTENANCE;
      case "IN_MAINTENANCE":
        return Wire.ADMIN_STATE_IN_MAINTENANCE;
      default:
        return Wire.ADMIN_STATE_DECOMMISSIONED;
    }
  }
}
