package strew.internal.hadoop;

import static strew.internal.hadoop.Internals.MANAGEMENT;
import static strew.internal.hadoop.Internals.call;
import static strew.internal.hadoop.Internals.has;
import static strew.internal.hadoop.Internals.required;
import static strew.internal.hadoop.Internals.requiredIf;

import java.lang.invoke.MethodHandle;
import java.util.Collection;
import java.util.Map;
import org.apache.hadoop.hdfs.protocol.Block;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockCollection;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockInfo;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockManager;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeDescriptor;
import org.apache.hadoop.hdfs.server.namenode.Namesystem;
import org.apache.hadoop.util.LightWeightGSet.LinkedElement;

/**
 * The members of the block manager that are private, or were renamed or moved between releases.
 *
 * <p>A {@link Block} here is the NameNode's own record. Its class is {@code BlockInfo}, except in
 * Hadoop 2.7. Where two names are given, Hadoop 3's comes first.
 */
final class BlockManagerInternals {
  private static final String MANAGER = MANAGEMENT + "BlockManager#";

  private static final boolean HAS_BLOCK_INFO = has(MANAGEMENT + "BlockInfo");
  private static final boolean MANAGER_POPULATES_QUEUES = has(MANAGER + "isPopulatingReplQueues");
  private static final boolean HAS_IS_EXCESS = has(MANAGER + "isExcess");

  private static final MethodHandle BLOCKS_MAP = required(MANAGER + "blocksMap");
  private static final MethodHandle TABLE = required(MANAGEMENT + "BlocksMap#blocks");
  private static final MethodHandle BUCKETS = required("util.LightWeightGSet#entries");
  private static final MethodHandle STORED_BLOCK = required(MANAGER + "getStoredBlock");
  private static final MethodHandle RECHECK = required(MANAGER + "processMisReplicatedBlock/1");
  private static final MethodHandle IS_ALIVE = required(MANAGEMENT + "DatanodeDescriptor#isAlive");

  private static final MethodHandle POPULATES_QUEUES =
      required(
          MANAGER + "isPopulatingReplQueues",
          "hdfs.server.namenode.FSNamesystem#isPopulatingReplQueues");
  private static final MethodHandle EXCESS =
      requiredIf(!HAS_IS_EXCESS, MANAGER + "excessReplicateMap");

  private static final MethodHandle PENDING =
      required(MANAGER + "pendingReconstruction", MANAGER + "pendingReplications");
  private static final MethodHandle PENDING_COPIES =
      required(
          MANAGEMENT + "PendingReconstructionBlocks#getNumReplicas",
          MANAGEMENT + "PendingReplicationBlocks#getNumReplicas");

  private static final MethodHandle QUEUE =
      required(MANAGER + "neededReconstruction", MANAGER + "neededReplications");
  private static final MethodHandle QUEUE_CONTAINS =
      required(
          MANAGEMENT + "LowRedundancyBlocks#contains",
          MANAGEMENT + "UnderReplicatedBlocks#contains");
  private static final MethodHandle QUEUE_LENGTH =
      required(MANAGEMENT + "LowRedundancyBlocks#size", MANAGEMENT + "UnderReplicatedBlocks#size");

  // In Hadoop 2.7 a block points at its file, and only the file knows the replication.
  private static final MethodHandle FILE =
      requiredIf(!HAS_BLOCK_INFO, MANAGEMENT + "BlockInfoContiguous#getBlockCollection");
  private static final MethodHandle FILE_REPLICATION =
      requiredIf(!HAS_BLOCK_INFO, MANAGEMENT + "BlockCollection#getBlockReplication");

  private BlockManagerInternals() {}

  /** Throws, by loading this class, if the release lacks one of the members. */
  static void check() {}

  /** The block map's hash table. Its size is fixed when the NameNode starts. */
  static LinkedElement[] buckets(BlockManager manager) {
    return (LinkedElement[]) call(BUCKETS, call(TABLE, call(BLOCKS_MAP, manager)));
  }

  /**
   * The record that now stands for a block, or null if it has been deleted. Hadoop 2.7 replaces the
   * record when a file is appended to or closed.
   */
  static Block current(BlockManager manager, Block block) {
    Block current = HAS_BLOCK_INFO ? block : (Block) call(STORED_BLOCK, manager, block);
    return current == null || isDeleted(current) ? null : current;
  }

  /** Whether its file is gone. Such a block stays in the map for a while. */
  static boolean isDeleted(Block block) {
    return HAS_BLOCK_INFO ? ((BlockInfo) block).isDeleted() : call(FILE, block) == null;
  }

  static BlockCollection file(Namesystem namesystem, Block block) {
    return HAS_BLOCK_INFO
        ? namesystem.getBlockCollection(((BlockInfo) block).getBlockCollectionId())
        : (BlockCollection) call(FILE, block);
  }

  static int replication(Block block) {
    return HAS_BLOCK_INFO
        ? ((BlockInfo) block).getReplication()
        : (short) call(FILE_REPLICATION, call(FILE, block));
  }

  /** Whether the node's replica has been chosen for deletion. */
  static boolean isExcess(BlockManager manager, DatanodeDescriptor node, Block block) {
    if (HAS_IS_EXCESS) {
      return manager.isExcess(node, (BlockInfo) block);
    }
    Object excess = ((Map<?, ?>) call(EXCESS, manager)).get(node.getDatanodeUuid());
    return excess != null && ((Collection<?>) excess).contains(block);
  }

  /** Whether HDFS itself is copying the block, or has it in its queue. */
  static boolean isQueued(BlockManager manager, Block block) {
    return (int) call(PENDING_COPIES, call(PENDING, manager), block) > 0
        || (boolean) call(QUEUE_CONTAINS, call(QUEUE, manager), block);
  }

  /** How many blocks wait in HDFS's own queue for more replicas. */
  static int queueLength(BlockManager manager) {
    return (int) call(QUEUE_LENGTH, call(QUEUE, manager));
  }

  /** Whether HDFS keeps that queue, as only an active NameNode does. */
  static boolean populatesQueues(BlockManager manager, Namesystem namesystem) {
    return (boolean)
        call(POPULATES_QUEUES, MANAGER_POPULATES_QUEUES ? (Object) manager : namesystem);
  }

  /** Under the write lock: queues the block if it is short, and trims it if it has a surplus. */
  static void recheck(BlockManager manager, Block block) {
    call(RECHECK, manager, block);
  }

  /** A method, or in Hadoop 2.7 a field. */
  static boolean isAlive(DatanodeDescriptor node) {
    return (boolean) call(IS_ALIVE, node);
  }
}
