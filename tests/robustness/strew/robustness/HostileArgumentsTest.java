package strew.robustness;

import static java.util.Collections.emptyList;
import static java.util.Collections.nCopies;
import static java.util.Collections.singletonList;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.fs.StorageType;
import org.apache.hadoop.hdfs.protocol.DatanodeID;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockManagerTestUtil;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockPlacementPolicy;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeDescriptor;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeStorageInfo;
import org.apache.hadoop.hdfs.server.blockmanagement.PolicyAccess;
import org.apache.hadoop.hdfs.server.protocol.DatanodeStorage;
import org.apache.hadoop.net.Node;
import org.apache.hadoop.net.NodeBase;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;
import strew.support.Hosts;
import strew.support.Layout;
import strew.support.PaperCluster;
import strew.support.Policy;
import strew.support.Setup;
import strew.support.StoredBlock;

/** Strange arguments get a sound answer from Rust itself, under each of the three classes. */
class HostileArgumentsTest {
  @Nested
  class RackAware extends Cases {
    RackAware() {
      super(Policy.RACK_AWARE, false);
    }
  }

  @Nested
  class HostAware extends Cases {
    HostAware() {
      super(Policy.HOST_AWARE, false);
    }
  }

  @Nested
  class ErasureCoded extends Cases {
    ErasureCoded() {
      super(Policy.RACK_AWARE, true);
    }
  }

  @TestInstance(TestInstance.Lifecycle.PER_CLASS)
  @ExtendWith(NoFallback.class)
  abstract static class Cases {
    private static final int NODES = 600;

    private final Setup setup;
    private final boolean striped;
    private PaperCluster cluster;
    private BlockPlacementPolicy policy;

    Cases(Policy replicated, boolean striped) {
      this.setup = Setup.strew(replicated).hosts(Hosts.MAP);
      this.striped = striped;
    }

    @BeforeAll
    void start() throws IOException {
      cluster = PaperCluster.start(Layout.of(15, 10, 4), setup);
      policy = striped ? cluster.stripedPolicy() : cluster.policy();
    }

    @AfterAll
    void stop() throws IOException {
      cluster.close();
    }

    @Test
    void nullAndEmptyArgumentsAskForNothingSpecial() {
      assertThat(PolicyAccess.chooseForNewBlock(policy, 3, null, null, 1, null, Calls.HOT, null))
          .hasSize(3);
      assertThat(policy.chooseTarget(null, 3, null, emptyList(), true, null, 1, Calls.HOT, null))
          .hasSize(3);
      assertThat(policy.verifyBlockPlacement(null, 3).getAdditionalReplicasRequired())
          .isBetween(0, 3);
      assertThat(Calls.verify(policy, emptyList(), 3).getAdditionalReplicasRequired())
          .isBetween(0, 3);
      assertThat(Calls.trim(policy, emptyList(), 0)).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(ints = {Integer.MIN_VALUE, -1, 0, 512, 65_536, Integer.MAX_VALUE})
    void anyCountGetsAsManyDistinctTargetsAsThereCanBe(int count) {
      assertThat(Calls.nodes(Calls.choose(policy, count, null, emptyList(), null)))
          .hasSize(Math.max(0, Math.min(count, NODES)))
          .doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @ValueSource(ints = {Integer.MIN_VALUE, -1, 0, 65_536, Integer.MAX_VALUE})
    void anyReplicationGetsAVerdictAndNeverLosesTheBlock(int replication) {
      List<DatanodeStorageInfo> replicas = storages(0, 1, 40, 80);
      assertThat(Calls.verify(policy, replicas, replication).getAdditionalReplicasRequired())
          .isBetween(0, NODES);

      List<StorageType> excess = new ArrayList<>(nCopies(4, StorageType.DISK));
      assertThat(policy.chooseReplicasToDelete(replicas, replicas, replication, excess, null, null))
          .hasSizeLessThan(replication > 4 ? 1 : 4);
    }

    @ParameterizedTest
    @ValueSource(longs = {Long.MIN_VALUE, -1, 0, 1L << 62, Long.MAX_VALUE})
    void onlyABlockTooLargeForEveryDiskGetsNoTarget(long size) {
      assertThat(PolicyAccess.chooseForNewBlock(policy, 3, null, null, size, null, Calls.HOT, null))
          .hasSize(size > 0 ? 0 : 3);
    }

    @Test
    void blockOf512ReplicasIsWrittenVerifiedAndTrimmed() {
      List<DatanodeStorageInfo> replicas = Calls.choose(policy, 512, null, emptyList(), null);

      assertThat(Calls.verify(policy, replicas, 512).isPlacementPolicySatisfied()).isTrue();
      assertThat(Calls.trim(policy, replicas, 509)).hasSize(509).doesNotHaveDuplicates();
    }

    @Test
    void twentyThousandExcludedNodesLeaveExactlyTheRest() {
      Set<Node> excluded = new HashSet<>();
      cluster.layout().stream()
          .skip(3)
          .map(cluster::node)
          .map(StoredBlock::copy)
          .forEach(excluded::add);
      while (excluded.size() < 20_000) {
        excluded.add(unknownNode(excluded.size(), "/rack0").getDatanodeDescriptor());
      }

      assertThat(Calls.choose(policy, 5, null, emptyList(), excluded))
          .containsExactlyInAnyOrderElementsOf(storages(0, 1, 2));
    }

    @Test
    void pipelineRecoveryIgnoresAStorageThatTheNameNodeDoesNotKnow() {
      List<DatanodeStorageInfo> chosen = storages(0, 40);
      chosen.add(1, null);

      assertThat(policy.chooseTarget("/file", 1, node(0), chosen, true, null, 1, Calls.HOT, null))
          .hasSize(3)
          .doesNotContainNull()
          .containsAll(storages(0, 40));
    }

    @Test
    void nodeThatIsListedManyTimesCountsOnce() {
      List<DatanodeStorageInfo> same = new ArrayList<>(nCopies(1000, storages(0).get(0)));
      List<DatanodeDescriptor> favored = Calls.nodes(same);

      assertThat(PolicyAccess.chooseForNewBlock(policy, 3, null, null, 1, favored, Calls.HOT, null))
          .hasSize(3)
          .doesNotHaveDuplicates();
      assertThat(Calls.choose(policy, 2, null, same, null)).hasSize(2).doesNotContain(same.get(0));
      assertThat(Calls.verify(policy, same, 3).isPlacementPolicySatisfied()).isFalse();
      assertThat(Calls.trim(policy, same.subList(0, 2), 1)).as("the only copy").isEmpty();
    }

    @ParameterizedTest
    @MethodSource("oddLocations")
    void unknownNodeAtAnyLocationIsNeverATarget(String location) {
      DatanodeStorageInfo unknown = unknownNode(1, location);
      DatanodeDescriptor node = unknown.getDatanodeDescriptor();
      List<DatanodeStorageInfo> replicas = storages(0, 40, 80);
      replicas.add(unknown);

      assertThat(
              PolicyAccess.chooseForNewBlock(
                  policy, 3, node, null, 1, singletonList(node), Calls.HOT, null))
          .hasSize(3)
          .doesNotContain(unknown);
      assertThat(Calls.choose(policy, 1, node, replicas, null))
          .hasSize(1)
          .doesNotContainAnyElementsOf(replicas);
      assertThat(Calls.verify(policy, replicas, 3).isPlacementPolicySatisfied()).isTrue();
      assertThat(Calls.trim(policy, replicas, 1)).hasSizeLessThan(2).isSubsetOf(replicas);
      List<DatanodeInfo> listed = new ArrayList<>(Calls.nodes(replicas));
      listed.add(node(1));
      assertThat(policy.isMovable(listed, node, node(1))).as("onto a used host").isFalse();
    }

    @ParameterizedTest
    @MethodSource("oddLocations")
    void clientOfAnyNameAndLocationIsServed(String text) {
      Node client = new NodeBase(text == null ? null : text.replace('/', '-'), "/rack0");
      client.setNetworkLocation(text);

      assertThat(Calls.choose(policy, 3, client, emptyList(), null)).hasSize(3);
    }

    @Test
    void candidatesAndHintsFromOutsideTheBlockDeleteNothingOfIt() {
      List<DatanodeStorageInfo> replicas = storages(0, 40, 80, 120);
      List<StorageType> excess = new ArrayList<>(Arrays.asList(StorageType.DISK));

      assertThat(
              policy.chooseReplicasToDelete(
                  replicas, storages(200, 240), 1, excess, node(300), node(340)))
          .isSubsetOf(storages(200, 240));
    }

    Stream<String> oddLocations() {
      return Stream.of(
          null,
          "",
          "/",
          "no-slash",
          "//rack0//",
          "/rack0/deeper/than/the/tree",
          "/nul\0/line\nbreak",
          "/стойка/🗄",
          "/half" + Character.MIN_HIGH_SURROGATE,
          String.join("", nCopies(20_000, "/deep")),
          "/" + String.join("", nCopies(100_000, "long")));
    }

    private DatanodeDescriptor node(int vm) {
      return cluster.node(cluster.vm(vm));
    }

    private List<DatanodeStorageInfo> storages(int... vms) {
      return cluster.storages(cluster.vms(vms));
    }

    private static DatanodeStorageInfo unknownNode(int number, String location) {
      String address = "127.9." + number / 256 + "." + number % 256;
      // Hadoop's own setter refuses some of these locations.
      DatanodeDescriptor node =
          new DatanodeDescriptor(new DatanodeID(address, "unknown", address, 9866, 0, 0, 0)) {
            @Override
            public String getNetworkLocation() {
              return location;
            }
          };
      return BlockManagerTestUtil.updateStorage(node, new DatanodeStorage("disk" + number));
    }
  }
}
