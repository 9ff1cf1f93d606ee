package strew.support;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.EnumSet;
import java.util.List;
import java.util.function.IntFunction;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.crypto.CryptoProtocolVersion;
import org.apache.hadoop.fs.CreateFlag;
import org.apache.hadoop.fs.permission.FsPermission;
import org.apache.hadoop.hdfs.protocol.Block;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockInfo;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockInfoContiguous;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeStorageInfo;
import org.apache.hadoop.hdfs.server.namenode.FSNamesystem;
import org.apache.hadoop.hdfs.server.namenode.INodeFile;
import org.apache.hadoop.hdfs.server.protocol.BlockCommand;
import org.apache.hadoop.hdfs.server.protocol.DatanodeCommand;
import org.apache.hadoop.hdfs.server.protocol.DatanodeProtocol;
import org.apache.hadoop.hdfs.server.protocol.NamenodeProtocols;
import org.apache.hadoop.hdfs.server.protocol.ReceivedDeletedBlockInfo;
import org.apache.hadoop.hdfs.server.protocol.ReceivedDeletedBlockInfo.BlockStatus;
import org.apache.hadoop.hdfs.server.protocol.StorageReceivedDeletedBlocks;
import org.apache.hadoop.io.EnumSetWritable;

/**
 * Gives a paper cluster's NameNode blocks by the million, and has its DataNodes obey commands: each
 * copy and each deletion is reported as done at once.
 */
public final class PaperBlocks {
  private static final int BLOCKS_PER_FILE = 1000;

  /** Far above the ids that the NameNode hands out by itself. */
  private static final long FIRST_ID = 1L << 40;

  private final PaperCluster cluster;
  private long added;

  /** Treats every storage as having sent its block report. */
  public PaperBlocks(PaperCluster cluster) {
    this.cluster = cluster;
    for (Vm vm : cluster.layout()) {
      for (DatanodeStorageInfo storage : cluster.node(vm).getStorageInfos()) {
        storage.setBlockContentsStale(false);
      }
    }
    cluster.onCommand(this::obey);
  }

  /** Adds finished blocks of three replicas, in files under /blocks. */
  public void add(int count, IntFunction<List<Vm>> holders) throws IOException {
    FSNamesystem names = cluster.nameNode().getNamesystem();
    for (int done = 0; done < count; ) {
      String path = "/blocks/" + added / 1_000_000 + "/" + added;
      long id = create(cluster, path);
      cluster.nameNode().getRpcServer().complete(path, "writer", null, id);
      names.writeLock();
      try {
        INodeFile file = names.getBlockCollection(id);
        BlockInfo[] blocks = new BlockInfo[Math.min(BLOCKS_PER_FILE, count - done)];
        for (int i = 0; i < blocks.length; i++) {
          Block block = new Block(FIRST_ID + added++, Request.BLOCK_SIZE, 1000);
          blocks[i] = new BlockInfoContiguous(block, (short) 3);
          blocks[i].setBlockCollectionId(id);
          cluster.blockManager().addBlockCollection(blocks[i], file);
          for (Vm vm : holders.apply(done++)) {
            DatanodeStorageInfo[] disks = cluster.node(vm).getStorageInfos();
            disks[(int) (added % disks.length)].addBlock(blocks[i], block);
          }
        }
        FieldUtils.writeField(file, "blocks", blocks, true);
      } catch (IllegalAccessException e) {
        throw new IOException(e);
      } finally {
        names.writeUnlock();
      }
    }
  }

  /** Opens a new file, and returns its id. */
  public static long create(Cluster cluster, String path) throws IOException {
    return cluster
        .nameNode()
        .getRpcServer()
        .create(
            path,
            FsPermission.getFileDefault(),
            "writer",
            new EnumSetWritable<>(EnumSet.of(CreateFlag.CREATE)),
            true,
            (short) 3,
            Request.BLOCK_SIZE,
            CryptoProtocolVersion.supported(),
            null,
            null)
        .getFileId();
  }

  private void obey(Vm vm, DatanodeCommand command) {
    if (command instanceof BlockCommand) {
      BlockCommand order = (BlockCommand) command;
      for (int i = 0; i < order.getBlocks().length; i++) {
        if (order.getAction() == DatanodeProtocol.DNA_TRANSFER) {
          for (DatanodeInfo target : order.getTargets()[i]) {
            report(cluster.vm(target), order.getBlocks()[i], BlockStatus.RECEIVED_BLOCK);
          }
        } else if (order.getAction() == DatanodeProtocol.DNA_INVALIDATE) {
          report(vm, order.getBlocks()[i], BlockStatus.DELETED_BLOCK);
        }
      }
    }
  }

  private void report(Vm vm, Block block, BlockStatus status) {
    NamenodeProtocols nameNode = cluster.nameNode().getRpcServer();
    ReceivedDeletedBlockInfo[] news = {
      new ReceivedDeletedBlockInfo(new Block(block), status, null)
    };
    try {
      nameNode.blockReceivedAndDeleted(
          cluster.registration(vm),
          cluster.nameNode().getNamesystem().getBlockPoolId(),
          new StorageReceivedDeletedBlocks[] {
            new StorageReceivedDeletedBlocks(cluster.disk(vm, 0), news)
          });
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
