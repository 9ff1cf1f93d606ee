package strew.internal.hadoop;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.Lock;
import java.util.function.BiConsumer;
import org.apache.hadoop.fs.StorageType;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.net.NetworkTopology;
import org.apache.hadoop.net.Node;
import org.apache.hadoop.net.NodeBase;

/** The nodes that one walk over a topology found, and the topology's counts at that time. */
public final class TopologyScan {
  public final List<DatanodeInfo> nodes = new ArrayList<>();

  private final NetworkTopology topology;
  private final Lock lock;
  private final Map<Node, Object[]> byRack = new IdentityHashMap<>();
  private final int racks;
  private final int racksInService;
  private final int leaves;

  /** The deepest part of the location that all nodes share, or null. */
  private final Node shared;

  /** Walks the topology, under its read lock. */
  public TopologyScan(NetworkTopology topology, Lock lock) {
    this.topology = topology;
    this.lock = lock;
    List<Object[]> inOrder = new ArrayList<>();
    lock.lock();
    try {
      racks = topology.getNumOfRacks();
      racksInService = Topologies.racksInService(topology);
      leaves = topology.getNumOfLeaves();
      shared =
          walk(
              topology.getNode(NodeBase.ROOT),
              (rack, members) -> {
                byRack.put(rack, members);
                inOrder.add(members);
              });
    } finally {
      lock.unlock();
    }
    inOrder.forEach(members -> addDataNodes(members, 0, nodes));
  }

  /** A topology without nodes, for a caller that has none. */
  public static NetworkTopology emptyTopology() {
    return new NetworkTopology();
  }

  /**
   * Every node that has joined or moved since this scan, and some others, without reading them all.
   * A node that joins goes to the end of its rack's list. So where a list is as it was, only its
   * last few nodes can have left and come back.
   *
   * @param most how many nodes can have joined
   */
  public List<DatanodeInfo> mayHaveJoined(long most) {
    List<DatanodeInfo> found = new ArrayList<>();
    lock.lock();
    try {
      walk(
          topology.getNode(NodeBase.ROOT),
          (rack, members) -> {
            boolean same = Arrays.equals(members, byRack.get(rack));
            addDataNodes(members, same ? (int) Math.max(0, members.length - most) : 0, found);
          });
    } finally {
      lock.unlock();
    }
    return found;
  }

  /** How many nodes now have a storage of this type, working or not; or -1 if that is not known. */
  public int nodesWith(StorageType type) {
    lock.lock();
    try {
      return Topologies.leavesWith(topology.getNode(NodeBase.ROOT), type);
    } finally {
      lock.unlock();
    }
  }

  /** Whether all the counts are as they were. */
  public boolean holds() {
    return topology.getNumOfLeaves() == leaves && holdsButForNodes();
  }

  /** Whether nodes have come and gone within the same locations, if at all. */
  public boolean holdsButForNodes() {
    return topology.getNumOfRacks() == racks
        && Topologies.racksInService(topology) == racksInService
        && (shared == null || Topologies.leavesUnder(shared) == topology.getNumOfLeaves());
  }

  /** Visits each rack. Returns the deepest inner node below this one that has them all, or null. */
  private static Node walk(Node inner, BiConsumer<Node, Object[]> visit) {
    List<Node> children = Topologies.childrenOf(inner);
    if (children.isEmpty() || !Topologies.isInner(children.get(0))) {
      visit.accept(inner, children.toArray());
      return null;
    }
    Node below = null;
    for (Node child : children) {
      below = walk(child, visit);
    }
    return children.size() > 1 ? null : below == null ? children.get(0) : below;
  }

  private static void addDataNodes(Object[] members, int from, List<DatanodeInfo> nodes) {
    for (int i = from; i < members.length; i++) {
      if (members[i] instanceof DatanodeInfo) {
        nodes.add((DatanodeInfo) members[i]);
      }
    }
  }
}
