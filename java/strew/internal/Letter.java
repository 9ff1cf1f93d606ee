package strew.internal;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Collection;

/** A message to Rust that needs more than numbers. */
final class Letter {
  private ByteBuffer buffer = ByteBuffer.allocate(128);

  Letter number(long number) {
    room(Long.BYTES).putLong(number);
    return this;
  }

  Letter bytes(byte[] bytes) {
    number(bytes.length).room(bytes.length).put(bytes);
    return this;
  }

  /** Null is sent as empty. */
  Letter text(String text) {
    return text == null ? number(0) : bytes(text.getBytes(StandardCharsets.UTF_8));
  }

  Letter nodes(Collection<Member> nodes) {
    number(nodes.size());
    nodes.forEach(node -> node.describe(this));
    return this;
  }

  byte[] toBytes() {
    return Arrays.copyOf(buffer.array(), buffer.position());
  }

  private ByteBuffer room(int bytes) {
    if (buffer.remaining() < bytes) {
      int used = buffer.position();
      buffer = ByteBuffer.allocate(2 * used + bytes).put(buffer.array(), 0, used);
    }
    return buffer;
  }
}
