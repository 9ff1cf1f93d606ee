package strew.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.support.Eventually.eventually;

import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import strew.internal.mirror.HeldTimer;
import strew.support.Hosts;
import strew.support.Layout;
import strew.support.LogCapture;
import strew.support.PaperCluster;
import strew.support.Policy;
import strew.support.Setup;

/** One warning, with the fix, for each set-up that protects less than it seems to. */
@Tag(StrewTest.ENGINE)
class SetupWarningsTest extends StrewTest {
  @AutoClose private final LogCapture log = new LogCapture();

  @Test
  void oneLineAtStartSaysWhatIsInForce() throws IOException {
    PaperCluster cluster = paper(Layout.of(2, 2, 2), rackAware().hosts(Hosts.MAP));

    eventually(() -> assertThat(log.messages(cluster.hostMap().toString())).isNotEmpty());
    use(cluster);
    waitForPendingWarnings();

    assertThat(log.messages(cluster.hostMap().toString()))
        .singleElement()
        .asString()
        .matches("Strew \\d+\\.\\d+\\.\\d+\\S* is in force.*")
        .contains("RackAwarePolicy", Policy.ERASURE_CODED, "strew.balance=capacity", "map: 4.");
  }

  @ParameterizedTest
  @CsvSource({
    Setup.REPLICATED_KEY + ", strew.RackAwarePolicy, erasure-coded files, " + Setup.STRIPED_KEY,
    Setup.STRIPED_KEY + ", strew.ErasureCodedPolicy, replicated blocks, " + Setup.REPLICATED_KEY
  })
  void onlyOneClassKeyIsStrews(String key, String policy, String unprotected, String otherKey)
      throws IOException {
    PaperCluster cluster = paper(Layout.of(2, 2, 2), Setup.stock().set(key, policy));
    cluster.pieces(3).write();

    assertThat(theOneWarning(cluster, otherKey)).contains("does not protect " + unprotected);
  }

  @Test
  void theMapPutsEveryNodeOnOneHost() throws IOException {
    PaperCluster cluster = paper(Layout.of(1, 1, 4), rackAware().hosts(Hosts.MAP));

    assertThat(theOneWarning(cluster, "Every DataNode is on one host")).contains("host0");
  }

  @Test
  void someNodesOfAClusterWithRacksAreInTheDefaultRack() throws IOException {
    Layout layout = Layout.racks(3, 3);
    layout.add("default-rack", "forgotten");

    assertThat(theOneWarning(paper(layout, rackAware()), "/default-rack"))
        .contains("vm6", "rack mapping");
  }

  @Test
  void aZoneIsTooSmallToCount() throws IOException {
    PaperCluster cluster = paper(Layout.racks(5, 5, 1).inZones(2, 1), rackAware());

    assertThat(theOneWarning(cluster, "largest zone")).contains("zone1", "add capacity");
    assertThat(cluster.block(0, 1, 5).passes()).isTrue();
    assertThat(holding(cluster.replicas(3).write(1000), cluster.vm(10)))
        .as("it does not take every write")
        .isLessThan(500);
  }

  @Test
  void aSoundSetUpGetsNone() throws IOException {
    use(paper(Layout.of(4, 2, 2).inZones(2, 2), rackAware().hosts(Hosts.MAP)));
    use(paper(Layout.racks(4).each(vm -> vm.rack("default-rack")), rackAware()));

    waitForPendingWarnings();

    assertThat(Stream.of(Setup.STRIPED_KEY, "/default-rack", "largest zone", "host"))
        .allSatisfy(text -> assertThat(log.warnings(text)).isEmpty());
  }

  /** Formatting builds a NameNode too, which must be gone before the timer first looks. */
  @Override
  PaperCluster paper(Layout layout, Setup setup) throws IOException {
    HeldTimer timer = new HeldTimer();
    try {
      return super.paper(layout, setup);
    } finally {
      timer.close();
    }
  }

  private String theOneWarning(PaperCluster cluster, String text) throws IOException {
    eventually(() -> assertThat(log.warnings(text)).isNotEmpty());
    use(cluster);
    waitForPendingWarnings();
    assertThat(log.warnings(text)).hasSize(1);
    return log.warnings(text).get(0);
  }

  /** Gives a warning many chances to repeat: calls, a rebuilt mirror and an fsck's own policies. */
  private static void use(PaperCluster cluster) throws IOException {
    cluster.replicas(3).write(MANY);
    cluster.reinstall(cluster.vm(0));
    cluster.replicas(cluster.layout().size()).write();
    cluster.fsck("/");
  }

  // Strew logs a weakness once it has lasted a while, so a younger cluster's comes after all
  // others.
  private void waitForPendingWarnings() throws IOException {
    String key = "strew.topology.levels";
    paper(Layout.racks(1), rackAware().set(key, "zone,rack,host"));
    eventually(() -> assertThat(log.errors(key)).isNotEmpty());
  }
}
