package strew.internal.mirror;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Arrays;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.util.LimitInputStream;
import org.apache.hadoop.util.Time;
import strew.internal.bridge.Wire;

/**
 * Reads and watches the host map's file. Polling also sees the swapped links of a Kubernetes
 * ConfigMap. One thread at a time may use an instance.
 *
 * <p>A mount can hang, and nothing interrupts a thread that is stuck on one. So each access runs on
 * a spare thread, and the caller gives up on it after a while.
 */
final class HostMapFile {
  /** For work that may wait on the file. Its threads end when they are idle. */
  static final ExecutorService THREADS =
      Executors.newCachedThreadPool(work -> Mirrors.daemon(work, "Strew host map"));

  /** A file that has changed more recently than this may still be being written. */
  private static final long QUIET_MILLIS = 2000;

  private static final long TIMEOUT_SECONDS = 10;

  private final Path path;
  private Object lastRead;
  private Object lastSeen;
  private long seenSince;

  /** Only one is under way at a time, so a mount that hangs for days holds one thread. */
  private Future<Object> stat;

  /** A read that timed out, or null. If it ever ends, the file is worth another try. */
  private Future<byte[]> hungRead;

  HostMapFile(String path) {
    this.path = Paths.get(path);
  }

  /** Whether the file differs from the last one read, and has stopped changing. */
  boolean hasSettled() {
    if (hungRead != null && hungRead.isDone()) {
      hungRead = null;
      lastRead = null;
    }
    return !look().equals(lastRead) && Time.monotonicNow() - seenSince >= QUIET_MILLIS;
  }

  /** Its bytes; of one that is too large, just enough for Rust to refuse it. */
  byte[] read() throws IOException {
    lastRead = look();
    if (stat != null) {
      throw noAnswer();
    }
    hungRead = THREADS.submit(this::readBytes);
    try {
      return await(hungRead);
    } finally {
      if (hungRead.isDone()) {
        hungRead = null;
      }
    }
  }

  /** Waits until the version that was read is old enough, and fails if it has changed since. */
  void confirmQuiet() throws IOException {
    try {
      TimeUnit.MILLISECONDS.sleep(seenSince + QUIET_MILLIS - Time.monotonicNow());
    } catch (InterruptedException e) {
      throw interrupted();
    }
    confirmUnchanged();
  }

  /** Fails if the file has changed since it was read. */
  void confirmUnchanged() throws IOException {
    if (!look().equals(lastRead)) {
      throw new Unusable("it is still being written");
    }
  }

  @Override
  public String toString() {
    return path.toString();
  }

  /** The file's version. Being unreadable is a version too, so that it is reported once. */
  private Object look() {
    if (stat == null) {
      stat = THREADS.submit(this::readVersion);
    }
    Object version;
    try {
      version = await(stat);
      stat = null;
    } catch (IOException e) {
      version = e.getClass();
      stat = stat.isDone() ? null : stat;
    }
    if (!version.equals(lastSeen)) {
      lastSeen = version;
      seenSince = Time.monotonicNow();
    }
    return version;
  }

  private Object readVersion() throws IOException {
    BasicFileAttributes file = Files.readAttributes(path, BasicFileAttributes.class);
    return Arrays.asList(
        file.fileKey(), file.size(), file.lastModifiedTime(), Files.isReadable(path));
  }

  private byte[] readBytes() throws IOException {
    try (InputStream in = Files.newInputStream(path)) {
      return IOUtils.toByteArray(new LimitInputStream(in, Wire.MAX_MAP_BYTES + 1L));
    }
  }

  private static <T> T await(Future<T> access) throws IOException {
    try {
      return access.get(TIMEOUT_SECONDS, TimeUnit.SECONDS);
    } catch (ExecutionException e) {
      Throwable cause = e.getCause();
      throw cause instanceof IOException ? (IOException) cause : new IOException(cause);
    } catch (TimeoutException e) {
      throw noAnswer();
    } catch (InterruptedException e) {
      throw interrupted();
    }
  }

  private static IOException noAnswer() {
    return new Unusable("its file system has not answered for " + TIMEOUT_SECONDS + " seconds");
  }

  private static IOException interrupted() {
    Thread.currentThread().interrupt();
    return new InterruptedIOException();
  }

  /** A failure whose message says it all. */
  static final class Unusable extends IOException {
    private static final long serialVersionUID = 1L;

    Unusable(String cause) {
      super(cause);
    }
  }
}
