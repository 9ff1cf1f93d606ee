package strew.cluster;

import static org.apache.hadoop.fs.StorageType.ARCHIVE;
import static org.apache.hadoop.fs.StorageType.DISK;
import static org.apache.hadoop.fs.StorageType.SSD;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.hadoop.fs.StorageType;
import org.apache.hadoop.hdfs.protocol.DatanodeInfoWithStorage;
import org.apache.hadoop.net.NetworkTopology;
import org.apache.hadoop.net.Node;
import org.apache.hadoop.net.NodeBase;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import strew.internal.hadoop.Distances;
import strew.support.Hosts;
import strew.support.Layout;
import strew.support.PaperCluster;
import strew.support.Placement;
import strew.support.Request;
import strew.support.Setup;
import strew.support.Vm;

/** Java saves work in a few places. None may change an answer. */
@Tag(StrewTest.ENGINE)
class ShortcutsTest extends StrewTest {
  private static final String MIN_BLOCKS = "dfs.namenode.block-placement.min-blocks-for.write";

  /** The prober stops adding up a node's disks once it has counted enough. */
  @Test
  void aNodeHasRoomExactlyWhenStockSaysSo() throws IOException {
    for (int minBlocks : new int[] {1, 3}) {
      PaperCluster strew = paper(Layout.racks(1), rackAware().set(MIN_BLOCKS, minBlocks));
      PaperCluster stock = paper(Layout.racks(1), Setup.stock().set(MIN_BLOCKS, minBlocks));
      for (int scheduled = 0; scheduled < 14; scheduled++) {
        for (int disks = 1; disks <= 6; disks++) {
          for (int halves = 1; halves <= 9; halves++) {
            for (int bytes = -1; bytes <= 0; bytes++) {
              long free = halves * Request.BLOCK_SIZE / 2 + bytes;
              assertThat(hasRoom(strew, disks, free))
                  .as(
                      "%d disks with %d free, %d scheduled of %d",
                      disks, free, scheduled, minBlocks)
                  .isEqualTo(hasRoom(stock, disks, free));
            }
          }
        }
        strew.scheduleBlockOn(strew.vms(0));
        stock.scheduleBlockOn(stock.vms(0));
      }
    }
  }

  /** Each thread remembers what a storage policy wants, and which of its fallbacks apply. */
  @Test
  void everyStoragePolicyGetsTheTypesThatStockGivesIt() throws IOException {
    StorageType[][] offers = {{DISK}, {ARCHIVE}, {SSD}, {DISK, ARCHIVE}, {SSD, DISK, ARCHIVE}};
    for (StorageType[] offered : offers) {
      PaperCluster strew = paper(Layout.racks(3, 3).each(vm -> vm.disks(offered)), rackAware());
      PaperCluster stock = paper(Layout.racks(3, 3).each(vm -> vm.disks(offered)), Setup.stock());
      for (String policy : new String[] {"HOT", "WARM", "COLD", "ONE_SSD", "ALL_SSD"}) {
        for (int held = 0; held < 3; held++) {
          assertThat(add(strew, policy, held).types())
              .as("%s on %s, with %d held", policy, strew.vm(0).disks(), held)
              .containsExactlyInAnyOrderElementsOf(add(stock, policy, held).types());
        }
      }
    }
  }

  /** The order of reads measures distance without building or splitting paths. */
  @Test
  void distancesAreHadoops() throws IOException {
    Layout layout = Layout.of(4, 2, 2).inZones(2, 2);
    PaperCluster cluster = paper(layout, rackAware().hosts(Hosts.LOCATIONS));
    cluster.replicas(1).write();
    cluster.kill(cluster.vms(5));
    Weights hadoop = new Weights();
    for (Vm reader : layout) {
      for (Vm holder : layout) {
        Node copy = new DatanodeInfoWithStorage(cluster.node(holder), "disk", DISK);
        assertThat(Distances.of(hadoop, cluster.node(reader), copy, false))
            .isEqualTo(hadoop.inTree(cluster.node(reader), copy));
      }
    }
    String[] paths = {"", "/a", "/ab", "/b", "/a/", "/a/b", "/a/bc", "/ab/b", "/a/b/c", "/a//b"};
    for (String from : paths) {
      for (String to : paths) {
        for (String name : new String[] {"reader", "other"}) {
          Node reader = new NodeBase("reader", "/");
          Node replica = new NodeBase(name, "/");
          reader.setNetworkLocation(from);
          replica.setNetworkLocation(to);
          assertThat(Distances.of(hadoop, reader, replica, true))
              .as("%s to %s in %s", from, name, to)
              .isEqualTo(Weights.byLocation(reader, replica));
        }
      }
    }
  }

  /** Shows Hadoop's protected measures. */
  private static final class Weights extends NetworkTopology {
    int inTree(Node reader, Node replica) {
      return getWeight(reader, replica);
    }

    static int byLocation(Node reader, Node replica) {
      return getWeightUsingNetworkLocation(reader, replica);
    }
  }

  private static boolean hasRoom(PaperCluster cluster, int disks, long free) {
    cluster.heartbeat(cluster.vm(0).disks(disks, DISK).free(free));
    return !cluster.replicas(1).write().isEmpty();
  }

  /** The targets that complete a block of three. */
  private static Placement add(PaperCluster cluster, String policy, int held) {
    Request request = cluster.replicas(3 - held).storagePolicy(policy);
    List<Vm> holders = cluster.vms(IntStream.range(0, held).toArray());
    return held == 0 ? request.write() : request.repair(holders);
  }
}
