package strew.internal.hadoop;

import static strew.internal.hadoop.Internals.MANAGEMENT;
import static strew.internal.hadoop.Internals.call;
import static strew.internal.hadoop.Internals.required;
import static strew.internal.hadoop.Internals.requiredIf;

import java.lang.invoke.MethodHandle;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.IdentityHashMap;
import java.util.Map;
import org.apache.hadoop.hdfs.protocol.Block;
import org.apache.hadoop.hdfs.server.namenode.FSNamesystem;
import org.apache.hadoop.hdfs.server.namenode.INode;
import org.apache.hadoop.hdfs.server.namenode.INodeDirectory;
import org.apache.hadoop.hdfs.server.namenode.INodeFile;
import org.apache.hadoop.hdfs.server.namenode.INodeId;
import org.apache.hadoop.hdfs.server.namenode.snapshot.Snapshot;

/** The files that blocks belong to. It remembers folders, so use one for no more than one scan. */
public final class BlockFiles {
  /** Bounds the memory for folders, to about 16 MB. */
  private static final int MOST_FOLDERS = 1 << 20;

  /** The second is Hadoop 2.7's, and gives the file itself. */
  private static final MethodHandle FILE =
      required(
          MANAGEMENT + "BlockInfo#getBlockCollectionId",
          MANAGEMENT + "BlockInfoContiguous#getBlockCollection");

  /** The type of its result differs between releases. */
  private static final MethodHandle BLOCKS = required("hdfs.server.namenode.INodeFile#getBlocks/0");

  private static final MethodHandle CELL_SIZE =
      requiredIf(HadoopCompat.HAS_ERASURE_CODING, MANAGEMENT + "BlockInfoStriped#getCellSize");

  private final FSNamesystem namesystem;

  /** Whether each folder that has been met is in the current tree. */
  private final Map<INodeDirectory, Boolean> folders = new IdentityHashMap<>();

  public BlockFiles(BlockMap map) {
    namesystem = (FSNamesystem) map.namesystem();
  }

  /** The id of the block's file, or a negative number once that is deleted. Takes no lock. */
  public static long fileOf(Block block) {
    Object file = call(FILE, block);
    return file instanceof Long ? (Long) file : file == null ? -1 : ((INode) file).getId();
  }

  /** The cell size of an erasure-coded group. Takes no lock. */
  public static int cellSize(Block group) {
    return (int) call(CELL_SIZE, group);
  }

  public boolean hasSnapshots() {
    return namesystem.getSnapshotManager().getNumSnapshots() > 0;
  }

  /** Under the lock: whether the block's file was deleted or cut short after a snapshot. */
  public boolean isOnlyInSnapshot(Block block) {
    INode inode = namesystem.getFSDirectory().getInode(fileOf(block));
    if (inode == null) {
      return false;
    }
    return !isCurrent(inode.asFile()) || inode.asFile().isWithSnapshot() && !has(inode, block);
  }

  /** Under the lock: a path by which the file can be opened, in a snapshot if it has no other. */
  public String path(long file) {
    INode inode = namesystem.getFSDirectory().getInode(file);
    String byId = "/.reserved/.inodes/" + file;
    if (inode == null) {
      return byId;
    } else if (isCurrent(inode.asFile())) {
      return inode.getFullPathName();
    }
    Deque<INode> below = new ArrayDeque<>();
    for (INode at = inode; at.getParent() != null; at = at.getParent()) {
      below.push(at);
      String path = at.getParent().isSnapshottable() ? inSnapshot(at.getParent(), below) : null;
      if (path != null) {
        return path;
      }
    }
    return byId;
  }

  static Block[] blocksOf(INode file) {
    Block[] blocks = (Block[]) call(BLOCKS, file.asFile());
    return blocks == null ? new Block[0] : blocks;
  }

  private static boolean isRoot(INode inode) {
    return inode.getId() == INodeId.ROOT_INODE_ID;
  }

  private static boolean has(INode file, Block block) {
    for (Block each : blocksOf(file)) {
      if (each == block) {
        return true;
      }
    }
    return false;
  }

  /** The path that leads down through these inodes in one of the folder's snapshots, or null. */
  private static String inSnapshot(INodeDirectory root, Deque<INode> below) {
    for (Snapshot snapshot : root.getDirectorySnapshottableFeature().getSnapshotList()) {
      StringBuilder path = new StringBuilder(isRoot(root) ? "" : root.getFullPathName());
      path.append("/.snapshot/").append(snapshot.getRoot().getLocalName());
      INode at = root;
      for (INode step : below) {
        at = step.equals(child(at, step, snapshot.getId())) ? step : null;
        path.append('/').append(step.getLocalName());
      }
      if (at != null) {
        return path.toString();
      }
    }
    return null;
  }

  private static INode child(INode folder, INode namesake, int snapshot) {
    return folder == null
        ? null
        : folder.asDirectory().getChild(namesake.getLocalNameBytes(), snapshot);
  }

  private boolean isCurrent(INodeFile file) {
    return !(file.isWithSnapshot() && file.getFileWithSnapshotFeature().isCurrentFileDeleted())
        && isCurrent(file.getParent());
  }

  /** Deleting a folder leaves no mark on what is in it, so each parent is asked for its child. */
  private boolean isCurrent(INodeDirectory folder) {
    if (folder == null || isRoot(folder)) {
      return folder != null;
    }
    Boolean current = folders.get(folder);
    if (current == null) {
      current =
          isCurrent(folder.getParent())
              && folder.equals(child(folder.getParent(), folder, Snapshot.CURRENT_STATE_ID));
      if (folders.size() < MOST_FOLDERS) {
        folders.put(folder, current);
      }
    }
    return current;
  }
}
