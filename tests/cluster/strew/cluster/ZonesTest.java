package strew.cluster;

import static java.util.Arrays.asList;
import static org.assertj.core.api.Assertions.assertThat;
import static strew.support.Eventually.eventually;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import strew.support.Dispatcher;
import strew.support.Layout;
import strew.support.LogCapture;
import strew.support.PaperCluster;
import strew.support.Placement;
import strew.support.Policy;
import strew.support.Setup;
import strew.support.Vm;

/**
 * Zones in write, verify, trim and move. Unless a test says otherwise, VMs 0 to 5 are in one zone
 * and 6 to 11 in another.
 */
@ParameterizedClass
@EnumSource
@Tag(StrewTest.ENGINE)
class ZonesTest extends StrewTest {
  @Parameter Policy policy;

  private final Layout layout = Layout.of(6, 2, 1).inZones(3, 3);

  private Setup setup() {
    return Setup.strew(policy);
  }

  @Test
  void aBlockInOneZoneFailsVerifyAndIsRepairedInTheOther() throws IOException {
    PaperCluster cluster = paper(layout, setup());
    List<Vm> holders = cluster.vms(0, 2, 4);

    assertThat(cluster.block(holders).asFsckSeesIt().getErrorDescription()).contains("zone");
    assertThat(cluster.block(holders).asFsckSeesIt().getAdditionalReplicasRequired()).isOne();
    for (int i = 0; i < MANY; i++) {
      assertThat(cluster.replicas(1).repair(holders)).extracting(Vm::zone).containsExactly("zone1");
    }
  }

  @Test
  void trimKeepsTheOnlyReplicaInAZone() throws IOException {
    Vm alone = layout.get(6).free(0);

    assertThat(paper(layout, setup()).block(0, 2, 6, 4).trim(3, "HOT", alone))
        .hasSize(1)
        .doesNotContain(alone);
  }

  @Test
  void theOnlyReplicaInAZoneMayMoveWithinItButNotOut() throws IOException {
    PaperCluster cluster = paper(layout, setup());
    Dispatcher balancer = new Dispatcher(cluster);

    assertThat(balancer.mayMove(cluster.vms(0, 2, 6), cluster.vm(6), cluster.vm(8))).isTrue();
    assertThat(balancer.mayMove(cluster.vms(0, 2, 6), cluster.vm(6), cluster.vm(4))).isFalse();
  }

  @Test
  void aZoneThatIsWhollyStaleGetsNoWritesAndVerifyCatchesThemLater() throws IOException {
    PaperCluster cluster =
        paper(layout, setup().set("dfs.namenode.avoid.write.stale.datanode", true));
    cluster.silence(layout.in("zone1"), Duration.ofHours(1));

    List<Placement> blocks = cluster.replicas(3).write(MANY);
    cluster.heartbeats();

    assertThat(blocks)
        .allMatch(
            block ->
                block.size() == 3 && layout.in("zone0").containsAll(block) && block.racks() > 1);
    assertThat(blocks).noneMatch(block -> cluster.block(block).passes());
  }

  @Test
  void rs63TakesThreePiecesToAZoneThoughOneZoneHasMostOfTheRacks() throws IOException {
    PaperCluster cluster = paper(Layout.of(12, 3, 1).inZones(2, 2, 8), setup());

    assertThat(cluster.pieces(9).write(MANY))
        .allMatch(
            group ->
                group.pattern(Vm::zone).equals(asList(3, 3, 3)) && cluster.group(group).passes());
  }

  @Test
  void locationsThatDoNotFitTheLevelsGetAnErrorAndTheSafestReading() throws IOException {
    try (LogCapture log = new LogCapture()) {
      PaperCluster cluster =
          paper(Layout.racks(3, 3), setup().set("strew.topology.levels", "zone,rack,host"));

      assertThat(cluster.replicas(3).write(MANY))
          .allMatch(
              block -> block.size() == 3 && block.racks() == 2 && cluster.block(block).passes());
      assertThat(cluster.block(0, 1, 2).passes()).isFalse();
      eventually(
          () ->
              assertThat(log.errors("strew.topology.levels"))
                  .singleElement()
                  .asString()
                  .contains("/rack"));
    }
  }
}
