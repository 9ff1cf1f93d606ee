package strew.support;

import java.io.IOException;
import java.io.OutputStream;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileUtil;
import org.apache.hadoop.hdfs.HdfsConfiguration;

/** A cluster's folder, with the files that an operator edits. */
final class SiteFiles implements AutoCloseable {
  private static final String SITE = "strew-test-site.xml";

  static {
    // The resource added last wins, so HDFS must add its defaults first.
    HdfsConfiguration.init();
    Configuration.addDefaultResource(SITE);
  }

  private final Path dir = Files.createTempDirectory("strew-cluster");
  private final URLClassLoader loader =
      new URLClassLoader(new URL[] {dir.toUri().toURL()}, SiteFiles.class.getClassLoader());

  SiteFiles() throws IOException {}

  Path resolve(String name) {
    return dir.resolve(name);
  }

  /** Writes the site file, and returns a configuration that holds the same keys in memory. */
  Configuration writeSite(Map<String, String> keys) throws IOException {
    Configuration site = new Configuration(false);
    keys.forEach(site::set);
    try (OutputStream out = Files.newOutputStream(resolve(SITE))) {
      site.writeXml(out);
    }
    Configuration conf = new HdfsConfiguration();
    keys.forEach(conf::set);
    return conf;
  }

  /** Replaces a file in one step, so that no reader sees half of it. */
  void replace(Path file, List<String> lines) throws IOException {
    Files.move(Files.write(resolve("draft"), lines), file, StandardCopyOption.ATOMIC_MOVE);
  }

  /**
   * Starts daemons that find the site file whenever they read their configuration afresh. Their
   * threads inherit this class loader, so each cluster in a JVM has a site file of its own.
   */
  <T> T start(Starter<T> starter) throws IOException {
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    thread.setContextClassLoader(loader);
    try {
      return starter.start();
    } finally {
      thread.setContextClassLoader(before);
    }
  }

  @Override
  public void close() throws IOException {
    loader.close();
    FileUtil.fullyDelete(dir.toFile());
  }

  interface Starter<T> {
    T start() throws IOException;
  }
}
