package strew.install;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static strew.support.Eventually.eventually;

import com.google.gson.Gson;
import com.google.gson.JsonArray;
import com.google.gson.JsonObject;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.util.VersionInfo;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;
import strew.install.HadoopHome.Program;

/** What an operator does: copy two files, set some keys, and start Hadoop's own programs. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class InstallTest {
  private static final String NAME_NODE = "org.apache.hadoop.hdfs.server.namenode.NameNode";
  private static final String BALANCER = "org.apache.hadoop.hdfs.server.balancer.Balancer";
  private static final String FSCK = "org.apache.hadoop.hdfs.tools.DFSck";
  private static final String DFS = "org.apache.hadoop.fs.FsShell";

  /** Addresses are 127.0.RACK.VM. Stock Hadoop would often use both VMs of the shared host. */
  private static final String[] HOST_MAP = {
    "127.0.1.1 shared", "127.0.1.2 shared", "127.0.2.1 second", "127.0.2.2 third"
  };

  private static final int BLOCKS = 20;
  private static final int BLOCK_SIZE = 1024;
  private static final String COMMON = "share/hadoop/common";

  private final File library = new File(System.getProperty("install.library"));

  /** For the programs that load the library, which may be another processor's. */
  private final String strewJava = System.getProperty("install.java", HadoopHome.JAVA);

  private HadoopHome home;
  private String webAddress;
  private Program nameNode;

  @BeforeAll
  void installHadoopAndStartDataNodes(@TempDir Path folder) throws Exception {
    home = new HadoopHome(folder);
    home.copy(new File(System.getProperty("install.jar")), COMMON);
    File rackScript =
        home.write(
            "etc/hadoop/racks.sh",
            "#!/bin/sh",
            "for address; do echo \"/rack$(echo \"$address\" | cut -d. -f3)\"; done");
    assertThat(rackScript.setExecutable(true)).isTrue();
    webAddress = "127.0.0.1:" + HadoopHome.freePort();
    home.configure(
        "core-site.xml",
        "fs.defaultFS=hdfs://127.0.0.1:" + HadoopHome.freePort(),
        "hadoop.tmp.dir=" + home.path("data"),
        "net.topology.script.file.name=" + rackScript,
        "hadoop.prometheus.endpoint.enabled=true");
    home.configure(
        "hdfs-site.xml",
        "dfs.block.replicator.classname=strew.RackAwarePolicy",
        "dfs.block.placement.ec.classname=strew.ErasureCodedPolicy",
        "strew.host-map.file=" + home.write("etc/hadoop/host-map", HOST_MAP),
        "dfs.namenode.http-address=" + webAddress,
        "dfs.namenode.datanode.registration.ip-hostname-check=false",
        "dfs.namenode.fs-limits.min-block-size=0",
        "dfs.namenode.safemode.threshold-pct=0",
        "dfs.namenode.safemode.extension=0",
        "dfs.heartbeat.interval=1",
        "dfs.blocksize=" + BLOCK_SIZE);
    home.write("etc/hadoop/hadoop-metrics2.properties", "*.period=1");
    Files.write(home.path("upload"), new byte[BLOCKS * BLOCK_SIZE]);
    home.run(NAME_NODE, "-format");
    for (String line : HOST_MAP) {
      home.startDataNode(line.split(" ")[0]);
    }
  }

  @AfterEach
  void stopNameNodeAndRemoveLibrary() throws Exception {
    if (nameNode != null) {
      nameNode.stop();
    }
    Files.deleteIfExists(installedLibrary());
  }

  @AfterAll
  void stopDataNodes() throws InterruptedException {
    home.stopEverything();
  }

  @Test
  void jarAndLibraryServeTheShellFsckTheBalancerAndMetrics() throws Exception {
    home.copy(library, COMMON);
    startNameNode();
    assertUploadAvoidsTheSharedHost("/with-library");

    assertThat(home.start(strewJava, BALANCER).finish(0)).contains("The cluster is balanced");
    boolean servesPrometheus = !VersionInfo.getVersion().matches("(2|3\\.[012])\\..*");
    if (servesPrometheus) {
      eventually(() -> assertThat(web("/prom")).containsPattern("strew_choose_calls.* [1-9]"));
    }
  }

  @Test
  void theJarAloneIsEnough() throws Exception {
    startNameNode();
    assertUploadAvoidsTheSharedHost("/jar-alone");
  }

  @Test
  void damagedLibraryBesideTheJarStopsTheNameNodeFromStarting() throws Exception {
    Files.write(installedLibrary(), Arrays.copyOf(Files.readAllBytes(library.toPath()), 10_000));

    assertThat(home.start(strewJava, NAME_NODE).finish(1))
        .contains(COMMON + "/libstrew_jni.so is cut short");
  }

  private void assertUploadAvoidsTheSharedHost(String file) throws Exception {
    home.run(DFS, "-put", "upload", file);

    String fsck = home.run(FSCK, file, "-files", "-blocks", "-racks");
    assertThat(fsck).contains("is HEALTHY").containsPattern("Mis-replicated blocks:\\s+0 ");
    assertThat(fsck.split("\n"))
        .filteredOn(line -> line.contains(" len="))
        .hasSize(BLOCKS)
        .allSatisfy(
            block ->
                assertThat(block)
                    .contains("/rack1/127.0.1.", "/rack2/127.0.2.1:", "/rack2/127.0.2.2:"));
    eventually(
        () ->
            assertThat(bean("name=Strew").get("ChooseCalls").getAsInt())
                .isGreaterThanOrEqualTo(BLOCKS));
    assertThat(bean("name=Strew").get("Fallbacks").getAsInt()).isZero();
    // Java 8's own launcher and JMX draw warnings, so there only Strew's frames count.
    String culprit =
        System.getProperty("java.version").startsWith("1.8") ? ".*\\n\\tat \\S*strew" : "";
    assertThat(nameNode.output())
        .doesNotContainPattern("(?i)warning.*(JNI|native method)" + culprit);
  }

  private void startNameNode() throws IOException {
    nameNode = home.start(strewJava, "-Xcheck:jni", NAME_NODE);
    await()
        .atMost(Duration.ofMinutes(4))
        .pollInterval(Duration.ofMillis(500))
        .failFast(nameNode::assertRunning)
        .ignoreExceptionsInstanceOf(IOException.class)
        .until(() -> dataNodesWithDisks() == HOST_MAP.length);
  }

  private int dataNodesWithDisks() throws IOException {
    return (int)
        new Gson()
                .fromJson(
                    bean("name=NameNodeInfo").get("LiveNodes").getAsString(), JsonObject.class)
                .entrySet()
                .stream()
                .filter(node -> node.getValue().getAsJsonObject().get("capacity").getAsLong() > 0)
                .count();
  }

  private Path installedLibrary() {
    return home.path(COMMON).resolve(library.getName());
  }

  /** Throws if the NameNode has not yet registered the bean. */
  private JsonObject bean(String name) throws IOException {
    String json = web("/jmx?qry=Hadoop:service=NameNode," + name);
    JsonArray beans = new Gson().fromJson(json, JsonObject.class).getAsJsonArray("beans");
    if (beans.size() == 0) {
      throw new IOException("No bean " + name);
    }
    return beans.get(0).getAsJsonObject();
  }

  private String web(String path) throws IOException {
    return IOUtils.toString(URI.create("http://" + webAddress + path), UTF_8);
  }
}
