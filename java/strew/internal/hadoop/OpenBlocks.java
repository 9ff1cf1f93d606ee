package strew.internal.hadoop;

import static strew.internal.hadoop.Internals.MANAGEMENT;
import static strew.internal.hadoop.Internals.call;
import static strew.internal.hadoop.Internals.required;
import static strew.internal.hadoop.Internals.requiredIf;

import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.hdfs.protocol.Block;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeDescriptor;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeStorageInfo;
import org.apache.hadoop.hdfs.server.blockmanagement.StrewBlockAccess;
import org.apache.hadoop.hdfs.server.namenode.FSNamesystem;
import org.apache.hadoop.hdfs.server.namenode.INode;

/**
 * The blocks that are being written. No storage lists them until a replica is finished, so they are
 * found through the leases, and lie where their pipelines were sent.
 *
 * <p>Where two names are given, the second is Hadoop 2.7's.
 */
public final class OpenBlocks {
  private static final String FEATURE = MANAGEMENT + "BlockUnderConstructionFeature";
  private static final boolean HAS_FEATURE = Internals.has(FEATURE);

  private static final MethodHandle LEASES =
      required("hdfs.server.namenode.FSNamesystem#leaseManager");
  private static final MethodHandle OPEN_FILES =
      required(
          "hdfs.server.namenode.LeaseManager#getINodeIdWithLeases/0",
          "hdfs.server.namenode.LeaseManager#getINodesUnderConstruction/0");
  private static final MethodHandle IS_COMPLETE =
      required(MANAGEMENT + "BlockInfo#isComplete", MANAGEMENT + "BlockInfoContiguous#isComplete");
  private static final MethodHandle GET_FEATURE =
      requiredIf(HAS_FEATURE, MANAGEMENT + "BlockInfo#getUnderConstructionFeature");
  private static final MethodHandle EXPECTED =
      required(
          FEATURE + "#getExpectedStorageLocations",
          MANAGEMENT + "BlockInfoContiguousUnderConstruction#getExpectedStorageLocations");
  private static final MethodHandle PIECES =
      requiredIf(HadoopCompat.HAS_ERASURE_CODING, FEATURE + "#getBlockIndices");

  private final BlockMap map;
  private final BlockSlice finished = new BlockSlice();

  public OpenBlocks(BlockMap map) {
    this.map = map;
  }

  /** Under the lock: the ids of the files that are open for writing. */
  public List<Long> openFiles() {
    Object open = call(OPEN_FILES, call(LEASES, map.namesystem()));
    List<Long> ids = new ArrayList<>();
    if (open instanceof Map) {
      ((Map<?, ?>) open).values().forEach(file -> ids.add(((INode) file).getId()));
    } else {
      ((Collection<?>) open).forEach(id -> ids.add((Long) id));
    }
    return ids;
  }

  /** Under the lock: adds the file's unfinished blocks to the list. */
  public void list(long file, List<Block> into) {
    INode inode = ((FSNamesystem) map.namesystem()).getFSDirectory().getInode(file);
    if (inode != null && inode.isFile()) {
      for (Block block : BlockFiles.blocksOf(inode)) {
        if (!(boolean) call(IS_COMPLETE, block)) {
          into.add(block);
        }
      }
    }
  }

  /**
   * Under the lock: as {@link BlockMap#read}, but an unfinished block gets the replicas that it is
   * expected to have. One that has neither data nor a pipeline is left out.
   */
  public void read(Block block, BlockSlice slice) {
    finished.clear();
    if (!map.read(block, finished)) {
      return;
    } else if (finished.isComplete(0)) {
      map.read(block, slice);
      return;
    }
    Block current = finished.block(0);
    Object feature = HAS_FEATURE ? call(GET_FEATURE, current) : current;
    DatanodeStorageInfo[] expected = (DatanodeStorageInfo[]) call(EXPECTED, feature);
    if (expected.length == 0 && finished.bytes(0) == 0) {
      return;
    }
    byte[] pieces = finished.width(0) == 0 ? null : (byte[]) call(PIECES, feature);
    Collection<DatanodeDescriptor> corrupt = StrewBlockAccess.corruptNodes(map.manager(), current);
    int replica = slice.firstReplica(slice.size());
    for (int i = 0; i < expected.length; i++) {
      if (expected[i] != null) {
        slice.addReplica(expected[i], pieces == null ? 0 : pieces[i]);
        if (corrupt != null && corrupt.contains(expected[i].getDatanodeDescriptor())) {
          slice.setMark(replica, BlockSlice.Mark.CORRUPT);
        }
        replica++;
      }
    }
    int parity = pieces == null ? 0 : finished.expected(0) - finished.needed(0);
    slice.addBlock(current, finished.expected(0), finished.width(0), parity, false);
  }
}
