package strew.support;

import static java.util.stream.Collectors.toList;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.protocol.BlockType;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockPlacementPolicies;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockPlacementPolicy;
import org.apache.hadoop.net.NetworkTopology;

/**
 * The replicated policy as the Balancer and the Mover hold it: on their own topology, filled later.
 */
public final class Dispatcher {
  private final BlockPlacementPolicy policy;
  private final Map<Vm, DatanodeInfo> nodes = new HashMap<>();

  /** Takes its view of the cluster now. */
  public Dispatcher(Cluster cluster) {
    Configuration conf = cluster.conf();
    NetworkTopology topology = NetworkTopology.getInstance(conf);
    policy = new BlockPlacementPolicies(conf, null, topology, null).getPolicy(BlockType.CONTIGUOUS);
    for (Vm vm : cluster.layout()) {
      nodes.put(vm, StoredBlock.copy(cluster.node(vm)));
      topology.add(nodes.get(vm));
    }
  }

  /** Whether the policy lets the source's replica of this block move to the target. */
  public boolean mayMove(List<Vm> holders, Vm source, Vm target) {
    List<DatanodeInfo> listed =
        Stream.concat(holders.stream(), Stream.of(target)).map(nodes::get).collect(toList());
    return policy.isMovable(listed, nodes.get(source), nodes.get(target));
  }
}
