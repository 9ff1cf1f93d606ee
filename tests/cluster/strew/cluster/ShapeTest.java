package strew.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import strew.support.Hosts;
import strew.support.Layout;
import strew.support.PaperCluster;
import strew.support.Placement;
import strew.support.Policy;
import strew.support.Setup;
import strew.support.Vm;

/** Where each policy puts a block on a healthy cluster. */
@Tag(StrewTest.ENGINE)
class ShapeTest extends StrewTest {
  @Test
  void rackAwareWritesLocallyThenTwiceOnAnotherRack() throws IOException {
    PaperCluster cluster = paper(Layout.racks(4, 4, 4), rackAware());

    assertThat(cluster.replicas(3).writer(cluster.vm(5)).write(MANY))
        .allSatisfy(
            block -> {
              assertThat(block).hasSize(3).startsWith(cluster.vm(5));
              assertThat(block.get(1).rack()).isEqualTo(block.get(2).rack()).isNotEqualTo("rack1");
            });
  }

  @Test
  void aClientThatIsNoDataNodeStartsOnItsOwnRack() throws IOException {
    PaperCluster cluster = paper(Layout.racks(4, 4, 4), rackAware());

    assertThat(cluster.replicas(3).client("127.9.0.1", "/rack2").write(MANY))
        .allMatch(block -> block.get(0).rack().equals("rack2"));
    assertThat(cluster.replicas(3).client("127.9.0.1", "/no-datanodes").write(MANY))
        .allMatch(block -> block.size() == 3 && block.racks() == 2);
  }

  @Test
  void aRackAwareRepairStaysOnTheSourcesRackIfItCan() throws IOException {
    PaperCluster cluster = paper(Layout.racks(4, 4, 4), rackAware());

    for (int i = 0; i < MANY; i++) {
      assertThat(cluster.replicas(1).repair(cluster.vms(0, 4)))
          .extracting(Vm::rack)
          .containsExactly("rack0");
      assertThat(cluster.replicas(1).repair(cluster.vms(0, 1)))
          .hasSize(1)
          .extracting(Vm::rack)
          .doesNotContain("rack0");
    }
  }

  @Test
  void oneRackTakesEveryReplicaWhenAllOthersAreExcluded() throws IOException {
    Layout layout = Layout.racks(2, 2, 3);
    PaperCluster cluster = paper(layout, rackAware());

    assertThat(cluster.replicas(3).excluded(layout.in("rack0", "rack1")).write())
        .containsExactlyInAnyOrderElementsOf(layout.in("rack2"));
  }

  @Test
  void hostAwareUsesEveryRackAndThenEveryHost() throws IOException {
    PaperCluster cluster =
        paper(Layout.of(3, 2, 3), Setup.strew(Policy.HOST_AWARE).hosts(Hosts.MAP));

    assertThat(cluster.replicas(3).write(MANY)).allMatch(block -> block.racks() == 3);
    assertThat(cluster.replicas(6).write(MANY)).allMatch(block -> block.hosts() == 6);
  }

  @Test
  void hostAwareKeepsNewReplicasApartWithoutLevelNames() throws IOException {
    PaperCluster cluster =
        paper(
            Layout.of(1, 3, 4),
            Setup.strew(Policy.HOST_AWARE)
                .hosts(Hosts.LOCATIONS)
                .set("strew.topology.levels", "rack"));

    assertThat(cluster.replicas(3).write(MANY)).allMatch(block -> block.hosts() == 3);
  }

  @ParameterizedTest
  @EnumSource
  void pipelineRecoveryReturnsTheSurvivorsAndExactlyOneMore(Policy policy) throws IOException {
    PaperCluster cluster = paper(Layout.of(2, 2, 2), Setup.strew(policy).hosts(Hosts.MAP));

    for (int i = 0; i < MANY; i++) {
      Placement pipeline =
          cluster
              .replicas(1)
              .writer(cluster.vm(0))
              .excluded(cluster.vms(6))
              .recover(cluster.vms(4, 0));
      assertThat(pipeline)
          .hasSize(3)
          .startsWith(cluster.vm(0))
          .contains(cluster.vm(4))
          .doesNotContain(cluster.vm(6));
      assertThat(pipeline.hosts()).isEqualTo(3);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "'4 4 4', '3 3 3'",
    "'9 9', '5 4'",
    "'12', '9'",
    "'1 1 20', '7 1 1'",
    "'2 10 10', '4 3 2'",
    "'1 1 1 1 1 1 1 1 30', '1 1 1 1 1 1 1 1 1'",
    "'2 2 2', '2 2 2'"
  })
  void nineErasureCodedPiecesSpreadAsEvenlyAsTheRacksAllow(String racks, String pieces)
      throws IOException {
    Layout layout = Layout.racks(numbers(racks));
    int[] evenest = numbers(pieces);
    assertThat(rackPatterns(paper(layout, rackAware().set("strew.balance", "uniform"))))
        .allSatisfy(pattern -> assertThat(pattern).containsExactly(evenest));
    // By capacity a small rack is spared a second piece, but never at the fullest rack's expense.
    assertThat(rackPatterns(paper(layout, rackAware())))
        .allSatisfy(pattern -> assertThat(pattern).hasSameSizeAs(evenest).startsWith(evenest[0]));
  }

  /** A file of less than a stripe is written to the first data targets and to the parity ones. */
  @ParameterizedTest
  @ValueSource(ints = {3, 4, 6, 9})
  void aGroupOfASmallFilePassesVerifyToo(int racks) throws IOException {
    PaperCluster cluster = paper(Layout.of(racks, 3, 2), rackAware().hosts(Hosts.MAP));

    for (Placement targets : cluster.pieces(9).writer(cluster.vm(0)).write(MANY)) {
      for (int cells = 1; cells < 6; cells++) {
        List<Vm> written = new ArrayList<>(targets.subList(0, cells));
        written.addAll(targets.subList(6, 9));
        assertThat(cluster.group(written).passes()).as("%d cells on %s", cells, targets).isTrue();
      }
    }
  }

  @Test
  void aMisplacedGroupsRepairGoesToTheRackThatItLacks() throws IOException {
    PaperCluster cluster = paper(Layout.racks(6, 6, 2), rackAware());
    List<Vm> holders = cluster.vms(0, 1, 2, 3, 4, 6, 7, 8, 9);

    assertThat(cluster.group(holders).passes()).isFalse();
    for (int i = 0; i < MANY; i++) {
      assertThat(cluster.pieces(1).repair(holders)).extracting(Vm::rack).containsExactly("rack2");
    }
  }

  private static Stream<int[]> rackPatterns(PaperCluster cluster) {
    List<Placement> groups = cluster.pieces(9).write(MANY);
    assertThat(groups).allMatch(group -> cluster.group(group).passes());
    return groups.stream()
        .map(group -> group.pattern(Vm::rack).stream().mapToInt(count -> count).toArray());
  }

  private static int[] numbers(String text) {
    return Stream.of(text.split(" ")).mapToInt(Integer::parseInt).toArray();
  }
}
