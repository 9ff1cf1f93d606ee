package strew.internal.hadoop;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.net.InnerNode;
import org.apache.hadoop.net.NetworkTopology;
import org.apache.hadoop.net.Node;
import org.apache.hadoop.net.NodeBase;

/** One walk over a topology. It has no listener, but its counts are cheap to compare. */
public final class TopologyScan {
  /** With more racks than this, one more or less changes what no block owes. */
  private static final int PLENTY_OF_RACKS = 32;

  public final List<DatanodeInfo> nodes = new ArrayList<>();

  private final NetworkTopology topology;
  private final int racks;
  private final int racksInService;

  /** As walked, not as Hadoop counted: a node missed while it moved must show as a difference. */
  private final int leaves;

  /** The deepest part of the location that all nodes share, or null. */
  private InnerNode trunk;

  public TopologyScan(NetworkTopology topology) {
    this.topology = topology;
    racks = topology.getNumOfRacks();
    racksInService = topology.getNumOfNonEmptyRacks();
    Set<Node> seen = Collections.newSetFromMap(new IdentityHashMap<>(topology.getNumOfLeaves()));
    walk(NodeBase.ROOT, true, seen);
    leaves = seen.size();
  }

  /** Whether all the counts are as they were. */
  public boolean holds() {
    return topology.getNumOfLeaves() == leaves && holdsButForNodes();
  }

  /** Whether nodes have come and gone within the same locations, if at all. */
  public boolean holdsButForNodes() {
    return topology.getNumOfRacks() == racks
        && topology.getNumOfNonEmptyRacks() == racksInService
        && !hasBranched();
  }

  /** Whether the racks or zones that a block could use are as they were, or plenty anyway. */
  public boolean holdsForRacks() {
    int now = topology.getNumOfNonEmptyRacks();
    return (now == racksInService || Math.min(now, racksInService) > PLENTY_OF_RACKS)
        && !hasBranched();
  }

  private boolean hasBranched() {
    return trunk != null && trunk.getNumOfLeaves() != topology.getNumOfLeaves();
  }

  // Unlike getLeaves, getDatanodesInRack takes the topology's lock, and works for any inner node.
  private void walk(String path, boolean onTrunk, Set<Node> seen) {
    List<Node> children = topology.getDatanodesInRack(path);
    // Before Hadoop 3.4, this is the answer for a rack that has just lost its last node.
    if (children == null) {
      return;
    }
    for (Node child : children) {
      if (child instanceof InnerNode) {
        boolean only = onTrunk && children.size() == 1;
        if (only) {
          trunk = (InnerNode) child;
        }
        walk(NodeBase.getPath(child), only, seen);
      } else if (seen.add(child) && child instanceof DatanodeInfo) {
        nodes.add((DatanodeInfo) child);
      }
    }
  }
}
