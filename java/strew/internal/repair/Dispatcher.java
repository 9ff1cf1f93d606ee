package strew.internal.repair;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.apache.hadoop.hdfs.protocol.Block;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeDescriptor;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeStorageInfo;
import org.apache.hadoop.util.Time;
import strew.internal.bridge.Wire;
import strew.internal.hadoop.BlockMap;
import strew.internal.hadoop.BlockSlice;
import strew.internal.hadoop.DataNodes;
import strew.internal.hadoop.Topologies;
import strew.internal.repair.CopiesInFlight.Copy;
import strew.internal.repair.RepairQueue.Entry;
import strew.internal.repair.RepairQueue.Priority;

/**
 * Turns queued blocks into copies, a batch at a time. It reads the blocks under the lock, has Rust
 * plan without it, and takes it again to start the copies whose blocks have not changed meanwhile.
 */
final class Dispatcher {
  /** As many as can be checked and started in one short hold of the lock. */
  private static final int BATCH = 64;

  /** Trimming a block takes the write lock for some microseconds. */
  private static final int TRIMS = 32;

  private final BlockMap blocks;
  private final RepairQueue queue;
  private final CopiesInFlight inFlight;
  private final RepairCalls calls;
  private final LockBudget lock;
  private final BlockSlice slice = new BlockSlice();

  Dispatcher(
      BlockMap blocks,
      RepairQueue queue,
      CopiesInFlight inFlight,
      RepairCalls calls,
      LockBudget lock) {
    this.blocks = blocks;
    this.queue = queue;
    this.inFlight = inFlight;
    this.calls = calls;
    this.lock = lock;
  }

  /** Runs one batch, and returns whether it started a copy. */
  boolean dispatch(RepairContext policy) throws ReflectiveOperationException {
    if (inFlight.size() > 0) {
      lock.read(inFlight::collect);
    }
    if (queue.isEmpty() || blocks.hasBacklog() || !calls.refresh(policy)) {
      return false;
    }
    Map<Entry, BlockState> batch = new LinkedHashMap<>();
    lock.read(until -> gather(batch, policy, until));

    Map<Copy, BlockState> planned = new IdentityHashMap<>();
    List<Block> toTrim = new ArrayList<>();
    batch.forEach(
        (entry, state) -> {
          try {
            if (calls.refresh(policy)) {
              plan(entry, state, planned, toTrim);
            } else {
              queue.putBack(entry);
            }
          } catch (RuntimeException fault) {
            Repairer.report("planning a repair", fault, calls);
            queue.retryLater(entry, Time.monotonicNow());
          }
        });
    int before = inFlight.size();
    if (!planned.isEmpty()) {
      lock.read(until -> planned.forEach((copy, state) -> start(copy, state, policy)));
    }
    if (!toTrim.isEmpty()) {
      long start = System.nanoTime();
      blocks.recheck(toTrim);
      lock.spent(System.nanoTime() - start);
      // The NameNode has called the policy on this thread.
      calls.forgetReading();
    }
    return inFlight.size() > before;
  }

  /** Under the lock: takes the most urgent blocks that are idle and have a holder free to send. */
  private void gather(Map<Entry, BlockState> batch, RepairContext policy, long until) {
    long now = Time.monotonicNow();
    Priority[] priorities = Priority.values();
    for (int rank = 0; rank < priorities.length; rank++) {
      // Urgent blocks whose holders are all busy must leave some time for the others.
      long own = until - (priorities.length - 1 - rank) * BlockMap.HOLD_NANOS / 6;
      for (int left = queue.size(priorities[rank]); left > 0 && batch.size() < BATCH; left--) {
        Entry entry = queue.take(priorities[rank]);
        slice.clear();
        if (!entry.isDue(now)) {
          queue.putBack(entry);
        } else if (!blocks.read(entry.block, slice)) {
          queue.drop(entry);
        } else if (slice.isComplete(0) && !hasSender(policy, now)) {
          queue.putBack(entry);
        } else {
          BlockState state = BlockState.ifIdle(blocks, slice);
          if (state == null) {
            queue.postpone(entry, now);
          } else {
            batch.put(entry, state);
          }
        }
        if (left % 16 == 0 && System.nanoTime() - own > 0) {
          break;
        }
      }
    }
  }

  private boolean hasSender(RepairContext policy, long now) {
    for (int replica = 0; replica < slice.firstReplica(1); replica++) {
      if (canSend(slice.storage(replica), policy, now)) {
        return true;
      }
    }
    return false;
  }

  private boolean canSend(DatanodeStorageInfo storage, RepairContext policy, long now) {
    DatanodeDescriptor node = DataNodes.nodeOf(storage);
    return inFlight.canSend(node) && now - DataNodes.lastHeartbeat(node) < policy.staleAfterMillis;
  }

  private void plan(
      Entry entry, BlockState state, Map<Copy, BlockState> planned, List<Block> toTrim) {
    // A move relies on the trim that follows it, so it is made only under Strew's own policy.
    RepairContext policy = RepairContext.inForce(blocks, state.isStriped());
    if (policy == null) {
      queue.drop(entry);
      return;
    }
    long now = Time.monotonicNow();
    Predicate<DatanodeStorageInfo> isFree = storage -> canSend(storage, policy, now);
    List<DatanodeStorageInfo> replicas = new ArrayList<>();
    state.live.keySet().stream().filter(isFree).forEach(replicas::add);
    int senders = replicas.size();
    state.live.keySet().stream().filter(s -> !replicas.contains(s)).forEach(replicas::add);
    List<DatanodeDescriptor> excluded = new ArrayList<>(state.otherHolders);
    excluded.addAll(entry.avoided);

    switch (calls.plan(policy.shape, state, replicas, senders, excluded)) {
      case Wire.PLAN_COPY:
        int moving = calls.plannedReplica();
        DatanodeStorageInfo target = calls.plannedTarget();
        List<DatanodeStorageInfo> sources =
            state.isStriped()
                ? replicas.subList(moving, moving < senders ? moving + 1 : moving)
                : replicas.subList(0, senders);
        if (sources.isEmpty() || target == null || !inFlight.canReceive(DataNodes.nodeOf(target))) {
          queue.putBack(entry);
        } else {
          int piece = state.live.get(replicas.get(moving));
          Copy copy = new Copy(entry, piece, bestSource(sources, target, entry), target);
          inFlight.reserve(copy);
          planned.put(copy, state);
        }
        break;
      case Wire.PLAN_TRIM:
        if (toTrim.size() < TRIMS) {
          toTrim.add(entry.block);
          queue.postpone(entry, now);
        } else {
          queue.putBack(entry);
        }
        break;
      case Wire.PLAN_STUCK:
        if (entry.avoided.isEmpty()) {
          queue.stuck(entry);
        } else {
          // The only good targets have failed before. They may do better by now.
          entry.avoided.clear();
          queue.putBack(entry);
        }
        break;
      default:
        queue.drop(entry);
    }
  }

  /** One that has not failed with this block, and then one in the target's rack. */
  private static DatanodeDescriptor bestSource(
      List<DatanodeStorageInfo> sources, DatanodeStorageInfo target, Entry entry) {
    DatanodeInfo receiver = DataNodes.nodeOf(target);
    Predicate<DatanodeInfo> isNear = node -> Topologies.shareLocation(node, receiver);
    return sources.stream()
        .map(DataNodes::nodeOf)
        .min(
            Comparator.<DatanodeDescriptor>comparingInt(entry.avoided::lastIndexOf)
                .thenComparing(node -> !isNear.test(node)))
        .get();
  }

  /** Under the lock. */
  private void start(Copy copy, BlockState planned, RepairContext policy) {
    slice.clear();
    BlockState state =
        blocks.isActive() && blocks.read(copy.entry.block, slice)
            ? BlockState.ifIdle(blocks, slice)
            : null;
    if (state != null && state.sameAs(planned)) {
      inFlight.start(copy, policy.timeoutMillis);
    } else {
      inFlight.release(copy);
      queue.putBack(copy.entry);
    }
  }
}
