package strew.internal.hadoop;

import static strew.internal.hadoop.Internals.MANAGEMENT;
import static strew.internal.hadoop.Internals.call;
import static strew.internal.hadoop.Internals.required;

import java.lang.invoke.MethodHandle;
import java.util.Iterator;
import java.util.List;
import org.apache.hadoop.hdfs.protocol.Block;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeDescriptor;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeStorageInfo;

/** The NameNode's list of the finished replicas on each storage. */
public final class StorageBlocks {
  private static final String STORAGE = MANAGEMENT + "DatanodeStorageInfo#";
  private static final MethodHandle ITERATOR = required(STORAGE + "getBlockIterator/0");
  private static final MethodHandle COUNT = required(STORAGE + "numBlocks/0");

  private StorageBlocks() {}

  /** A node's storages, failed ones too. */
  public static DatanodeStorageInfo[] storagesOf(DatanodeDescriptor node) {
    return node.getStorageInfos();
  }

  public static int count(DatanodeStorageInfo storage) {
    return (int) call(COUNT, storage);
  }

  /** Under the lock: adds all its blocks. Hadoop's iterator does not survive the lock's release. */
  public static void list(DatanodeStorageInfo storage, List<Block> into) {
    ((Iterator<?>) call(ITERATOR, storage)).forEachRemaining(block -> into.add((Block) block));
  }

  /** False from a DataNode's restart until it has said what this storage still holds. */
  public static boolean hasReported(DatanodeStorageInfo storage) {
    return storage.getBlockReportCount() > 0;
  }
}
