package strew.internal.placement;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.StorageType;
import org.apache.hadoop.hdfs.protocol.BlockStoragePolicy;
import strew.internal.bridge.Wire;
import strew.internal.hadoop.DataNodes;

/**
 * Packs storage types into words. Asking a storage policy what it wants builds linked lists, so
 * each thread remembers a few answers.
 */
final class WantedTypes {
  private static final int MOST = (1 << Wire.TYPE_BITS) - 1;
  private static final int REMEMBERED = 64;

  private final Wants[] remembered = new Wants[REMEMBERED];

  /** Adds to the count of one type in a word. */
  static long plus(long word, StorageType type, int count) {
    int shift = type.ordinal() * Wire.TYPE_BITS;
    long room = MOST - (word >>> shift & MOST);
    return word + (Math.min(room, Math.max(count, 0)) << shift);
  }

  static long counts(List<StorageType> types) {
    long word = 0;
    for (StorageType type : types) {
      word = plus(word, type, 1);
    }
    return word;
  }

  /** Writes the types that a request wants, given the counts of those that the block has. */
  void write(Request request, long held, CallContext context) {
    int total = (int) Math.min((long) request.count + request.chosen.size(), Short.MAX_VALUE);
    int slot = (request.policy.getId() * 11 + total * 3 + request.chosen.size()) & (REMEMBERED - 1);
    Wants wants = remembered[slot];
    if (wants == null
        || wants.policy != request.policy
        || wants.total != total
        || wants.held != held) {
      wants = new Wants(request, total, held);
      remembered[slot] = wants;
    }
    context.put(Wire.TYPES, request.types == null ? wants.types : counts(request.types));
    context.put(Wire.FALLBACKS, wants.fallbacks);
  }

  private static long counts(Map<StorageType, Integer> types) {
    long word = 0;
    for (Map.Entry<StorageType, Integer> type : types.entrySet()) {
      word = plus(word, type.getKey(), type.getValue());
    }
    return word;
  }

  /** What a storage policy wants for a block of this size that holds these types. */
  private static final class Wants {
    final BlockStoragePolicy policy;
    final int total;
    final long held;
    final long types;
    final long fallbacks;

    Wants(Request request, int total, long held) {
      this.policy = request.policy;
      this.total = total;
      this.held = held;
      StorageType[] has =
          request.chosen.stream().map(DataNodes::typeOf).toArray(StorageType[]::new);
      types = counts(policy.chooseStorageTypes((short) total, Arrays.asList(has)));
      StorageType[] order =
          has.length == 0 ? policy.getCreationFallbacks() : policy.getReplicationFallbacks();
      long word = 0;
      for (int i = order.length - 1; i >= 0; i--) {
        word = word << Wire.TYPE_BITS | (order[i].ordinal() + 1);
      }
      fallbacks = word;
    }
  }
}
