package strew.install;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.net.BindException;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.io.FileUtils;
import org.apache.hadoop.conf.Configuration;

/** A Hadoop installation, laid out from the Maven jars, whose programs run as processes. */
final class HadoopHome {
  static final String JAVA = Paths.get(System.getProperty("java.home"), "bin", "java").toString();

  private static final List<String> CLASSPATH =
      Arrays.asList(
          "etc/hadoop",
          "share/hadoop/common/lib/*",
          "share/hadoop/common/*",
          "share/hadoop/hdfs",
          "share/hadoop/hdfs/*");

  private static final AtomicInteger NEXT_PORT =
      new AtomicInteger(20_000 + new Random().nextInt(10_000));

  private final Path root;
  private final List<Program> started = new ArrayList<>();

  HadoopHome(Path root) throws IOException {
    this.root = root;
    for (String jar : System.getProperty("hadoop.jars").split(File.pathSeparator)) {
      copy(new File(jar), "share/hadoop/" + folderOf(new File(jar).getName()));
    }
    // Maven's jars lack the web pages. The servlets, /jmx among them, only need the folders.
    for (String application : Arrays.asList("hdfs", "datanode", "static")) {
      Files.createDirectories(path("share/hadoop/hdfs/webapps/" + application));
    }
    write(
        "etc/hadoop/log4j.properties",
        "log4j.rootLogger=WARN,console",
        "log4j.appender.console=org.apache.log4j.ConsoleAppender",
        "log4j.appender.console.layout=org.apache.log4j.SimpleLayout");
    String helper = OwnAddressSocketFactory.class.getName().replace('.', '/') + ".class";
    FileUtils.copyURLToFile(
        getClass().getResource("/" + helper), path("etc/hadoop/" + helper).toFile());
  }

  /**
   * A port for a daemon. It is below the range that Linux gives to outgoing connections, one of
   * which could otherwise take it while the daemon is down.
   */
  static int freePort() throws IOException {
    while (true) {
      try (ServerSocket socket = new ServerSocket(NEXT_PORT.getAndIncrement())) {
        return socket.getLocalPort();
      } catch (BindException taken) {
        continue;
      }
    }
  }

  private static String folderOf(String jar) {
    if (jar.startsWith("hadoop-hdfs")) {
      return "hdfs";
    }
    return jar.startsWith("hadoop-common") ? "common" : "common/lib";
  }

  Path path(String relative) {
    return root.resolve(relative);
  }

  void copy(File file, String folder) throws IOException {
    FileUtils.copyFileToDirectory(file, path(folder).toFile());
  }

  File write(String relative, String... lines) throws IOException {
    Files.createDirectories(path(relative).getParent());
    return Files.write(path(relative), Arrays.asList(lines)).toFile();
  }

  /** Writes a site file from settings of the form {@code key=value}. */
  void configure(String siteFile, String... settings) throws IOException {
    Configuration conf = new Configuration(false);
    for (String setting : settings) {
      String[] parts = setting.split("=", 2);
      conf.set(parts[0], parts[1]);
    }
    try (OutputStream out = Files.newOutputStream(path("etc/hadoop/" + siteFile))) {
      conf.writeXml(out);
    }
  }

  /** Starts a JVM on Hadoop's classpath; the arguments are JVM options, a class and its own. */
  Program start(String java, String... arguments) throws IOException {
    return launch(process(jvm(java, CLASSPATH, arguments)));
  }

  /** The same, with a folder whose site files come before the installation's. */
  Program startWithOwnFiles(String folder, String... arguments) throws IOException {
    List<String> classpath = new ArrayList<>(CLASSPATH);
    classpath.add(0, folder);
    return launch(process(jvm(JAVA, classpath, arguments)));
  }

  /** Starts a DataNode that has this loopback address to itself. */
  void startDataNode(String address) throws IOException {
    start(
        JAVA,
        "-D" + OwnAddressSocketFactory.ADDRESS_PROPERTY + "=" + address,
        "org.apache.hadoop.hdfs.server.datanode.DataNode",
        "-Dhadoop.rpc.socket.factory.class.default=" + OwnAddressSocketFactory.class.getName(),
        "-Ddfs.datanode.data.dir=" + path("data/" + address),
        "-Ddfs.datanode.hostname=" + address,
        "-Ddfs.datanode.address=" + address + ":0",
        "-Ddfs.datanode.ipc.address=" + address + ":0",
        "-Ddfs.datanode.http.address=" + address + ":0");
  }

  /** Maven has none of Hadoop's scripts. This one runs a class, as theirs does. */
  void installHdfsScript() throws IOException {
    String command = "exec '" + String.join("' '", jvm(JAVA, CLASSPATH)) + "' \"$@\"";
    assertThat(write("bin/hdfs", "#!/bin/sh", command).setExecutable(true)).isTrue();
  }

  /** Runs the strew command, which must end with this status, and returns what it printed. */
  String strew(int status, String... arguments) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(Arrays.asList(arguments));
    command.add(0, System.getProperty("strew.command"));
    ProcessBuilder builder = process(command);
    builder.environment().put("HADOOP_HOME", root.toString());
    builder.environment().put("PATH", path("sbin").toString());
    return launch(builder).finish(status);
  }

  private static List<String> jvm(String java, List<String> classpath, String... arguments) {
    List<String> command = new ArrayList<>();
    command.addAll(Arrays.asList(java, "-Xmx256m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1"));
    command.addAll(Arrays.asList("-cp", String.join(File.pathSeparator, classpath)));
    command.addAll(Arrays.asList(arguments));
    return command;
  }

  private ProcessBuilder process(List<String> command) {
    return new ProcessBuilder(command).directory(root.toFile()).redirectErrorStream(true);
  }

  private Program launch(ProcessBuilder builder) throws IOException {
    Path log = path("program-" + started.size() + ".log");
    Program program = new Program(builder.redirectOutput(log.toFile()).start(), log);
    started.add(program);
    return program;
  }

  /** Runs a command that must succeed, and returns what it printed. */
  String run(String... arguments) throws IOException, InterruptedException {
    return start(JAVA, arguments).finish(0);
  }

  void stopEverything() throws InterruptedException {
    for (Program program : started) {
      program.stop();
    }
  }

  /** A process and what it has printed. */
  static final class Program {
    private final Process process;
    private final Path log;

    Program(Process process, Path log) {
      this.process = process;
      this.log = log;
    }

    String output() throws IOException {
      return new String(Files.readAllBytes(log), UTF_8);
    }

    String finish(int status) throws IOException, InterruptedException {
      assertThat(process.waitFor()).as("exit status, after:%n%s", output()).isEqualTo(status);
      return output();
    }

    void assertRunning() throws IOException {
      assertThat(process.isAlive()).as("still running, after:%n%s", output()).isTrue();
    }

    void stop() throws InterruptedException {
      process.destroyForcibly().waitFor();
    }
  }
}
