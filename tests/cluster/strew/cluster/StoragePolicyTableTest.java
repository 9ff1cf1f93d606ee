package strew.cluster;

import static java.util.Arrays.asList;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.util.List;
import org.apache.commons.io.IOUtils;
import org.apache.hadoop.fs.StorageType;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockStoragePolicySuite;
import org.apache.hadoop.util.StringUtils;
import org.junit.jupiter.api.Test;
import strew.support.PaperCluster;

/** The engine's tests check its own table of storage policies, and their oracle's, by this file. */
class StoragePolicyTableTest {
  @Test
  void theEngineKnowsEachOfHadoopsStoragePolicies() throws IOException {
    List<String> table;
    try (InputStream in = PaperCluster.class.getResourceAsStream("storage-policies.txt")) {
      table = IOUtils.readLines(in, StandardCharsets.UTF_8);
    }
    assertThat(BlockStoragePolicySuite.createDefaultSuite().getAllPolicies())
        .extracting(
            policy ->
                String.join(
                    " ",
                    policy.getName(),
                    list(policy.getStorageTypes()),
                    list(policy.getCreationFallbacks()),
                    list(policy.getReplicationFallbacks())))
        .isNotEmpty()
        .isSubsetOf(table);
  }

  private static String list(StorageType[] types) {
    return types.length == 0 ? "-" : StringUtils.join(",", asList(types));
  }
}
