package strew.internal.mirror;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.util.LimitInputStream;
import org.apache.hadoop.util.Time;
import strew.internal.bridge.Wire;

/** Watches the host map's file. Polling also sees the swapped links of a Kubernetes ConfigMap. */
final class HostMapFile {
  /** A file that has changed more recently than this may still be being written. */
  private static final long QUIET_MILLIS = 2000;

  private final Path path;
  private Object lastRead;
  private Object lastSeen;
  private long seenSince;

  HostMapFile(String path) {
    this.path = Paths.get(path);
  }

  /** Whether the file differs from the last one read, and has stopped changing. */
  boolean hasSettled() {
    Object version = version();
    if (!version.equals(lastSeen)) {
      lastSeen = version;
      seenSince = Time.monotonicNow();
    }
    return !version.equals(lastRead) && Time.monotonicNow() - seenSince >= QUIET_MILLIS;
  }

  /** Its bytes; of one that is too large, just enough for Rust to refuse it. */
  byte[] read() throws IOException {
    lastRead = version();
    try (InputStream in = Files.newInputStream(path)) {
      byte[] bytes = IOUtils.toByteArray(new LimitInputStream(in, Wire.MAX_MAP_BYTES + 1L));
      if (!version().equals(lastRead)) {
        throw new IOException("it is still being written");
      }
      return bytes;
    }
  }

  @Override
  public String toString() {
    return path.toString();
  }

  /** Being unreadable is a version too, so that it is reported once. */
  private Object version() {
    try {
      BasicFileAttributes file = Files.readAttributes(path, BasicFileAttributes.class);
      return Arrays.asList(
          file.fileKey(), file.size(), file.lastModifiedTime(), Files.isReadable(path));
    } catch (IOException e) {
      return e.getClass();
    }
  }
}
