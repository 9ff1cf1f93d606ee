package strew.robustness;

import static org.assertj.core.api.Assertions.assertThat;
import static strew.support.Eventually.eventually;

import java.io.IOException;
import org.junit.jupiter.api.Test;
import strew.support.Hosts;
import strew.support.Layout;
import strew.support.PaperBlocks;
import strew.support.PaperCluster;
import strew.support.Policy;
import strew.support.Request;
import strew.support.Setup;

/** The repairer's metrics, on a cluster whose DataNodes act only at the test's heartbeats. */
class RepairMetricsTest {
  @Test
  void theyFollowARepairThatTakesTheMostUrgentBlocksFirstAndOneStreamOfEachNode()
      throws IOException {
    try (PaperCluster cluster = PaperCluster.start(Layout.of(2, 3, 3), Setup.stock())) {
      PaperBlocks blocks = new PaperBlocks(cluster);
      blocks.add(20, block -> cluster.vms(0, 1, 9));
      blocks.add(3, block -> cluster.vms(0, 1, 2));
      blocks.add(7, block -> cluster.vms(0, 3, 9));

      cluster.reconfigure(Setup.strew(Policy.RACK_AWARE).hosts(Hosts.MAP));

      eventually(
          () ->
              assertThat(Readings.all())
                  .containsEntry("ReplicatedPolicyActive", 1L)
                  .containsEntry("ErasureCodedPolicyActive", 1L)
                  .containsEntry("ScannedBlocks", 30L)
                  .containsEntry("BlocksAtRisk", 23L)
                  .containsEntry("BytesAtRisk", 23 * Request.BLOCK_SIZE)
                  .containsEntry("BlocksAtRiskHost", 23L)
                  .containsEntry("BlocksAtRiskRack", 3L)
                  .containsEntry("BlocksOnOneHost", 3L)
                  .containsEntry("BlocksUnrepairable", 0L)
                  .containsEntry("RepairsStarted", 4L)
                  .containsEntry("RepairsInFlight", 4L));

      cluster.heartbeats();
      eventually(
          () ->
              assertThat(Readings.all())
                  .containsEntry("RepairsDone", 4L)
                  .containsEntry("BlocksOnOneHost", 0L)
                  .containsEntry("BlocksAtRisk", 22L));

      eventually(
          () -> {
            cluster.heartbeats();
            assertThat(Readings.all())
                .containsEntry("BlocksAtRisk", 0L)
                .containsEntry("RepairsInFlight", 0L)
                .containsEntry("RepairsDone", 26L)
                .containsEntry("RepairedBytes", 26 * Request.BLOCK_SIZE);
          });

      cluster.reconfigure(Setup.stock());
      assertThat(Readings.all())
          .containsEntry("ReplicatedPolicyActive", 0L)
          .containsEntry("ErasureCodedPolicyActive", 0L);
    }
  }
}
