package strew.releases;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.support.Eventually.eventually;

import java.io.OutputStream;
import java.lang.reflect.Field;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.MiniDFSCluster;
import org.apache.hadoop.hdfs.server.blockmanagement.StrewPolicy;
import org.apache.hadoop.net.NetworkTopology;
import org.apache.hadoop.util.VersionInfo;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import strew.RackAwarePolicy;
import strew.internal.hadoop.HadoopConfig;
import strew.internal.metrics.Counter;
import strew.support.Counts;

/** What differs between releases, and the story does not reach. The build runs it on each. */
class PolicyTest {
  @Test
  void theLoadKeysWorkUnderTheirHadoop2Names() {
    boolean hasFactor = !VersionInfo.getVersion().startsWith("2.7.");

    assertThat(loadFactor("dfs.namenode.replication.considerLoad", "true")).isEqualTo(2);
    assertThat(loadFactor("dfs.namenode.replication.considerLoad", "false")).isZero();
    assertThat(loadFactor("dfs.namenode.replication.considerLoad.factor", "5"))
        .isEqualTo(hasFactor ? 5 : 2);
  }

  @Test
  void afterAFaultStockPlacesNewBlocksAndRepairs(@TempDir java.nio.file.Path folder)
      throws Exception {
    Configuration conf = new HdfsConfiguration();
    conf.set(MiniDFSCluster.HDFS_MINIDFS_BASEDIR, folder.toString());
    conf.set("dfs.block.replicator.classname", RackAwarePolicy.class.getName());
    conf.setInt("dfs.heartbeat.interval", 1);
    conf.setInt("dfs.namenode.replication.interval", 1);
    MiniDFSCluster cluster = new MiniDFSCluster.Builder(conf).numDataNodes(2).build();
    try {
      Field chooser = StrewPolicy.class.getDeclaredField("chooser");
      chooser.setAccessible(true);
      chooser.set(cluster.getNamesystem().getBlockManager().getBlockPlacementPolicy(), null);
      Counts counts = new Counts();
      FileSystem fs = cluster.getFileSystem();
      Path file = new Path("/file");

      try (OutputStream out = fs.create(file, (short) 1)) {
        out.write(1);
      }
      fs.setReplication(file, (short) 2);

      eventually(() -> assertThat(fs.getFileBlockLocations(file, 0, 1)[0].getNames()).hasSize(2));
      assertThat(counts.of(Counter.FALLBACKS)).isGreaterThanOrEqualTo(2);
      assertThat(counts.of(Counter.CHOOSE_CALLS)).isZero();
    } finally {
      cluster.shutdown();
    }
  }

  private static double loadFactor(String key, String value) {
    Configuration conf = new HdfsConfiguration();
    conf.set(key, value);
    RackAwarePolicy policy = new RackAwarePolicy();
    policy.initialize(conf, null, new NetworkTopology(), null);
    return new HadoopConfig(conf, policy).loadFactor;
  }
}
