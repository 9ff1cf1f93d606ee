package strew.internal.hadoop;

import static strew.internal.hadoop.Internals.MANAGEMENT;

import java.lang.invoke.MethodHandle;
import java.util.Collection;
import java.util.List;
import org.apache.hadoop.fs.StorageType;
import org.apache.hadoop.hdfs.protocol.Block;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockInfoContiguous;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockManager;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeDescriptor;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeManager;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeStorageInfo;
import org.apache.hadoop.hdfs.server.blockmanagement.FSClusterStats;
import org.apache.hadoop.hdfs.server.blockmanagement.StrewBlockAccess;
import org.apache.hadoop.hdfs.server.namenode.Namesystem;
import org.apache.hadoop.util.LightWeightGSet.LinkedElement;

/**
 * One NameNode's block map, and what the repairer may ask of its block manager. A {@link Block}
 * here is always the NameNode's own record.
 */
public final class BlockMap {
  /** How long Strew's background work aims to hold the NameNode's lock at a time. */
  public static final long HOLD_NANOS = 500_000;

  private static final MethodHandle BLOCK_MANAGER =
      Internals.required(MANAGEMENT + "DatanodeManager#blockManager");
  private static final MethodHandle NAMESYSTEM =
      Internals.required(MANAGEMENT + "DatanodeManager#namesystem");

  private final BlockManager manager;
  private final Namesystem namesystem;

  private BlockMap(BlockManager manager, Namesystem namesystem) {
    this.manager = manager;
    this.namesystem = namesystem;
  }

  /**
   * The block map behind the statistics that a policy is given. Null if they are null or not a
   * NameNode's. While the NameNode is still being built, nothing is in force and it is not active.
   */
  public static BlockMap of(FSClusterStats stats) {
    if (stats == null || stats.getClass().getEnclosingClass() != DatanodeManager.class) {
      return null;
    }
    BlockManagerInternals.check();
    String inner = stats.getClass().getName();
    String owner = inner.substring(inner.lastIndexOf('.') + 1) + "#this$0";
    Object nodes = Internals.call(Internals.required(MANAGEMENT + owner), stats);
    return new BlockMap(
        (BlockManager) Internals.call(BLOCK_MANAGER, nodes),
        (Namesystem) Internals.call(NAMESYSTEM, nodes));
  }

  /** A bit for the width of each erasure coding scheme that is enabled. */
  public static long enabledSchemeWidths() {
    return HadoopCompat.HAS_ERASURE_CODING ? BlockGroups.enabledSchemeWidths() : 0;
  }

  /** Whether the block manager now uses this policy, for either kind of block. Takes no lock. */
  public boolean isInForce(Object policy) {
    return policy(false) == policy || policy(true) == policy;
  }

  /** The policy in force for one kind of block; null if there is none yet. Takes no lock. */
  public Object policy(boolean striped) {
    if (striped) {
      return HadoopCompat.HAS_ERASURE_CODING ? BlockGroups.policy(manager) : null;
    }
    try {
      return manager.getBlockPlacementPolicy();
    } catch (NullPointerException stillBeingBuilt) {
      return null;
    }
  }

  /** False once the NameNode has stopped. */
  public boolean isRunning() {
    return namesystem.isRunning();
  }

  /** Whether HDFS would repair blocks now: not on a standby or an observer, nor in safe mode. */
  public boolean isActive() {
    try {
      return BlockManagerInternals.populatesQueues(manager, namesystem)
          && !namesystem.isInSafeMode();
    } catch (NullPointerException stillBeingBuilt) {
      return false;
    }
  }

  public void readLock() {
    namesystem.readLock();
  }

  public void readUnlock() {
    namesystem.readUnlock();
  }

  /** Starts a walk over all the blocks. */
  public Cursor cursor() {
    return new Cursor();
  }

  /** Under the lock: adds a block to the slice, unless it has been deleted. */
  public boolean read(Block block, BlockSlice slice) {
    Block current = BlockManagerInternals.current(manager, block);
    return current != null && read(current, slice, true);
  }

  /**
   * @param exact whether to look for excess replicas even if the block has no more than it should.
   *     It has such a one only if another was lost just before the deletion.
   */
  private boolean read(Block block, BlockSlice slice, boolean exact) {
    int first = slice.firstReplica(slice.size());
    if (!(isReplicated(block) ? readReplicated(block, slice) : BlockGroups.read(block, slice))) {
      return false;
    }
    // Both lookups are slow, and nearly always find nothing.
    if (StrewBlockAccess.hasCorruptReplicas(manager) || manager.getExcessBlocksCount() > 0) {
      mark(block, slice, first, exact);
    }
    return true;
  }

  /** Under the lock: whether HDFS is copying the block itself, or means to. */
  public boolean isQueuedByHdfs(Block block) {
    return BlockManagerInternals.isQueued(manager, block);
  }

  /** Whether HDFS has a queue of blocks to copy, and is working through it. */
  public boolean hasBacklog() {
    return manager.getScheduledReplicationBlocksCount() > 0
        && BlockManagerInternals.queueLength(manager) > 0;
  }

  /** How many copies a DataNode may send at a time. */
  public int maxStreams() {
    return manager.getMaxReplicationStreams();
  }

  /** Under the lock: the types that the file's storage policy wants for this many copies. */
  public List<StorageType> wantedTypes(Block block, int copies) {
    return manager
        .getStoragePolicy(
            BlockManagerInternals.file(namesystem, current(block)).getStoragePolicyID())
        .chooseStorageTypes((short) copies);
  }

  /** Under the lock: the bytes of one replica, or of one piece of a group. */
  public long copyLength(Block block, int piece) {
    return (isReplicated(block) ? current(block) : BlockGroups.piece(block, piece)).getNumBytes();
  }

  /** Under the lock: has a holder send its replica or piece at its next heartbeat. */
  public void copy(Block block, int piece, DatanodeDescriptor source, DatanodeStorageInfo target) {
    // A DataNode that is told too great a length reports its replica corrupt. So a piece goes by
    // its own length, and a replica by the NameNode's record, which follows a truncation.
    Block copied = isReplicated(block) ? current(block) : BlockGroups.piece(block, piece);
    StrewBlockAccess.queueCopy(source, copied, target);
    DatanodeStorageInfo.incrementBlocksScheduled(target);
  }

  /** The copies that wait for the node's next heartbeats, HDFS's and Strew's together. */
  public static int queuedCopies(DatanodeDescriptor node) {
    return StrewBlockAccess.queuedCopies(node);
  }

  /** Whether the storage's contents are unconfirmed since a failover. HDFS then deletes nothing. */
  public static boolean awaitsBlockReport(DatanodeStorageInfo storage) {
    return StrewBlockAccess.awaitsBlockReport(storage);
  }

  /** Whether the NameNode holds the node to be alive. */
  public static boolean isAlive(DatanodeDescriptor node) {
    return BlockManagerInternals.isAlive(node);
  }

  /** Has the NameNode check the blocks as it does at a failover, and so trim any surplus. */
  public void recheck(Collection<Block> blocks) throws ReflectiveOperationException {
    namesystem.writeLock();
    try {
      for (Block block : blocks) {
        Block current = BlockManagerInternals.current(manager, block);
        if (isActive() && current != null) {
          BlockManagerInternals.recheck(manager, current);
        }
      }
    } finally {
      namesystem.writeUnlock();
    }
  }

  BlockManager manager() {
    return manager;
  }

  Namesystem namesystem() {
    return namesystem;
  }

  private void mark(Block block, BlockSlice slice, int first, boolean exact) {
    int end = slice.firstReplica(slice.size());
    Collection<DatanodeDescriptor> corrupt = StrewBlockAccess.corruptNodes(manager, block);
    boolean mayHaveExcess = exact || end - first > slice.expected(slice.size() - 1);
    for (int replica = first; replica < end && (corrupt != null || mayHaveExcess); replica++) {
      DatanodeDescriptor node = slice.storage(replica).getDatanodeDescriptor();
      if (corrupt != null && corrupt.contains(node)) {
        slice.setMark(replica, BlockSlice.Mark.CORRUPT);
      } else if (BlockManagerInternals.isExcess(manager, node, block)) {
        slice.setMark(replica, BlockSlice.Mark.EXCESS);
      }
    }
  }

  /** The record that now stands for a block; the same one if the block has been deleted. */
  private Block current(Block block) {
    Block current = BlockManagerInternals.current(manager, block);
    return current == null ? block : current;
  }

  private static boolean isReplicated(Block block) {
    return block instanceof BlockInfoContiguous;
  }

  private static boolean readReplicated(Block block, BlockSlice slice) {
    if (BlockManagerInternals.isDeleted(block)) {
      return false;
    }
    BlockInfoContiguous record = (BlockInfoContiguous) block;
    for (int slot = 0, slots = record.getCapacity(); slot < slots; slot++) {
      DatanodeStorageInfo storage = StrewBlockAccess.storage(record, slot);
      if (storage != null) {
        slice.addReplica(storage, 0);
      }
    }
    slice.addBlock(block, BlockManagerInternals.replication(block), 0, 0, record.isComplete());
    return true;
  }

  /**
   * A walk over all the blocks. It may miss those that are added meanwhile.
   *
   * <p>It reads the hash table bucket by bucket. Hadoop's iterator cannot pause between two blocks,
   * and on a large heap with few blocks there are millions of empty buckets between them.
   */
  public final class Cursor {
    /** Blocks are fetched from memory this many at a time, and the clock is read in between. */
    private static final int BATCH = 64;

    /** As many empty buckets as take about as long to pass. */
    private static final int BUCKETS_PER_BATCH = 8192;

    private int bucket;
    private long heldNanos;

    /** Only keeps the compiler from dropping the reads that fetch the blocks. */
    private int prefetched;

    private Cursor() {}

    /**
     * Takes the read lock, and fills the slice with about {@code count} blocks and replicas, or
     * with as many as it finds in half a millisecond.
     *
     * @return false if these are the last
     */
    public boolean next(BlockSlice slice, int count) {
      slice.clear();
      readLock();
      long start = System.nanoTime();
      try {
        LinkedElement[] buckets = BlockManagerInternals.buckets(manager);
        LinkedElement[] heads = new LinkedElement[BATCH];
        while (bucket < buckets.length) {
          int found = nextHeads(buckets, heads);
          prefetch(heads, found);
          for (int i = 0; i < found; i++) {
            for (LinkedElement it = heads[i]; it != null; it = it.getNext()) {
              read((Block) it, slice, false);
            }
          }
          if (slice.size() + slice.firstReplica(slice.size()) >= count
              || System.nanoTime() - start > HOLD_NANOS) {
            return true;
          }
        }
        return false;
      } finally {
        heldNanos = System.nanoTime() - start;
        readUnlock();
      }
    }

    /** Moves on to the next buckets that are not empty, and returns how many it found. */
    private int nextHeads(LinkedElement[] buckets, LinkedElement[] heads) {
      int found = 0;
      int at = bucket;
      for (int end = at + Math.min(BUCKETS_PER_BATCH, buckets.length - at);
          at < end && found < BATCH;
          at++) {
        if (buckets[at] != null) {
          heads[found++] = buckets[at];
        }
      }
      bucket = at;
      return found;
    }

    /**
     * A scan's time goes in waiting for memory. In a loop this short, the processor waits for many
     * blocks' records and lists of storages at once.
     */
    private void prefetch(LinkedElement[] heads, int count) {
      int slots = 0;
      for (int i = 0; i < count; i++) {
        if (heads[i] instanceof BlockInfoContiguous) {
          slots += ((BlockInfoContiguous) heads[i]).getCapacity();
        }
      }
      prefetched = slots;
    }

    /** How long the last slice held the lock. */
    public long heldNanos() {
      return heldNanos;
    }
  }
}
