package strew.benchmark;

import static java.util.Collections.singletonList;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.function.IntFunction;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.hdfs.protocol.ExtendedBlock;
import org.apache.hadoop.hdfs.protocol.LocatedBlock;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeManager;
import org.openjdk.jmh.runner.RunnerException;
import strew.internal.hadoop.SetupException;
import strew.internal.mirror.HeldTimer;
import strew.support.Hosts;
import strew.support.Layout;
import strew.support.PaperCluster;
import strew.support.Placement;
import strew.support.Policy;
import strew.support.Setup;
import strew.support.Vm;

/**
 * Times the NameNode's sort of a block's three locations with Hadoop's topology and with Strew's,
 * and counts how often a reader whose host holds a replica is sent to that one first. Both
 * NameNodes place blocks with Strew.
 */
public final class Reads {
  private static final int ROUNDS = 3;

  private final PaperCluster cluster;
  private final LocatedBlock[] located = new LocatedBlock[Inputs.COUNT];

  /** For each block, another VM on the host of one of its replicas. */
  private final Vm[] neighbors = new Vm[Inputs.COUNT];

  private Reads(int nodes, boolean strew) throws IOException, SetupException {
    Setup setup = Setup.strew(Policy.RACK_AWARE).hosts(Hosts.MAP);
    if (strew) {
      setup.set("dfs.net.topology.impl", "strew.HostAwareTopology");
    }
    int racks = nodes < 1000 ? 5 : nodes / 40;
    Layout layout = Layout.of(racks, nodes / racks / 4, 4);
    cluster = PaperCluster.start(layout, setup);
    cluster.writeHostMap(
        layout.stream().map(vm -> pod(vm) + " " + vm.host()).toArray(String[]::new));
    HeldTimer.mirrorOf(cluster).reload(cluster.conf(), false);
    Random random = new Random(1);
    for (int i = 0; i < Inputs.COUNT; i++) {
      Placement block = cluster.replicas(3).write();
      DatanodeInfo[] holders = block.stream().map(cluster::node).toArray(DatanodeInfo[]::new);
      located[i] = new LocatedBlock(new ExtendedBlock("pool", i), holders);
      neighbors[i] = cluster.vm(block.get(random.nextInt(3)).number() ^ 1);
    }
  }

  /** Runs the benchmark. */
  public static void main(String[] args) throws IOException, RunnerException, SetupException {
    System.out.println("| Nodes | Reader | Stock, ns | Strew, ns | Ratio | Own host first |");
    System.out.println("|--:|---|--:|--:|--:|--:|");
    for (int nodes : new int[] {100, 5000}) {
      Reads stock = new Reads(nodes, false);
      Reads strew = new Reads(nodes, true);
      for (boolean pods : new boolean[] {false, true}) {
        double[][] nanos = new double[2][ROUNDS];
        for (int round = 0; round < ROUNDS; round++) {
          nanos[0][round] = Timing.of(stock.sorting(pods), 1, false).nanos;
          nanos[1][round] = Timing.of(strew.sorting(pods), 1, false).nanos;
        }
        Arrays.stream(nanos).forEach(Arrays::sort);
        System.out.printf(
            Locale.ROOT,
            "| %,d | %s | %.0f | %.0f | %.2f | %.0f%% to %.0f%% |%n",
            nodes,
            pods ? "A pod" : "A DataNode",
            nanos[0][ROUNDS / 2],
            nanos[1][ROUNDS / 2],
            nanos[0][ROUNDS / 2] / nanos[1][ROUNDS / 2],
            stock.percentOnOwnHost(pods),
            strew.percentOnOwnHost(pods));
      }
      stock.cluster.close();
      strew.cluster.close();
    }
    System.exit(0);
  }

  /** The address of a client on the VM's host, which the rack mapping does not know. */
  private static String pod(Vm vm) {
    return PaperCluster.address(vm).replace("127.1.", "127.2.");
  }

  private IntFunction<Object> sorting(boolean pods) {
    DatanodeManager manager = cluster.datanodeManager();
    String[] readers =
        Arrays.stream(neighbors)
            .map(vm -> (pods ? pod(vm) : PaperCluster.address(vm)).intern())
            .toArray(String[]::new);
    List<List<LocatedBlock>> files = new ArrayList<>();
    Arrays.stream(located).forEach(block -> files.add(singletonList(block)));
    return input -> {
      manager.sortLocatedBlocks(readers[input], files.get(input));
      return located[input];
    };
  }

  private double percentOnOwnHost(boolean pods) {
    IntFunction<Object> sort = sorting(pods);
    int own = 0;
    for (int i = 0; i < Inputs.COUNT; i++) {
      sort.apply(i);
      own += cluster.vm(located[i].getLocations()[0]).host().equals(neighbors[i].host()) ? 1 : 0;
    }
    return 100.0 * own / Inputs.COUNT;
  }
}
