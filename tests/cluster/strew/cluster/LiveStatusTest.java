package strew.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Arrays.asList;
import static java.util.Collections.singletonList;
import static org.assertj.core.api.Assertions.assertThat;
import static strew.support.Eventually.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.io.IOException;
import java.nio.file.Files;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.StorageType;
import org.apache.hadoop.security.UserGroupInformation;
import org.junit.jupiter.api.Test;
import strew.support.Hosts;
import strew.support.Layout;
import strew.support.Placement;
import strew.support.Setup;
import strew.support.StrewCommand;
import strew.support.VirtualCluster;

/** {@code strew status}, on real DataNodes. */
final class LiveStatusTest extends StrewTest {
  private static final String FSCK =
      "/ -files -blocks -racks -replicaDetails -maintenance -openforwrite -includeSnapshots";

  private VirtualCluster cluster;
  private StrewCommand strew;

  @Test
  void agreesWithTheAuditOnCrowdedBlocksGroupsAndSnapshots() throws Exception {
    start(Layout.of(1, 5, 2), Setup.stock().hosts(Hosts.MAP));
    cluster.erasureCode("/coded", 3, 2);
    for (String file : asList("/coded/file", "/data/kept", "/data/cut", "/data/gone/deep/file")) {
      cluster.write(file, 15);
    }
    cluster.fs().allowSnapshot(new Path("/data"));
    cluster.fs().createSnapshot(new Path("/data"), "s1");
    cluster.fs().delete(new Path("/data/gone"), true);
    cluster.fs().truncate(new Path("/data/cut"), 10L * VirtualCluster.BLOCK_SIZE);
    assertThat(strew.run(2, "status")).contains("does not run Strew", Setup.REPLICATED_KEY);

    // With only racks enforced, the repairer leaves the crowded hosts as they are.
    cluster.reconfigure(rackAware().hosts(Hosts.MAP).set("strew.verify", "racks"));
    eventually(() -> assertThat(cluster.repair().hasScanned).isTrue());
    ObjectNode status = (ObjectNode) strew.json(1, "status");
    assertThat(status.at("/total/in_snapshots/blocks").asInt()).isEqualTo(20);
    assertThat(status.at("/total/erasure_coded/blocks").asInt()).isEqualTo(5);
    assertThat(status.at("/files").asInt()).isEqualTo(4);
    ObjectNode audit = audit();
    // fsck counts a file once for each path to it.
    for (ObjectNode findings : asList(status, audit)) {
      findings.remove(asList("files", "files_at_risk", "namenodes", "differences"));
      findings.remove("repair_seconds_left");
    }
    assertThat(status.toPrettyString()).isEqualTo(audit.toPrettyString());

    String page = cluster.file("page.html").toString();
    assertThat(strew.run(1, "status", "--nodes", "--html", page))
        .startsWith("AT RISK")
        .contains("Left alone, since strew.verify is racks", "strew.RackAwarePolicy")
        .containsPattern("vm3:\\d+ +127.0.0.1:\\d+ +host1 +/rack0 +in service");
    assertThat(cluster.file("page.html")).content(UTF_8).contains("AT RISK", "host4");
  }

  @Test
  void saysWhatCannotBeRepairedAndJudgesAnArchiveByItsOwnHosts() throws Exception {
    Layout layout = Layout.of(1, 3, 2);
    layout.in("host0", "host1").forEach(vm -> vm.disks(StorageType.DISK, StorageType.ARCHIVE));
    start(layout, rackAware().hosts(Hosts.MAP));
    cluster.fs().mkdirs(new Path("/cold"));
    cluster.fs().setStoragePolicy(new Path("/cold"), "COLD");
    cluster.write("/cold/file", 4);
    eventually(() -> assertThat(cluster.blocks("/cold/file")).allMatch(it -> it.size() == 3));
    assertThat(cluster.blocks("/cold/file")).allMatch(Placement::sharesHost);
    assertThat(strew.run(0, "status")).startsWith("SAFE: none of 4 blocks");

    cluster.fill(layout.in("host2"));
    cluster.write("/hot", 5);
    eventually(() -> assertThat(cluster.repair().blocksUnrepairable()).isEqualTo(5));
    assertThat(strew.run(1, "status"))
        .startsWith("AT RISK: 5 of 9 blocks")
        .containsPattern("Cannot be repaired now: 5 blocks need .*host2");
  }

  @Test
  void everyCommandExplainsWhyItCannotAnswer() throws Exception {
    start(Layout.of(1, 2, 2), rackAware().hosts(Hosts.MAP));
    cluster.write("/file", 1);
    UserGroupInformation plain = UserGroupInformation.createRemoteUser("plain");
    assertEachFails(strew.as(plain), "Superuser privilege is required", "plain");
    assertThat(strew.run(2, "can-stop", "hots1")).contains("the nearest is \"host1\"");
    assertThat(strew.run(2, "can-stop", "a\tb\n$(é)")).contains("a\\tb\\n$(é)", "names no host");
    assertThat(strew.run(2, "status", "--nameservice", "x")).contains("no nameservice \"x\"");

    cluster.replaceHostMap(singletonList("vm0 host0 not-a-weight"));
    eventually(
        () -> assertThat(strew.run(2, "can-stop", "host0")).contains("cannot call this safe"));
    cluster.writeHostMap();

    cluster.dfsadmin("-safemode", "enter");
    assertEachFails(strew, "is in safe mode", "-safemode wait");
    cluster.dfsadmin("-safemode", "leave");
    cluster.reconfigure(Setup.stock());
    assertEachFails(strew, "does not run Strew");
    cluster.mini().shutdownNameNodes();
    assertEachFails(strew, "found no active NameNode", "cannot be reached");
  }

  private void start(Layout layout, Setup setup) throws IOException {
    cluster = own(VirtualCluster.start(layout, setup));
    strew = StrewCommand.on(cluster);
  }

  private ObjectNode audit() throws IOException {
    JsonNode findings =
        strew.json(
            1,
            "audit",
            save("fsck.txt", cluster.fsck(FSCK.split(" "))),
            "--report=" + save("report.txt", cluster.dfsadmin("-report")),
            "--host-map=" + cluster.hostMap());
    return (ObjectNode) findings;
  }

  private String save(String name, String text) throws IOException {
    return Files.write(cluster.file(name), text.getBytes(UTF_8)).toString();
  }

  private static void assertEachFails(StrewCommand strew, String... words) throws IOException {
    for (String command : asList("status", "can-stop host0", "waves", "reload")) {
      assertThat(strew.run(2, command.split(" "))).as(command).contains(words);
    }
  }
}
