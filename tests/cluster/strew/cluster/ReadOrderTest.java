package strew.cluster;

import static java.util.Collections.singletonList;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static strew.support.Eventually.eventually;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.DFSTestUtil;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.hdfs.protocol.ExtendedBlock;
import org.apache.hadoop.hdfs.protocol.LocatedBlock;
import org.apache.hadoop.net.StandardSocketFactory;
import org.apache.hadoop.test.MetricsAsserts;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import strew.internal.mirror.HeldTimer;
import strew.support.Hosts;
import strew.support.Layout;
import strew.support.PaperCluster;
import strew.support.Setup;
import strew.support.VirtualCluster;
import strew.support.Vm;

/** The order in which readers are sent to replicas, on 2 racks of 2 hosts of 3 VMs. */
class ReadOrderTest extends StrewTest {
  private static final String POD = "127.0.0.9";

  private PaperCluster cluster;

  /** Gives a client a loopback address that is not the DataNodes'. */
  public static final class FromPod extends StandardSocketFactory {
    @Override
    public Socket createSocket() throws IOException {
      Socket socket = super.createSocket();
      socket.bind(new InetSocketAddress(POD, 0));
      return socket;
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void ownNodeThenOwnHostThenOwnRack(boolean plainTopology) throws IOException {
    start(
        plainTopology
            ? rackAware()
                .set("dfs.use.dfs.network.topology", false)
                .set("net.topology.impl", "strew.HostAwareNetworkTopology")
            : hostAwareReads(rackAware()));

    assertThat(orders(address(0), 6, 3, 1, 0)).containsOnly(cluster.vms(0, 1, 3, 6));
  }

  @Test
  void aHostThatSpansTwoRacksComesBeforeTheReadersRack() throws IOException {
    Layout layout = Layout.of(2, 2, 3);
    layout.get(6).host("host0");
    cluster = paper(layout, hostAwareReads(rackAware()).hosts(Hosts.MAP));
    cluster.replicas(3).write();

    assertThat(orders(address(0), 3, 6, 9)).containsOnly(cluster.vms(6, 3, 9));
  }

  @Test
  void equalReplicasShareTheReads() throws IOException {
    start(hostAwareReads(rackAware()));

    List<List<Vm>> orders = orders(address(0), 1, 2, 6, 9);

    assertThat(orders.stream().distinct()).hasSize(4);
    assertThat(orders).allMatch(order -> order.subList(0, 2).containsAll(cluster.vms(1, 2)));
  }

  @Test
  void loadBreaksTiesButDoesNotOutrankTheHost() throws IOException {
    start(hostAwareReads(rackAware()).set("dfs.namenode.read.considerLoad", true));
    Stream.of(1, 2, 4, 3).forEach(vm -> cluster.heartbeat(cluster.vm(vm).load(10 - vm)));

    assertThat(orders(address(0), 1, 2, 3, 4)).containsOnly(cluster.vms(2, 1, 4, 3));
  }

  @Test
  void staleAndRetiringNodesStayLast() throws IOException {
    start(hostAwareReads(rackAware()).set("dfs.namenode.avoid.read.stale.datanode", true));
    cluster.decommission(cluster.vms(1));
    cluster.silence(cluster.vms(2), Duration.ofMinutes(1));

    assertThat(orders(address(0), 1, 2, 6)).containsOnly(cluster.vms(6, 2, 1));
  }

  @Test
  void aPodFollowsTheMapThoughTheRackMappingLacksIt() throws IOException {
    start(hostAwareReads(rackAware()));
    assertThat(firsts(POD, 0, 3, 6)).hasSize(3);

    cluster.writeHostMap(POD + " host2");

    eventually(() -> assertThat(firsts(POD, 0, 3, 6)).isEqualTo(cluster.vms(6)));
  }

  @Test
  void withoutAStrewPolicyTheOrderIsStocks() throws IOException {
    start(hostAwareReads(rackAware()));
    assertThat(firsts(address(0), 1, 3, 6)).isEqualTo(cluster.vms(1));

    cluster.reconfigure(hostAwareReads(Setup.stock()));

    assertThat(firsts(address(0), 1, 3, 6)).hasSameElementsAs(cluster.vms(1, 3));
  }

  @Test
  void aClientThatIsListedOnAHostReadsEveryByteFromThatHost() throws IOException {
    VirtualCluster real =
        own(VirtualCluster.start(Layout.of(1, 3, 2), hostAwareReads(rackAware()).hosts(Hosts.MAP)));
    real.writeHostMap(POD + " host1");
    real.write("/file", 30);
    Configuration conf = real.conf();
    conf.set("hadoop.rpc.socket.factory.class.default", FromPod.class.getName());
    eventually(
        () -> assertThat(HeldTimer.mirrorOf(real).config().hostMapChecksum()).isEqualTo(sum(real)));

    try (FileSystem pod = FileSystem.newInstance(conf)) {
      assertThat(DFSTestUtil.readFileAsBytes(pod, new Path("/file")))
          .isEqualTo(VirtualCluster.content("/file", 30));
    }

    eventually(
        () ->
            assertThat(bytesRead(real, "host1"))
                .isGreaterThanOrEqualTo(30L * VirtualCluster.BLOCK_SIZE));
    assertThat(bytesRead(real, "host0", "host2")).isZero();
  }

  private static String sum(VirtualCluster real) throws IOException {
    return DigestUtils.sha256Hex(Files.readAllBytes(real.hostMap()));
  }

  private static long bytesRead(VirtualCluster real, String... hosts) {
    return real.mini().getDataNodes().stream()
        .filter(node -> real.layout().in(hosts).contains(real.vm(node.getDatanodeId())))
        .map(node -> MetricsAsserts.getMetrics(node.getMetrics().name()))
        .mapToLong(metrics -> MetricsAsserts.getLongCounter("BytesRead", metrics))
        .sum();
  }

  private static Setup hostAwareReads(Setup setup) {
    return setup.set("dfs.net.topology.impl", "strew.HostAwareTopology");
  }

  private void start(Setup setup) throws IOException {
    cluster = paper(Layout.of(2, 2, 3), setup.hosts(Hosts.MAP));
    // A write builds the mirror now, and not at the timer's next tick.
    cluster.replicas(3).write();
  }

  private String address(int vm) {
    return PaperCluster.address(cluster.vm(vm));
  }

  private List<Vm> firsts(String reader, int... holders) {
    return orders(reader, holders).stream().map(order -> order.get(0)).distinct().collect(toList());
  }

  /** What the NameNode tells this reader about a block, many times over. */
  private List<List<Vm>> orders(String reader, int... holders) {
    DatanodeInfo[] nodes =
        cluster.vms(holders).stream().map(cluster::node).toArray(DatanodeInfo[]::new);
    return Stream.generate(
            () -> {
              LocatedBlock block = new LocatedBlock(new ExtendedBlock("pool", 1), nodes);
              cluster.datanodeManager().sortLocatedBlocks(reader, singletonList(block));
              return Stream.of(block.getLocations()).map(cluster::vm).collect(toList());
            })
        .limit(MANY)
        .collect(toList());
  }
}
