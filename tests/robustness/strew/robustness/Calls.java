package strew.robustness;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import org.apache.hadoop.fs.StorageType;
import org.apache.hadoop.hdfs.protocol.BlockStoragePolicy;
import org.apache.hadoop.hdfs.protocol.BlockType;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockPlacementPolicy;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockPlacementStatus;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockStoragePolicySuite;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeDescriptor;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeStorageInfo;
import org.apache.hadoop.hdfs.server.blockmanagement.PolicyAccess;
import org.apache.hadoop.net.Node;
import strew.support.Cluster;
import strew.support.PaperCluster;
import strew.support.Request;

/** Calls a policy with Hadoop's own objects, which need not be those of any VM that now exists. */
final class Calls {
  static final BlockStoragePolicy HOT =
      BlockStoragePolicySuite.createDefaultSuite().getDefaultPolicy();

  private Calls() {}

  static List<DatanodeStorageInfo> choose(
      BlockPlacementPolicy policy,
      int count,
      Node writer,
      List<DatanodeStorageInfo> chosen,
      Set<Node> excluded) {
    return Arrays.asList(
        policy.chooseTarget(
            "/file", count, writer, chosen, false, excluded, Request.BLOCK_SIZE, HOT, null));
  }

  static BlockPlacementStatus verify(
      BlockPlacementPolicy policy, List<DatanodeStorageInfo> replicas, int replication) {
    return policy.verifyBlockPlacement(nodes(replicas).toArray(new DatanodeInfo[0]), replication);
  }

  /** A policy as fsck builds it. Its verify holds a block to Safe, and always asks Rust. */
  static BlockPlacementPolicy asFsck(Cluster cluster, BlockType type) {
    return PolicyAccess.asFsck(cluster.conf(), cluster.datanodeManager()).getPolicy(type);
  }

  static boolean passesFsck(Cluster cluster, DatanodeInfo... holders) {
    return asFsck(cluster, BlockType.CONTIGUOUS)
        .verifyBlockPlacement(holders, holders.length)
        .isPlacementPolicySatisfied();
  }

  /** Asks for this many replicas on disks to be deleted. */
  static List<DatanodeStorageInfo> trim(
      BlockPlacementPolicy policy, List<DatanodeStorageInfo> replicas, int surplus) {
    List<StorageType> excess = new ArrayList<>(Collections.nCopies(surplus, StorageType.DISK));
    return policy.chooseReplicasToDelete(
        replicas, replicas, replicas.size() - surplus, excess, null, null);
  }

  /** Makes the named call once, about a block on the first three VMs and a fourth that may join. */
  static void make(String call, PaperCluster cluster, int... fourVms) {
    List<DatanodeStorageInfo> replicas = cluster.storages(cluster.vms(fourVms));
    List<DatanodeInfo> nodes = new ArrayList<>(nodes(replicas));
    switch (call) {
      case "Choose":
        choose(cluster.policy(), 1, null, replicas.subList(0, 3), null);
        break;
      case "Verify":
        verify(asFsck(cluster, BlockType.CONTIGUOUS), replicas.subList(0, 3), 3);
        break;
      case "Trim":
        trim(cluster.policy(), replicas, 1);
        break;
      case "Move":
        cluster.policy().isMovable(nodes, nodes.get(0), nodes.get(3));
        break;
      default:
        throw new IllegalArgumentException(call);
    }
  }

  static List<DatanodeDescriptor> nodes(Collection<DatanodeStorageInfo> storages) {
    return storages.stream().map(DatanodeStorageInfo::getDatanodeDescriptor).collect(toList());
  }
}
