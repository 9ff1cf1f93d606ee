package strew.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockPlacementPolicyRackFaultTolerant;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockPlacementStatus;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import strew.support.Hosts;
import strew.support.Layout;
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
  void aVerdictOnAGroupsRacksHasStocksWording() throws IOException {
    Layout layout = Layout.racks(3, 3, 3, 3, 3);
    List<Vm> onTwoRacks = layout.subList(0, 5);

    BlockPlacementStatus stock = paper(layout, Setup.stock()).group(onTwoRacks).verify();
    BlockPlacementStatus strew = paper(layout, rackAware()).group(onTwoRacks).verify();

    assertThat(strew.getErrorDescription())
        .contains("3 more rack(s)")
        .isEqualTo(stock.getErrorDescription());
  }

  @Test
  void aGroupIsNotAskedForMoreRacksThanTheClusterHas() throws IOException {
    Layout layout = Layout.racks(3, 3, 3, 3);

    BlockPlacementStatus verdict = paper(layout, rackAware()).group(layout.subList(0, 5)).verify();

    assertThat(verdict.getErrorDescription()).contains("2 more rack(s)");
    assertThat(verdict.getAdditionalReplicasRequired()).isEqualTo(2);
  }

  /** The way to change a key while the NameNode runs, from docs/rollout.md. */
  @Test
  void aChangeOfStrewVerifyTakesEffectOnlyWithAChangeOfClass() throws IOException {
    PaperCluster cluster =
        paper(Layout.of(2, 2, 2), rackAware().hosts(Hosts.MAP).set("strew.verify", "racks"));
    Setup all = rackAware().hosts(Hosts.MAP);

    cluster.reconfigure(all);
    assertThat(cluster.block(0, 1, 4).passes()).isTrue();

    cluster.reconfigure(
        all.set(Setup.STRIPED_KEY, BlockPlacementPolicyRackFaultTolerant.class.getName()));
    cluster.reconfigure(all.set(Setup.STRIPED_KEY, Policy.ERASURE_CODED));

    assertThat(cluster.stripedPolicy().getClass().getName()).isEqualTo(Policy.ERASURE_CODED);
    assertThat(cluster.block(0, 1, 4).passes()).isFalse();
    assertThat(cluster.block(0, 1, 4).asFsckSeesIt().isPlacementPolicySatisfied()).isFalse();
  }

  @ParameterizedTest
  @MethodSource("policiesAndHosts")
  void itAsksForTheFewestReplicasThatWouldDo(Policy policy, Hosts hosts) throws IOException {
    PaperCluster cluster = paper(Layout.of(3, 3, 3), Setup.strew(policy).hosts(hosts));

    assertThat(cluster.block(0, 3, 9).passes()).as("three hosts on two racks").isTrue();
    assertThat(cluster.block(0, 1, 9).verify().getErrorDescription()).contains("host");
    assertThat(cluster.block(0, 1, 9).verify().getAdditionalReplicasRequired())
        .as("a host short")
        .isOne();
    assertThat(cluster.block(0, 1, 3).verify().getAdditionalReplicasRequired())
        .as("a host and a rack short")
        .isOne();
    assertThat(cluster.block(0, 1, 2).verify().getAdditionalReplicasRequired())
        .as("two hosts short")
        .isEqualTo(2);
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
  void fsckJudgesCopiesOfTheNodesAsTheNameNodeJudgesItsOwn() throws IOException {
    PaperCluster cluster = paper(Layout.of(2, 2, 2), rackAware().hosts(Hosts.MAP));

    assertThat(cluster.block(0, 2, 4).asFsckSeesIt().isPlacementPolicySatisfied()).isTrue();
    assertThat(cluster.block(0, 1, 4).asFsckSeesIt().isPlacementPolicySatisfied()).isFalse();
  }
}
