package strew.internal.placement;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.hadoop.fs.StorageType;
import org.apache.hadoop.hdfs.protocol.BlockStoragePolicy;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeDescriptor;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeStorageInfo;
import org.apache.hadoop.net.Node;
import strew.internal.bridge.Wire;

/** The arguments of any {@code chooseTarget}. Null stands for none throughout. */
public final class Request {
  public final int count;
  public final long size;
  public final BlockStoragePolicy policy;
  public Node writer;
  public int flags;
  public List<DatanodeStorageInfo> chosen = Collections.emptyList();
  public Set<Node> excluded;
  public List<DatanodeDescriptor> favored;
  public Map<StorageType, Integer> types;

  /** Asks for this many new targets, for a block of this size. */
  public Request(int count, long size, BlockStoragePolicy policy) {
    this.count = count;
    this.size = size;
    this.policy = policy;
  }

  /**
   * Names the writer. Under {@code IGNORE_CLIENT_LOCALITY} the NameNode passes none. The hints are
   * Hadoop's {@code AddBlockFlag}s, which old releases lack.
   */
  public Request from(Node node, Set<? extends Enum<?>> hints) {
    writer = node;
    if (hints != null && !hints.isEmpty()) {
      for (Enum<?> hint : hints) {
        flags |= hint.name().equals("NO_LOCAL_WRITE") ? Wire.FLAG_NO_LOCAL_WRITE : 0;
        flags |= hint.name().equals("NO_LOCAL_RACK") ? Wire.FLAG_NO_LOCAL_RACK : 0;
      }
    }
    return this;
  }

  /**
   * Names the replicas that the block has, and whether the result lists them too. Pipeline recovery
   * passes null for a storage that the NameNode does not know. Such a replica cannot be counted.
   */
  public Request joining(List<DatanodeStorageInfo> replicas, boolean listed) {
    if (replicas != null) {
      chosen =
          hasNull(replicas)
              ? replicas.stream().filter(Objects::nonNull).collect(Collectors.toList())
              : replicas;
    }
    flags |= listed ? Wire.FLAG_WITH_CHOSEN : 0;
    return this;
  }

  /** Names nodes that must not be targets. */
  public Request excluding(Set<Node> nodes) {
    excluded = nodes;
    return this;
  }

  /** Names nodes that should be. */
  public Request favoring(List<DatanodeDescriptor> nodes) {
    favored = nodes;
    return this;
  }

  /** Asks for these types in place of the storage policy's. */
  public Request onTypes(Map<StorageType, Integer> counts) {
    types = counts;
    return this;
  }

  // An immutable list's contains(null) throws.
  private static boolean hasNull(List<?> items) {
    for (int i = 0; i < items.size(); i++) {
      if (items.get(i) == null) {
        return true;
      }
    }
    return false;
  }
}
