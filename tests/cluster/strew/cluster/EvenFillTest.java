package strew.cluster;

import static java.util.Arrays.asList;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static strew.support.Eventually.eventually;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import strew.support.Hosts;
import strew.support.Layout;
import strew.support.PaperCluster;
import strew.support.Placement;
import strew.support.Policy;
import strew.support.Setup;
import strew.support.Vm;

/** Each node gets its share of the blocks. Every tolerance is at least six standard deviations. */
@Tag(StrewTest.ENGINE)
class EvenFillTest extends StrewTest {
  /** A shared or repeated seed once left a quarter of a real cluster empty: HDFS-7122. */
  @ParameterizedTest
  @EnumSource
  void newThreadsThatPlaceAtOnceFillTheNodesEvenly(Policy policy) throws Exception {
    int threads = 256;
    PaperCluster cluster = paper(Layout.of(6, 8, 1), Setup.strew(policy));
    CyclicBarrier together = new CyclicBarrier(threads);
    List<FutureTask<List<Placement>>> tasks = new ArrayList<>();
    for (int i = 0; i < threads; i++) {
      tasks.add(
          new FutureTask<>(
              () -> {
                together.await();
                return cluster.replicas(3).write(25);
              }));
      new Thread(tasks.get(i)).start();
    }

    Set<List<Placement>> sequences = new HashSet<>();
    for (FutureTask<List<Placement>> task : tasks) {
      sequences.add(task.get());
    }

    assertThat(sequences).as("no two threads draw alike").hasSize(threads);
    List<Placement> blocks = sequences.stream().flatMap(List::stream).collect(toList());
    assertThat(cluster.layout())
        .allSatisfy(vm -> assertThat(holding(blocks, vm)).isCloseTo(400, within(120L)));
  }

  // In each rack, the even VMs are four times as large as the odd ones, but half full.
  @ParameterizedTest
  @CsvSource({"uniform, 0.5", "capacity, 0.8", "space, 0.667"})
  void theBalanceKeyDecidesTheShareOfLargeNodes(String balance, double share) throws IOException {
    Layout layout = Layout.racks(4, 4);
    List<Vm> large = layout.where(vm -> vm.number() % 2 == 0);
    large.forEach(vm -> vm.diskSize(4 * Vm.DISK_SIZE).free(2 * Vm.DISK_SIZE));

    assertThat(shareOf(large, paper(layout, rackAware().set("strew.balance", balance))))
        .isCloseTo(share, within(0.05));
  }

  @Test
  void theHostMapsWeightMultipliesANodesShare() throws IOException {
    PaperCluster cluster = paper(Layout.racks(4), rackAware().hosts(Hosts.MAP));

    cluster.replaceHostMap(asList("vm0 host0 3", "vm1 host1", "vm2 host2", "vm3 host3"));

    eventually(() -> assertThat(shareOf(cluster.vms(0), cluster)).isCloseTo(0.5, within(0.05)));
  }

  /** Every third replica that needs the first upgrade domain in the first rack wants one node. */
  @Test
  void theOnlyNodeOfAnUpgradeDomainInItsRackGetsItsShareAsUnderStock() throws IOException {
    for (Setup setup : asList(Setup.stock(), rackAware())) {
      Layout layout = Layout.racks(24, 24, 24, 24);
      layout.forEach(vm -> vm.upgradeDomain("u" + vm.number() % 3));
      layout.subList(1, 24).forEach(vm -> vm.upgradeDomain("u" + (1 + vm.number() % 2)));
      PaperCluster cluster = paper(layout, setup);

      assertThat(holding(cluster.replicas(3).write(32_000), cluster.vm(0))).isBetween(800L, 1500L);
    }
  }

  private static double shareOf(List<Vm> vms, PaperCluster cluster) {
    int blocks = 4000;
    return cluster.replicas(1).write(blocks).stream().filter(vms::containsAll).count()
        / (double) blocks;
  }
}
