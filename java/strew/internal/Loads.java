package strew.internal;

import java.util.Map;
import org.apache.hadoop.fs.StorageType;
import org.apache.hadoop.hdfs.server.blockmanagement.FSClusterStats;
import org.apache.hadoop.hdfs.server.blockmanagement.StorageTypeStats;
import org.apache.hadoop.util.Time;

/** One reading of the cluster's average loads. Taking it contends with every heartbeat. */
final class Loads {
  /** Where load is not to count. It never grows old. */
  static final Loads IGNORED = new Loads(Long.MAX_VALUE);

  /** Before the first reading. */
  static final Loads UNREAD = new Loads(Long.MIN_VALUE);

  final long readAt;
  final double perVolume;

  private final double perNode;
  private final Map<StorageType, StorageTypeStats> byType;

  private Loads(long readAt) {
    this.readAt = readAt;
    perVolume = 0;
    perNode = 0;
    byType = null;
  }

  Loads(FSClusterStats stats, Keys keys) {
    readAt = Time.monotonicNow();
    perVolume = keys.loadByVolume ? stats.getInServiceXceiverAverageForVolume() : 0;
    perNode = stats.getInServiceXceiverAverage();
    byType = keys.loadByType ? stats.getStorageTypeStats() : null;
  }

  /** The average over all nodes or, if Hadoop's key says so, over those with this one's types. */
  double usualFor(Member member) {
    return byType == null ? perNode : overTypes(member.disks().types);
  }

  private double overTypes(int types) {
    double load = 0;
    int nodes = 0;
    for (int rest = types; rest != 0; rest &= rest - 1) {
      StorageTypeStats stats = byType.get(Types.BY_ORDINAL[Integer.numberOfTrailingZeros(rest)]);
      if (stats != null) {
        load += stats.getNodesInServiceXceiverCount();
        nodes += stats.getNodesInService();
      }
    }
    return nodes == 0 ? 0 : load / nodes;
  }
}
