package strew.internal.bridge;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/** What Rust sends back for a {@link ControlRequest}, read from the front. */
public final class ControlResponse {
  private final ByteBuffer buffer;

  public ControlResponse(byte[] bytes) {
    buffer = ByteBuffer.wrap(bytes);
  }

  public long number() {
    return buffer.getLong();
  }

  public String text() {
    byte[] bytes = new byte[(int) number()];
    buffer.get(bytes);
    return new String(bytes, StandardCharsets.UTF_8);
  }
}
