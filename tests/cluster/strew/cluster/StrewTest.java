package strew.cluster;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.util.VersionInfo;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.params.provider.Arguments;
import strew.support.Cluster;
import strew.support.Counts;
import strew.support.Hosts;
import strew.support.Layout;
import strew.support.PaperCluster;
import strew.support.Placement;
import strew.support.Policy;
import strew.support.Setup;
import strew.support.Vm;

/** Every test ends by asserting that Rust decided and that no call fell back to Java. */
abstract class StrewTest {
  /** Tags tests of Strew's own rules, which check runs on one release of Hadoop only. */
  static final String ENGINE = "engine";

  /** Enough draws that a choice which is merely likely, and not certain, shows. */
  static final int MANY = 200;

  /** What Strew has counted since this test began. */
  Counts counts;

  private final List<Cluster> clusters = new ArrayList<>();

  /** Hadoop 3.3 lacks some keys that later releases have. */
  static boolean hadoop34OrLater() {
    return !VersionInfo.getVersion().startsWith("3.3.");
  }

  /** Each policy with each way to learn hosts. */
  static Stream<Arguments> policiesAndHosts() {
    return Stream.of(Policy.values())
        .flatMap(
            policy ->
                Stream.of(Hosts.MAP, Hosts.LOCATIONS).map(hosts -> Arguments.of(policy, hosts)));
  }

  static Setup rackAware() {
    return Setup.strew(Policy.RACK_AWARE);
  }

  static long holding(List<Placement> blocks, Vm vm) {
    return blocks.stream().filter(block -> block.contains(vm)).count();
  }

  /** A paper cluster that lasts as long as this test. */
  PaperCluster paper(Layout layout, Setup setup) throws IOException {
    return own(PaperCluster.start(layout, setup));
  }

  <C extends Cluster> C own(C cluster) {
    clusters.add(cluster);
    return cluster;
  }

  @BeforeEach
  void startCounting() {
    counts = new Counts();
  }

  @AfterEach
  void rustDecided() throws IOException {
    for (Cluster cluster : clusters) {
      cluster.close();
    }
    counts.assertRustDecided();
  }
}
