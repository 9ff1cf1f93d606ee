package strew.internal.hadoop;

import java.lang.invoke.MethodHandle;
import java.util.List;
import org.apache.hadoop.net.NetworkTopology;
import org.apache.hadoop.net.Node;

/** Reads the parts of Hadoop's topology that differ between releases. */
public final class Topologies {
  /** A public interface, or in Hadoop 2.7 a package-private class. */
  private static final String INNER_NODE =
      Internals.has("net.InnerNode") ? "net.InnerNode" : "net.NetworkTopology$InnerNode";

  private static final Class<?> INNER_NODE_TYPE = Internals.type(INNER_NODE).get();
  private static final MethodHandle LEAVES = Internals.required(INNER_NODE + "#getNumOfLeaves");
  private static final MethodHandle CHILDREN = Internals.required(INNER_NODE + "#getChildren");

  private Topologies() {}

  /**
   * The racks with a node that is not decommissioning, or all racks if Hadoop does not count them.
   */
  public static int racksInService(NetworkTopology topology) {
    return HadoopCompat.HAS_RACKS_IN_SERVICE
        ? topology.getNumOfNonEmptyRacks()
        : topology.getNumOfRacks();
  }

  /** Whether this is a part of a network location, such as a rack, and not a machine. */
  public static boolean isInner(Node node) {
    return INNER_NODE_TYPE.isInstance(node);
  }

  /** An inner node's own list of children, which may be read only under the topology's lock. */
  @SuppressWarnings("unchecked")
  static List<Node> childrenOf(Node inner) {
    return (List<Node>) Internals.call(CHILDREN, inner);
  }

  /** The number of machines under an inner node. */
  public static int leavesUnder(Node inner) {
    return (int) Internals.call(LEAVES, inner);
  }
}
