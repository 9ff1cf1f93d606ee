package strew.cluster;

import static java.util.Collections.emptyList;
import static org.assertj.core.api.Assertions.assertThat;
import static strew.support.Eventually.eventually;

import java.io.IOException;
import java.util.List;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo.AdminStates;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import strew.internal.metrics.Counter;
import strew.support.Counts;
import strew.support.Hosts;
import strew.support.Layout;
import strew.support.VirtualCluster;
import strew.support.Vm;

/** An RS-3-2 group's life on real DataNodes: 3 racks of 2 hosts of 2 VMs. */
class GroupLifeTest extends StrewTest {
  private static final String FILE = "/ec/file";
  private static final int GROUPS = 8;

  @AutoClose private static VirtualCluster cluster;

  @BeforeAll
  static void start() throws IOException {
    cluster = VirtualCluster.start(Layout.of(3, 2, 2), rackAware().hosts(Hosts.MAP));
    cluster.erasureCode("/ec", 3, 2);
  }

  @BeforeEach
  void write() throws IOException {
    cluster.write(FILE, 3 * GROUPS);
  }

  @AfterEach
  void restore() throws IOException {
    cluster.restartStopped();
    cluster.fs().delete(new Path(FILE), false);
    cluster.setAdminState(cluster.layout(), AdminStates.NORMAL);
  }

  @Test
  void piecesAreWrittenEvenlyOverRacksAndHosts() throws IOException {
    assertSettlesEvenlyWithout(emptyList());
    assertThat(counts.of(Counter.CHOOSE_CALLS)).isGreaterThanOrEqualTo(GROUPS);
  }

  @Test
  void aDeadHostsPiecesAreRebuiltAndTheDuplicatesTrimmedWhenItReturns() throws IOException {
    List<Vm> host = aHostWithPieces();

    Counts repair = new Counts();
    cluster.kill(host);
    assertSettlesEvenlyWithout(host);
    assertThat(repair.of(Counter.CHOOSE_CALLS)).isPositive();

    cluster.restartStopped();
    assertSettlesEvenlyWithout(emptyList());
    assertThat(repair.of(Counter.TRIM_CALLS)).isPositive();
  }

  @Test
  void aHostIsDecommissionedToCompletion() throws IOException {
    List<Vm> host = aHostWithPieces();

    cluster.decommission(host);

    eventually(() -> assertThat(host).allMatch(vm -> cluster.node(vm).isDecommissioned()));
    cluster.kill(host);
    assertSettlesEvenlyWithout(host);
  }

  private static List<Vm> aHostWithPieces() throws IOException {
    return cluster.layout().in(cluster.blocks(FILE).get(0).get(0).host());
  }

  private static void assertSettlesEvenlyWithout(List<Vm> gone) throws IOException {
    eventually(
        () ->
            assertThat(cluster.blocks(FILE))
                .hasSize(GROUPS)
                .allSatisfy(
                    group -> {
                      assertThat(group).noneMatch(gone::contains);
                      assertThat(group.pattern(Vm::rack))
                          .as("racks of %s", group)
                          .containsExactly(2, 2, 1);
                      assertThat(group.hosts()).as("hosts of %s", group).isEqualTo(5);
                    }));
    cluster.assertIntact(FILE);
    Fsck.assertClean(cluster);
  }
}
