package strew.cluster;

import static java.util.Collections.nCopies;
import static java.util.Collections.singletonList;
import static org.apache.hadoop.fs.StorageType.ARCHIVE;
import static org.apache.hadoop.fs.StorageType.DISK;
import static org.apache.hadoop.fs.StorageType.SSD;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeStorageInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import strew.support.Dispatcher;
import strew.support.Layout;
import strew.support.PaperCluster;
import strew.support.Policy;
import strew.support.Request;
import strew.support.Setup;
import strew.support.Vm;

/** Calls that stock Hadoop gets wrong, or once did. */
@ParameterizedClass
@EnumSource
class StockFaultsTest extends StrewTest {
  @Parameter Policy policy;

  private PaperCluster cluster(Layout layout) throws IOException {
    return paper(layout, Setup.strew(policy));
  }

  @Test
  void favoredNodesOnTheWritersRackDoNotPutEveryReplicaThere() throws IOException {
    PaperCluster cluster = cluster(Layout.racks(4, 4, 4, 4));

    assertThat(cluster.replicas(3).writer(cluster.vm(0)).favored(cluster.vms(1, 2)).write(MANY))
        .allMatch(
            block ->
                block.size() == 3 && block.containsAll(cluster.vms(1, 2)) && block.racks() == 2);
  }

  /** HDFS-17484. */
  @Test
  void aBusyNodeIsBetterThanAShortResult() throws IOException {
    Layout layout = Layout.racks(3);
    layout.get(0).load(5);

    assertThat(cluster(layout).replicas(3).write()).containsExactlyInAnyOrderElementsOf(layout);
  }

  @Test
  void idleArchiveNodesDoNotMakeEveryDiskNodeTooBusy() throws IOException {
    Layout layout = Layout.racks(20, 20).each(vm -> vm.disks(ARCHIVE));
    layout.where(vm -> vm.number() % 4 == 0).forEach(vm -> vm.disks(DISK).load(40));

    assertThat(cluster(layout).replicas(3).write(MANY))
        .allMatch(block -> block.types().equals(nCopies(3, DISK)) && block.racks() == 2);
  }

  /** HDFS-17227. */
  @Test
  void anExcludedNodeIsNotTheLastResortForAPiece() throws IOException {
    PaperCluster cluster = cluster(Layout.racks(1, 4));

    assertThat(cluster.pieces(1).excluded(cluster.vms(4)).repair(cluster.vms(0, 1, 2, 3)))
        .isEmpty();
    assertThat(cluster.pieces(1).repair(cluster.vms(0, 1, 2, 3))).containsExactly(cluster.vm(4));
  }

  @Test
  void aMoveMayNotPutFourOfNinePiecesOnOneRack() throws IOException {
    PaperCluster cluster = cluster(Layout.racks(4, 4, 4));
    List<Vm> pieces = cluster.vms(0, 1, 2, 4, 5, 6, 8, 9, 10);
    Dispatcher balancer = new Dispatcher(cluster);

    assertThat(balancer.mayMove(pieces, cluster.vm(0), cluster.vm(7)))
        .as("to another rack")
        .isFalse();
    assertThat(balancer.mayMove(pieces, cluster.vm(0), cluster.vm(3)))
        .as("within its rack")
        .isTrue();
  }

  /** HDFS-17401. */
  @Test
  void aDuplicatePieceGoesWhateverItsStorageType() throws IOException {
    Layout layout = Layout.racks(2, 2, 2);
    List<Vm> copies = layout.in("rack0");
    copies.forEach(vm -> vm.disks(SSD));
    PaperCluster cluster = cluster(layout);

    List<DatanodeStorageInfo> deleted =
        cluster
            .stripedPolicy()
            .chooseReplicasToDelete(
                cluster.storages(layout),
                cluster.storages(copies),
                1,
                new ArrayList<>(singletonList(DISK)),
                null,
                null);

    assertThat(cluster.placement(deleted)).singleElement().isIn(copies);
  }

  /** HDFS-16182. */
  @Test
  void anAllSsdBlockOnTwoDisksGetsOnlyTheOneMoreThatWasAskedFor() throws IOException {
    PaperCluster cluster = cluster(Layout.racks(3, 3).each(vm -> vm.disks(DISK, SSD)));
    Request request = cluster.replicas(1).storagePolicy("ALL_SSD");

    assertThat(request.repair(cluster.vms(0, 3)).types()).containsExactly(SSD);
    assertThat(request.recover(cluster.vms(0, 3)).types())
        .containsExactlyInAnyOrder(DISK, DISK, SSD);
  }

  /** HDFS-10453. */
  @Test
  void aBlockThatWasDeletedWhileItWaitedGetsNoTarget() throws IOException {
    Setup setup = Setup.strew(policy).set("dfs.namenode.block-placement.min-blocks-for.write", 2);
    PaperCluster cluster = paper(Layout.racks(3, 3), setup);
    cluster.scheduleBlockOn(cluster.layout());

    assertThat(cluster.replicas(1).size(Long.MAX_VALUE).repair(cluster.vms(0, 3))).isEmpty();
    assertThat(cluster.pieces(1).size(Long.MAX_VALUE).repair(cluster.vms(0, 3))).isEmpty();
  }
}
