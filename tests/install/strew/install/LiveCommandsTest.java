package strew.install;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static strew.support.Eventually.eventually;

import com.google.gson.Gson;
import com.google.gson.JsonObject;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.FileUtils;
import org.apache.commons.io.IOUtils;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import strew.install.HadoopHome.Program;

/** The four live commands, through {@code hdfs}, against two NameNodes that are processes. */
class LiveCommandsTest {
  private static final String NAME_NODE = "org.apache.hadoop.hdfs.server.namenode.NameNode";
  private static final String TOOLS = "org.apache.hadoop.hdfs.tools.";

  private static final String[] HOST_MAP = {
    "127.0.1.1 first", "127.0.1.2 first", "127.0.1.3 second"
  };

  private final List<String> keys = new ArrayList<>();
  private final List<String> webAddresses = new ArrayList<>();
  private final List<Program> nameNodes = new ArrayList<>();
  private HadoopHome home;

  @AfterEach
  void stop() throws InterruptedException {
    home.stopEverything();
  }

  @Test
  @Timeout(600)
  void allFourFindTheActiveNameNodeAndReloadReachesBoth(@TempDir Path folder) throws Exception {
    home = new HadoopHome(folder);
    assertThat(home.strew(2, "status")).contains("cannot run hdfs", "HADOOP_HOME");
    home.installHdfsScript();
    assertThat(home.strew(2, "status")).contains("cannot find the class strew.Admin");
    home.copy(new File(System.getProperty("install.jar")), "share/hadoop/common");
    startCluster();
    assertThat(home.strew(2, "status")).contains("nn1", "nn2", "is standby");
    home.run(TOOLS + "DFSHAAdmin", "-transitionToActive", "nn2");
    Files.write(home.path("upload"), new byte[10 * 1024]);
    home.run("org.apache.hadoop.fs.FsShell", "-put", "upload", "/file");

    assertStatusAgreesWithTheAudit();
    assertThat(home.strew(0, "can-stop", "--wait", "first")).contains("10 blocks", "one replica");
    assertThat(home.strew(0, "waves", "--list")).startsWith("first\nsecond\n");
    assertReloadChangesBothOrNeither();
    assertRulesNameRealMetrics();

    nameNodes.get(0).stop();
    assertThat(home.strew(2, "reload")).contains("nothing was changed", "--skip nn1");
    assertThat(home.strew(1, "can-stop", "first,second")).contains("/file");
  }

  private void assertStatusAgreesWithTheAudit() throws Exception {
    String fsck = "/ -files -blocks -racks -replicaDetails -maintenance -openforwrite";
    home.write("fsck.txt", home.run((TOOLS + "DFSck " + fsck).split(" ")));
    home.write("report.txt", home.run(TOOLS + "DFSAdmin", "-report"));
    String audit = "audit fsck.txt --report report.txt --host-map etc/hadoop/host-map --json";
    JsonObject expected = new Gson().fromJson(home.strew(0, audit.split(" ")), JsonObject.class);
    JsonObject status = new Gson().fromJson(home.strew(0, "status", "--json"), JsonObject.class);
    assertThat(expected.get("total").toString()).contains("\"blocks\":10");
    expected.entrySet().forEach(it -> assertThat(status.get(it.getKey())).isEqualTo(it.getValue()));
    assertThat(status.getAsJsonArray("namenodes"))
        .extracting(it -> it.getAsJsonObject().get("state").getAsString())
        .containsExactly("standby", "active");
  }

  /** The first NameNode checks its files first, so it is the second's that are made bad. */
  private void assertReloadChangesBothOrNeither() throws Exception {
    configure("nn1", "strew.verify=racks");
    configure("nn2", "strew.verify=rack");
    assertThat(home.strew(2, "reload")).contains("nothing was changed", "nn2", "strew.verify");

    configure("nn2");
    assertThat(home.strew(0, "reload"))
        .containsPattern("nn1.* has applied:\n  strew.verify changes from .* to \"racks\"")
        .containsPattern("nn2.* has nothing to change")
        .contains("The NameNodes DIFFER in: strew.verify.");
    configure("nn2", "strew.verify=racks");
    assertThat(home.strew(0, "reload"))
        .containsPattern("nn2.* has applied")
        .doesNotContain("DIFFER");
  }

  private void assertRulesNameRealMetrics() throws IOException {
    Path rules = Paths.get(System.getProperty("prometheus.rules"));
    Matcher names =
        Pattern.compile("\\b(strew|fs)_\\w+").matcher(new String(Files.readAllBytes(rules), UTF_8));
    List<String> used = new ArrayList<>();
    while (names.find()) {
      used.add("\n" + names.group() + "{");
    }
    eventually(() -> assertThat(web(1, "/prom")).contains(used));
  }

  private void startCluster() throws Exception {
    home.configure(
        "core-site.xml",
        "fs.defaultFS=hdfs://pair",
        "hadoop.tmp.dir=" + home.path("data"),
        "hadoop.prometheus.endpoint.enabled=true");
    for (String id : Arrays.asList("nn1", "nn2")) {
      webAddresses.add("127.0.0.1:" + HadoopHome.freePort());
      keys.add("dfs.namenode.rpc-address.pair." + id + "=127.0.0.1:" + HadoopHome.freePort());
      keys.add(
          "dfs.namenode.http-address.pair." + id + "=" + webAddresses.get(webAddresses.size() - 1));
      keys.add("dfs.namenode.name.dir.pair." + id + "=" + home.path("data/" + id).toUri());
    }
    keys.addAll(
        Arrays.asList(
            "dfs.nameservices=pair",
            "dfs.ha.namenodes.pair=nn1,nn2",
            "dfs.namenode.shared.edits.dir=" + home.path("data/edits").toUri(),
            "dfs.client.failover.proxy.provider.pair="
                + "org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider",
            "dfs.block.replicator.classname=strew.RackAwarePolicy",
            "dfs.block.placement.ec.classname=strew.ErasureCodedPolicy",
            "strew.host-map.file=" + home.write("etc/hadoop/host-map", HOST_MAP),
            "dfs.namenode.datanode.registration.ip-hostname-check=false",
            "dfs.namenode.fs-limits.min-block-size=0",
            "dfs.namenode.replication.min=2",
            "dfs.heartbeat.interval=1",
            "dfs.replication=2",
            "dfs.blocksize=1024"));
    home.configure("hdfs-site.xml", keys.toArray(new String[0]));
    home.write("etc/hadoop/hadoop-metrics2.properties", "*.period=1");
    configure("nn1");
    home.startWithOwnFiles("etc/hadoop/nn1", NAME_NODE, "-format").finish(0);
    FileUtils.copyDirectory(home.path("data/nn1").toFile(), home.path("data/nn2").toFile());
    for (String id : Arrays.asList("nn1", "nn2")) {
      configure(id);
      nameNodes.add(home.startWithOwnFiles("etc/hadoop/" + id, NAME_NODE));
    }
    for (String line : HOST_MAP) {
      home.startDataNode(line.split(" ")[0]);
    }
    awaitStart(
        () -> {
          for (int at = 0; at < 2; at++) {
            assertThat(web(at, "/jmx?qry=Hadoop:service=NameNode,name=FSNamesystemState"))
                .contains("\"NumLiveDataNodes\" : 3", "\"FSState\" : \"Operational\"");
          }
        });
  }

  private void awaitStart(ThrowingRunnable assertions) {
    await()
        .atMost(Duration.ofMinutes(4))
        .pollInterval(Duration.ofMillis(500))
        .failFast(nameNodes.get(0)::assertRunning)
        .ignoreExceptionsInstanceOf(IOException.class)
        .untilAsserted(assertions);
  }

  /** Writes one NameNode's own site file. */
  private void configure(String id, String... more) throws IOException {
    List<String> own = new ArrayList<>(keys);
    own.add("dfs.ha.namenode.id=" + id);
    own.addAll(Arrays.asList(more));
    Files.createDirectories(home.path("etc/hadoop/" + id));
    home.configure(id + "/hdfs-site.xml", own.toArray(new String[0]));
  }

  private String web(int nameNode, String path) throws IOException {
    return IOUtils.toString(URI.create("http://" + webAddresses.get(nameNode) + path), UTF_8);
  }
}
