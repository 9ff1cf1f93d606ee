package strew.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.PrivilegedExceptionAction;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;
import strew.internal.admin.Relay;

/**
 * Runs the real {@code strew} command against a cluster in this JVM.
 *
 * <p>To spare each run a JVM's start, its {@code hdfs} is a script that connects to a {@link Relay}
 * in this one. That makes real calls to the NameNodes. The install test runs the real class.
 */
public final class StrewCommand {
  private final Path home;
  private final Configuration conf;
  private final UserGroupInformation user;

  /** The folder stands in for Hadoop's home, and the configuration for its site files. */
  public StrewCommand(Path home, Configuration conf, UserGroupInformation user) {
    this.home = home;
    this.conf = conf;
    this.user = user;
  }

  /** As the superuser, with site files that name all the cluster's NameNodes. */
  public static StrewCommand on(Cluster cluster) throws IOException {
    Configuration conf = cluster.conf();
    if (cluster instanceof VirtualCluster) {
      VirtualCluster virtual = (VirtualCluster) cluster;
      conf = virtual.mini().getNumNameNodes() > 1 ? virtual.fs().getConf() : conf;
    }
    return new StrewCommand(cluster.file("home"), conf, UserGroupInformation.getCurrentUser());
  }

  public StrewCommand as(UserGroupInformation other) {
    return new StrewCommand(home, conf, other);
  }

  /** Runs it to the end, and returns its output and then its errors. */
  public String run(int status, String... arguments) throws IOException {
    Run run = start(arguments);
    return run.finish(status) + run.errors();
  }

  /** The same with {@code --json}. */
  public JsonNode json(int status, String... arguments) throws IOException {
    String[] all = Arrays.copyOf(arguments, arguments.length + 1);
    all[arguments.length] = "--json";
    return new ObjectMapper().readTree(start(all).finish(status));
  }

  public Run start(String... arguments) throws IOException {
    Path folder = Files.createTempDirectory(Files.createDirectories(home), "run");
    ServerSocket listener = new ServerSocket(0, 1, InetAddress.getByName("127.0.0.1"));
    Path hdfs = Files.createDirectories(folder.resolve("bin")).resolve("hdfs");
    Files.write(
        hdfs,
        Arrays.asList(
            "#!/bin/bash",
            "exec 3<>/dev/tcp/127.0.0.1/" + listener.getLocalPort(),
            "cat <&3 & exec cat >&3"));
    assertThat(hdfs.toFile().setExecutable(true)).isTrue();
    List<String> command = new ArrayList<>(Arrays.asList(arguments));
    command.add(0, System.getProperty("strew.command"));
    ProcessBuilder builder = new ProcessBuilder(command);
    builder.environment().put("HADOOP_HOME", folder.toString());
    builder.redirectOutput(folder.resolve("out").toFile());
    builder.redirectError(folder.resolve("err").toFile());
    return new Run(builder.start(), folder, listener);
  }

  /** One run of the command. */
  public final class Run {
    private final Process process;
    private final Path folder;
    private final ServerSocket listener;
    private volatile Socket connection;

    private Run(Process process, Path folder, ServerSocket listener) {
      this.process = process;
      this.folder = folder;
      this.listener = listener;
      Thread thread = new Thread(this::relay, "strew.Admin");
      thread.setDaemon(true);
      thread.start();
    }

    public boolean isRunning() {
      return process.isAlive();
    }

    /** What it has written to standard error so far. */
    public String errors() throws IOException {
      return new String(Files.readAllBytes(folder.resolve("err")), UTF_8);
    }

    /** Waits for it to end with this status, and returns its standard output. */
    public String finish(int status) throws IOException {
      try {
        process.waitFor();
      } catch (InterruptedException e) {
        process.destroy();
        throw new IOException(errors(), e);
      } finally {
        listener.close();
        if (connection != null) {
          connection.close();
        }
      }
      String output = new String(Files.readAllBytes(folder.resolve("out")), UTF_8);
      assertThat(process.exitValue()).as("status after:%n%s%s", output, errors()).isEqualTo(status);
      return output;
    }

    private void relay() {
      try (Socket socket = listener.accept()) {
        connection = socket;
        socket.setTcpNoDelay(true);
        PrivilegedExceptionAction<Void> serve =
            () -> {
              new Relay(conf).serve(socket.getInputStream(), socket.getOutputStream());
              return null;
            };
        user.doAs(serve);
      } catch (IOException | InterruptedException e) {
        // Either the command has ended, or it now fails for want of an answer.
        return;
      }
    }
  }
}
