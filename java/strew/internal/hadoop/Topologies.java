package strew.internal.hadoop;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodType;
import java.util.List;
import java.util.Objects;
import org.apache.hadoop.fs.StorageType;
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

  /** Except on old releases, the NameNode's topology counts its nodes by storage type. */
  private static final String TYPED_NODE = "hdfs.net.DFSTopologyNodeImpl";

  private static final String COUNT = TYPED_NODE + "#getSubtreeStorageCount";
  private static final Class<?> TYPED_NODE_TYPE =
      Internals.has(COUNT) ? Internals.type(TYPED_NODE).get() : Void.class;
  private static final MethodHandle NODES_WITH_TYPE =
      Internals.handle(MethodType.genericMethodType(2), COUNT);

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

  /** Whether two machines have the same network location. A common parent saves reading it. */
  public static boolean shareLocation(Node one, Node other) {
    return one.getParent() != null && one.getParent() == other.getParent()
        || Objects.equals(one.getNetworkLocation(), other.getNetworkLocation());
  }

  /** An inner node's own list of children, which may be read only under the topology's lock. */
  @SuppressWarnings("unchecked")
  static List<Node> childrenOf(Node inner) {
    return (List<Node>) Internals.call(CHILDREN, inner);
  }

  /**
   * The number of machines under an inner node that have a storage of this type, working or not; or
   * -1 if the topology does not count them. The caller holds the topology's lock.
   */
  static int leavesWith(Node inner, StorageType type) {
    if (!TYPED_NODE_TYPE.isInstance(inner)) {
      return -1;
    }
    // A heartbeat changes the counts under this monitor alone.
    synchronized (inner) {
      return (int) Internals.call(NODES_WITH_TYPE, inner, type);
    }
  }

  /** The number of machines under an inner node. */
  public static int leavesUnder(Node inner) {
    return (int) Internals.call(LEAVES, inner);
  }
}
