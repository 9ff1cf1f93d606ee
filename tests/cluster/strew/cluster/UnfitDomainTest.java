package strew.cluster;

import static org.apache.hadoop.fs.StorageType.DISK;
import static org.apache.hadoop.fs.StorageType.SSD;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import strew.internal.mirror.HeldTimer;
import strew.support.Layout;
import strew.support.PaperCluster;
import strew.support.Placement;
import strew.support.Request;
import strew.support.Setup;
import strew.support.Vm;

/**
 * Safe needs the second rack, and all of its nodes are stale or full. Calls remember that from one
 * to the next, and yet the very next call must use a node that has come back.
 */
@Tag(StrewTest.ENGINE)
class UnfitDomainTest extends StrewTest {
  private static final int BACK = 234;

  @AutoClose private final HeldTimer timer = new HeldTimer();

  private final Layout layout = Layout.racks(150, 150);
  private final List<Vm> rack = layout.in("rack1");

  @Test
  void aStaleNodeIsUsedAsSoonAsItSendsAHeartbeat() throws IOException {
    PaperCluster cluster = start();
    cluster.silence(rack, Duration.ofHours(2));
    assertOnOneRack(cluster.replicas(3));

    cluster.heartbeat(cluster.vm(BACK));
    assertThat(cluster.replicas(3).write(MANY)).allMatch(block -> block.contains(cluster.vm(BACK)));

    cluster.silence(cluster.vms(BACK), Duration.ofHours(2));
    assertOnOneRack(cluster.replicas(3));
    cluster.heartbeat(cluster.vm(BACK + 1));
    assertThat(cluster.replicas(1).repair(cluster.vms(0, 1))).isEqualTo(cluster.vms(BACK + 1));
  }

  @Test
  void aFullNodeIsUsedAsSoonAsItReportsRoom() throws IOException {
    rack.forEach(vm -> vm.disks(3, DISK).free(Request.BLOCK_SIZE - 1));
    PaperCluster cluster = start();
    assertOnOneRack(cluster.replicas(3));
    cluster.heartbeats();
    assertOnOneRack(cluster.replicas(3));

    cluster.heartbeat(cluster.vm(BACK).free(Request.BLOCK_SIZE));

    assertThat(cluster.replicas(3).write(MANY)).allMatch(block -> block.contains(cluster.vm(BACK)));
  }

  @Test
  void aNodeThatIsFullForOneBlockTakesASmallerOne() throws IOException {
    rack.forEach(vm -> vm.free(vm.number() == BACK ? 1000 : 999));
    PaperCluster cluster = start();
    assertOnOneRack(cluster.replicas(3));

    assertThat(cluster.replicas(3).size(1000).write()).contains(cluster.vm(BACK));
  }

  @Test
  void aNodeThatIsFullOnOneTypeIsUsedForAnother() throws IOException {
    rack.forEach(vm -> vm.disks(vm.number() == BACK ? SSD : DISK));
    rack.forEach(vm -> vm.free(vm.number() == BACK ? Vm.DISK_SIZE : 0));
    PaperCluster cluster = start();
    assertOnOneRack(cluster.replicas(3));

    assertThat(cluster.replicas(3).storagePolicy("ONE_SSD").write()).contains(cluster.vm(BACK));
  }

  private PaperCluster start() throws IOException {
    Setup setup = rackAware().set("dfs.namenode.avoid.write.stale.datanode", true);
    setup.set("dfs.namenode.stale.datanode.interval", Duration.ofHours(1).toMillis());
    PaperCluster cluster = paper(layout, setup);
    timer.tick(cluster);
    return cluster;
  }

  private static void assertOnOneRack(Request request) {
    assertThat(request.write(MANY))
        .allMatch(block -> block.size() == 3)
        .extracting(Placement::racks)
        .containsOnly(1);
  }
}
