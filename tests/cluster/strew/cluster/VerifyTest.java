package strew.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockPlacementStatus;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import strew.support.Hosts;
import strew.support.Layout;
import strew.support.LogCapture;
import strew.support.PaperCluster;
import strew.support.Policy;
import strew.support.Setup;
import strew.support.Vm;

/** What verify demands, and how it says so. */
class VerifyTest extends StrewTest {
  @Test
  void aVerdictOnRacksHasStocksWording() throws IOException {
    Layout layout = Layout.racks(3, 3, 3);
    BlockPlacementStatus stock = paper(layout, Setup.stock()).block(0, 1, 2).verify();

    BlockPlacementStatus strew = paper(layout, rackAware()).block(0, 1, 2).verify();

    assertThat(strew.getErrorDescription())
        .startsWith("Block should be additionally replicated on 1 more rack(s).")
        .isEqualTo(stock.getErrorDescription());
    assertThat(strew.getAdditionalReplicasRequired()).isOne();
  }

  @Test
  void fsckSaysHowManyPiecesOfAGroupMustMoveInStocksWording() throws IOException {
    Layout layout = Layout.racks(3, 3, 3, 3, 3);
    List<Vm> onTwoRacks = layout.subList(0, 5);
    BlockPlacementStatus stock = paper(layout, Setup.stock()).group(onTwoRacks).verify();
    PaperCluster cluster = paper(layout, rackAware());
    cluster.nameNode().getRpcServer().enableErasureCodingPolicy("RS-3-2-1024k");

    assertThat(cluster.group(onTwoRacks).asFsckSeesIt().getErrorDescription())
        .contains("3 more rack(s)")
        .isEqualTo(stock.getErrorDescription());
  }

  /** DEBUG logging sends every block to Rust, and so shows that Java's shortcut only saves work. */
  @ParameterizedTest
  @CsvSource({"1, MAP", "1, LOCATIONS", "3, MAP", "3, LOCATIONS"})
  void theNameNodeDemandsWhatStockDoesOfReplicasAndNoMoreOfGroups(int racks, Hosts hosts)
      throws IOException {
    Layout layout = Layout.of(racks, 2, 2);
    PaperCluster stock = paper(layout, Setup.stock().hosts(hosts));
    PaperCluster strew = paper(layout, rackAware().hosts(hosts));
    Random random = new Random(1);
    List<Vm> vms = new ArrayList<>(layout);
    for (int i = 0; i < MANY; i++) {
      Collections.shuffle(vms, random);
      List<Vm> holders = vms.subList(0, 1 + random.nextInt(4));
      int expected = 1 + random.nextInt(4);
      int owed = stock.block(holders).verify(expected).getAdditionalReplicasRequired();
      assertThat(strew.block(holders).verify(expected).getAdditionalReplicasRequired())
          .isEqualTo(owed)
          .isEqualTo(strew.group(holders).verify(expected).getAdditionalReplicasRequired())
          .isLessThanOrEqualTo(
              stock.group(holders).verify(expected).getAdditionalReplicasRequired());
      try (LogCapture log = new LogCapture()) {
        Logger.getRootLogger().setLevel(Level.DEBUG);
        assertThat(strew.block(holders).verify(expected).getAdditionalReplicasRequired())
            .isEqualTo(owed);
        assertThat(log.messages("Verified")).hasSize(1);
      }
    }
  }

  @ParameterizedTest
  @MethodSource("policiesAndHosts")
  void fsckSaysWhatABlockLacks(Policy policy, Hosts hosts) throws IOException {
    PaperCluster cluster = paper(Layout.of(3, 3, 3), Setup.strew(policy).hosts(hosts));

    assertThat(cluster.block(0, 3, 9).passes()).as("three hosts on two racks").isTrue();
    assertThat(cluster.block(0, 1, 9).asFsckSeesIt().getErrorDescription()).contains("host");
    assertThat(cluster.block(0, 1, 9).asFsckSeesIt().getAdditionalReplicasRequired())
        .as("a host short")
        .isOne();
    assertThat(cluster.block(0, 1, 3).asFsckSeesIt().getAdditionalReplicasRequired())
        .as("a host and a rack short")
        .isOne();
    assertThat(cluster.block(0, 1, 2).asFsckSeesIt().getErrorDescription())
        .as("the rack is named first")
        .contains("1 more rack(s)");
  }

  @ParameterizedTest
  @MethodSource("policiesAndHosts")
  void verifyRacksLeavesOldBlocksAloneButProtectsNewOnes(Policy policy, Hosts hosts)
      throws IOException {
    PaperCluster cluster =
        paper(Layout.of(2, 3, 3), Setup.strew(policy).hosts(hosts).set("strew.verify", "racks"));

    assertThat(cluster.block(0, 1, 9).passes()).as("two on one host").isTrue();
    assertThat(cluster.block(0, 3, 6).passes()).as("all on one rack").isFalse();
    assertThat(cluster.replicas(3).write(MANY)).allMatch(block -> block.hosts() == 3);
  }

  @Test
  void aBlockThatIsOnlyShortOfReplicasIsNotMisplaced() throws IOException {
    PaperCluster cluster = paper(Layout.of(2, 2, 2), rackAware().hosts(Hosts.MAP));

    assertThat(cluster.block(0, 4).asFsckSeesIt(3).isPlacementPolicySatisfied()).isTrue();
    assertThat(cluster.block(0, 1).asFsckSeesIt(3).isPlacementPolicySatisfied()).isFalse();
  }
}
