package strew;

import java.util.List;
import java.util.function.Consumer;
import org.apache.hadoop.hdfs.net.DFSNetworkTopology;
import org.apache.hadoop.net.Node;
import strew.internal.placement.ReadOrder;

/**
 * Hadoop's default topology, but it sends a reader to a replica on its own host first. Hosts come
 * from the Strew policy that is in force. Without one, the order is stock's.
 *
 * <p>Set it as {@code dfs.net.topology.impl}.
 */
public final class HostAwareTopology extends DFSNetworkTopology {
  private final ReadOrder order = new ReadOrder(this);

  /** Hadoop calls this. */
  public HostAwareTopology() {}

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
