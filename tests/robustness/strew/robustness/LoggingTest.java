package strew.robustness;

import static java.util.Collections.emptyList;
import static org.assertj.core.api.Assertions.assertThat;
import static strew.support.Eventually.eventually;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hdfs.protocol.DatanodeID;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockPlacementPolicy;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeDescriptor;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeStorageInfo;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;
import org.apache.log4j.spi.Filter;
import org.apache.log4j.spi.LoggingEvent;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import strew.support.Layout;
import strew.support.LogCapture;
import strew.support.PaperCluster;
import strew.support.Placement;
import strew.support.Vm;

/** The log is the JVM's, so this is its only cluster, and each test leaves it as it found it. */
@ExtendWith(NoFallback.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class LoggingTest {
  private static final String[] CALLS = {"Choose", "Verify", "Trim", "Move"};

  /** What a formatter or a shell would expand. */
  private static final String TEMPLATE = "{} %n %s ${user.name} $(id)";

  private static final String FORGERY = "evil\r\nERROR forged \033[2J" + TEMPLATE;
  private static final String ESCAPED = "evil\\r\\nERROR forged \\u{1b}[2J" + TEMPLATE;

  private final Logger placement = Logger.getLogger(BlockPlacementPolicy.class);
  private PaperCluster cluster;
  private LogCapture log;

  @BeforeAll
  void start() throws IOException {
    cluster = SoleCluster.start(Layout.of(2, 3, 2));
  }

  @BeforeEach
  void listen() {
    log = new LogCapture();
    log.addFilter(
        new Filter() {
          @Override
          public int decide(LoggingEvent event) {
            return event.getLoggerName().equals(placement.getName()) ? ACCEPT : DENY;
          }
        });
  }

  @AfterEach
  void stopListening() {
    placement.setLevel(null);
    log.close();
  }

  @AfterAll
  void stop() throws IOException {
    cluster.close();
  }

  @Test
  void successLogsNothingExceptWhileTheLevelIsDebug() {
    makeEachCall();
    assertThat(log.messages("")).isEmpty();

    placement.setLevel(Level.DEBUG);
    makeEachCall();
    assertThat(log.messages("")).hasSameSizeAs(CALLS);
    assertThat(log.warnings("")).isEmpty();

    placement.setLevel(Level.INFO);
    makeEachCall();
    placement.setLevel(Level.DEBUG);
    cluster.block(0, 2, 6).verify();
    assertThat(log.messages("")).as("nothing was saved up").hasSize(CALLS.length + 1);
  }

  @Test
  void debugSaysWhyEachTargetWasChosen() {
    placement.setLevel(Level.DEBUG);
    Placement block = cluster.replicas(3).writer(cluster.vm(0)).write();

    String line = onlyLine();
    assertThat(line)
        .containsSubsequence(
            "Chose 3 of 3", "the writer's own node", "outside the first", "second replica's rack");
    block.forEach(vm -> assertThat(line).contains(vm.name() + " (" + PaperCluster.address(vm)));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "Verify | 2 | 8 | Verified.*vm0 .*vm2 .*vm6 .*passes.",
        "Verify | 1 | 7 | Verified.*vm0 .*vm1 .*vm6 .*lacks 1 host.*",
        "Trim   | 1 | 8 | Trim to 3 deletes ..vm[01] .*safety, and keeps.*",
        "Move   | 2 | 8 | Move of .vm0 .* to .vm8 .*allowed.",
        "Move   | 2 | 7 | Move of .vm0 .* to .vm7 .*refused, as .+ holds.*"
      })
  void debugExplainsEachAnswer(String call, int second, int last, String explanation) {
    placement.setLevel(Level.DEBUG);
    Calls.make(call, cluster, 0, second, 6, last);

    assertThat(onlyLine()).matches(explanation);
  }

  @Test
  void shortResultsWarnNowAndThenWithTheCauses() {
    cluster.replicas(3).size(2 * Vm.DISK_SIZE).excluded(cluster.vms(0, 1)).write(100);

    assertThat(log.warnings("Failed to place enough replicas"))
        .hasSizeBetween(1, 10)
        .allSatisfy(line -> assertThat(line).contains("10 full, 2 excluded"));
  }

  @Test
  void namesLocationsAndPathsStayText() {
    DatanodeDescriptor node = cluster.node(cluster.vm(0));
    DatanodeID proper = cluster.id(cluster.vm(0));
    DatanodeInfo unknown = new DatanodeDescriptor(proper, "/" + FORGERY);
    List<DatanodeStorageInfo> replicas = cluster.storages(cluster.vms(0, 2, 6, 8));
    List<DatanodeInfo> holders = new ArrayList<>(Calls.nodes(replicas));
    node.updateRegInfo(
        new DatanodeID(proper.getIpAddr(), FORGERY, proper.getDatanodeUuid(), 9866, 0, 0, 0));
    try {
      eventually(() -> assertThat(log.warnings("gives no host")).isNotEmpty());
      placement.setLevel(Level.DEBUG);
      BlockPlacementPolicy policy = cluster.policy();
      policy.chooseTarget("/" + FORGERY, 3, node, emptyList(), false, null, 1, Calls.HOT, null);
      Calls.verify(policy, replicas, 4);
      Calls.trim(policy, replicas, 1);
      policy.isMovable(holders.subList(1, 4), holders.get(1), unknown);

      assertThat(log.messages(""))
          .hasSize(1 + CALLS.length)
          .allSatisfy(line -> assertThat(line).contains(ESCAPED).doesNotContainPattern("\\p{Cc}"));
    } finally {
      node.updateRegInfo(proper);
      eventually(() -> assertThat(Readings.of("UnmappedNodes")).isZero());
    }
  }

  @Test
  void whatTheHostMapHoldsStaysText() throws IOException {
    cluster.writeHostMap("vm0 host0 \"" + TEMPLATE + "\"");

    eventually(() -> assertThat(log.warnings("keeps the last good host map")).isNotEmpty());
    assertThat(onlyLine()).contains(cluster.hostMap().toString(), "line 13", TEMPLATE);
    cluster.writeHostMap();
    eventually(() -> assertThat(log.messages("No DataNode has moved")).hasSize(1));
  }

  private void makeEachCall() {
    for (String call : CALLS) {
      Calls.make(call, cluster, 0, 2, 6, 8);
    }
  }

  private String onlyLine() {
    assertThat(log.messages("")).hasSize(1);
    return log.messages("").get(0);
  }
}
