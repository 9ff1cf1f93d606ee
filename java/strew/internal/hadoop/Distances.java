package strew.internal.hadoop;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import org.apache.hadoop.net.NetworkTopology;
import org.apache.hadoop.net.Node;

/** Hadoop's own measures of how far a replica is from a reader. Zero is the reader's own node. */
public final class Distances {
  private static final MethodHandle IN_TREE =
      Internals.handle(
          methodType(int.class, NetworkTopology.class, Node.class, Node.class),
          "net.NetworkTopology#getWeight");

  /** Not in Hadoop 2.7, which never sorts by it. */
  private static final MethodHandle BY_LOCATION =
      Internals.handle(
          methodType(int.class, Node.class, Node.class),
          "net.NetworkTopology#getWeightUsingNetworkLocation");

  private Distances() {}

  /**
   * The distance by which Hadoop sorts.
   *
   * @param byLocation whether the reader is outside the topology, so that its location counts
   */
  public static int of(NetworkTopology topology, Node reader, Node replica, boolean byLocation) {
    try {
      return byLocation
          ? (int) BY_LOCATION.invokeExact(reader, replica)
          : (int) IN_TREE.invokeExact(topology, reader, replica);
    } catch (Throwable e) {
      throw Internals.undeclared(e);
    }
  }
}
