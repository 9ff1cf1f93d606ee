package strew.internal.repair;

import java.util.ArrayList;
import java.util.Collection;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeDescriptor;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeStorageInfo;
import org.apache.hadoop.util.Time;
import strew.internal.bridge.ControlRequest;
import strew.internal.bridge.ControlResponse;
import strew.internal.bridge.Native;
import strew.internal.bridge.Wire;
import strew.internal.hadoop.BlockSlice;
import strew.internal.hadoop.DataNodes;
import strew.internal.mirror.MirroredNode;
import strew.internal.mirror.Snapshot;
import strew.internal.placement.CallContext;
import strew.internal.placement.Checker;
import strew.internal.placement.Prober;

/** Carries the repairer's questions to Rust. One thread uses it, and never under the lock. */
final class RepairCalls {
  /** A reading of the nodes is good for about as long as a heartbeat's news is. */
  private static final long READING_MILLIS = 1000;

  /** In place of a holder's word: the storage has failed, so its replica does not count. */
  private static final long FAILED = -1L;

  /** The same: the data is kept outside HDFS, which passes such a block wherever it lies. */
  private static final long PROVIDED = -2L;

  private final CallContext context = CallContext.own();

  /** Each storage's word, which spares a scan the reading of the same records over and over. */
  private final Map<DatanodeStorageInfo, Long> holderWords = new IdentityHashMap<>();

  /** The snapshot of Rust's reading of the nodes; null if it has none. */
  private Snapshot snapshot;

  private long readAt;
  private long roomChecksum;

  /**
   * Has Rust read the nodes again, if the mirror has changed or its last reading is old.
   *
   * @return false if there is no reading: the mirror was replaced meanwhile, or Strew failed
   */
  boolean refresh(RepairContext policy) {
    try {
      Snapshot current = policy.mirror.checkCounts();
      if (current != snapshot || Time.monotonicNow() - readAt >= READING_MILLIS) {
        read(policy, current);
      }
    } catch (Native.Retired e) {
      forgetReading();
    } catch (RuntimeException fault) {
      Repairer.report("reading the nodes", fault, this);
    }
    return snapshot != null;
  }

  /** Rust drops its reading after a fault, and when this thread turns to another mirror. */
  void forgetReading() {
    snapshot = null;
  }

  /** Each scan starts with this, so that it sees the storages that have failed since the last. */
  void forgetHolders() {
    holderWords.clear();
  }

  /** Changes when a node becomes usable or unusable as a target. */
  long roomChecksum() {
    return roomChecksum;
  }

  /** Judges the finished blocks of a slice, and returns a word for each that is worth a mention. */
  long[] scan(BlockSlice slice) {
    context.begin(0, 0);
    long[] words = holderWords(slice);
    int at = Wire.LIST;
    for (int block = 0; block < slice.size(); block++) {
      int start = at++;
      int end = slice.isComplete(block) ? slice.firstReplica(block + 1) : 0;
      for (int replica = slice.firstReplica(block); replica < end; replica++) {
        long word = words[replica];
        if (word == PROVIDED) {
          at = start + 1;
          break;
        } else if (word != FAILED && slice.mark(replica) == BlockSlice.Mark.NONE) {
          context.put(at++, word | (long) slice.piece(replica) << Wire.HOLDER_PIECE_SHIFT);
        }
      }
      context.put(
          start,
          blockWord(
              at - start - 1, slice.expected(block), slice.needed(block), slice.width(block)));
    }
    context.put(Wire.LISTED, slice.size());
    long[] found = new long[(int) context.call(Wire.SCAN, snapshot)];
    for (int i = 0; i < found.length; i++) {
      found[i] = context.get(Wire.LIST + i);
    }
    return found;
  }

  /** The obstacles that the last scan's words refer to, in words. */
  List<String> obstacles() {
    ControlResponse response = Native.ask(Wire.OBSTACLES, snapshot.id, new ControlRequest());
    List<String> obstacles = new ArrayList<>();
    for (long count = response.number(); count > 0; count--) {
      obstacles.add(response.text());
    }
    return obstacles;
  }

  /**
   * Plans a block's next step, and returns one of the {@code PLAN_} constants.
   *
   * @param replicas the block's live copies; the first {@code senders} could send one now
   */
  int plan(
      int shape,
      BlockState block,
      List<DatanodeStorageInfo> replicas,
      int senders,
      Collection<DatanodeDescriptor> excluded) {
    context.begin(shape, 0);
    context.put(Wire.COUNT, blockWord(replicas.size(), block.expected, 0, block.width));
    context.put(Wire.BLOCK_SIZE, block.longestCopy);
    context.put(Wire.SENDERS, senders);
    Checker.writeReplicas(replicas, block.wantedTypes, snapshot, context);
    int start = Wire.LIST + replicas.size() * Wire.REPLICA_WORDS;
    int at = start;
    for (DatanodeDescriptor node : excluded) {
      MirroredNode entry = snapshot.find(node);
      if (entry != null) {
        context.put(at++, entry.id);
      }
    }
    context.put(Wire.EXCLUDED, at - start);
    return (int) context.call(Wire.PLAN, snapshot);
  }

  /** For a planned copy: the index of the replica that it replaces. */
  int plannedReplica() {
    return (int) context.get(Wire.PLAN_REPLICA);
  }

  /** For a planned copy: its target, or null if that has just lost its last such storage. */
  DatanodeStorageInfo plannedTarget() {
    return Prober.storageOf(snapshot, context.get(Wire.PLAN_TARGET));
  }

  private void read(RepairContext policy, Snapshot current) {
    if (current != snapshot) {
      forgetHolders();
    }
    snapshot = null;
    context.begin(policy.shape, 0);
    policy.prober.writeChecks(context, policy.blockSize);
    // Whatever Hadoop's keys say of writes, a repair can wait for a stale node to come back.
    context.put(Wire.STALE_AFTER_MS, policy.staleAfterMillis);
    long reply = context.call(Wire.READ_ROOM, current);
    while ((reply & Wire.REPLY_PROBES) != 0) {
      policy.prober.answer(context, current, (int) reply & Wire.REPLY_COUNT);
      reply = context.call(Wire.RESUME_ROOM, current);
    }
    roomChecksum = context.get(Wire.ROOM_CHECKSUM);
    readAt = Time.monotonicNow();
    snapshot = current;
  }

  /**
   * The word for each replica. After the repairer's rest the caches are cold, and in short passes
   * the processor waits for many storages at once.
   */
  private long[] holderWords(BlockSlice slice) {
    long[] words = new long[slice.firstReplica(slice.size())];
    for (int replica = 0; replica < words.length; replica++) {
      words[replica] = System.identityHashCode(slice.storage(replica));
    }
    Long[] known = new Long[words.length];
    for (int replica = 0; replica < words.length; replica++) {
      known[replica] = holderWords.get(slice.storage(replica));
    }
    for (int replica = 0; replica < words.length; replica++) {
      words[replica] = known[replica] != null ? known[replica] : holderWord(slice.storage(replica));
    }
    return words;
  }

  private long holderWord(DatanodeStorageInfo storage) {
    if (DataNodes.isProvided(DataNodes.typeOf(storage))) {
      return PROVIDED;
    } else if (!DataNodes.isWorking(storage)) {
      return FAILED;
    }
    long id = context.idOf(snapshot, DataNodes.nodeOf(storage));
    long word = id << Wire.TARGET_SHIFT | DataNodes.typeOf(storage).ordinal();
    // A node that the mirror lacks gets a new id whenever it changes.
    if (id < snapshot.size()) {
      holderWords.put(storage, word);
    }
    return word;
  }

  private static long blockWord(long holders, long expected, long needed, long width) {
    int bits = Wire.BLOCK_FIELD_BITS;
    return holders | expected << bits | needed << 2 * bits | width << 3 * bits;
  }
}
