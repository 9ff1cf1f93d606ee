package strew.internal;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** What Rust sends back for a {@link Letter}, read from the front. */
final class Answer {
  private final ByteBuffer buffer;

  Answer(byte[] bytes) {
    buffer = ByteBuffer.wrap(bytes);
  }

  long number() {
    return buffer.getLong();
  }

  String text() {
    byte[] bytes = new byte[(int) number()];
    buffer.get(bytes);
    return new String(bytes, StandardCharsets.UTF_8);
  }
}
