package strew.cluster;

import static java.util.Collections.singletonList;
import static org.assertj.core.api.Assertions.assertThat;
import static strew.support.Eventually.eventually;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeStorageInfo;
import org.apache.hadoop.hdfs.server.protocol.DatanodeStorage;
import org.junit.jupiter.api.Test;
import strew.support.Hosts;
import strew.support.Layout;
import strew.support.PaperBlocks;
import strew.support.PaperCluster;
import strew.support.Placement;
import strew.support.StrewCommand;
import strew.support.Vm;

/** The live commands on more blocks than one hold of the lock reads, and on nodes in doubt. */
final class LiveScanTest extends StrewTest {
  private static final int BLOCKS = 120_000;

  @Test
  void eachBlockCountsOnceAndOnlySoundReplicasCount() throws Exception {
    PaperCluster cluster = paper(Layout.of(1, 3, 1), rackAware().hosts(Hosts.MAP));
    Placement everywhere = cluster.replicas(3).write();
    new PaperBlocks(cluster).add(BLOCKS, block -> everywhere);
    StrewCommand strew = StrewCommand.on(cluster);
    cluster.heartbeats();
    assertThat(strew.json(0, "status").at("/total/replicated/blocks").asInt()).isEqualTo(BLOCKS);
    assertAllLost(strew, "before the first block report");

    for (Vm vm : cluster.layout()) {
      FieldUtils.writeField(disk(cluster, vm), "blockReportCount", 1, true);
    }
    eventually(
        () -> {
          cluster.heartbeats();
          JsonNode stop = strew.json(0, "can-stop", "host0,host1").get("stop");
          assertThat(stop.at("/last_copy/blocks").asInt()).isEqualTo(BLOCKS);
        });

    Vm third = cluster.vm(2);
    cluster.silence(singletonList(third), Duration.ofSeconds(15));
    assertAllLost(strew, "with a node that is late, but not yet stale");

    // The NameNode drops a failed disk's replicas only at its next check of the heartbeats.
    cluster.heartbeats();
    FieldUtils.writeField(disk(cluster, third), "state", DatanodeStorage.State.FAILED, true);
    assertAllLost(strew, "with a failed disk");
  }

  @Test
  void statusEstimatesTheTimeThatARepairHasLeft() throws Exception {
    PaperCluster cluster = paper(Layout.of(3, 2, 2), rackAware().hosts(Hosts.MAP));
    PaperBlocks blocks = new PaperBlocks(cluster);
    blocks.add(5000, block -> cluster.replicas(3).write());
    blocks.add(
        1000, block -> cluster.vms(block % 6 * 2, block % 6 * 2 + 1, (block % 6 * 2 + 4) % 12));
    // A change of nodes starts a scan.
    cluster.layout().add("rack0", "host0");
    cluster.writeHostMap();
    cluster.join(cluster.vm(12));
    StrewCommand strew = StrewCommand.on(cluster);
    eventually(
        () -> {
          cluster.heartbeats();
          assertThat(strew.run(1, "status"))
              .containsPattern("Repairing: \\d+ transfers? in flight, .* a minute, about .* left");
        });
  }

  private static DatanodeStorageInfo disk(PaperCluster cluster, Vm vm) {
    return cluster.storages(singletonList(vm)).get(0);
  }

  private static void assertAllLost(StrewCommand strew, String when) throws Exception {
    JsonNode stop = strew.json(1, "can-stop", "host0,host1").get("stop");
    assertThat(stop.at("/unreadable/blocks").asInt()).as(when).isEqualTo(BLOCKS);
    assertThat(stop.at("/unreadable_files").asInt()).as(when).isEqualTo(BLOCKS / 1000);
  }
}
