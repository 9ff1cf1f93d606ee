package strew.internal.mirror;

import java.util.Collections;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import strew.internal.bridge.ControlRequest;
import strew.internal.bridge.Native;
import strew.internal.bridge.Wire;

/**
 * The holders of replicas that one snapshot lacks, or has in another place. A node that is down for
 * maintenance is one, and keeps its replicas for hours. So each is described to Rust only once.
 */
public final class UnmirroredNodes {
  /** Far more than a cluster's own nodes come to. Past it, the timer starts a new snapshot. */
  private static final int MOST = 20_000;

  private final long snapshot;
  private final int firstId;
  private final Map<String, MirroredNode> byEndpoint = new ConcurrentHashMap<>();
  private volatile int lastId;

  UnmirroredNodes(long snapshot, int firstId) {
    this.snapshot = snapshot;
    this.firstId = firstId;
  }

  /**
   * The id by which Rust knows the node as it now is.
   *
   * @throws Native.Retired if the snapshot has been replaced
   */
  public int idOf(DatanodeInfo node) {
    String endpoint = String.valueOf(node.getXferAddr());
    MirroredNode entry = byEndpoint.get(endpoint);
    if (entry == null || !entry.describes(node)) {
      entry = new MirroredNode(node, null);
      ControlRequest request =
          MirroredNode.describeAll(new ControlRequest(), Collections.singleton(entry));
      entry.id = (int) Native.ask(Wire.INTRODUCE, snapshot, request).number();
      lastId = entry.id;
      byEndpoint.put(endpoint, entry);
    }
    return entry.id;
  }

  boolean areTooMany() {
    return lastId - firstId > MOST;
  }
}
