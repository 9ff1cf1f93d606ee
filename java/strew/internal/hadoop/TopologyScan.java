package strew.internal.hadoop;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.net.NetworkTopology;
import org.apache.hadoop.net.Node;
import org.apache.hadoop.net.NodeBase;

/** The nodes that one walk over a topology found, and the topology's counts at that time. */
public final class TopologyScan {
  public final List<DatanodeInfo> nodes = new ArrayList<>();

  private final NetworkTopology topology;
  private final int racks;
  private final int racksInService;

  /** As walked, not as Hadoop counted: a node missed while it moved must show as a difference. */
  private final int leaves;

  /** The deepest part of the location that all nodes share, or null. */
  private Node shared;

  /** Walks the topology. */
  public TopologyScan(NetworkTopology topology) {
    this.topology = topology;
    racks = topology.getNumOfRacks();
    racksInService = Topologies.racksInService(topology);
    Set<Node> seen = Collections.newSetFromMap(new IdentityHashMap<>(topology.getNumOfLeaves()));
    walk(NodeBase.ROOT, true, seen);
    leaves = seen.size();
  }

  /** A topology without nodes, for a caller that has none. */
  public static NetworkTopology emptyTopology() {
    return new NetworkTopology();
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

  // Unlike getLeaves, getDatanodesInRack takes the topology's lock, and works for any inner node.
  private void walk(String path, boolean allShareIt, Set<Node> seen) {
    List<Node> children = topology.getDatanodesInRack(path);
    // Before Hadoop 3.4, this is the answer for a rack that has just lost its last node.
    if (children == null) {
      return;
    }
    for (Node child : children) {
      if (Topologies.isInner(child)) {
        boolean only = allShareIt && children.size() == 1;
        if (only) {
          shared = child;
        }
        walk(NodeBase.getPath(child), only, seen);
      } else if (seen.add(child) && child instanceof DatanodeInfo) {
        nodes.add((DatanodeInfo) child);
      }
    }
  }
}
