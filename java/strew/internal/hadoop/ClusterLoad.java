package strew.internal.hadoop;

import java.util.Map;
import org.apache.hadoop.fs.StorageType;
import org.apache.hadoop.hdfs.server.blockmanagement.FSClusterStats;
import org.apache.hadoop.hdfs.server.blockmanagement.StorageTypeStats;
import org.apache.hadoop.util.Time;

/** One reading of the cluster's average loads. It takes a lock that every heartbeat needs. */
public final class ClusterLoad {
  /** Stands in when load is to be ignored. It is never read again. */
  public static final ClusterLoad IGNORED = new ClusterLoad(Long.MAX_VALUE);

  /** Stands in until the first reading. */
  public static final ClusterLoad UNREAD = new ClusterLoad(Long.MIN_VALUE);

  public final long readAt;
  public final double perVolume;

  private final double perNode;
  private final Map<StorageType, StorageTypeStats> byType;

  private ClusterLoad(long readAt) {
    this.readAt = readAt;
    perVolume = 0;
    perNode = 0;
    byType = null;
  }

  public ClusterLoad(FSClusterStats stats, HadoopConfig keys) {
    readAt = Time.monotonicNow();
    perVolume = keys.loadByVolume ? stats.getInServiceXceiverAverageForVolume() : 0;
    perNode = stats.getInServiceXceiverAverage();
    byType = keys.loadByType ? stats.getStorageTypeStats() : null;
  }

  /** The average over all nodes or, if Hadoop's key says so, over those with this one's types. */
  public double usualFor(NodeStorages storages) {
    return byType == null ? perNode : overTypes(storages.types);
  }

  private double overTypes(int types) {
    double load = 0;
    int nodes = 0;
    for (int rest = types; rest != 0; rest &= rest - 1) {
      StorageTypeStats stats =
          byType.get(DataNodes.storageType(Integer.numberOfTrailingZeros(rest)));
      if (stats != null) {
        load += stats.getNodesInServiceXceiverCount();
        nodes += stats.getNodesInService();
      }
    }
    return nodes == 0 ? 0 : load / nodes;
  }
}
