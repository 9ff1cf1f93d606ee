package strew.robustness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import org.apache.commons.io.IOUtils;
import org.assertj.core.api.AbstractThrowableAssert;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import strew.internal.bridge.Loader;
import strew.internal.hadoop.SetupException;

/** Each test has a copy of the jar in a folder of its own, and a class loader that starts empty. */
class LoadingTest {
  private static final String LIBRARY = "libstrew_jni.so";
  private static final String REPLACE = "Replace it with the linux-";
  private static final String CLASSPATH = System.getProperty("java.class.path");

  @TempDir private Path folder;
  private byte[] library;
  private Path jar;
  private ClassLoader strew;

  @BeforeEach
  void installTheJarAlone() throws Exception {
    Path built =
        Paths.get(Loader.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    library = Files.readAllBytes(built.resolveSibling(LIBRARY));
    jar = Files.copy(built, folder.resolve(built.getFileName()));
    strew = newClassLoader();
  }

  @Test
  void withNoLibraryAnywhereTheErrorSaysWhereToPutOne() throws Exception {
    try (FileSystem zip = FileSystems.newFileSystem(jar, (ClassLoader) null)) {
      String processor = System.getProperty("os.arch").replace("amd64", "x86_64");
      Files.delete(zip.getPath("strew/native/linux-" + processor, LIBRARY));
    }
    assertRefused(null).hasMessageContainingAll(beside() + " does not exist", "beside the jar");

    Files.write(beside(), library);
    load(null);
  }

  @Test
  void wrongExplicitPathIsAnErrorThoughTheJarHasALibrary() throws Throwable {
    assertRefused("/no/such.so").hasMessageContainingAll("/no/such.so", "strew.library.path");
    load(null);
    assertRefused("/no/such.so").hasMessageContaining("/no/such.so");
  }

  @Test
  void explicitFileOrFolderWinsOverTheLibraryBesideTheJar() throws Exception {
    Files.write(beside(), new byte[0]);
    Path file = Files.write(Files.createDirectory(folder.resolve("a b")).resolve(LIBRARY), library);
    assertRefused(null).hasMessageContaining(beside() + " is not a Linux shared library");

    load(" " + file + "\n");
    load(file.getParent().toString());
  }

  @Test
  void libraryOfAnotherVersionIsRefusedAndDoesNotSpoilTheNextAttempt() throws Exception {
    // Entry 167 of the JNI function table is NewStringUTF.
    compileBesideJar(
        "void *Java_strew_internal_bridge_Loader_version(void *(***env)(void *, const char *)) {"
            + " return (*env)[167](env, \"0.0.1\"); }");
    String version = IOUtils.resourceToString("/strew/version", UTF_8);
    assertRefused(null)
        .hasMessageContainingAll(beside() + " is version 0.0.1", "is version " + version, REPLACE);

    Files.write(beside(), library);
    load(null);

    Method bound = strew.loadClass(Loader.class.getName()).getDeclaredMethod("version");
    bound.setAccessible(true);
    assertThat(bound.invoke(null)).isEqualTo(version);
  }

  @Test
  void someOtherLibraryIsRefused() throws Exception {
    compileBesideJar("int unrelated;");
    assertRefused(null).hasMessageContainingAll(beside() + " does not link", REPLACE);
  }

  @Test
  void libraryForTheOtherProcessorIsRefusedByName() throws Exception {
    // Byte 18 is the ELF machine: 62 for x86_64, 183 for aarch64.
    library[18] ^= (byte) (62 ^ 183);
    Files.write(beside(), library);
    assertRefused(null).hasMessageContainingAll("is built for", "x86_64", "aarch64", REPLACE);
  }

  @Test
  void halfCopiedLibraryIsRefusedBeforeItCanCrashTheLinker() throws Exception {
    Files.write(beside(), Arrays.copyOf(library, library.length / 2));
    assertRefused(null).hasMessageContainingAll("is cut short", REPLACE);
  }

  @Test
  void twoClassLoadersShareOneFileAndSurviveItsBeingOverwritten() throws Exception {
    Files.write(beside(), library);
    load(null);
    assertThat(blocksPlacedIn(newClassLoader())).isOne();

    Files.write(beside(), new byte[library.length]);

    assertThat(blocksPlacedIn(strew)).isOne();
  }

  @Test
  void noexecTemporaryFolderIsNamedWithTheFix() throws Exception {
    String mount = "mount -t tmpfs -o noexec none \"$0\"";
    assumeTrue(
        run("sh", "-c", "unshare -rm sh -c '" + mount + " && echo mounted' \"$0\"", "" + folder)
            .equals("mounted\n"),
        "needs a mount namespace of its own");

    assertThat(placeInNewJvm(folder, "unshare", "-rm", "sh", "-c", mount + "; \"$@\"", "" + folder))
        .contains(folder + ", which is mounted noexec", "-Djava.io.tmpdir=");
  }

  @Test
  void loadingLeavesNoFileInTheTemporaryFolder() throws Exception {
    Path temporary = Files.createDirectory(folder.resolve("tmp"));
    assertThat(placeInNewJvm(temporary)).contains("Rust placed 1");
    assertThat(temporary).isDirectoryNotContaining("glob:**/strew*");
  }

  @Test
  void theLibraryThatShipsCannotBeMadeToPanic() throws SetupException {
    Loader.load(null);
    assertThatThrownBy(Faults::stages).isInstanceOf(UnsatisfiedLinkError.class);
  }

  private Path beside() {
    return folder.resolve(LIBRARY);
  }

  private ClassLoader newClassLoader() throws IOException {
    List<URL> urls = new ArrayList<>();
    for (String entry : CLASSPATH.split(File.pathSeparator)) {
      Path path = Paths.get(entry);
      urls.add((path.endsWith(jar.getFileName()) ? jar : path).toUri().toURL());
    }
    return new URLClassLoader(urls.toArray(new URL[0]), getClass().getClassLoader().getParent());
  }

  private void load(String explicitPath) throws ReflectiveOperationException {
    strew
        .loadClass(Loader.class.getName())
        .getMethod("load", String.class)
        .invoke(null, explicitPath);
  }

  private AbstractThrowableAssert<?, ?> assertRefused(String explicitPath) {
    return assertThatThrownBy(() -> load(explicitPath))
        .isInstanceOf(InvocationTargetException.class)
        .cause()
        .matches(e -> e.getClass().getName().equals(SetupException.class.getName()));
  }

  private static long blocksPlacedIn(ClassLoader loader) throws Exception {
    Object proof = loader.loadClass(PlacesOneBlock.class.getName()).getConstructor().newInstance();
    FutureTask<?> task = new FutureTask<>((Callable<?>) proof);
    Thread thread = new Thread(task);
    thread.setContextClassLoader(loader);
    thread.start();
    return (Long) task.get();
  }

  private void compileBesideJar(String source) throws Exception {
    Path file = Files.write(folder.resolve("library.c"), source.getBytes(UTF_8));
    assertThat(run("cc", "-shared", "-fPIC", "-o", beside().toString(), file.toString())).isEmpty();
  }

  private static String placeInNewJvm(Path temporary, String... launcher) throws IOException {
    List<String> command = new ArrayList<>(Arrays.asList(launcher));
    command.add(System.getProperty("java.home") + "/bin/java");
    command.addAll(Arrays.asList("-XX:TieredStopAtLevel=1", "-Djava.io.tmpdir=" + temporary));
    command.addAll(Arrays.asList("-cp", CLASSPATH, PlacesOneBlock.class.getName()));
    return run(command.toArray(new String[0]));
  }

  private static String run(String... command) throws IOException {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    return IOUtils.toString(process.getInputStream(), UTF_8);
  }
}
