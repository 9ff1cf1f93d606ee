package strew.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.support.Eventually.eventually;

import java.io.IOException;
import java.util.List;
import java.util.function.Predicate;
import strew.internal.metrics.Counter;
import strew.support.Hosts;
import strew.support.Layout;
import strew.support.Placement;
import strew.support.Setup;
import strew.support.VirtualCluster;

/** What the tests of the repairer share. They run on real DataNodes, and run no repair command. */
abstract class RepairTestBase extends StrewTest {
  static final String FILE = "/data/file";

  /** Three replicas on three hosts and two racks or more. */
  static final Predicate<Placement> SAFE =
      block -> block.size() == 3 && block.hosts() == 3 && block.racks() > 1;

  VirtualCluster cluster;

  static Setup mapped() {
    return rackAware().hosts(Hosts.MAP);
  }

  void start(Layout layout, Setup setup) throws IOException {
    cluster = own(VirtualCluster.start(layout, setup));
  }

  long count(String file, Predicate<Placement> test) throws IOException {
    return cluster.blocks(file).stream().filter(test).count();
  }

  /** Waits until the file's blocks pass the test and the gauge says so, and reads it back. */
  void assertRepaired(String file, Predicate<Placement> test) throws IOException {
    eventually(
        () -> {
          List<Placement> blocks = cluster.blocks(file);
          assertThat(blocks).isNotEmpty().allMatch(test);
          assertThat(cluster.repair().hasScanned).isTrue();
          assertThat(cluster.repair().blocksAtRisk).as("blocks at risk").isZero();
        });
    cluster.assertIntact(file);
    eventually(() -> Fsck.assertClean(cluster));
  }

  void awaitAtRisk(long blocks) {
    eventually(
        () -> {
          assertThat(cluster.repair().hasScanned).isTrue();
          assertThat(cluster.repair().blocksAtRisk).as("blocks at risk").isEqualTo(blocks);
        });
  }

  long copies() {
    return counts.of(Counter.REPAIRS_STARTED);
  }
}
