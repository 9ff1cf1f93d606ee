package strew.internal.mirror;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.apache.hadoop.fs.StorageType;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import strew.internal.hadoop.DataNodes;
import strew.internal.hadoop.NodeStorages;

/**
 * Answers questions about up to 64 of a snapshot's nodes at once, with one read of each node's
 * record: the time of its last heartbeat. The nodes are the bits of a word, from id {@code first}.
 */
public final class HeartbeatTable {
  private static final int MEGABYTE_SHIFT = 20;
  private static final long UNKNOWN = -1;

  private final MirroredNode[] entries;
  private final DatanodeInfo[] nodes;

  /**
   * For each type and node, one word: the low half of a heartbeat's time, and above it the most
   * free megabytes that one storage then had. Any thread may replace a word.
   */
  private final AtomicReferenceArray<long[]> mostFree =
      new AtomicReferenceArray<>(DataNodes.STORAGE_TYPES);

  HeartbeatTable(MirroredNode[] entries) {
    this.entries = entries;
    nodes = Arrays.stream(entries).map(entry -> entry.node).toArray(DatanodeInfo[]::new);
  }

  /** Those of the nodes whose last heartbeat came at this time or before. */
  public long silentSince(long time, int first, long bits) {
    long silent = 0;
    for (long rest = time == Long.MIN_VALUE ? 0 : bits; rest != 0; rest &= rest - 1) {
      DatanodeInfo node = nodes[first + Long.numberOfTrailingZeros(rest)];
      silent |= DataNodes.lastHeartbeat(node) <= time ? Long.lowestOneBit(rest) : 0;
    }
    return silent;
  }

  /** Nodes that have working storages of a type, none of them with this many free bytes. */
  public long withLessFree(StorageType type, long bytes, int first, long bits) {
    if (type == null || bits == 0) {
      return 0;
    }
    long[] words = wordsOf(type);
    long found = 0;
    for (long rest = bits; rest != 0; rest &= rest - 1) {
      int id = first + Long.numberOfTrailingZeros(rest);
      long word = words[id];
      if ((int) word != (int) DataNodes.lastHeartbeat(nodes[id])) {
        word = read(entries[id].disks(), type);
        words[id] = word;
      }
      boolean less = word >= 0 && word >> Integer.SIZE << MEGABYTE_SHIFT < bytes;
      found |= less ? Long.lowestOneBit(rest) : 0;
    }
    return found;
  }

  private long[] wordsOf(StorageType type) {
    long[] words = mostFree.get(type.ordinal());
    if (words == null) {
      words = new long[nodes.length];
      Arrays.fill(words, UNKNOWN);
      mostFree.set(type.ordinal(), words);
    }
    return words;
  }

  /** Rounds up, so that a node never looks fuller than it is. */
  private static long read(NodeStorages disks, StorageType type) {
    long free = disks.mostFree(type);
    long megabytes = free == 0 ? 0 : (free - 1 >> MEGABYTE_SHIFT) + 1;
    boolean fits = free >= 0 && megabytes <= Integer.MAX_VALUE;
    return (fits ? megabytes : UNKNOWN) << Integer.SIZE | disks.heartbeat & 0xFFFF_FFFFL;
  }
}
