package strew.cluster;

import static java.util.Arrays.asList;
import static java.util.Collections.emptyList;
import static org.assertj.core.api.Assertions.assertThat;
import static strew.support.Eventually.eventually;

import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockPlacementPolicyDefault;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import strew.internal.metrics.Counter;
import strew.support.Counts;
import strew.support.Hosts;
import strew.support.Layout;
import strew.support.Placement;
import strew.support.Policy;
import strew.support.Setup;
import strew.support.VirtualCluster;
import strew.support.Vm;

/**
 * The steps of docs/rollout.md and the months after, on one running cluster of 2 racks of 2 hosts
 * of 3 VMs.
 */
class RolloutStoryTest extends StrewTest {
  private static final String FILE = "/file";
  private static final int BLOCKS = 80;

  private final Layout layout = Layout.of(2, 2, 3);
  private VirtualCluster cluster;

  @ParameterizedTest
  @EnumSource
  void aClusterAdoptsStrewLivesWithItAndLeavesIt(Policy policy) throws IOException {
    writeUnderStock();
    switchTo(policy);
    addAHostAndBalance();
    moveAVmAndRepair();
    decommissionAHost();
    stopTwoHostsAndReadEverything();
    switchBack();
  }

  private void writeUnderStock() throws IOException {
    cluster = own(VirtualCluster.start(layout, Setup.stock()));
    cluster.write(FILE, BLOCKS);
    eventually(() -> assertThat(cluster.blocks(FILE)).allMatch(block -> block.size() == 3));
    assertThat(sharingAHost()).isPositive();
    Fsck.assertClean(cluster);
  }

  private void switchTo(Policy policy) throws IOException {
    long atRisk = sharingAHost();
    List<Placement> before = cluster.blocks(FILE);
    assertThat(cluster.reconfigure(Setup.strew(policy).hosts(Hosts.MAP)))
        .contains("SUCCESS")
        .doesNotContain("FAILED");
    assertThat(cluster.policy().getClass().getName()).isEqualTo(policy.className());
    assertRepaired(before, atRisk);
  }

  private void assertRepaired(List<Placement> before, long atRisk) throws IOException {
    assertSettlesSafely(emptyList());
    List<Placement> after = cluster.blocks(FILE);
    long copied =
        IntStream.range(0, BLOCKS)
            .mapToLong(i -> after.get(i).stream().filter(vm -> !before.get(i).contains(vm)).count())
            .sum();
    assertThat(copied).as("one new replica for each block at risk, and no other").isEqualTo(atRisk);
  }

  private void addAHostAndBalance() throws IOException {
    List<Vm> added = asList(layout.add("rack0", "host4"), layout.add("rack0", "host4"));
    // The map lists the new VMs before they start, as the guide says.
    cluster.writeHostMap();
    cluster.join(added);
    cluster.resizeDisks(64L * VirtualCluster.BLOCK_SIZE);

    cluster.balancer("-threshold", "15");

    assertSettlesSafely(emptyList());
    List<Placement> blocks = cluster.blocks(FILE);
    assertThat(added).allMatch(vm -> holding(blocks, vm) > 0);
    assertThat(counts.of(Counter.MOVE_CALLS)).isPositive();
    cluster.resizeDisks(1024L * VirtualCluster.BLOCK_SIZE);
  }

  private void moveAVmAndRepair() throws IOException {
    Placement block =
        cluster.blocks(FILE).stream()
            .filter(vms -> vms.stream().filter(layout.in("rack1")::contains).count() == 2)
            .findFirst()
            .get();
    block.stream().filter(layout.in("host2")::contains).findFirst().get().host("host3");
    long atRisk = sharingAHost();
    List<Placement> before = cluster.blocks(FILE);
    assertThat(atRisk).isPositive();

    cluster.writeHostMap();

    assertRepaired(before, atRisk);
  }

  private void decommissionAHost() throws IOException {
    List<Vm> host = layout.in("host0");

    cluster.decommission(host);

    eventually(() -> assertThat(host).allMatch(vm -> cluster.node(vm).isDecommissioned()));
    cluster.kill(host);
    assertSettlesSafely(host);
  }

  // Three hosts to a block cover every pair. The pairs that share a rack, and one that does not,
  // are really stopped.
  private void stopTwoHostsAndReadEverything() throws IOException {
    for (List<Vm> pair :
        asList(
            layout.in("host1", "host4"),
            layout.in("host2", "host3"),
            layout.in("host1", "host3"))) {
      cluster.stop(pair);
      cluster.assertIntact(FILE);
      cluster.restart(pair);
    }
  }

  private void switchBack() throws IOException {
    assertThat(cluster.reconfigure(Setup.stock())).contains("SUCCESS").doesNotContain("FAILED");
    Counts afterwards = new Counts();

    cluster.write("/later", 5);

    assertThat(cluster.policy()).isExactlyInstanceOf(BlockPlacementPolicyDefault.class);
    cluster.assertIntact(FILE);
    cluster.assertIntact("/later");
    eventually(() -> Fsck.assertClean(cluster));
    assertThat(afterwards.answered()).isZero();
  }

  private long sharingAHost() throws IOException {
    return cluster.blocks(FILE).stream().filter(Placement::sharesHost).count();
  }

  private void assertSettlesSafely(List<Vm> gone) throws IOException {
    eventually(
        () ->
            assertThat(cluster.blocks(FILE))
                .hasSize(BLOCKS)
                .allMatch(
                    block ->
                        block.size() == 3
                            && block.hosts() == 3
                            && block.racks() == 2
                            && Collections.disjoint(block, gone)));
    Fsck.assertClean(cluster);
  }
}
