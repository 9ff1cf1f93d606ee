package strew.internal.admin;

import java.nio.ByteBuffer;
import java.util.Arrays;
import strew.internal.bridge.ControlRequest;
import strew.internal.bridge.Native;
import strew.internal.bridge.Wire;
import strew.internal.hadoop.BlockFiles;
import strew.internal.hadoop.BlockSlice;

/** Packs blocks as {@code ADMIN_BLOCKS} wants them, and sends them to Rust. It takes no lock. */
final class BlockBatch {
  private static final int HEADER_BYTES = 28;

  /** Room for a block with a replica on every node. */
  private final ByteBuffer buffer = ByteBuffer.allocate(HEADER_BYTES + 4 * Wire.MAX_NODES);

  private final NodeTable nodes;

  BlockBatch(NodeTable nodes) {
    this.nodes = nodes;
  }

  /** Adds one block of a slice, with some of the wire's {@code BLOCK_} flags. */
  void add(BlockSlice slice, int block, int flags) {
    long file = BlockFiles.fileOf(slice.block(block));
    int first = slice.firstReplica(block);
    int end = slice.firstReplica(block + 1);
    if (file < 0) {
      return;
    } else if (buffer.remaining() < HEADER_BYTES + 4 * (end - first)) {
      send();
    }
    int start = buffer.position();
    buffer.putLong(file).putLong(slice.bytes(block));
    if (slice.width(block) == 0) {
      buffer.putInt(0).putShort((short) slice.expected(block)).put((byte) 0);
    } else {
      int parity = slice.expected(block) - slice.needed(block);
      buffer.putInt(BlockFiles.cellSize(slice.block(block)));
      buffer.putShort((short) (slice.width(block) - parity)).put((byte) parity);
    }
    buffer.put((byte) (slice.isComplete(block) ? flags : flags | Wire.BLOCK_BEING_WRITTEN));
    buffer.putInt(0);
    for (int replica = first; replica < end; replica++) {
      int word = nodes.word(slice.storage(replica));
      if (word == NodeTable.PROVIDED) {
        // Its data is safe outside HDFS, wherever its replicas lie.
        buffer.position(start);
        return;
      } else if (word != NodeTable.UNKNOWN) {
        buffer.putInt(
            marked(word, slice.mark(replica)) | slice.piece(replica) << Wire.COPY_PIECE_SHIFT);
      }
    }
    buffer.putInt(start + HEADER_BYTES - 4, (buffer.position() - start - HEADER_BYTES) / 4);
  }

  /** Sends all that has been added. */
  void send() {
    byte[] bytes = Arrays.copyOf(buffer.array(), buffer.position());
    buffer.clear();
    Native.ask(Wire.ADMIN_BLOCKS, 0, new ControlRequest().bytes(bytes));
  }

  private static int marked(int word, BlockSlice.Mark mark) {
    if (mark == BlockSlice.Mark.NONE) {
      return word;
    }
    int state = mark == BlockSlice.Mark.CORRUPT ? Wire.COPY_CORRUPT : Wire.COPY_EXCESS;
    return word & (1 << Wire.COPY_STATE_SHIFT) - 1 | state << Wire.COPY_STATE_SHIFT;
  }
}
