package strew.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.hdfs.DFSTestUtil;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.protocol.ClientProtocol;
import org.apache.hadoop.hdfs.protocol.ExtendedBlock;
import org.apache.hadoop.hdfs.server.namenode.NNThroughputBenchmark;
import org.apache.log4j.Level;
import org.apache.log4j.Logger;
import strew.support.LogCapture;
import strew.support.PaperBlocks;
import strew.support.PaperCluster;
import strew.support.Policy;
import strew.support.Setup;

/** Whole operations of a NameNode, of which placement is a small part. */
public final class EndToEnd {
  private static final int NODES = 1000;
  private static final int BLOCKS = 100_000;

  /** The first round also warms the JVM up. */
  private static final int ROUNDS = 4;

  private EndToEnd() {}

  /** Runs the benchmark. */
  public static void main(String[] args) throws Exception {
    for (int round = 1; round <= ROUNDS; round++) {
      System.out.printf(
          Locale.ROOT,
          "Round %d, addBlock calls a second: stock %,.0f, Strew %,.0f%n",
          round,
          addBlocks(Setup.stock()),
          addBlocks(Setup.strew(Policy.RACK_AWARE)));
    }
    for (int round = 1; round <= ROUNDS; round++) {
      System.out.printf(
          Locale.ROOT,
          "Round %d, NNThroughputBenchmark replications a second: stock %,.0f, Strew %,.0f%n",
          round,
          replications(false),
          replications(true));
    }
  }

  /** One file for each block, as a second block would wait for the first to be reported. */
  private static double addBlocks(Setup setup) throws IOException {
    try (PaperCluster cluster = PaperCluster.start(Scene.PLAIN.layout(NODES), setup)) {
      cluster.keepBeating();
      ClientProtocol nameNode = cluster.nameNode().getRpcServer();
      long nanos = 0;
      for (int i = 0; i < BLOCKS; i++) {
        String path = "/" + i / 1000 + "/" + i;
        long file = PaperBlocks.create(cluster, path);
        long before = System.nanoTime();
        nameNode.addBlock(path, "writer", (ExtendedBlock) null, null, file, null, null);
        nanos += System.nanoTime() - before;
      }
      return BLOCKS * 1e9 / nanos;
    }
  }

  /** Hadoop's own benchmark decommissions nodes and times the scheduling of their repairs. */
  private static double replications(boolean strew) throws Exception {
    Path folder = Files.createTempDirectory("strew-benchmark");
    Configuration conf = new HdfsConfiguration();
    conf.set("hadoop.tmp.dir", folder.toString());
    conf.set("dfs.namenode.name.dir", folder.resolve("name").toUri().toString());
    conf.setInt("dfs.blocksize", 16);
    // Or its set-up would sleep for most blocks, until the one before has been reported.
    conf.setInt("dfs.namenode.file.close.num-committed-allowed", 100);
    if (strew) {
      conf.set(Setup.REPLICATED_KEY, Policy.RACK_AWARE.className());
    }
    DFSTestUtil.formatNameNode(conf);
    String result = "replications per sec: ";
    try (LogCapture log = new LogCapture()) {
      // The result comes only as a log line. The NameNode's own would slow both sides down.
      Logger.getRootLogger().setLevel(Level.OFF);
      Logger.getLogger(NNThroughputBenchmark.class).setLevel(Level.INFO);
      NNThroughputBenchmark.runBenchmark(
          conf,
          ("-op replication -datanodes 100 -nodesToDecommission 20 -nodeReplicationLimit 100000"
                  + " -totalBlocks 50000 -replication 3")
              .split(" "));
      return Double.parseDouble(log.messages(result).get(0).substring(result.length()));
    } finally {
      FileUtil.fullyDelete(folder.toFile());
    }
  }
}
