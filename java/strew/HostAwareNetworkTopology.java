package strew;

import java.util.List;
import java.util.function.Consumer;
import org.apache.hadoop.net.NetworkTopology;
import org.apache.hadoop.net.Node;
import strew.internal.placement.ReadOrder;

/**
 * Orders reads as {@link HostAwareTopology} does, for a NameNode that uses Hadoop's plain topology:
 * Hadoop 2.7, which has no other, or a later release with {@code dfs.use.dfs.network.topology} off.
 *
 * <p>Set it as {@code net.topology.impl}.
 */
public final class HostAwareNetworkTopology extends NetworkTopology {
  private final ReadOrder order = new ReadOrder(this);

  /** Hadoop calls this. */
  public HostAwareNetworkTopology() {}

  // Hadoop calls the forms with four parameters from 3.3 on, and those with three before that.

  @Override
  public void sortByDistance(Node reader, Node[] nodes, int active) {
    if (!order.sort(reader, nodes, active, false, null)) {
      super.sortByDistance(reader, nodes, active);
    }
  }

  @Override
  public <T extends Node> void sortByDistance(
      Node reader, T[] nodes, int active, Consumer<List<T>> breakTies) {
    if (!order.sort(reader, nodes, active, false, breakTies)) {
      super.sortByDistance(reader, nodes, active, breakTies);
    }
  }

  @Override
  public void sortByDistanceUsingNetworkLocation(Node reader, Node[] nodes, int active) {
    if (!order.sort(reader, nodes, active, true, null)) {
      super.sortByDistanceUsingNetworkLocation(reader, nodes, active);
    }
  }

  @Override
  public <T extends Node> void sortByDistanceUsingNetworkLocation(
      Node reader, T[] nodes, int active, Consumer<List<T>> breakTies) {
    if (!order.sort(reader, nodes, active, true, breakTies)) {
      super.sortByDistanceUsingNetworkLocation(reader, nodes, active, breakTies);
    }
  }
}
