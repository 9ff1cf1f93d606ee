package strew.internal.admin;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
import java.util.function.IntConsumer;
import java.util.function.Predicate;
import org.apache.hadoop.hdfs.protocol.Block;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeDescriptor;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeStorageInfo;
import strew.internal.bridge.Wire;
import strew.internal.hadoop.BlockFiles;
import strew.internal.hadoop.BlockMap;
import strew.internal.hadoop.BlockSlice;
import strew.internal.hadoop.DataNodes;
import strew.internal.hadoop.OpenBlocks;
import strew.internal.hadoop.RunningNameNode;
import strew.internal.hadoop.StorageBlocks;

/** Reads the blocks that a question needs in short holds of the lock, and passes them to Rust. */
final class BlockFeed {
  /** Blocks and replicas in a slice of the block map. */
  private static final int SLICE = 12_000;

  /** Storages are listed together, in one hold of the lock, until they have this many blocks. */
  private static final int LISTED_AT_ONCE = 100_000;

  private final RunningNameNode nameNode;
  private final BlockMap map;
  private final Job job;
  private final BlockBatch batch;
  private final BlockFiles files;
  private final OpenBlocks open;
  private final BlockSlice slice = new BlockSlice();

  BlockFeed(RunningNameNode nameNode, Job job, BlockBatch batch) {
    this.nameNode = nameNode;
    this.job = job;
    this.batch = batch;
    map = nameNode.blocks;
    files = new BlockFiles(map);
    open = new OpenBlocks(map);
  }

  /** Ends the job unless the NameNode's knowledge of replicas is current, and still wanted. */
  void checkActive() {
    job.checkWanted();
    if (!map.isRunning() || !map.isActive() || !nameNode.state().equals("active")) {
      throw new Unavailable("is in safe mode or is no longer active; try again");
    }
  }

  /** Sends every block that exists from start to end, once. */
  void sendAll() {
    job.blocksRead = 0;
    job.blocksToRead = nameNode.blockCount();
    BlockMap.Cursor cursor = map.cursor();
    for (boolean more = true; more; ) {
      checkActive();
      more = cursor.next(slice, SLICE);
      job.blocksRead += slice.size();
      BitSet inSnapshot = new BitSet();
      if (files.hasSnapshots()) {
        inHolds(slice.size(), at -> inSnapshot.set(at, files.isOnlyInSnapshot(slice.block(at))));
      }
      List<Block> unfinished = new ArrayList<>();
      for (int block = 0; block < slice.size(); block++) {
        if (slice.isComplete(block)) {
          batch.add(slice, block, inSnapshot.get(block) ? Wire.BLOCK_IN_SNAPSHOT : 0);
        } else {
          unfinished.add(slice.block(block));
        }
      }
      readEach(unfinished, block -> batch.add(slice, block, 0));
    }
    batch.send();
  }

  /** Sends the blocks that lie on these nodes, or are being written to them. */
  void sendThoseOn(List<DatanodeDescriptor> nodes) {
    List<DatanodeStorageInfo> storages = new ArrayList<>();
    nodes.forEach(node -> storages.addAll(Arrays.asList(StorageBlocks.storagesOf(node))));
    job.blocksRead = 0;
    job.blocksToRead = storages.stream().mapToLong(StorageBlocks::count).sum();
    // These come first: one that is finished meanwhile is then on a storage's list.
    sendUnfinished(nodes);
    // A replica that moved from a storage not yet listed to one already listed has been missed.
    if (sendListed(storages, false) > 1) {
      job.blocksToRead *= 2;
      sendListed(storages, true);
    }
    batch.send();
  }

  List<String> paths(List<Long> ids) {
    List<String> paths = new ArrayList<>();
    inHolds(ids.size(), at -> paths.add(files.path(ids.get(at))));
    return paths;
  }

  private void sendUnfinished(List<DatanodeDescriptor> nodes) {
    Set<DatanodeDescriptor> stopped = Collections.newSetFromMap(new IdentityHashMap<>());
    stopped.addAll(nodes);
    List<Long> ids = new ArrayList<>();
    inHolds(1, once -> ids.addAll(open.openFiles()));
    List<Block> blocks = new ArrayList<>();
    inHolds(ids.size(), at -> open.list(ids.get(at), blocks));
    readEach(
        blocks,
        block -> {
          if (liesOn(block, storage -> stopped.contains(DataNodes.nodeOf(storage)))) {
            batch.add(slice, block, slice.isComplete(block) ? Wire.BLOCK_REPEAT : 0);
          }
        });
  }

  /**
   * Sends each storage's blocks. A block is counted with the first storage that has it, and is a
   * repeat with the others.
   *
   * @return how many holds of the lock it took to list them
   */
  private int sendListed(List<DatanodeStorageInfo> storages, boolean allRepeats) {
    Set<DatanodeStorageInfo> earlier = Collections.newSetFromMap(new IdentityHashMap<>());
    int holds = 0;
    for (int next = 0; next < storages.size(); holds++) {
      List<List<Block>> lists = list(storages.subList(next, storages.size()));
      for (List<Block> blocks : lists) {
        readEach(
            blocks,
            block -> {
              boolean repeat =
                  allRepeats || !slice.isComplete(block) || liesOn(block, earlier::contains);
              batch.add(slice, block, repeat ? Wire.BLOCK_REPEAT : 0);
            });
        job.blocksRead += blocks.size();
        earlier.add(storages.get(next++));
      }
    }
    return holds;
  }

  /** The blocks of the first few of these storages, and of at least one, at one moment. */
  private List<List<Block>> list(List<DatanodeStorageInfo> storages) {
    List<List<Block>> lists = new ArrayList<>();
    inHolds(
        1,
        once -> {
          long total = 0;
          for (DatanodeStorageInfo storage : storages) {
            total += StorageBlocks.count(storage);
            if (total > LISTED_AT_ONCE && !lists.isEmpty()) {
              break;
            }
            List<Block> blocks = new ArrayList<>(StorageBlocks.count(storage));
            StorageBlocks.list(storage, blocks);
            lists.add(blocks);
          }
        });
    return lists;
  }

  /** Reads the blocks as they now stand, and passes each one's place in the slice. */
  private void readEach(List<Block> blocks, IntConsumer action) {
    for (int from = 0; from < blocks.size(); from += SLICE) {
      List<Block> part = blocks.subList(from, Math.min(from + SLICE, blocks.size()));
      slice.clear();
      inHolds(part.size(), at -> open.read(part.get(at), slice));
      for (int block = 0; block < slice.size(); block++) {
        action.accept(block);
      }
    }
  }

  private boolean liesOn(int block, Predicate<DatanodeStorageInfo> test) {
    for (int at = slice.firstReplica(block); at < slice.firstReplica(block + 1); at++) {
      if (test.test(slice.storage(at))) {
        return true;
      }
    }
    return false;
  }

  /** Runs a step for each number below the count, and releases the lock now and then. */
  private void inHolds(int count, IntConsumer step) {
    for (int at = 0; at < count; ) {
      checkActive();
      map.readLock();
      try {
        long start = System.nanoTime();
        do {
          step.accept(at++);
        } while (at < count && (at % 16 != 0 || System.nanoTime() - start < BlockMap.HOLD_NANOS));
      } finally {
        map.readUnlock();
      }
    }
  }
}
