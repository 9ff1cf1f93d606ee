package strew.demo;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static strew.support.Eventually.eventually;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.BlockMissingException;
import strew.support.Counts;
import strew.support.Hosts;
import strew.support.Layout;
import strew.support.Placement;
import strew.support.Policy;
import strew.support.Setup;
import strew.support.VirtualCluster;
import strew.support.Vm;

/**
 * Writes the same files under the stock policy and under Strew, moves a VM, and stops two hosts.
 */
public final class Demo {
  private static final int RACKS = 3;
  private static final int HOSTS_PER_RACK = 2;
  private static final int VMS_PER_HOST = 3;
  private static final int FILES = 30;
  private static final int BLOCKS_PER_FILE = 10;
  private static final int BLOCKS_SHOWN = 6;
  private static final String[] STOPPED = {"host0", "host2"};

  private final VirtualCluster cluster;

  private Demo(VirtualCluster cluster) {
    this.cluster = cluster;
  }

  /** Exits with an error if Strew loses a block. */
  public static void main(String[] args) throws IOException {
    System.out.printf(
        "A real HDFS cluster: %d racks, %d hosts in a rack, %d DataNode VMs on a host.%n",
        RACKS, HOSTS_PER_RACK, VMS_PER_HOST);
    System.out.printf(
        "Each policy gets the same %d files of %d blocks, with 3 replicas.%n",
        FILES, BLOCKS_PER_FILE);
    int lostByStock = run("Hadoop's default policy", Setup.stock(), false);
    Counts counts = new Counts();
    int lostByStrew =
        run(
            "strew.RackAwarePolicy with a host map",
            Setup.strew(Policy.RACK_AWARE).hosts(Hosts.MAP),
            true);
    counts.assertRustDecided();
    System.out.printf(
        "%nBlocks lost with two hosts down: %d under the default policy, %d under Strew.%n",
        lostByStock, lostByStrew);
    System.exit(lostByStrew == 0 ? 0 : 1);
  }

  private static int run(String title, Setup setup, boolean repairs) throws IOException {
    System.out.printf("%n== %s ==%n", title);
    try (VirtualCluster cluster =
        VirtualCluster.start(Layout.of(RACKS, HOSTS_PER_RACK, VMS_PER_HOST), setup)) {
      Demo demo = new Demo(cluster);
      demo.show(demo.writeFiles());
      demo.moveAVm();
      if (repairs) {
        demo.watchTheRepair();
      }
      cluster.stop(cluster.layout().in(STOPPED));
      int lost = demo.countLostBlocks();
      System.out.printf(
          "Stopped %s, and read everything back: %d of %d blocks lost%n",
          String.join(" and ", STOPPED), lost, FILES * BLOCKS_PER_FILE);
      return lost;
    }
  }

  private static String path(int file) {
    return "/file" + file;
  }

  private List<Placement> writeFiles() throws IOException {
    List<Placement> blocks = new ArrayList<>();
    for (int file = 0; file < FILES; file++) {
      cluster.write(path(file), BLOCKS_PER_FILE);
      blocks.addAll(cluster.blocks(path(file)));
    }
    return blocks;
  }

  private void show(List<Placement> blocks) {
    System.out.println("The first blocks:");
    for (Placement block : blocks.subList(0, BLOCKS_SHOWN)) {
      String replicas =
          block.stream().map(vm -> String.format("  %-16s", vm)).sorted().collect(joining());
      System.out.println(replicas + (block.sharesHost() ? "  <- two on one host" : ""));
    }
    System.out.println("Replicas on each VM:");
    Map<String, String> rows = new TreeMap<>();
    for (Vm vm : cluster.layout()) {
      long held = blocks.stream().filter(block -> block.contains(vm)).count();
      rows.merge(
          vm.rack() + "/" + vm.host(), String.format("  %4s %3d", vm.name(), held), String::concat);
    }
    rows.forEach((host, row) -> System.out.println("  " + host + row));
    System.out.printf(
        "Two replicas on one host: %d of %d blocks%n",
        blocks.stream().filter(Placement::sharesHost).count(), blocks.size());
  }

  private void moveAVm() throws IOException {
    Vm vm = cluster.vm(VMS_PER_HOST);
    System.out.printf("%s migrates from %s to %s.%n", vm.name(), vm.host(), STOPPED[0]);
    vm.host(STOPPED[0]);
    long sharing = 0;
    for (int file = 0; file < FILES; file++) {
      sharing += cluster.blocks(path(file)).stream().filter(Placement::sharesHost).count();
    }
    System.out.printf("Two replicas on one host: %d blocks%n", sharing);
  }

  private void watchTheRepair() throws IOException {
    System.out.println("The host map is updated, and nobody runs a command.");
    long start = System.nanoTime();
    cluster.writeHostMap();
    eventually(() -> assertThat(cluster.repair().blocksAtRisk).isPositive());
    AtomicLong shown = new AtomicLong();
    eventually(
        () -> {
          long atRisk = cluster.repair().blocksAtRisk;
          if (shown.getAndSet(atRisk) != atRisk) {
            System.out.printf(
                "  after %4.1f s, BlocksAtRisk = %d%n", (System.nanoTime() - start) / 1e9, atRisk);
          }
          assertThat(atRisk).isZero();
        });
  }

  private int countLostBlocks() throws IOException {
    int lost = 0;
    byte[] read = new byte[VirtualCluster.BLOCK_SIZE];
    for (int file = 0; file < FILES; file++) {
      byte[] written = VirtualCluster.content(path(file), BLOCKS_PER_FILE);
      for (int start = 0; start < written.length; start += read.length) {
        // A stream remembers its failures, so each block gets a new one.
        try (FSDataInputStream in = cluster.fs().open(new Path(path(file)))) {
          in.readFully(start, read);
          assertThat(read).isEqualTo(Arrays.copyOfRange(written, start, start + read.length));
        } catch (BlockMissingException e) {
          lost++;
        }
      }
    }
    return lost;
  }
}
