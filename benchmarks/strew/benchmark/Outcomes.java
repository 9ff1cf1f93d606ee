package strew.benchmark;

import java.io.IOException;
import java.util.List;
import java.util.Locale;
import strew.support.Hosts;
import strew.support.Layout;
import strew.support.PaperCluster;
import strew.support.Placement;
import strew.support.Policy;
import strew.support.Request;
import strew.support.Setup;
import strew.support.Vm;

/** Where Hadoop's own policy and Strew's put blocks, from writers outside the cluster. */
public final class Outcomes {
  private static final int BLOCKS = 100_000;

  /** The blocks that a small node holds. A large one holds four times as many. */
  private static final int SMALL_NODE = 1000;

  /** Which node fills first is a matter of chance, and moves the result by several points. */
  private static final int FILLS = 20;

  private Outcomes() {}

  /** Runs the benchmark. */
  public static void main(String[] args) throws IOException {
    Setup strew = Setup.strew(Policy.RACK_AWARE).hosts(Hosts.MAP);
    System.out.printf(
        Locale.ROOT,
        "Two replicas on one host, on 4 racks of 5 hosts of 4 VMs: stock %.1f%%, Strew %.1f%%%n"
            + "Cluster fill when the first node reaches 95%%, with nodes of sizes 1 and 4:"
            + " stock %.0f%%, Strew %.0f%%%n",
        percentSharingAHost(Setup.stock()),
        percentSharingAHost(strew),
        meanPercentFull(Setup.stock()),
        meanPercentFull(strew));
  }

  private static double meanPercentFull(Setup setup) throws IOException {
    double sum = 0;
    for (int i = 0; i < FILLS; i++) {
      sum += percentFull(setup);
    }
    return sum / FILLS;
  }

  private static double percentSharingAHost(Setup setup) throws IOException {
    try (PaperCluster cluster = PaperCluster.start(Layout.of(4, 5, 4), setup)) {
      List<Placement> blocks = cluster.replicas(3).write(BLOCKS);
      return 100.0 * blocks.stream().filter(Placement::sharesHost).count() / BLOCKS;
    }
  }

  /** No node is full before the end, and neither policy goes by free space, so none is reported. */
  private static double percentFull(Setup setup) throws IOException {
    Layout layout = Layout.of(6, 8, 1).each(vm -> vm.diskSize(size(vm) * Request.BLOCK_SIZE));
    try (PaperCluster cluster = PaperCluster.start(layout, setup)) {
      long[] held = new long[layout.size()];
      for (long replicas = 3; ; replicas += 3) {
        for (Vm vm : cluster.replicas(3).write()) {
          if (++held[vm.number()] >= 0.95 * size(vm)) {
            return 100.0 * replicas / layout.stream().mapToLong(Outcomes::size).sum();
          }
        }
      }
    }
  }

  private static long size(Vm vm) {
    return vm.number() % 2 == 0 ? SMALL_NODE : 4 * SMALL_NODE;
  }
}
