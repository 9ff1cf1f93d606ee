package strew.benchmark;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeStorageInfo;
import org.apache.hadoop.hdfs.tools.DFSck;
import strew.support.Hosts;
import strew.support.PaperCluster;
import strew.support.Policy;
import strew.support.Setup;
import strew.support.StrewCommand;
import strew.support.Vm;

/**
 * How long the live commands take on 1,000 DataNodes, beside fsck and the audit. Each time runs
 * from the command's start to its end, over real RPC, with the client's JVM already started.
 */
public final class Admin {
  private static final int RUNS = 3;

  private static final String FSCK =
      "/ -files -blocks -racks -replicaDetails -maintenance -openforwrite -includeSnapshots";

  private final PaperCluster cluster;
  private final StrewCommand strew;

  private Admin(PaperCluster cluster) throws Exception {
    this.cluster = cluster;
    strew = StrewCommand.on(cluster);
    for (Vm vm : cluster.layout()) {
      for (DatanodeStorageInfo disk : cluster.node(vm).getStorageInfos()) {
        FieldUtils.writeField(disk, "blockReportCount", 1, true);
      }
    }
  }

  /** The arguments are the blocks for the comparison with fsck, and for the large run. */
  public static void main(String[] args) throws Exception {
    int small = args.length > 0 ? Integer.parseInt(args[0]) : 500_000;
    int large = args.length > 1 ? Integer.parseInt(args[1]) : 10_000_000;
    // The blocks at risk are held back, so that they stay so.
    Setup setup = Setup.strew(Policy.RACK_AWARE).hosts(Hosts.MAP).set("strew.verify", "racks");
    LargeCluster filled = new LargeCluster(setup);
    try (PaperCluster cluster = filled.cluster) {
      Admin run = new Admin(cluster);
      filled.add(small, LargeCluster.ONE_IN_SIX);
      run.timeLiveCommands(small);
      run.timeFsckAndAudit(small);
      filled.add(large - small, LargeCluster.ONE_IN_SIX);
      System.gc();
      run.timeLiveCommands(large);
    }
  }

  private void timeLiveCommands(int blocks) throws Exception {
    String total = String.format(Locale.ROOT, "of %,d blocks", blocks);
    time(blocks, "strew status", RUNS, total, () -> strew.run(1, "status"));
    time(blocks, "strew can-stop HOST", RUNS, "SAFE", () -> strew.run(0, "can-stop", "host7"));
    time(blocks, "strew can-stop RACK", RUNS, "SAFE", () -> strew.run(0, "can-stop", "rack7"));
    time(blocks, "strew waves", RUNS, "in 25 waves", () -> strew.run(0, "waves"));
  }

  private void timeFsckAndAudit(int blocks) throws Exception {
    Path output = cluster.file("fsck.txt");
    Callable<String> fsck =
        () -> {
          try (PrintStream out = new PrintStream(output.toFile(), "UTF-8")) {
            return "status " + new DFSck(cluster.conf(), out).run(FSCK.split(" "));
          }
        };
    time(blocks, "hdfs fsck", 1, "status 0", fsck);
    // A map by address needs no dfsadmin -report, which would look up each node in DNS.
    List<String> map = new ArrayList<>();
    cluster.layout().forEach(vm -> map.add(PaperCluster.address(vm) + " " + vm.host()));
    Path mapFile = Files.write(cluster.file("addresses.map"), map);
    String[] audit = {"audit", output.toString(), "--host-map=" + mapFile};
    time(blocks, "strew audit", RUNS, "AT RISK", () -> strew.run(1, audit));
  }

  private static void time(
      int blocks, String name, int runs, String expected, Callable<String> command)
      throws Exception {
    double[] seconds = new double[runs];
    for (int run = 0; run < runs; run++) {
      long start = System.nanoTime();
      String output = command.call();
      seconds[run] = (System.nanoTime() - start) / 1e9;
      assertThat(output).contains(expected);
    }
    Arrays.sort(seconds);
    System.out.println(
        String.format(
            Locale.ROOT,
            "%,11d blocks  %-20s median %6.2f s, slowest %6.2f s",
            blocks,
            name,
            seconds[runs / 2],
            seconds[runs - 1]));
  }
}
