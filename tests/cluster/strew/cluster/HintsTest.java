package strew.cluster;

import static org.apache.hadoop.hdfs.AddBlockFlag.NO_LOCAL_RACK;
import static org.apache.hadoop.hdfs.AddBlockFlag.NO_LOCAL_WRITE;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import strew.support.Hosts;
import strew.support.Layout;
import strew.support.PaperCluster;
import strew.support.Policy;
import strew.support.Request;
import strew.support.Setup;
import strew.support.Vm;

/** What a client may ask for, on 3 racks of 3 hosts of 2 VMs. */
@ParameterizedClass
@EnumSource
@Tag(StrewTest.ENGINE)
class HintsTest extends StrewTest {
  @Parameter Policy policy;

  private PaperCluster cluster;

  @BeforeEach
  void start() throws IOException {
    cluster = paper(Layout.of(3, 3, 2), Setup.strew(policy).hosts(Hosts.MAP));
  }

  private Request fromVm0() {
    return cluster.replicas(3).writer(cluster.vm(0));
  }

  @Test
  void favoredNodesAreTakenInTheirOrder() {
    assertThat(fromVm0().favored(cluster.vms(6, 8, 12, 14)).write(MANY))
        .allSatisfy(
            block -> assertThat(block).containsExactlyInAnyOrderElementsOf(cluster.vms(6, 8, 12)));
  }

  @Test
  void theWritersNodeComesAfterTheFavoredOnes() {
    assertThat(fromVm0().favored(cluster.vms(6)).write(MANY))
        .allMatch(block -> block.get(0) == cluster.vm(0) && block.contains(cluster.vm(6)));
  }

  @Test
  void aFavoredNodeThatIsFullExcludedOrRetiringIsPassedOver() throws IOException {
    cluster.heartbeat(cluster.vm(6).free(0));
    cluster.decommission(cluster.vms(8));

    assertThat(fromVm0().excluded(cluster.vms(10)).favored(cluster.vms(6, 8, 10, 12)).write(MANY))
        .allSatisfy(
            block ->
                assertThat(block)
                    .hasSize(3)
                    .contains(cluster.vm(12))
                    .doesNotContainAnyElementsOf(cluster.vms(6, 8, 10)));
  }

  @Test
  void ofTwoFavoredNodesOnOneHostOnlyTheFirstIsTaken() {
    assertThat(fromVm0().favored(cluster.vms(7, 6)).write(MANY))
        .allMatch(block -> block.contains(cluster.vm(7)) && block.hosts() == 3);
  }

  @Test
  void noLocalWriteAvoidsTheWritersWholeHost() {
    assertThat(fromVm0().flag(NO_LOCAL_WRITE).write(MANY))
        .allSatisfy(
            block -> assertThat(block).hasSize(3).extracting(Vm::host).doesNotContain("host0"));
  }

  @Test
  void noLocalRackAvoidsTheWritersRack() {
    assertThat(fromVm0().flag(NO_LOCAL_RACK).write(MANY))
        .allSatisfy(
            block -> assertThat(block).hasSize(3).extracting(Vm::rack).doesNotContain("rack0"));
  }

  @Test
  void noLocalRackGivesWayToASecondRack() {
    cluster.kill(cluster.layout().in("rack2"));

    assertThat(fromVm0().flag(NO_LOCAL_RACK).write(MANY))
        .allSatisfy(
            block ->
                assertThat(block)
                    .extracting(Vm::rack)
                    .containsExactlyInAnyOrder("rack0", "rack1", "rack1"));
  }

  @Test
  void noLocalWriteNeverMakesAResultShort() {
    int all = cluster.layout().size();

    assertThat(cluster.replicas(all).writer(cluster.vm(0)).flag(NO_LOCAL_WRITE).write())
        .hasSize(all);
  }

  @Test
  void erasureCodedGroupsFollowHintsToo() {
    assertThat(
            cluster
                .pieces(5)
                .writer(cluster.vm(0))
                .flag(NO_LOCAL_WRITE)
                .favored(cluster.vms(7))
                .write(MANY))
        .allSatisfy(
            group ->
                assertThat(group)
                    .hasSize(5)
                    .contains(cluster.vm(7))
                    .extracting(Vm::host)
                    .doesNotContain("host0"));
  }
}
