package strew.internal.mirror;

import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.net.Node;

/** The DataNodes of one physical machine. */
public final class Host {
  /** For a machine that shares its host with no DataNode. */
  static final Host NONE = new Host(Collections.emptyList());

  /** Whether its nodes are in several network locations. */
  public final boolean isSplit;

  private final String[] endpoints;

  /** Comparing these first spares a cache miss for each endpoint that differs. */
  private final int[] hashes;

  Host(List<MirroredNode> nodes) {
    isSplit =
        nodes.stream().anyMatch(node -> !Objects.equals(node.location, nodes.get(0).location));
    endpoints = nodes.stream().map(node -> node.endpoint).toArray(String[]::new);
    hashes = Arrays.stream(endpoints).mapToInt(String::hashCode).toArray();
  }

  /** Whether this node, or the one that it is a copy of, runs here. */
  public boolean runs(Node node) {
    if (hashes.length > 0 && node instanceof DatanodeInfo) {
      String endpoint = ((DatanodeInfo) node).getXferAddr();
      int hash = endpoint.hashCode();
      for (int i = 0; i < hashes.length; i++) {
        if (hashes[i] == hash && endpoints[i].equals(endpoint)) {
          return true;
        }
      }
    }
    return false;
  }
}
