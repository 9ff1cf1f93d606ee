package strew.internal.repair;

import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.DFSConfigKeys;
import org.apache.hadoop.hdfs.server.blockmanagement.FSClusterStats;
import strew.internal.hadoop.BlockMap;
import strew.internal.hadoop.HadoopConfig;
import strew.internal.mirror.Mirror;
import strew.internal.placement.Checker;
import strew.internal.placement.Prober;

/** What the repairer needs of one of a NameNode's policies. */
public final class RepairContext {
  private static final int DEFAULT_TIMEOUT_SECONDS = 300;

  /** The policy's mirror, with the settings and the host map that it goes by. */
  public final Mirror mirror;

  final int shape;
  final Checker checker;
  final Prober prober;
  final long staleAfterMillis;
  final long blockSize;

  /** A copy that has not arrived after this long has failed, as HDFS's own has. */
  final long timeoutMillis;

  /** Reads Hadoop's keys for one policy. */
  public RepairContext(
      Configuration conf,
      int shape,
      Mirror mirror,
      Checker checker,
      HadoopConfig keys,
      FSClusterStats stats) {
    this.shape = shape;
    this.mirror = mirror;
    this.checker = checker;
    prober = new Prober(keys, stats);
    staleAfterMillis = keys.staleAfterMillis;
    blockSize =
        conf.getLongBytes(DFSConfigKeys.DFS_BLOCK_SIZE_KEY, DFSConfigKeys.DFS_BLOCK_SIZE_DEFAULT);
    // Hadoop 3 maps this name, which is Hadoop 2's, to dfs.namenode.reconstruction.pending...
    int seconds = conf.getInt("dfs.namenode.replication.pending.timeout-sec", 0);
    timeoutMillis = TimeUnit.SECONDS.toMillis(seconds > 0 ? seconds : DEFAULT_TIMEOUT_SECONDS);
  }

  /** That of the policy in force for one kind of block; null if that policy is not Strew's. */
  public static RepairContext inForce(BlockMap blocks, boolean striped) {
    Object policy = blocks.policy(striped);
    return policy instanceof Holder ? ((Holder) policy).repairContext() : null;
  }

  /** That of either policy in force, or null. Where both are Strew's, they share a mirror. */
  public static RepairContext inForce(BlockMap blocks) {
    RepairContext replicated = inForce(blocks, false);
    return replicated != null ? replicated : inForce(blocks, true);
  }

  /** A policy that has one. */
  public interface Holder {
    RepairContext repairContext();
  }
}
