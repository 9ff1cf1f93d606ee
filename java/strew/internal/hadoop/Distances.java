package strew.internal.hadoop;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import org.apache.hadoop.net.NetworkTopology;
import org.apache.hadoop.net.Node;

/** Hadoop's own measures of how far a replica is from a reader. Zero is the reader's own node. */
public final class Distances {
  /** The most for two machines in one network location. */
  public static final int SAME_LOCATION = 2;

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
    // Hadoop 2.7 has a coarser measure.
    if (BY_LOCATION != null) {
      int steps =
          byLocation
              ? betweenLocations(reader.getNetworkLocation(), replica.getNetworkLocation())
              : inTree(reader, replica);
      // In the reader's own location, the replica may be on its node. Hadoop tells that quickly.
      if (steps > SAME_LOCATION) {
        return steps;
      }
    }
    try {
      return byLocation
          ? (int) BY_LOCATION.invokeExact(reader, replica)
          : (int) IN_TREE.invokeExact(topology, reader, replica);
    } catch (Throwable e) {
      throw Internals.undeclared(e);
    }
  }

  // inTree and betweenLocations give Hadoop's answer for two different machines in the usual cases,
  // and
  // otherwise zero. Hadoop builds or splits a path for each step, which is most of its sort's time.

  private static int inTree(Node reader, Node replica) {
    Node from = reader.getParent();
    Node to = replica.getParent();
    for (int steps = 2; from != null && to != null; steps += 2) {
      if (from == to) {
        return steps;
      }
      from = from.getParent();
      to = to.getParent();
    }
    return 0;
  }

  private static int betweenLocations(String from, String to) {
    if (!isPlain(from) || !isPlain(to)) {
      return 0;
    }
    int same = 0;
    while (same < from.length() && same < to.length() && from.charAt(same) == to.charAt(same)) {
      same++;
    }
    // Where the first part that differs starts.
    int start = endsPart(from, same) && endsPart(to, same) ? same : from.lastIndexOf('/', same - 1);
    return 2 + partsFrom(from, start) + partsFrom(to, start);
  }

  private static boolean isPlain(String location) {
    return location != null && location.startsWith("/") && !location.endsWith("/");
  }

  private static boolean endsPart(String location, int at) {
    return at == location.length() || location.charAt(at) == '/';
  }

  private static int partsFrom(String location, int start) {
    int parts = 0;
    for (int at = start; at < location.length(); at++) {
      parts += location.charAt(at) == '/' ? 1 : 0;
    }
    return parts;
  }
}
