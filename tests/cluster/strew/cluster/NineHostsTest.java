package strew.cluster;

import static java.util.Arrays.asList;
import static org.assertj.core.api.Assertions.assertThat;
import static strew.support.Eventually.eventually;

import java.io.IOException;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DFSTestUtil;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import strew.internal.metrics.Counter;
import strew.support.Hosts;
import strew.support.Layout;
import strew.support.VirtualCluster;
import strew.support.Vm;

/** RS-6-3 on real DataNodes: 3 racks of 3 hosts of 2 VMs. */
class NineHostsTest extends StrewTest {
  @AutoClose private static VirtualCluster cluster;

  @BeforeAll
  static void start() throws IOException {
    cluster = VirtualCluster.start(Layout.of(3, 3, 2), rackAware().hosts(Hosts.MAP));
    cluster.erasureCode("/ec", 6, 3);
  }

  @Test
  void aFileOfOneByteLiesOnThreeRacksAndPassesFsck() throws IOException {
    DFSTestUtil.writeFile(cluster.fs(), new Path("/ec/byte"), new byte[1]);

    eventually(() -> assertThat(cluster.blocks("/ec/byte").get(0)).hasSize(4));
    assertThat(cluster.blocks("/ec/byte").get(0).racks()).isEqualTo(3);
    Fsck.assertClean(cluster);
    assertThat(counts.of(Counter.CHOOSE_CALLS)).as("one write, and no repair").isOne();
  }

  @Test
  void rs63SurvivesAnyThreeOfNineHosts() throws IOException {
    Layout layout = cluster.layout();
    cluster.write("/ec/file", 6 * 10);

    // One piece to a host covers all 84 choices of three. Three of them are then really stopped.
    eventually(
        () ->
            assertThat(cluster.blocks("/ec/file"))
                .hasSize(10)
                .allMatch(group -> group.size() == 9 && group.hosts() == 9));
    for (List<Vm> three :
        asList(
            layout.in("rack0"),
            layout.in("host2", "host3", "host6"),
            layout.in("host4", "host7", "host8"))) {
      cluster.stop(three);
      cluster.assertIntact("/ec/file");
      cluster.restartStopped();
    }
    Fsck.assertClean(cluster);
  }
}
