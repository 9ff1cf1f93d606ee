package strew.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import strew.support.Cluster;

/** Assertions on what hdfs fsck prints. */
final class Fsck {
  private Fsck() {}

  /** No block or group is missing, short of replicas or misplaced. */
  static void assertClean(Cluster cluster) throws IOException {
    assertThat(cluster.fsck("/"))
        .contains("is HEALTHY")
        .doesNotContain("Under replicated", "placement policy is violated");
  }

  /** How many blocks and groups fsck calls misplaced. */
  static int misplaced(Cluster cluster) throws IOException {
    return cluster.fsck("/").split("placement policy is violated", -1).length - 1;
  }
}
