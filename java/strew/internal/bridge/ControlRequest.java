package strew.internal.bridge;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import strew.internal.hadoop.DataNodes;
import strew.internal.hadoop.NodeStorages;

/** A message to Rust off the placement path. Rust's {@code Reader} takes it apart. */
public final class ControlRequest {
  private final ByteArrayOutputStream out = new ByteArrayOutputStream();
  private final ByteBuffer word = ByteBuffer.allocate(Long.BYTES);

  /** Appends a number. */
  public ControlRequest number(long number) {
    out.write(word.putLong(0, number).array(), 0, Long.BYTES);
    return this;
  }

  /** Appends bytes, after their length. */
  public ControlRequest bytes(byte[] bytes) {
    number(bytes.length).out.write(bytes, 0, bytes.length);
    return this;
  }

  /** Appends text. Null is sent as empty. */
  public ControlRequest text(String text) {
    return text == null ? number(0) : bytes(text.getBytes(StandardCharsets.UTF_8));
  }

  /** Appends a node. This is Java's only encoding of one. */
  public ControlRequest node(
      String name,
      String address,
      int port,
      String location,
      String upgradeDomain,
      DataNodes.AdminState state,
      NodeStorages storages) {
    text(name).text(address).number(port).text(location).text(upgradeDomain);
    number(service(state)).number(storages.reported ? 1 : 0).number(storages.types);
    for (long bytes : storages.space) {
      number(bytes);
    }
    return this;
  }

  public byte[] toBytes() {
    return out.toByteArray();
  }

  private static int service(DataNodes.AdminState state) {
    switch (state) {
      case NORMAL:
        return Wire.SERVICE_NORMAL;
      case MAINTENANCE:
        return Wire.SERVICE_MAINTENANCE;
      case DECOMMISSIONING:
        return Wire.SERVICE_DECOMMISSIONING;
      default:
        throw new IllegalArgumentException("admin state " + state);
    }
  }
}
