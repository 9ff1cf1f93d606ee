package strew.internal.bridge;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.CodeSource;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.IOUtils;
import strew.internal.hadoop.Log;
import strew.internal.hadoop.SetupException;

/** The bytes of a native library that fits this machine, and where they came from. */
final class Library {
  private static final String FILE_NAME = "libstrew_jni.so";
  private static final String PROCESSOR = System.getProperty("os.arch").replace("amd64", "x86_64");
  private static final String PLATFORM = "linux-" + PROCESSOR;

  /** Far above any build of the library; keeps a mistaken path from filling the heap. */
  private static final long MAX_BYTES = 256L << 20;

  private final String origin;
  private final byte[] bytes;

  /** Null if the library is inside the jar. */
  private final File file;

  /** Why each folder that was last tried could not hold a copy. */
  private final List<String> unfitFolders = new ArrayList<>();

  private Library(String origin, File file, byte[] bytes) throws SetupException {
    this.origin = origin;
    this.file = file;
    this.bytes = bytes;
    Optional<String> defect = ElfHeader.defect(bytes, PROCESSOR);
    if (defect.isPresent()) {
      throw unusable(defect.get());
    }
  }

  /** Reads the named file or folder; if none is named, looks beside the jar and then inside it. */
  static Library find(String explicitPath) throws SetupException {
    String system = System.getProperty("os.name");
    if (!system.equals("Linux")) {
      throw new SetupException(
          "Strew runs only on Linux, and this is " + system + ". Use a stock policy here.");
    }
    if (!explicitPath.isEmpty()) {
      return named(new File(explicitPath).getAbsoluteFile());
    }
    File beside = new File(jarFolder(), FILE_NAME);
    if (beside.getParent() != null && beside.exists()) {
      return read(beside);
    }
    URL packed = Library.class.getResource("/strew/native/" + PLATFORM + "/" + FILE_NAME);
    if (packed == null) {
      throw new SetupException(
          String.format(
              "Strew found no native library: %s does not exist, and the jar holds none for %s."
                  + " Put %s beside the jar, or set strew.library.path to it.",
              beside, PLATFORM, FILE_NAME));
    }
    try {
      return new Library(packed.toString(), null, IOUtils.toByteArray(packed));
    } catch (IOException e) {
      throw unreadable(packed, e);
    }
  }

  private static Library named(File path) throws SetupException {
    File file = path.isDirectory() ? new File(path, FILE_NAME) : path;
    if (!file.isFile()) {
      throw new SetupException(
          String.format(
              "Strew found no native library at %s. Correct strew.library.path, or remove that"
                  + " key to use the library beside or inside the jar.",
              file));
    }
    return read(file);
  }

  private static Library read(File file) throws SetupException {
    try {
      if (file.length() > MAX_BYTES) {
        throw new IOException("it is over " + (MAX_BYTES >> 20) + " MB");
      }
      return new Library(file.toString(), file, Files.readAllBytes(file.toPath()));
    } catch (IOException e) {
      throw unreadable(file, e);
    }
  }

  /** Null when the classes did not come from a local file. */
  private static File jarFolder() {
    CodeSource source = Library.class.getProtectionDomain().getCodeSource();
    File jar = source == null ? null : FileUtils.toFile(source.getLocation());
    return jar == null ? null : jar.getParentFile();
  }

  /**
   * Hands the linker a copy that no one else can reach, and deletes it afterwards. Overwriting a
   * mapped file crashes the process, and the JVM lends one file to one class loader only.
   *
   * @return the library's version; empty if no folder allows both writing and execution
   */
  Optional<String> linkPrivateCopy(Linker linker) throws SetupException {
    unfitFolders.clear();
    for (File parent : foldersForCopy()) {
      Path folder = null;
      try {
        folder = Files.createTempDirectory(parent.toPath(), "strew");
        File copy = Files.write(folder.resolve(FILE_NAME), bytes).toFile();
        if (!copy.setExecutable(true) || copy.canExecute()) {
          return Optional.of(link(linker, copy));
        }
        unfitFolders.add(parent + " is mounted noexec");
      } catch (IOException e) {
        unfitFolders.add(parent + " cannot be written (" + e + ")");
      } finally {
        FileUtils.deleteQuietly(folder == null ? null : folder.toFile());
      }
    }
    return Optional.empty();
  }

  /** Hands the linker the installed file itself, where no copy could be linked. */
  String linkInPlace(Linker linker) throws SetupException {
    if (file == null) {
      throw new SetupException(
          String.format(
              "Strew found no folder from which to run the native library in its jar: %s. Put %s"
                  + " beside the jar, or add -Djava.io.tmpdir=FOLDER to HADOOP_OPTS, naming a"
                  + " folder that allows writing and execution.",
              String.join("; ", unfitFolders), FILE_NAME));
    }
    Log.LOG.info(
        "Strew runs {} in place, so replace that file by renaming another and never by writing to"
            + " it. It could not run a copy: {}.",
        file,
        String.join("; ", unfitFolders));
    return link(linker, file);
  }

  /** Hardened machines mount the temporary folder noexec, so it is only the first choice. */
  private static Set<File> foldersForCopy() {
    Set<File> folders = new LinkedHashSet<>();
    for (String key : new String[] {"java.io.tmpdir", "hadoop.log.dir", "user.home"}) {
      if (System.getProperty(key) != null) {
        folders.add(new File(System.getProperty(key)).getAbsoluteFile());
      }
    }
    if (jarFolder() != null) {
      folders.add(jarFolder());
    }
    return folders;
  }

  private String link(Linker linker, File library) throws SetupException {
    try {
      return linker.link(library.getPath());
    } catch (LinkageError e) {
      SetupException failure = unusable("does not link (" + e.getMessage() + ")");
      failure.addSuppressed(e);
      throw failure;
    }
  }

  /** The error for a library with this defect, given as a predicate: "is cut short". */
  SetupException unusable(String defect) {
    return new SetupException(
        String.format(
            "Strew's native library %s %s. Replace it with the %s %s of the jar's own release.",
            origin, defect, PLATFORM, FILE_NAME));
  }

  private static SetupException unreadable(Object origin, IOException e) {
    return new SetupException(
        String.format(
            "Strew cannot read its native library %s (%s). Check that it is the right file, and"
                + " that user %s may read it.",
            origin, e, System.getProperty("user.name")),
        e);
  }

  /** Links a library file and returns its version. */
  interface Linker {
    String link(String file) throws SetupException;
  }
}
