package strew.cluster;

import static java.util.Arrays.asList;
import static java.util.Collections.singletonList;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static strew.support.Eventually.eventually;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.server.blockmanagement.FailingPolicy;
import org.apache.hadoop.test.MetricsAsserts;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import strew.internal.metrics.Counter;
import strew.internal.mirror.HeldTimer;
import strew.internal.mirror.Mirror;
import strew.internal.mirror.Snapshot;
import strew.internal.mirror.StrewConfig;
import strew.support.Hosts;
import strew.support.Layout;
import strew.support.LogCapture;
import strew.support.PaperCluster;
import strew.support.Placement;
import strew.support.Policy;
import strew.support.Setup;
import strew.support.Vm;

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
  void aChangeLoadsWithoutAnyCallAndNamesTheMovedNode() throws IOException {
    cluster.vm(2).host("host0");
    cluster.writeHostMap();

    eventually(
        () ->
            assertThat(log.warnings("The host map moved"))
                .singleElement()
                .asString()
                .contains("vm2")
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
                .filteredOn(warning -> !warning.contains("moved"))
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

  @Test
  void anEmptyMapStartsWithEveryNodeUnmapped() throws IOException {
    Path empty = Files.write(cluster.file("empty"), singletonList("node,host"));
    long before = gauge("UnmappedNodes");

    paper(Layout.racks(3), rackAware().set("strew.host-map.file", empty));

    eventually(() -> assertThat(log.warnings("gives no host for 3 DataNode(s)")).hasSize(1));
    assertThat(gauge("UnmappedNodes")).isEqualTo(before + 3);
  }

  @Test
  void aMapThatTheTimerRefusedIsRefusedByReconfigurationAndReloadToo() throws Exception {
    cluster.replaceHostMap(singletonList("vm7 host3"));
    assertTheLastGoodMapStays();

    assertThatThrownBy(() -> mirror().reload(cluster.conf(), false))
        .hasMessageContaining("it has lost 7 of the 8");
    assertThat(cluster.reconfigure(hostAware())).contains("FAILED", "it has lost 7 of the 8");
    assertTheLastGoodMapStays();

    cluster.writeHostMap();
    eventually(() -> assertThat(gauge("HostMapRefused")).isZero());
  }

  @Test
  void aMapThatHangsHoldsUpNothingElse() throws Exception {
    Path fifo = cluster.file("fifo");
    assertThat(new ProcessBuilder("mkfifo", fifo.toString()).start().waitFor()).isZero();
    Files.createLink(cluster.file("same-fifo"), fifo);
    Files.move(fifo, cluster.hostMap(), StandardCopyOption.ATOMIC_MOVE);
    FutureTask<String> reconfiguration = new FutureTask<>(() -> cluster.reconfigure(hostAware()));
    new Thread(reconfiguration).start();
    // One reader is the reconfiguration's, and one the timer's.
    eventually(() -> assertThat(threadsIn("readBytes")).isEqualTo(2));

    Snapshot before = mirror().current.get();
    cluster.heartbeat(cluster.vm(0).diskSize(100 * Vm.DISK_SIZE));
    eventually(() -> assertThat(mirror().current.get()).as("the timer's work").isNotSameAs(before));
    assertThat(cluster.fsck("/")).contains("is HEALTHY");
    assertThat(gauge("MirrorNodes")).isPositive();
    assertThat(threadsIn("readBytes")).as("readers that still hang").isEqualTo(2);

    assertThat(reconfiguration.get()).contains("FAILED", "has not answered");
    assertTheLastGoodMapStays();
    cluster.vm(1).host("host9");
    cluster.writeHostMap();
    eventually(() -> assertThat(cluster.block(0, 1, 4).passes()).isTrue());
    Files.newOutputStream(cluster.file("same-fifo")).close();
  }

  @Test
  void aReconfigurationThatFailsOnTheOtherKeyAppliesNoSetting() throws IOException {
    Setup withoutMap =
        Setup.strew(Policy.HOST_AWARE).set(Setup.STRIPED_KEY, FailingPolicy.class.getName());

    assertThat(cluster.reconfigure(withoutMap)).contains("FAILED", "broken on purpose");

    assertThat(cluster.block(0, 1, 4).asFsckSeesIt().isPlacementPolicySatisfied()).isFalse();
    assertThat(cluster.replicas(3).write(MANY)).allMatch(block -> block.hosts() == 3);
  }

  @Test
  void aNewPolicyFollowsItsOwnSettingsFromItsFirstCall() throws IOException {
    try (HeldTimer timer = new HeldTimer()) {
      cluster.reconfigure(Setup.strew(Policy.HOST_AWARE));
      assertThat(cluster.replicas(3).write(MANY)).anyMatch(Placement::sharesHost);
      cluster.reconfigure(rackAware().hosts(Hosts.MAP));
      assertThat(cluster.replicas(3).write(MANY)).noneMatch(Placement::sharesHost);
      timer.tick(cluster);
    }
    assertThat(log.warnings("The host map moved 8 node(s)")).hasSize(2);
  }

  @Test
  void reloadAppliesKeysAndMapTogetherOrNotAtAll() throws Exception {
    try (HeldTimer timer = new HeldTimer()) {
      timer.tick(cluster);
      Configuration conf = cluster.conf();
      assertThat(mirror().reload(conf, false)).isEmpty();
      StrewConfig before = mirror().config();
      cluster.vm(2).host("host0");
      cluster.writeHostMap();

      conf.set("strew.balance", "spcae");
      assertThatThrownBy(() -> mirror().reload(conf, false)).hasMessageContaining("\"space\"");
      conf.set("strew.balance", "space");
      List<String> changes = mirror().reload(conf, true);
      assertThat(changes).hasSize(2).first().asString().contains("strew.balance", "space");
      assertThat(mirror().config()).isSameAs(before);

      assertThat(mirror().reload(conf, false)).isEqualTo(changes);
      assertThat(mirror().config().settings()).containsEntry("strew.balance", "space");
      assertThat(mirror().config().hostMapChecksum())
          .isEqualTo(DigestUtils.sha256Hex(Files.readAllBytes(cluster.hostMap())));
      assertThat(cluster.block(0, 2, 4).passes()).isFalse();
    }
  }

  private Mirror mirror() {
    return HeldTimer.mirrorOf(cluster);
  }

  private static Setup hostAware() {
    return Setup.strew(Policy.HOST_AWARE).hosts(Hosts.MAP);
  }

  private static long gauge(String name) {
    return MetricsAsserts.getLongGauge(name, MetricsAsserts.getMetrics("Strew"));
  }

  private static long threadsIn(String method) {
    return Thread.getAllStackTraces().values().stream()
        .flatMap(Stream::of)
        .filter(
            at -> at.getClassName().endsWith("HostMapFile") && at.getMethodName().equals(method))
        .count();
  }

  private void assertTheLastGoodMapStays() {
    eventually(
        () -> {
          assertThat(log.warnings(cluster.hostMap().toString())).isNotEmpty();
          assertThat(counts.of(Counter.FAILED_RELOADS)).isPositive();
        });
    assertThat(gauge("HostMapRefused")).isOne();
    assertThat(cluster.block(0, 1, 4).passes()).isFalse();
    assertThat(cluster.block(0, 1, 4).asFsckSeesIt().isPlacementPolicySatisfied()).isFalse();
  }
}
