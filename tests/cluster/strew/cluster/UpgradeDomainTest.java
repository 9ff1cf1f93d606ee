package strew.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import strew.support.Dispatcher;
import strew.support.Hosts;
import strew.support.Layout;
import strew.support.PaperCluster;
import strew.support.Placement;
import strew.support.Policy;
import strew.support.Setup;
import strew.support.Vm;

/** Upgrade domains from the hosts file, on 2 racks of 3 hosts of 2 VMs. */
@ParameterizedClass
@EnumSource
class UpgradeDomainTest extends StrewTest {
  @Parameter Policy policy;

  // Each rack has one host in each of three domains.
  private final Layout layout =
      Layout.of(2, 3, 2).each(vm -> vm.upgradeDomain("ud" + vm.number() / 2 % 3));

  private Setup setup() {
    return Setup.strew(policy).hosts(Hosts.MAP);
  }

  /** A cluster that was last mirrored without upgrade domains. */
  private PaperCluster justGivenDomains() throws IOException {
    Layout bare = Layout.of(2, 3, 2);
    PaperCluster cluster = paper(bare, setup());
    assertThat(cluster.block(0, 2, 6).passes()).isTrue();
    bare.each(vm -> vm.upgradeDomain(layout.get(vm.number()).upgradeDomain()));
    cluster.refreshNodes();
    return cluster;
  }

  private static int domains(Placement block) {
    return block.pattern(Vm::upgradeDomain).size();
  }

  @Test
  void aBlockLiesInThreeDomainsOnThreeHostsAndTwoRacks() throws IOException {
    assertThat(paper(layout, setup()).replicas(3).write(MANY))
        .allMatch(block -> domains(block) == 3 && block.hosts() == 3 && block.racks() == 2);
  }

  @Test
  void aBlockInOneDomainGetsBothMissingOnesInOneRepair() throws IOException {
    layout.in("rack0").forEach(vm -> vm.upgradeDomain("ud0"));
    PaperCluster cluster = paper(layout, setup());
    List<Vm> holders = cluster.vms(0, 2, 6);

    assertThat(cluster.block(holders).asFsckSeesIt().getErrorDescription())
        .contains("upgrade domain");
    assertThat(cluster.block(holders).asFsckSeesIt().getAdditionalReplicasRequired()).isEqualTo(2);
    assertThat(cluster.replicas(2).repair(holders))
        .extracting(Vm::upgradeDomain)
        .containsExactlyInAnyOrder("ud1", "ud2");
  }

  @Test
  void aBlockThatLostReplicasRegainsItsSecondRackAndItsDomainsTogether() throws IOException {
    PaperCluster cluster = paper(layout, setup());

    for (int i = 0; i < MANY; i++) {
      assertThat(cluster.replicas(1).repair(cluster.vms(0, 2)))
          .extracting(Vm::host)
          .containsExactly("host5");
    }
  }

  @Test
  void trimAndMoveKeepThreeDomains() throws IOException {
    layout.get(2).free(0);
    PaperCluster cluster = paper(layout, setup());
    Dispatcher balancer = new Dispatcher(cluster);

    assertThat(cluster.block(0, 2, 6, 10).trim(3)).singleElement().isIn(cluster.vms(0, 6));
    assertThat(balancer.mayMove(cluster.vms(0, 2, 10), cluster.vm(10), cluster.vm(11))).isTrue();
    assertThat(balancer.mayMove(cluster.vms(0, 2, 10), cluster.vm(10), cluster.vm(6))).isFalse();
  }

  @Test
  void theFactorSetsHowManyDomainsAreOwed() throws IOException {
    assertThat(paper(layout, setup()).block(0, 2, 6).passes()).isFalse();
    assertThat(
            paper(layout, setup().set("dfs.namenode.upgrade.domain.factor", 2))
                .block(0, 2, 6)
                .passes())
        .isTrue();
  }

  @Test
  void refreshNodesTakesEffectOnTheNextCall() throws IOException {
    PaperCluster cluster = justGivenDomains();

    assertThat(cluster.replicas(3).write(MANY)).allMatch(block -> domains(block) == 3);
    assertThat(cluster.block(0, 2, 6).passes()).isFalse();

    cluster.vm(6).upgradeDomain("ud2");
    cluster.refreshNodes();
    assertThat(cluster.block(0, 2, 6).passes()).isTrue();
  }

  @Test
  void verifySeesAClustersFirstDomainsAtOnce() throws IOException {
    assertThat(justGivenDomains().block(0, 2, 6).passes()).isFalse();
  }

  @Test
  void trimSeesAClustersFirstDomainsAtOnce() throws IOException {
    PaperCluster cluster = justGivenDomains();

    assertThat(cluster.block(0, 2, 6, 10).trim(3, "HOT", cluster.vm(2)))
        .singleElement()
        .isIn(cluster.vms(0, 6));
  }

  @Test
  void domainsGiveWayToRacksAndHosts() throws IOException {
    layout.each(vm -> vm.upgradeDomain("ud0"));
    layout.get(0).upgradeDomain("ud1");
    layout.get(1).upgradeDomain("ud2");
    PaperCluster cluster = paper(layout, setup());

    assertThat(cluster.replicas(3).write(MANY))
        .allMatch(
            block ->
                block.hosts() == 3
                    && block.racks() == 2
                    && domains(block) == 2
                    && cluster.block(block).passes());
  }
}
