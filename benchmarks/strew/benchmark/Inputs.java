package strew.benchmark;

import static java.util.Collections.singletonList;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.hdfs.AddBlockFlag;
import org.apache.hadoop.hdfs.protocol.BlockStoragePolicy;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockPlacementPolicy;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeDescriptor;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeStorageInfo;
import org.apache.hadoop.hdfs.server.blockmanagement.PolicyAccess;
import org.apache.hadoop.net.Node;
import org.apache.hadoop.net.NodeBase;
import strew.support.PaperCluster;
import strew.support.Request;

/** The arguments of successive calls. Both sides of a comparison get the same ones. */
final class Inputs {
  /** A power of two, and too many for the processor to learn. */
  static final int COUNT = 1 << 14;

  private static final int CLIENTS = 1000;
  private static final EnumSet<AddBlockFlag> NO_FLAGS = EnumSet.noneOf(AddBlockFlag.class);

  final BlockStoragePolicy hot;
  final BlockStoragePolicy oneSsd;
  final BlockStoragePolicy cold;
  final DatanodeDescriptor[] writers;
  final Node[] clients;
  final List<List<DatanodeDescriptor>> favored = new ArrayList<>();

  private final PaperCluster cluster;

  Inputs(PaperCluster cluster) {
    this(cluster, COUNT);
  }

  Inputs(PaperCluster cluster, int count) {
    this.cluster = cluster;
    writers = new DatanodeDescriptor[count];
    clients = new Node[count];
    cold = cluster.blockManager().getStoragePolicy("COLD");
    hot = cluster.blockManager().getStoragePolicy("HOT");
    oneSsd = cluster.blockManager().getStoragePolicy("ONE_SSD");
    Random random = new Random(1);
    int nodes = cluster.layout().size();
    for (int i = 0; i < count; i++) {
      writers[i] = cluster.node(cluster.vm(random.nextInt(nodes)));
      favored.add(singletonList(cluster.node(cluster.vm(random.nextInt(nodes)))));
      int client = random.nextInt(CLIENTS);
      String location = cluster.node(cluster.vm(client * 7919 % nodes)).getNetworkLocation();
      clients[i] = new NodeBase("10.9." + client / 250 + "." + client % 250, location);
    }
  }

  /** The call that the NameNode makes for each new block. */
  static DatanodeStorageInfo[] write(
      BlockPlacementPolicy policy,
      int replicas,
      Node writer,
      List<DatanodeDescriptor> favored,
      BlockStoragePolicy types) {
    return PolicyAccess.chooseForNewBlock(
        policy, replicas, writer, null, Request.BLOCK_SIZE, favored, types, NO_FLAGS);
  }

  /** Blocks as this policy writes them. */
  List<List<DatanodeStorageInfo>> blocks(BlockPlacementPolicy policy, int replicas) {
    List<List<DatanodeStorageInfo>> blocks = new ArrayList<>();
    for (Node writer : writers) {
      blocks.add(new ArrayList<>(Arrays.asList(write(policy, replicas, writer, null, hot))));
    }
    return blocks;
  }

  /** Blocks of three on their writers and the nodes that follow them, mostly on one host. */
  List<List<DatanodeStorageInfo>> crowdedBlocks() {
    List<List<DatanodeStorageInfo>> blocks = new ArrayList<>();
    for (DatanodeDescriptor writer : writers) {
      int first = Math.min(cluster.vm(writer).number(), cluster.layout().size() - 3);
      blocks.add(cluster.storages(cluster.vms(first, first + 1, first + 2)));
    }
    return blocks;
  }

  /**
   * Blocks with two replicas in the archive, one on disk, and last the Mover's copy of that one.
   */
  List<List<DatanodeStorageInfo>> archivedBlocks(BlockPlacementPolicy policy) {
    List<List<DatanodeStorageInfo>> blocks = blocks(policy, 1);
    blocks.forEach(block -> block.addAll(Arrays.asList(write(policy, 3, null, null, cold))));
    return blocks;
  }

  /** The nodes of each of these blocks. */
  static DatanodeInfo[][] holders(List<List<DatanodeStorageInfo>> blocks) {
    return blocks.stream()
        .map(
            block ->
                DatanodeStorageInfo.toDatanodeInfos(block.toArray(DatanodeStorageInfo.EMPTY_ARRAY)))
        .toArray(DatanodeInfo[][]::new);
  }
}
