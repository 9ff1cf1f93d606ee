package strew.benchmark;

import static org.apache.hadoop.fs.StorageType.DISK;
import static org.apache.hadoop.fs.StorageType.SSD;

import java.io.IOException;
import java.util.Arrays;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.StorageType;
import org.apache.hadoop.hdfs.protocol.BlockType;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockPlacementPolicy;
import org.apache.hadoop.hdfs.server.blockmanagement.PolicyAccess;
import strew.support.Hosts;
import strew.support.Layout;
import strew.support.PaperCluster;
import strew.support.Policy;
import strew.support.Setup;
import strew.support.Vm;

/** A kind of cluster. Each node has 12 disks, of which one is an SSD on a tenth of the nodes. */
enum Scene {
  /** Racks of 40, or of 20 below 1,000 nodes, or of 5 below 100. */
  PLAIN,
  /** Locations that end in the host, four nodes to a host, against the node-group policy. */
  NODE_GROUPS,
  /** Four nodes to a host, from a host map. */
  HOST_MAP,
  /** Racks of 4 to 80 nodes, and nodes of sizes 1 to 4. */
  UNEVEN,
  /** The same nodes, weighed by free space. */
  UNEVEN_SPACE,
  /** The same nodes, all weighed alike. */
  UNEVEN_UNIFORM,
  /** Three zones, and a host map. */
  ZONES,
  /** One rack. */
  ONE_RACK,
  /** Two large racks and one a tenth of their size, and a host map. */
  SMALL_RACK,
  /** Five upgrade domains, and a host map. */
  UPGRADE_DOMAINS,
  /** Only two, and a host map. */
  TWO_DOMAINS;

  private static final int DISKS = 12;

  /** Starts a NameNode under stock, with heartbeats arriving. */
  PaperCluster start(int nodes) throws IOException {
    Setup setup = Setup.stock();
    if (this == NODE_GROUPS) {
      setup
          .hosts(Hosts.LOCATIONS)
          .set("dfs.use.dfs.network.topology", false)
          .set("net.topology.impl", "org.apache.hadoop.net.NetworkTopologyWithNodeGroup")
          .set(
              Setup.REPLICATED_KEY,
              "org.apache.hadoop.hdfs.server.blockmanagement.BlockPlacementPolicyWithNodeGroup");
    }
    PaperCluster cluster = PaperCluster.start(layout(nodes), setup);
    cluster.keepBeating();
    return cluster;
  }

  /** Strew's policy for a call, beside the NameNode's own: on the same topology and statistics. */
  BlockPlacementPolicy strew(PaperCluster cluster, Call call) {
    Configuration conf = cluster.conf();
    Policy policy = call == Call.HOST_AWARE ? Policy.HOST_AWARE : Policy.RACK_AWARE;
    conf.set(Setup.REPLICATED_KEY, policy.className());
    conf.set(Setup.STRIPED_KEY, Policy.ERASURE_CODED);
    if (Arrays.asList(HOST_MAP, ZONES, SMALL_RACK, UPGRADE_DOMAINS, TWO_DOMAINS).contains(this)) {
      conf.set("strew.host-map.file", cluster.hostMap().toString());
    }
    conf.set(
        "strew.topology.levels",
        this == ZONES ? "zone,rack" : this == NODE_GROUPS ? "rack,host" : "rack");
    conf.set(
        "strew.balance",
        this == UNEVEN_SPACE ? "space" : this == UNEVEN_UNIFORM ? "uniform" : "capacity");
    return PolicyAccess.asNameNode(conf, cluster.datanodeManager())
        .getPolicy(call.isStriped() ? BlockType.STRIPED : BlockType.CONTIGUOUS);
  }

  Layout layout(int nodes) {
    Random random = new Random(nodes);
    boolean uneven = name().startsWith("UNEVEN");
    IntUnaryOperator rackSize = rack -> nodes < 100 ? 5 : nodes < 1000 ? 20 : 40;
    if (uneven) {
      rackSize = rack -> 4 + random.nextInt(Math.min(77, nodes / 3));
    } else if (this == ONE_RACK || this == SMALL_RACK) {
      rackSize = rack -> this == ONE_RACK ? nodes : nodes * 10 / 21 + 1;
    }
    int domains = this == UPGRADE_DOMAINS ? 5 : this == TWO_DOMAINS ? 2 : 0;
    Layout layout = new Layout();
    for (int rack = 0; layout.size() < nodes; rack++) {
      int size = Math.min(rackSize.applyAsInt(rack), nodes - layout.size());
      for (int i = 0; i < size; i++) {
        Vm vm = layout.add("rack" + rack, "host" + rack + "-" + i / (nodes < 100 ? 2 : 4));
        vm.zone(this == ZONES ? "zone" + rack % 3 : null);
        vm.upgradeDomain(domains > 0 ? "domain" + i / 4 % domains : null);
        StorageType[] disks = new StorageType[DISKS];
        Arrays.fill(disks, DISK);
        disks[0] = vm.number() % 10 == 0 ? SSD : DISK;
        vm.disks(disks).diskSize(Vm.DISK_SIZE * (uneven ? 1 + random.nextInt(4) : 1));
        vm.free(vm.diskSize() / 10 * (2 + random.nextInt(7))).load(5 + random.nextInt(11));
      }
    }
    return layout;
  }
}
