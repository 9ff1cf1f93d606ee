package strew.robustness;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;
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
import java.util.stream.Stream;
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
    jar =
        Files.copy(
            built, Files.createDirectory(folder.resolve("lib")).resolve(built.getFileName()));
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
  void noexecTemporaryFolderNeedsNoFlag() throws Exception {
    Path home = Files.createDirectory(folder.resolve("home"));
    assertThat(onHardenedMachine(PlacesOneBlock.class, home)).contains("Rust placed 1");
    assertThat(home).isEmptyDirectory();
  }

  @Test
  void theBalancerNeedsNoFlagThereEither() throws Exception {
    Path home = Files.createDirectory(folder.resolve("home"));
    assertThat(onHardenedMachine(RunsTheBalancer.class, home)).contains("built a mirror: true");
  }

  @Test
  void withNoFolderToRunACopyFromTheInstalledLibraryRunsInPlace() throws Exception {
    assertThat(onHardenedMachine(PlacesOneBlock.class, folder.resolve("tmp")))
        .contains("tmp is mounted noexec", "cannot be written", "beside the jar");

    Files.write(beside(), library);
    assertThat(onHardenedMachine(PlacesOneBlock.class, folder.resolve("tmp")))
        .contains("Rust placed 1");
  }

  @Test
  void loadingLeavesNoFileInTheTemporaryFolder() throws Exception {
    Path temporary = Files.createDirectory(folder.resolve("tmp"));
    assertThat(inNewJvm(PlacesOneBlock.class, new ArrayList<>(), temporary, folder))
        .contains("Rust placed 1");
    assertThat(temporary).isDirectoryNotContaining("glob:**/strew*");
  }

  @Test
  void theLibraryThatShipsCannotBeMadeToPanic() throws SetupException {
    Loader.load(null);
    assertThatThrownBy(Faults::stages).isInstanceOf(UnsatisfiedLinkError.class);
  }

  private Path beside() {
    return jar.resolveSibling(LIBRARY);
  }

  /** This JVM's, with the test's copy of the jar. */
  private List<Path> classpath() {
    return Stream.of(CLASSPATH.split(File.pathSeparator))
        .map(Paths::get)
        .map(entry -> entry.endsWith(jar.getFileName()) ? jar : entry)
        .collect(toList());
  }

  private ClassLoader newClassLoader() throws IOException {
    List<URL> urls = new ArrayList<>();
    for (Path entry : classpath()) {
      urls.add(entry.toUri().toURL());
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

  /** In a mount namespace of its own, the temporary folder is noexec and the jar's is read-only. */
  private String onHardenedMachine(Class<?> main, Path home) throws IOException {
    Path temporary = Files.createDirectories(folder.resolve("tmp"));
    String mounts =
        "mount -t tmpfs -o noexec none \"$0\" && mount -o bind \"$1\" \"$1\""
            + " && mount -o remount,bind,ro \"$1\" && shift && \"$@\"";
    List<String> launcher =
        Arrays.asList("unshare", "-rm", "sh", "-c", mounts, "" + temporary, "" + jar.getParent());
    List<String> trial = new ArrayList<>(launcher);
    trial.addAll(Arrays.asList("echo", "mounted"));
    assumeTrue(run(trial.toArray(new String[0])).equals("mounted\n"), "needs a mount namespace");
    return inNewJvm(main, launcher, temporary, home);
  }

  private String inNewJvm(Class<?> main, List<String> launcher, Path temporary, Path home)
      throws IOException {
    List<String> command = new ArrayList<>(launcher);
    command.add(System.getProperty("java.home") + "/bin/java");
    command.addAll(Arrays.asList("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"));
    command.addAll(Arrays.asList("-Djava.io.tmpdir=" + temporary, "-Duser.home=" + home));
    String classpath =
        classpath().stream().map(Path::toString).collect(joining(File.pathSeparator));
    command.addAll(Arrays.asList("-cp", classpath, main.getName()));
    return run(command.toArray(new String[0]));
  }

  private static String run(String... command) throws IOException {
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    return IOUtils.toString(process.getInputStream(), UTF_8);
  }
}
