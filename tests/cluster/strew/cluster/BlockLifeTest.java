package strew.cluster;

import static java.util.Arrays.asList;
import static java.util.Collections.singletonList;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static strew.support.Eventually.eventually;

import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.stream.Stream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DFSOutputStream;
import org.apache.hadoop.hdfs.DFSTestUtil;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.CsvSource;
import strew.internal.metrics.Counter;
import strew.support.Counts;
import strew.support.Hosts;
import strew.support.Layout;
import strew.support.Placement;
import strew.support.Policy;
import strew.support.Setup;
import strew.support.VirtualCluster;
import strew.support.Vm;

/** A replicated block's life on real DataNodes: 3 racks of 2 hosts of 2 VMs. */
@ParameterizedClass
@CsvSource({"RACK_AWARE, MAP, 2", "HOST_AWARE, LOCATIONS, 3"})
class BlockLifeTest extends StrewTest {
  private static final String FILE = "/data/file";
  private static final int BLOCKS = 20;
  private static VirtualCluster cluster;

  @Parameter(0)
  Policy policy;

  @Parameter(1)
  Hosts hosts;

  @Parameter(2)
  int racksOfANewBlock;

  @BeforeParameterizedClassInvocation
  static void start(Policy policy, Hosts hosts) throws IOException {
    cluster = VirtualCluster.start(Layout.of(3, 2, 2), Setup.strew(policy).hosts(hosts));
  }

  @AfterParameterizedClassInvocation
  static void stop() throws IOException {
    cluster.close();
  }

  @AfterEach
  void restore() throws IOException {
    cluster.restartStopped();
    cluster.fs().delete(new Path("/data"), true);
  }

  @Test
  void aFileIsWrittenInThePolicysShapeAndReadBack() throws IOException {
    cluster.write(FILE, BLOCKS);

    assertSettlesSafely(3);
    assertThat(cluster.blocks(FILE)).allMatch(block -> block.racks() == racksOfANewBlock);
    assertThat(counts.of(Counter.CHOOSE_CALLS)).isGreaterThanOrEqualTo(BLOCKS);
  }

  @Test
  void aDeadDataNodesBlocksAreCopiedAgainAndTrimmedWhenItReturns() throws IOException {
    cluster.write(FILE, BLOCKS);
    Vm dead = cluster.blocks(FILE).get(0).get(0);

    Counts repair = new Counts();
    cluster.kill(singletonList(dead));
    assertSettlesSafely(3);
    assertThat(holding(cluster.blocks(FILE), dead)).isZero();
    assertThat(repair.of(Counter.CHOOSE_CALLS)).isPositive();

    cluster.restartStopped();
    assertSettlesSafely(3);
    assertThat(repair.of(Counter.TRIM_CALLS)).isPositive();
  }

  @Test
  void setrepUpAndDownKeepsReplicasApart() throws IOException {
    cluster.write(FILE, BLOCKS);

    for (int replicas : new int[] {5, 3, 2}) {
      cluster.fs().setReplication(new Path(FILE), (short) replicas);
      assertSettlesSafely(replicas);
    }
    assertThat(counts.of(Counter.TRIM_CALLS)).isGreaterThanOrEqualTo(2 * BLOCKS);
  }

  @Test
  void aPipelineThatLosesANodeGetsASafeReplacement() throws IOException {
    byte[] bytes = VirtualCluster.content(FILE, 1);
    int half = bytes.length / 2;
    Vm lost;
    try (FSDataOutputStream out = cluster.fs().create(new Path(FILE))) {
      out.write(bytes, 0, half / 2);
      out.hflush();
      lost = pipeline(out).get(1);

      cluster.stop(singletonList(lost));
      out.write(bytes, half / 2, half);
      out.hflush();

      assertThat(pipeline(out)).doesNotContain(lost);
      assertSafe(pipeline(out), 3);
      out.write(bytes, half / 2 + half, half / 2);
    }
    assertThat(DFSTestUtil.readFileAsBytes(cluster.fs(), new Path(FILE))).isEqualTo(bytes);
    eventually(() -> Fsck.assertClean(cluster));
  }

  @Test
  void aClientsFavoredNodesHoldEveryBlock() throws IOException {
    List<Vm> favored = asList(cluster.vm(0), cluster.vm(2));
    InetSocketAddress[] addresses =
        favored.stream()
            .map(vm -> new InetSocketAddress("127.0.0.1", cluster.id(vm).getXferPort()))
            .toArray(InetSocketAddress[]::new);

    try (OutputStream out =
        cluster.fs().createFile(new Path(FILE)).recursive().favoredNodes(addresses).build()) {
      out.write(VirtualCluster.content(FILE, BLOCKS));
    }

    eventually(
        () ->
            assertThat(cluster.blocks(FILE))
                .hasSize(BLOCKS)
                .allSatisfy(
                    block -> {
                      assertThat(block).containsAll(favored);
                      assertSafe(block, 3);
                    }));
  }

  private static Placement pipeline(FSDataOutputStream out) {
    DatanodeInfo[] nodes = ((DFSOutputStream) out.getWrappedStream()).getPipeline();
    return Placement.of(Stream.of(nodes).map(cluster::vm).collect(toList()));
  }

  private static void assertSafe(Placement block, int replicas) {
    assertThat(block).hasSize(replicas);
    assertThat(block.hosts()).as("hosts of %s", block).isEqualTo(replicas);
    assertThat(block.racks()).as("racks of %s", block).isGreaterThan(1);
  }

  private static void assertSettlesSafely(int replicas) throws IOException {
    eventually(
        () ->
            assertThat(cluster.blocks(FILE))
                .hasSize(BLOCKS)
                .allSatisfy(block -> assertSafe(block, replicas)));
    cluster.assertIntact(FILE);
    Fsck.assertClean(cluster);
  }
}
