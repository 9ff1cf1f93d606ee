package strew.internal.hadoop;

import java.util.Arrays;
import org.apache.hadoop.hdfs.protocol.Block;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeStorageInfo;

/**
 * Some blocks and their replicas, copied out of the block map so that they can be judged after the
 * lock is released. Reused from one slice to the next.
 *
 * <p>Replicas are numbered across the whole slice: those of block {@code b} run from {@code
 * firstReplica(b)} up to {@code firstReplica(b + 1)}.
 */
public final class BlockSlice {
  /** What the NameNode knows against one replica. */
  public enum Mark {
    NONE,
    CORRUPT,
    /** It has been chosen for deletion. */
    EXCESS
  }

  private Block[] blocks = new Block[16];
  private long[] bytes = new long[16];
  private short[] expected = new short[16];
  private byte[] widths = new byte[16];
  private byte[] parities = new byte[16];
  private boolean[] complete = new boolean[16];
  private int[] firstReplicas = new int[17];
  private int size;

  private DatanodeStorageInfo[] storages = new DatanodeStorageInfo[64];
  private byte[] pieces = new byte[64];

  /** Null stands for none, which spares a scan a write for each replica. */
  private Mark[] marks = new Mark[64];

  private int replicas;

  /** How many blocks it holds. */
  public int size() {
    return size;
  }

  /** The NameNode's own record. Read it only under the lock. */
  public Block block(int block) {
    return blocks[block];
  }

  /** The bytes of the file that the block or group holds. */
  public long bytes(int block) {
    return bytes[block];
  }

  /** How many replicas or pieces it should have. */
  public int expected(int block) {
    return expected[block];
  }

  /** How many different pieces it takes to read it: one, for replicas. */
  public int needed(int block) {
    return widths[block] == 0 ? 1 : expected[block] - parities[block];
  }

  /** The data and parity pieces of its erasure coding scheme; zero if it is replicated. */
  public int width(int block) {
    return widths[block];
  }

  /** False while it is being written. Its replicas are then only the finished ones. */
  public boolean isComplete(int block) {
    return complete[block];
  }

  /** Takes any block's index, or {@link #size}. */
  public int firstReplica(int block) {
    return firstReplicas[block];
  }

  public DatanodeStorageInfo storage(int replica) {
    return storages[replica];
  }

  /** Which piece of its group the replica is; zero if the block is replicated. */
  public int piece(int replica) {
    return pieces[replica];
  }

  public Mark mark(int replica) {
    return marks[replica] == null ? Mark.NONE : marks[replica];
  }

  /** Empties it. */
  public void clear() {
    // G1 puts a memory fence after each reference that is stored in an old array, and the fence
    // keeps the processor from waiting for several blocks at once. New arrays are exempt.
    blocks = new Block[blocks.length];
    storages = new DatanodeStorageInfo[storages.length];
    Arrays.fill(marks, 0, replicas, null);
    size = 0;
    replicas = 0;
  }

  void addReplica(DatanodeStorageInfo storage, int piece) {
    if (replicas == storages.length) {
      storages = Arrays.copyOf(storages, 2 * replicas);
      pieces = Arrays.copyOf(pieces, 2 * replicas);
      marks = Arrays.copyOf(marks, 2 * replicas);
    }
    storages[replicas] = storage;
    pieces[replicas++] = (byte) piece;
  }

  void setMark(int replica, Mark mark) {
    marks[replica] = mark;
  }

  /** Adds the block whose replicas have just been added. */
  void addBlock(Block block, int copies, int width, int parity, boolean finished) {
    if (size == blocks.length) {
      blocks = Arrays.copyOf(blocks, 2 * size);
      bytes = Arrays.copyOf(bytes, 2 * size);
      expected = Arrays.copyOf(expected, 2 * size);
      widths = Arrays.copyOf(widths, 2 * size);
      parities = Arrays.copyOf(parities, 2 * size);
      complete = Arrays.copyOf(complete, 2 * size);
      firstReplicas = Arrays.copyOf(firstReplicas, 2 * size + 1);
    }
    blocks[size] = block;
    bytes[size] = block.getNumBytes();
    expected[size] = (short) copies;
    widths[size] = (byte) width;
    parities[size] = (byte) parity;
    complete[size] = finished;
    firstReplicas[++size] = replicas;
  }
}
