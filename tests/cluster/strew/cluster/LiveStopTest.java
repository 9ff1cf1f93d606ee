package strew.cluster;

import static java.util.Collections.singletonList;
import static org.assertj.core.api.Assertions.assertThat;
import static strew.support.Eventually.eventually;
import static strew.support.VirtualCluster.BLOCK_SIZE;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.FSDataOutputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.StorageType;
import org.apache.hadoop.hdfs.DFSOutputStream;
import org.apache.hadoop.hdfs.DFSTestUtil;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.hdfs.protocol.LocatedBlock;
import org.junit.jupiter.api.Test;
import strew.support.Hosts;
import strew.support.Layout;
import strew.support.Setup;
import strew.support.StrewCommand;
import strew.support.VirtualCluster;
import strew.support.Vm;

/** {@code strew can-stop} and {@code strew waves}, held to what stopping real DataNodes does. */
final class LiveStopTest extends StrewTest {
  private VirtualCluster cluster;
  private StrewCommand strew;

  @Test
  void everyByteCanBeReadWhileEachWaveIsDown() throws Exception {
    Layout layout = Layout.of(3, 2, 2);
    start(layout, rackAware());
    cluster.erasureCode("/coded", 3, 2);
    cluster.write("/data", 40);
    cluster.write("/coded/file", 31);
    create("/single", 0).close();

    JsonNode plan = strew.json(1, "waves");
    assertThat(plan.at("/blocked").toString())
        .isEqualTo(
            "[{\"host\":\"host0\",\"single_copies\":1,\"too_few_elsewhere\":0,"
                + "\"unreadable_now\":0,\"example\":\"/single\"}]");
    cluster.fs().delete(new Path("/single"), false);
    assertThat(strew.run(0, "waves")).contains("6 hosts in 3 waves", "/rack2", "host4,host5");

    List<Vm> stopped = new ArrayList<>();
    for (String wave : strew.start("waves", "--list").finish(0).split("\n")) {
      assertThat(strew.run(0, "can-stop", "--wait", wave)).startsWith("SAFE to stop");
      List<Vm> vms = layout.in(wave.split(","));
      cluster.stop(vms);
      cluster.assertIntact("/data");
      cluster.assertIntact("/coded/file");
      cluster.restart(vms);
      stopped.addAll(vms);
    }
    assertThat(stopped).containsExactlyInAnyOrderElementsOf(layout);
    assertThat(strew.run(1, "can-stop", "rack0,rack1")).contains("/data\n", "/coded/file");
  }

  @Test
  void namesOpenFilesSnapshotsAndThoseWhoseOtherReplicaIsCorrupt() throws Exception {
    start(Layout.of(1, 3, 1), rackAware());
    String odd = "/données/a, $(b) <c>\ttwo\nlines";
    create(odd, 0).close();
    create("/spread", 0, 1).close();
    create("/corrupt", 0, 1).close();
    create("/old/folder/deleted", 0).close();
    cluster.fs().allowSnapshot(new Path("/old"));
    cluster.fs().createSnapshot(new Path("/old"), "s1");
    cluster.fs().delete(new Path("/old/folder"), true);
    FSDataOutputStream open = create("/open", 0);
    open.hflush();
    DFSTestUtil.abortStream((DFSOutputStream) open.getWrappedStream());
    DatanodeInfo[] second = {cluster.node(cluster.vm(1))};
    LocatedBlock bad =
        new LocatedBlock(
            DFSTestUtil.getFirstBlock(cluster.fs(), new Path("/corrupt")),
            second,
            null,
            (StorageType[]) null);
    eventually(() -> assertThat(cluster.blocks("/corrupt").get(0)).hasSize(2));
    cluster.fs().getClient().reportBadBlocks(new LocatedBlock[] {bad});

    eventually(
        () -> {
          JsonNode stop = strew.json(1, "can-stop", "host0").get("stop");
          assertThat(stop.get("first_unreadable_files"))
              .extracting(JsonNode::asText)
              .containsExactlyInAnyOrder(
                  odd, "/corrupt", "/open", "/old/.snapshot/s1/folder/deleted");
          assertThat(stop.at("/unreadable/blocks").asInt()).isEqualTo(4);
          assertThat(stop.at("/last_copy/blocks").asInt()).isEqualTo(1);
        });
    assertThat(strew.json(1, "can-stop", "host0,host1").at("/stop/unreadable/blocks").asInt())
        .as("a block on both hosts counts once")
        .isEqualTo(5);
    assertThat(strew.run(0, "can-stop", "host1")).contains("1 block (1 B) would be down to one");
  }

  @Test
  void seesAnErasureCodedGroupThatIsBeingWritten() throws Exception {
    start(Layout.of(1, 5, 1), rackAware());
    cluster.erasureCode("/coded", 3, 2);
    try (FSDataOutputStream out = cluster.fs().create(new Path("/coded/open"))) {
      out.write(new byte[2 * BLOCK_SIZE]);
      assertThat(strew.run(0, "can-stop", "host0,host1")).contains("1 group", "no parity to spare");
      assertThat(strew.run(1, "can-stop", "host0,host1,host2")).contains("/coded/open");
    }
  }

  @Test
  void waitDoesNotCountOnAHostThatHasJustBeenSwitchedOff() throws Exception {
    start(
        Layout.of(1, 2, 1),
        rackAware()
            .set("dfs.namenode.stale.datanode.interval", 3000)
            .set("dfs.namenode.stale.datanode.minimum.interval", 1));
    create("/file", 0, 1).close();
    eventually(() -> assertThat(cluster.blocks("/file").get(0)).hasSize(2));
    List<Vm> other = singletonList(cluster.vm(1));
    cluster.stop(other);

    StrewCommand.Run waiting = strew.start("can-stop", "--wait", "host0");
    eventually(() -> assertThat(waiting.errors()).contains("waiting: NOT SAFE"));
    assertThat(strew.run(1, "can-stop", "--wait", "--timeout=0", "host0")).contains("/file");
    cluster.dfsadmin("-safemode", "enter");
    eventually(() -> assertThat(waiting.errors()).contains("is in safe mode"));
    cluster.restart(other);
    assertThat(waiting.isRunning()).isTrue();
    cluster.dfsadmin("-safemode", "leave");
    assertThat(waiting.finish(0)).startsWith("SAFE to stop");
  }

  /** HDFS repairs nothing, so each block stays as the test left it. */
  private void start(Layout layout, Setup setup) throws IOException {
    setup.hosts(Hosts.MAP).set("dfs.namenode.redundancy.interval.seconds", "1h");
    setup.set("dfs.namenode.redundancy.considerLoad", false);
    cluster = own(VirtualCluster.start(layout, setup));
    strew = StrewCommand.on(cluster);
  }

  /** Opens a file of one byte on exactly these VMs. */
  private FSDataOutputStream create(String path, int... vms) throws IOException {
    InetSocketAddress[] favored =
        IntStream.of(vms)
            .mapToObj(vm -> cluster.id(cluster.vm(vm)).getXferPort())
            .map(port -> new InetSocketAddress("127.0.0.1", port))
            .toArray(InetSocketAddress[]::new);
    FSDataOutputStream out =
        cluster
            .fs()
            .create(
                new Path(path), null, false, 4096, (short) vms.length, BLOCK_SIZE, null, favored);
    out.write(1);
    return out;
  }
}
