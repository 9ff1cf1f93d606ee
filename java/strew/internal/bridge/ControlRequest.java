package strew.internal.bridge;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/** A message to Rust that needs more than numbers. */
public final class ControlRequest {
  private ByteBuffer buffer = ByteBuffer.allocate(128);

  public ControlRequest number(long number) {
    room(Long.BYTES).putLong(number);
    return this;
  }

  public ControlRequest bytes(byte[] bytes) {
    number(bytes.length).room(bytes.length).put(bytes);
    return this;
  }

  /** Null is sent as empty. */
  public ControlRequest text(String text) {
    return text == null ? number(0) : bytes(text.getBytes(StandardCharsets.UTF_8));
  }

  public byte[] toBytes() {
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
