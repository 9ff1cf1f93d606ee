package strew.benchmark;

import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.function.IntPredicate;
import org.apache.hadoop.fs.StorageType;
import strew.support.Layout;
import strew.support.PaperBlocks;
import strew.support.PaperCluster;
import strew.support.Setup;
import strew.support.Vm;

/** A NameNode with 1,000 DataNodes of 12 disks, four to a host, to which blocks can be added. */
final class LargeCluster {
  /** About as many blocks as stock puts on a shared host. */
  static final IntPredicate ONE_IN_SIX = block -> block % 6 == 0;

  private static final int RACKS = 25;
  private static final int HOSTS_PER_RACK = 10;
  private static final int VMS_PER_HOST = 4;
  private static final int VMS_PER_RACK = HOSTS_PER_RACK * VMS_PER_HOST;

  final PaperCluster cluster;
  final PaperBlocks blocks;

  /** One more DataNode, which is given no block. */
  final Vm spare;

  private final Random random = new Random(1);

  LargeCluster(Setup setup) throws IOException {
    Layout layout = Layout.of(RACKS, HOSTS_PER_RACK, VMS_PER_HOST);
    spare = layout.add("rack0", "spare");
    cluster = PaperCluster.start(layout.each(vm -> vm.disks(12, StorageType.DISK)), setup);
    blocks = new PaperBlocks(cluster);
    cluster.keepBeating();
  }

  /** Adds blocks with one replica in one rack and two in another, which in some share a host. */
  void add(int count, IntPredicate sharesAHost) throws IOException {
    blocks.add(count, block -> holders(sharesAHost.test(block)));
  }

  private List<Vm> holders(boolean sharingAHost) {
    int rack = random.nextInt(RACKS);
    int other = (rack + 1 + random.nextInt(RACKS - 1)) % RACKS;
    int second = random.nextInt(VMS_PER_RACK);
    int hostsOn = sharingAHost ? 0 : 1 + random.nextInt(HOSTS_PER_RACK - 1);
    int third = ((second ^ 1) + hostsOn * VMS_PER_HOST) % VMS_PER_RACK;
    return cluster.vms(
        rack * VMS_PER_RACK + random.nextInt(VMS_PER_RACK),
        other * VMS_PER_RACK + second,
        other * VMS_PER_RACK + third);
  }
}
