package strew.cluster;

import static java.util.Arrays.asList;
import static java.util.Collections.singletonList;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static strew.support.Eventually.eventually;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import strew.internal.metrics.Counter;
import strew.support.Hosts;
import strew.support.Layout;
import strew.support.LogCapture;
import strew.support.PaperCluster;

/** The host map on a running NameNode, over 2 racks of 2 hosts of 2 VMs. */
@Tag(StrewTest.ENGINE)
class HostMapTest extends StrewTest {
  @AutoClose private final LogCapture log = new LogCapture();

  private PaperCluster cluster;

  @BeforeEach
  void start() throws IOException {
    cluster = paper(Layout.of(2, 2, 2), rackAware().hosts(Hosts.MAP));
    assertThat(cluster.block(0, 2, 4).passes()).isTrue();
  }

  @Test
  void aChangeLoadsWithoutAnyCallAndNamesTheMovedNodeAndTheRepairCommand() throws IOException {
    cluster.vm(2).host("host0");
    cluster.writeHostMap();

    eventually(
        () ->
            assertThat(log.messages("hdfs fsck"))
                .singleElement()
                .asString()
                .contains("vm2", "-replicate")
                .doesNotContain("vm3"));
    assertThat(cluster.block(0, 2, 4).passes()).isFalse();
    assertThat(cluster.replicas(3).write(MANY)).allMatch(block -> block.hosts() == 3);
  }

  @Test
  void nodesMayBeListedByNameAddressOrAddressAndPort() throws IOException {
    List<String> lines =
        new ArrayList<>(
            asList(
                "NAME,NODE",
                "VM0,one",
                PaperCluster.address(cluster.vm(2)) + ",one",
                cluster.id(cluster.vm(3)).getXferAddr() + ",one",
                "vm1,other"));
    cluster.layout().in("rack1").forEach(vm -> lines.add(vm.name() + "," + vm.host()));

    cluster.replaceHostMap(lines);

    eventually(() -> assertThat(cluster.block(0, 2, 4).passes()).isFalse());
    assertThat(cluster.block(0, 3, 4).passes()).isFalse();
    assertThat(cluster.block(0, 1, 4).passes()).isTrue();
  }

  @Test
  void aHostIsOneDomainEvenIfItsVmsAreInTwoRacks() throws IOException {
    cluster.vm(4).host("host0");
    cluster.writeHostMap();

    eventually(() -> assertThat(cluster.block(0, 2, 4).passes()).isFalse());
    assertThat(cluster.replicas(3).write(MANY))
        .allMatch(block -> block.hosts() == 3 && block.racks() == 2);
  }

  @Test
  void nodesThatTheMapLacksAreNamedInOneWarningAndEachIsItsOwnHost() throws IOException {
    cluster.replaceHostMap(
        cluster.layout().subList(2, 8).stream()
            .map(vm -> vm.name() + " " + vm.host())
            .collect(toList()));

    eventually(() -> assertThat(cluster.block(0, 1, 4).passes()).isTrue());
    cluster.replicas(3).write(MANY);
    eventually(
        () ->
            assertThat(log.warnings("vm0"))
                .filteredOn(warning -> !warning.contains("fsck"))
                .singleElement()
                .asString()
                .contains("vm1")
                .doesNotContain("vm2"));
  }

  @Test
  void aContradictoryMapIsRefusedByLineAndAGoodOneLoadsAfterIt() throws IOException {
    cluster.writeHostMap("vm0 host3");
    assertTheLastGoodMapStays();
    assertThat(log.warnings(cluster.hostMap().toString()))
        .anyMatch(warning -> warning.matches("(?is).*line 9.*"));

    cluster.vm(1).host("host9");
    cluster.writeHostMap();
    eventually(() -> assertThat(cluster.block(0, 1, 4).passes()).isTrue());
  }

  @Test
  void aMapThatHasLostMostOfTheNodesIsRefused() throws IOException {
    cluster.replaceHostMap(singletonList("vm7 host3"));
    assertTheLastGoodMapStays();
  }

  @Test
  void aMapThatHasVanishedChangesNothing() throws IOException {
    Files.delete(cluster.hostMap());
    assertTheLastGoodMapStays();
  }

  private void assertTheLastGoodMapStays() {
    eventually(
        () -> {
          assertThat(log.warnings(cluster.hostMap().toString())).isNotEmpty();
          assertThat(counts.of(Counter.FAILED_RELOADS)).isPositive();
        });
    assertThat(cluster.block(0, 1, 4).passes()).isFalse();
    assertThat(cluster.block(0, 1, 4).asFsckSeesIt().isPlacementPolicySatisfied()).isFalse();
  }
}
