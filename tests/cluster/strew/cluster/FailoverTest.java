package strew.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.support.Eventually.eventually;

import java.io.IOException;
import org.apache.hadoop.hdfs.server.namenode.NameNodeAdapter;
import org.junit.jupiter.api.Test;
import strew.internal.metrics.Counter;
import strew.support.Hosts;
import strew.support.Layout;
import strew.support.LogCapture;
import strew.support.Placement;
import strew.support.VirtualCluster;

/** Two NameNodes in one JVM, over 2 racks of 2 hosts of 2 VMs. */
class FailoverTest extends StrewTest {
  @Test
  void theNewActiveNameNodeRepairsWhatIsAtRiskAndKeepsWritingSafely() throws IOException {
    VirtualCluster cluster =
        own(VirtualCluster.startWithStandby(Layout.of(2, 2, 2), rackAware().hosts(Hosts.MAP)));
    cluster.write("/before", 40);
    assertSettlesOnThreeHosts(cluster, "/before");

    // Two VMs trade hosts while the active NameNode can do nothing about it.
    NameNodeAdapter.enterSafeMode(cluster.nameNode(), false);
    cluster.vm(1).host("host1");
    cluster.vm(2).host("host0");
    try (LogCapture log = new LogCapture()) {
      cluster.writeHostMap();
      eventually(
          () ->
              assertThat(log.messages("The host map moved"))
                  .as("one reload for each NameNode")
                  .hasSizeGreaterThan(1));
    }
    assertThat(counts.of(Counter.REPAIRS_STARTED)).as("on a standby or in safe mode").isZero();
    assertThat(cluster.blocks("/before")).anyMatch(Placement::sharesHost);

    cluster.failOver();
    cluster.write("/after", 20);

    assertSettlesOnThreeHosts(cluster, "/before");
    assertSettlesOnThreeHosts(cluster, "/after");
    Fsck.assertClean(cluster);
  }

  private static void assertSettlesOnThreeHosts(VirtualCluster cluster, String file)
      throws IOException {
    eventually(
        () ->
            assertThat(cluster.blocks(file))
                .allMatch(block -> block.size() == 3 && block.hosts() == 3 && block.racks() == 2));
    cluster.assertIntact(file);
  }
}
