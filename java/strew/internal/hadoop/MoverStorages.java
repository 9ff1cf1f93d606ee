package strew.internal.hadoop;

import java.io.IOException;
import java.net.URI;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.DFSClient;
import org.apache.hadoop.hdfs.DFSConfigKeys;
import org.apache.hadoop.hdfs.DFSUtil;
import org.apache.hadoop.hdfs.protocol.HdfsConstants.DatanodeReportType;
import org.apache.hadoop.hdfs.server.protocol.DatanodeStorageReport;

/**
 * Finds out what the Mover does not tell its policy: which DataNodes have room on which storage
 * types. The Mover builds a new policy for each pass over the files, so the answer stays fresh.
 */
public final class MoverStorages {
  private static final String MOVER = "org.apache.hadoop.hdfs.server.mover.Mover";

  private MoverStorages() {}

  /** Whether the Mover is building a policy. It passes the same arguments as the Balancer. */
  public static boolean isMoverCalling() {
    return Arrays.stream(new Throwable().getStackTrace())
        .anyMatch(frame -> frame.getClassName().equals(MOVER));
  }

  /** The storages with room for a block, by DataNode UUID, from every nameservice that answers. */
  public static Map<String, NodeStorages> fetch(Configuration conf) {
    long blockSize =
        conf.getLongBytes(DFSConfigKeys.DFS_BLOCK_SIZE_KEY, DFSConfigKeys.DFS_BLOCK_SIZE_DEFAULT);
    Map<String, NodeStorages> byUuid = new HashMap<>();
    for (URI nameNode : DFSUtil.getInternalNsRpcUris(conf)) {
      try (DFSClient client = new DFSClient(nameNode, conf)) {
        for (DatanodeStorageReport node :
            client.getDatanodeStorageReport(DatanodeReportType.LIVE)) {
          byUuid.put(
              node.getDatanodeInfo().getDatanodeUuid(),
              NodeStorages.withRoom(node.getStorageReports(), blockSize));
        }
      } catch (IOException e) {
        Log.LOG.warn(
            "Strew cannot list the DataNodes of {} ({}). In this pass, the Mover gets no move to"
                + " them that would crowd a host or a rack.",
            nameNode,
            e.toString());
      }
    }
    return byUuid;
  }
}
