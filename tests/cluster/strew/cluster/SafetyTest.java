package strew.cluster;

import static java.util.Arrays.asList;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;
import strew.support.Dispatcher;
import strew.support.Hosts;
import strew.support.Layout;
import strew.support.PaperCluster;
import strew.support.Placement;
import strew.support.Policy;
import strew.support.Request;
import strew.support.Setup;
import strew.support.Vm;

/** Clusters of VMs on which each stock policy puts some blocks at risk. Strew must put none. */
@ParameterizedClass
@MethodSource("policiesAndHosts")
@Tag(StrewTest.ENGINE)
class SafetyTest extends StrewTest {
  private static final int BLOCKS = 2000;

  @Parameter(0)
  Policy policy;

  @Parameter(1)
  Hosts hosts;

  private PaperCluster cluster(Layout layout) throws IOException {
    return paper(layout, Setup.strew(policy).hosts(hosts));
  }

  @Test
  void fourRacksOfFiveHostsNeverShareAHost() throws IOException {
    assertEveryBlock(cluster(Layout.of(4, 5, 4)), block -> block.hosts() == 3 && block.racks() > 1);
  }

  @Test
  void oneRackOfFourHostsNeverSharesAHost() throws IOException {
    assertEveryBlock(cluster(Layout.of(1, 4, 4)), block -> block.hosts() == 3);
  }

  @Test
  void twoHostsHoldThreeReplicasBetweenThem() throws IOException {
    assertEveryBlock(cluster(Layout.of(1, 2, 4)), block -> block.hosts() == 2);
  }

  @Test
  void threeZonesNeverLeaveABlockInOne() throws IOException {
    assertEveryBlock(
        cluster(Layout.of(9, 2, 2).inZones(3, 3, 3)),
        block -> block.zones() > 1 && block.hosts() == 3);
  }

  @Test
  void rs63LiesOnNineHostsThreeToARack() throws IOException {
    PaperCluster cluster = cluster(Layout.of(3, 3, 4));

    assertThat(fromEveryKindOfWriter(cluster, () -> cluster.pieces(9)))
        .allMatch(group -> group.hosts() == 9 && group.pattern(Vm::rack).equals(asList(3, 3, 3)))
        .allMatch(group -> cluster.group(group).passes());
  }

  @Test
  void noAllowedMoveLosesAHostOrTheSecondRack() throws IOException {
    PaperCluster cluster = cluster(Layout.of(3, 3, 2));
    Dispatcher balancer = new Dispatcher(cluster);
    List<Placement> afterAllowedMoves = new ArrayList<>();

    for (Placement block : cluster.replicas(3).write(MANY)) {
      for (Vm target : cluster.layout().where(vm -> !block.contains(vm))) {
        for (Vm source : block) {
          if (balancer.mayMove(block, source, target)) {
            afterAllowedMoves.add(
                Placement.of(
                    block.stream().map(vm -> vm == source ? target : vm).collect(toList())));
          }
        }
      }
    }

    assertThat(afterAllowedMoves)
        .hasSizeGreaterThan(10 * MANY)
        .allMatch(block -> block.hosts() == 3 && block.racks() > 1);
  }

  private static void assertEveryBlock(PaperCluster cluster, Predicate<Placement> safe) {
    assertThat(fromEveryKindOfWriter(cluster, () -> cluster.replicas(3)))
        .allMatch(block -> block.size() == 3 && safe.test(block))
        .allMatch(block -> cluster.block(block).passes());
  }

  private static List<Placement> fromEveryKindOfWriter(
      PaperCluster cluster, Supplier<Request> request) {
    List<Placement> blocks = request.get().write(BLOCKS / 2);
    for (int i = 0; i < BLOCKS / 2; i++) {
      blocks.add(request.get().writer(cluster.vm(i % cluster.layout().size())).write());
    }
    return blocks;
  }
}
