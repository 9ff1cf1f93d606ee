package strew.robustness;

import static java.util.Arrays.asList;
import static java.util.Collections.emptyList;
import static java.util.Collections.singletonList;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;
import static strew.robustness.Readings.changes;
import static strew.support.Eventually.eventually;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo.AdminStates;
import org.apache.hadoop.net.Node;
import org.apache.hadoop.net.NodeBase;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import strew.support.Layout;
import strew.support.PaperCluster;
import strew.support.Vm;

/** Metrics are the JVM's, so this is its only cluster, and each test leaves it as it found it. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class MetricsTest {
  private static final int NODES = 16;

  /** Two VMs to a host, four to a rack, eight to a zone. */
  private final Layout layout =
      Layout.of(4, 2, 2).inZones(2, 2).each(vm -> vm.upgradeDomain("ud" + vm.number() % 4));

  private PaperCluster cluster;

  @BeforeAll
  void start() throws IOException {
    cluster = SoleCluster.start(layout);
  }

  @AfterAll
  void stop() throws IOException {
    cluster.close();
  }

  @Test
  void theManualListsExactlyTheMetricsThatThereAre() throws IOException {
    List<String> listed = new ArrayList<>();
    for (String line : Files.readAllLines(Paths.get(System.getProperty("metrics.manual")))) {
      if (line.matches("\\| (`[A-Z][a-z]\\w+`(, )?)+ \\|.*")) {
        listed.addAll(asList(line.split("\\|")[1].replaceAll("[` ]", "").split(",")));
      }
    }
    assertThat(listed).containsExactlyInAnyOrderElementsOf(Readings.all().keySet());
  }

  @ParameterizedTest
  @ValueSource(strings = {"Choose", "Verify", "Trim", "Move"})
  void everyCallIsCountedAndOneIn256IsTimed(String call) throws Throwable {
    Map<String, Long> changes =
        changes(
            "",
            () -> {
              for (int i = 0; i < 512; i++) {
                Calls.make(call, cluster, 0, 2, 9, 11);
              }
            });
    changes.keySet().removeIf(name -> name.startsWith("Mirror") || name.contains("Scan"));

    assertThat(changes.remove(call + "SampledNanos")).isPositive();
    assertThat(changes).containsOnly(entry(call + "Calls", 512L), entry(call + "Samples", 2L));
  }

  @Test
  void shortResultCountsUnderItsMainCause() throws Throwable {
    assertShort("Full", () -> cluster.replicas(3).size(2 * Vm.DISK_SIZE).write());
    assertShort("NoStorage", () -> cluster.replicas(3).storagePolicy("COLD").write());
    assertShort("Excluded", () -> cluster.replicas(NODES).excluded(cluster.vms(0)).write());
    assertShort("TooFewNodes", () -> cluster.replicas(NODES + 1).write());
  }

  @ParameterizedTest
  @CsvSource({"DECOMMISSIONED, Decommissioning", "IN_MAINTENANCE, Maintenance"})
  void nodeOutOfServiceIsACauseToo(AdminStates state, String cause) throws Throwable {
    cluster.setAdminState(cluster.vms(0), state);
    try {
      assertShort(cause, () -> cluster.replicas(NODES).write());
    } finally {
      cluster.setAdminState(cluster.vms(0), AdminStates.NORMAL);
    }
  }

  @Test
  void nodesThatKeepLeavingInMidCallAreACauseToo() throws Throwable {
    Iterator<Vm> doomed = layout.iterator();
    // The policy reads this at each attempt, after it has looked at the topology.
    @SuppressWarnings("serial")
    Set<Node> excluded =
        new HashSet<Node>(singletonList(new NodeBase("stranger", "/nowhere"))) {
          @Override
          public Iterator<Node> iterator() {
            cluster.kill(singletonList(doomed.next()));
            return super.iterator();
          }
        };
    try {
      assertShort("Gone", () -> Calls.choose(cluster.policy(), NODES, null, emptyList(), excluded));
    } finally {
      layout.forEach(cluster::join);
    }
  }

  @Test
  void placementCountsAtEachLevelWhereItGaveWay() throws Throwable {
    assertThat(gaveWayOn(0, 2, 9)).isEmpty();
    assertThat(gaveWayOn(0, 1, 10)).containsOnly(entry("GaveWayHost", 1L));
    assertThat(gaveWayOn(0, 2, 5)).containsOnly(entry("GaveWayZone", 1L));
    assertThat(gaveWayOn(0, 2)).containsOnly(entry("GaveWayRack", 1L), entry("GaveWayZone", 1L));
    assertThat(gaveWayOn(0, 4, 8)).containsOnly(entry("GaveWayUpgradeDomain", 1L));
  }

  @Test
  void callThatFailsCountsAsAFallbackAndNotAsAnswered() throws Throwable {
    Map<String, Long> changes =
        changes("", () -> assertThat(cluster.policy().isMovable(null, null, null)).isFalse());

    assertThat(changes).containsEntry("Fallbacks", 1L).doesNotContainKey("MoveCalls");
  }

  @Test
  void theMirrorsGaugesFollowTheCluster() {
    cluster.replicas(3).write();
    Map<String, Long> whole = Readings.all();
    assertThat(whole).containsEntry("MirrorNodes", (long) NODES);

    cluster.kill(layout.in("zone1"));
    try {
      eventually(() -> assertThat(Readings.of("MirrorNodes")).isEqualTo(NODES / 2));
      assertThat(Readings.of("MirrorBytes")).isPositive().isLessThan(whole.get("MirrorBytes"));
      assertThat(Readings.of("MirrorRebuilds")).isGreaterThan(whole.get("MirrorRebuilds"));
    } finally {
      layout.forEach(cluster::join);
    }
  }

  @Test
  void hostMapShowsItsGapsAndItsRefusedVersions() throws IOException {
    long refused = Readings.of("FailedReloads");
    cluster.replaceHostMap(
        layout.stream().skip(3).map(vm -> vm.name() + " " + vm.host()).collect(toList()));
    eventually(() -> assertThat(Readings.of("UnmappedNodes")).isEqualTo(3));

    cluster.writeHostMap("vm0 another-host");
    eventually(() -> assertThat(Readings.of("FailedReloads")).isEqualTo(refused + 1));
    assertThat(Readings.of("UnmappedNodes")).isEqualTo(3);

    cluster.writeHostMap();
    eventually(() -> assertThat(Readings.of("UnmappedNodes")).isZero());
    assertThat(Readings.of("FailedReloads")).isEqualTo(refused + 1);
  }

  private static void assertShort(String cause, Executable write) throws Throwable {
    assertThat(changes("Short", write)).containsOnly(entry("Short" + cause, 1L));
  }

  /** Writes a block that can only go to these VMs. */
  private Map<String, Long> gaveWayOn(int... vms) throws Throwable {
    List<Vm> others = layout.where(vm -> !cluster.vms(vms).contains(vm));
    return changes("GaveWay", () -> cluster.replicas(vms.length).excluded(others).write());
  }
}
