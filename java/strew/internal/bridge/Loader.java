package strew.internal.bridge;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.commons.io.IOUtils;
import strew.internal.hadoop.SetupException;

/**
 * Loads the native library, once for each class loader.
 *
 * <p>The JVM cannot take a library back, and binds native methods to whichever library it finds
 * first. So each candidate is tried in a class loader of its own, and only one of the jar's version
 * reaches the real one. A failed attempt leaves nothing in the way of the next.
 */
public final class Loader {
  /** Held so that the JVM never unmaps a library that has left thread-exit hooks behind. */
  private static final List<ClassLoader> TRIALS = new ArrayList<>();

  private static boolean loaded;
  private static String checkedPath;

  private Loader() {}

  /**
   * Makes the native methods callable.
   *
   * @param explicitPath the value of {@code strew.library.path}; if null or blank, the library
   *     beside the jar is used, else the one inside it
   * @throws SetupException if there is no library that fits this jar and this machine
   */
  public static synchronized void load(String explicitPath) throws SetupException {
    String path = explicitPath == null ? "" : explicitPath.trim();
    // A path that is set later cannot replace the library. It is still tried, so that a mistake
    // shows now and not at the next restart.
    if (loaded && (path.isEmpty() || path.equals(checkedPath))) {
      return;
    }
    Library library = Library.find(path);
    Optional<String> onTrial = library.linkPrivateCopy(Loader::linkOnTrial);
    if (onTrial.isPresent()) {
      checkVersion(library, onTrial.get());
    }
    if (!loaded) {
      Optional<String> copied = library.linkPrivateCopy(Loader::link);
      // A file that is linked in place gets no trial, as it can serve one class loader only.
      checkVersion(library, copied.isPresent() ? copied.get() : library.linkInPlace(Loader::link));
      loaded = true;
    }
    checkedPath = path;
  }

  /** The version of the library that has been loaded. */
  public static native String version();

  private static void checkVersion(Library library, String found) throws SetupException {
    String wanted = new String(resource("/strew/version"), StandardCharsets.UTF_8).trim();
    if (!wanted.equals(found)) {
      throw library.unusable("is version " + found + ", but the jar is version " + wanted);
    }
  }

  /** Links the file into the class loader that defined this class, and returns its version. */
  @SuppressWarnings("restricted")
  private static String link(String file) {
    System.load(file);
    return version();
  }

  private static String linkOnTrial(String file) throws SetupException {
    TrialLoader trial = new TrialLoader();
    TRIALS.add(trial);
    try {
      Class<?> copy = trial.define(resource("/strew/internal/bridge/Loader.class"));
      Method link = copy.getDeclaredMethod("link", String.class);
      link.setAccessible(true);
      return (String) link.invoke(null, file);
    } catch (InvocationTargetException e) {
      throw new LinkageError(e.getCause().getMessage(), e.getCause());
    } catch (ReflectiveOperationException e) {
      throw damagedJar("strew/internal/bridge/Loader.class", e);
    }
  }

  private static byte[] resource(String name) throws SetupException {
    try (InputStream in = Loader.class.getResourceAsStream(name)) {
      if (in == null) {
        throw new IOException("no such entry");
      }
      return IOUtils.toByteArray(in);
    } catch (IOException e) {
      throw damagedJar(name, e);
    }
  }

  private static SetupException damagedJar(String entry, Exception e) {
    return new SetupException(
        "Strew cannot read " + entry + " from its jar (" + e + "). Install the jar again.", e);
  }

  /** Defines a second {@code Loader} class, whose libraries the real classes cannot see. */
  private static final class TrialLoader extends ClassLoader {
    TrialLoader() {
      super(Loader.class.getClassLoader());
    }

    Class<?> define(byte[] code) {
      return defineClass(Loader.class.getName(), code, 0, code.length);
    }
  }
}
