package strew.internal.hadoop;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Collection;
import java.util.Iterator;
import java.util.List;
import org.apache.hadoop.fs.StorageType;
import org.apache.hadoop.hdfs.protocol.Block;
import org.apache.hadoop.hdfs.protocol.ErasureCodingPolicy;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockInfo;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockInfoStriped;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockManager;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeDescriptor;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeManager;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeStorageInfo;
import org.apache.hadoop.hdfs.server.blockmanagement.FSClusterStats;
import org.apache.hadoop.hdfs.server.blockmanagement.StrewBlockAccess;
import org.apache.hadoop.hdfs.server.namenode.ErasureCodingPolicyManager;
import org.apache.hadoop.hdfs.server.namenode.Namesystem;
import org.apache.hadoop.hdfs.util.StripedBlockUtil;

/**
 * One NameNode's block map, and what the repairer may ask of its block manager. A {@link Block}
 * here is always the NameNode's own record.
 */
public final class BlockMap {
  /** How long Strew's background work aims to hold the NameNode's lock at a time. */
  public static final long HOLD_NANOS = 500_000;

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
    Object nodes = field(stats.getClass(), "this$0", stats);
    return new BlockMap(
        (BlockManager) field(DatanodeManager.class, "blockManager", nodes),
        (Namesystem) field(DatanodeManager.class, "namesystem", nodes));
  }

  /** A bit for the width of each erasure coding scheme that is enabled. */
  public static long enabledSchemeWidths() {
    long widths = 0;
    for (ErasureCodingPolicy scheme :
        ErasureCodingPolicyManager.getInstance().getEnabledPolicies()) {
      widths |= 1L << scheme.getNumDataUnits() + scheme.getNumParityUnits();
    }
    return widths;
  }

  /** Whether the block manager now uses this policy, for either kind of block. Takes no lock. */
  public boolean isInForce(Object policy) {
    return policy(false) == policy || policy(true) == policy;
  }

  /** The policy in force for one kind of block; null if there is none yet. Takes no lock. */
  public Object policy(boolean striped) {
    try {
      return striped
          ? manager.getStriptedBlockPlacementPolicy()
          : manager.getBlockPlacementPolicy();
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
      return manager.isPopulatingReplQueues() && !namesystem.isInSafeMode();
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
    return read((BlockInfo) block, slice, true);
  }

  /**
   * @param exact whether to look for excess replicas even if the block has no more than it should.
   *     It has such a one only if another was lost just before the deletion.
   */
  private boolean read(BlockInfo block, BlockSlice slice, boolean exact) {
    if (block.isDeleted()) {
      return false;
    }
    int first = slice.firstReplica(slice.size());
    if (block.isStriped()) {
      BlockInfoStriped group = (BlockInfoStriped) block;
      int width = group.getTotalBlockNum();
      for (int slot = 0, slots = block.getCapacity(); slot < slots; slot++) {
        DatanodeStorageInfo storage = StrewBlockAccess.storage(block, slot);
        if (storage != null) {
          // Each piece has the slot of its index, and second copies come after them all.
          slice.addReplica(storage, slot < width ? slot : group.getStorageBlockIndex(storage));
        }
      }
      slice.addBlock(
          block,
          group.getRealTotalBlockNum(),
          width,
          group.getParityBlockNum(),
          block.isComplete());
    } else {
      for (int slot = 0, slots = block.getCapacity(); slot < slots; slot++) {
        DatanodeStorageInfo storage = StrewBlockAccess.storage(block, slot);
        if (storage != null) {
          slice.addReplica(storage, 0);
        }
      }
      slice.addBlock(block, block.getReplication(), 0, 0, block.isComplete());
    }
    // Both lookups are slow, and nearly always find nothing.
    if (StrewBlockAccess.hasCorruptReplicas(manager) || manager.getExcessBlocksCount() > 0) {
      mark(block, slice, first, exact);
    }
    return true;
  }

  /** Under the lock: whether HDFS is copying the block itself, or means to. */
  public boolean isQueuedByHdfs(Block block) {
    return StrewBlockAccess.isQueued(manager, (BlockInfo) block);
  }

  /** Whether HDFS has a queue of blocks to copy, and is working through it. */
  public boolean hasBacklog() {
    return manager.getScheduledReplicationBlocksCount() > 0
        && StrewBlockAccess.queueLength(manager) > 0;
  }

  /** How many copies a DataNode may send at a time. */
  public int maxStreams() {
    return manager.getMaxReplicationStreams();
  }

  /** Under the lock: the types that the file's storage policy wants for this many copies. */
  public List<StorageType> wantedTypes(Block block, int copies) {
    long file = ((BlockInfo) block).getBlockCollectionId();
    return manager
        .getStoragePolicy(namesystem.getBlockCollection(file).getStoragePolicyID())
        .chooseStorageTypes((short) copies);
  }

  /** Under the lock: the bytes of one replica, or of one piece of a group. */
  public long copyLength(Block block, int piece) {
    if (!((BlockInfo) block).isStriped()) {
      return block.getNumBytes();
    }
    BlockInfoStriped group = (BlockInfoStriped) block;
    return StripedBlockUtil.getInternalBlockLength(
        group.getNumBytes(), group.getCellSize(), group.getDataBlockNum(), piece);
  }

  /** Under the lock: has a holder send its replica or piece at its next heartbeat. */
  public void copy(Block block, int piece, DatanodeDescriptor source, DatanodeStorageInfo target) {
    // A DataNode that is told too great a length reports its replica corrupt. So a piece goes by
    // its own length, and a replica by the NameNode's record, which follows a truncation.
    Block copied =
        ((BlockInfo) block).isStriped()
            ? new Block(
                block.getBlockId() + piece, copyLength(block, piece), block.getGenerationStamp())
            : block;
    source.addBlockToBeReplicated(copied, new DatanodeStorageInfo[] {target});
    DatanodeStorageInfo.incrementBlocksScheduled(target);
  }

  /** The copies that wait for the node's next heartbeats, HDFS's and Strew's together. */
  public static int queuedCopies(DatanodeDescriptor node) {
    return StrewBlockAccess.queuedCopies(node);
  }

  /** Whether the storage's contents are unconfirmed since a failover. HDFS then deletes nothing. */
  public static boolean awaitsBlockReport(DatanodeStorageInfo storage) {
    return storage.areBlockContentsStale();
  }

  /** Whether the NameNode holds the node to be alive. */
  public static boolean isAlive(DatanodeDescriptor node) {
    return node.isAlive();
  }

  /** Has the NameNode check the blocks as it does at a failover, and so trim any surplus. */
  public void recheck(Collection<Block> blocks) throws ReflectiveOperationException {
    Method check =
        BlockManager.class.getDeclaredMethod("processMisReplicatedBlock", BlockInfo.class);
    check.setAccessible(true);
    namesystem.writeLock();
    try {
      for (Block block : blocks) {
        if (isActive() && !((BlockInfo) block).isDeleted()) {
          check.invoke(manager, block);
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

  private void mark(BlockInfo block, BlockSlice slice, int first, boolean exact) {
    int end = slice.firstReplica(slice.size());
    Collection<DatanodeDescriptor> corrupt = StrewBlockAccess.corruptNodes(manager, block);
    boolean mayHaveExcess = exact || end - first > slice.expected(slice.size() - 1);
    for (int replica = first; replica < end && (corrupt != null || mayHaveExcess); replica++) {
      DatanodeDescriptor node = slice.storage(replica).getDatanodeDescriptor();
      if (corrupt != null && corrupt.contains(node)) {
        slice.setMark(replica, BlockSlice.Mark.CORRUPT);
      } else if (manager.isExcess(node, block)) {
        slice.setMark(replica, BlockSlice.Mark.EXCESS);
      }
    }
  }

  private static Object field(Class<?> owner, String name, Object of) {
    try {
      Field field = owner.getDeclaredField(name);
      field.setAccessible(true);
      return field.get(of);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError("this Hadoop lacks " + owner.getName() + "." + name, e);
    }
  }

  /** A walk over all the blocks. It may miss those that are added meanwhile. */
  public final class Cursor {
    private Iterator<BlockInfo> blocks;
    private long heldNanos;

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
        if (blocks == null) {
          blocks = StrewBlockAccess.blocks(manager);
        }
        boolean enough = false;
        for (int seen = 1; blocks.hasNext(); seen++) {
          BlockInfo block = blocks.next();
          read(block, slice, false);
          enough |=
              slice.size() + slice.firstReplica(slice.size()) >= count
                  || seen % 32 == 0 && System.nanoTime() - start > HOLD_NANOS;
          // The iterator goes on from its last block. If that were deleted meanwhile, the rest of
          // its hash bucket would be missed, so a slice ends with a bucket.
          if (enough && block.getNext() == null) {
            return true;
          }
        }
        return false;
      } finally {
        heldNanos = System.nanoTime() - start;
        readUnlock();
      }
    }

    /** How long the last slice held the lock. */
    public long heldNanos() {
      return heldNanos;
    }
  }
}
