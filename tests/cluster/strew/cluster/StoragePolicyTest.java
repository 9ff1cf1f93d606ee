package strew.cluster;

import static java.util.Arrays.asList;
import static java.util.Collections.emptyList;
import static java.util.Collections.nCopies;
import static java.util.stream.Collectors.toList;
import static org.apache.hadoop.fs.StorageType.ARCHIVE;
import static org.apache.hadoop.fs.StorageType.DISK;
import static org.apache.hadoop.fs.StorageType.SSD;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import org.apache.hadoop.fs.StorageType;
import org.apache.hadoop.hdfs.protocol.BlockStoragePolicy;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import strew.support.Hosts;
import strew.support.Layout;
import strew.support.PaperCluster;
import strew.support.Placement;
import strew.support.Policy;
import strew.support.Request;
import strew.support.Setup;
import strew.support.StoredBlock;
import strew.support.Vm;

/** Hadoop's built-in storage policies and their fallbacks. */
@ParameterizedClass
@EnumSource
class StoragePolicyTest extends StrewTest {
  // PROVIDED storage lies outside the cluster, and takes no writes.
  private static final StorageType[] TYPES =
      EnumSet.complementOf(EnumSet.of(StorageType.PROVIDED)).toArray(new StorageType[0]);

  @Parameter Policy policy;

  private PaperCluster cluster(Layout layout) throws IOException {
    return paper(layout, Setup.strew(policy).hosts(Hosts.MAP));
  }

  @Test
  void everyPolicyGetsItsTypesOnNodesThatMixThem() throws IOException {
    assertEveryPolicyGetsItsTypes(cluster(Layout.of(3, 2, 2).each(vm -> vm.disks(TYPES))));
  }

  @Test
  void everyPolicyGetsItsTypesOnDedicatedNodes() throws IOException {
    assertEveryPolicyGetsItsTypes(
        cluster(
            Layout.of(3, 2, 2 * TYPES.length)
                .each(vm -> vm.disks(TYPES[vm.number() % TYPES.length]))));
  }

  @Test
  @Tag(ENGINE)
  void everyFreshWritePassesVerifyOnRandomMixedClusters() throws IOException {
    Random random = new Random(1);
    for (int i = 0; i < 12; i++) {
      Layout layout =
          Layout.of(1 + random.nextInt(4), 1 + random.nextInt(3), 1 + random.nextInt(3))
              .each(vm -> vm.disks(randomDisks(random)));
      try (PaperCluster cluster =
          PaperCluster.start(
              layout, Setup.strew(policy).hosts(i % 2 == 0 ? Hosts.MAP : Hosts.LOCATIONS))) {
        for (BlockStoragePolicy storage : cluster.blockManager().getStoragePolicies()) {
          for (int count = 1; count <= 5; count++) {
            assertFullWritesPass(
                cluster,
                cluster.replicas(count).storagePolicy(storage.getName()),
                count,
                cluster::block);
          }
        }
        for (String allowedForErasureCoding : asList("HOT", "COLD", "ALL_SSD")) {
          assertFullWritesPass(
              cluster, cluster.pieces(5).storagePolicy(allowedForErasureCoding), 5, cluster::group);
        }
      }
    }
  }

  @Test
  void anArchiveOnTwoHostsOfOneRackIsAsSafeAsItCanBe() throws IOException {
    Layout layout = Layout.of(3, 3, 2);
    layout.in("host0", "host1").forEach(vm -> vm.disks(ARCHIVE));
    PaperCluster cluster = cluster(layout);

    assertThat(cluster.replicas(3).storagePolicy("COLD").write(MANY))
        .allMatch(
            block ->
                block.types().equals(nCopies(3, ARCHIVE))
                    && block.hosts() == 2
                    && cluster.block(block).passes());
  }

  @Test
  void aNewBlockFallsBackToDiskWhenSsdIsFull() throws IOException {
    Layout layout = Layout.of(2, 3, 2);
    layout.where(vm -> vm.number() % 2 == 0).forEach(vm -> vm.disks(SSD).free(0));
    PaperCluster cluster = cluster(layout);

    assertThat(cluster.replicas(3).storagePolicy("ONE_SSD").write().types())
        .containsExactly(DISK, DISK, DISK);
    assertThat(cluster.replicas(3).storagePolicy("ALL_SSD").write().types())
        .containsExactly(DISK, DISK, DISK);

    cluster.heartbeat(cluster.vm(0).free(Vm.DISK_SIZE));
    assertThat(cluster.replicas(3).storagePolicy("ALL_SSD").write().types())
        .containsExactlyInAnyOrder(SSD, DISK, DISK);
  }

  @Test
  void aHotBlockFallsBackToArchiveForRepairButNotForCreation() throws IOException {
    Layout layout = Layout.racks(2, 2).each(vm -> vm.free(0));
    layout.get(3).disks(ARCHIVE).free(Vm.DISK_SIZE);
    PaperCluster cluster = cluster(layout);

    assertThat(cluster.replicas(3).write()).isEmpty();
    assertThat(cluster.replicas(1).repair(cluster.vms(0, 2)).types()).containsExactly(ARCHIVE);
  }

  @Test
  void aColdBlockHasNoFallbackButAWarmOneHas() throws IOException {
    PaperCluster cluster = cluster(Layout.racks(2, 2));

    assertThat(cluster.replicas(3).storagePolicy("COLD").write()).isEmpty();
    assertThat(cluster.replicas(3).storagePolicy("WARM").write().types())
        .containsExactly(DISK, DISK, DISK);
  }

  private static void assertEveryPolicyGetsItsTypes(PaperCluster cluster) {
    assertThat(cluster.blockManager().getStoragePolicies())
        .hasSizeGreaterThanOrEqualTo(7)
        .allSatisfy(
            storage -> {
              List<StorageType> wanted =
                  storage.chooseStorageTypes(
                      (short) 3, emptyList(), EnumSet.of(StorageType.PROVIDED), true);
              for (Vm writer : cluster.layout()) {
                Placement block =
                    cluster.replicas(3).storagePolicy(storage.getName()).writer(writer).write();
                assertThat(block.types()).containsExactlyInAnyOrderElementsOf(wanted);
                assertThat(block)
                    .matches(
                        vms ->
                            block.hosts() == 3
                                && block.racks() > 1
                                && cluster.block(block).passes());
              }
            });
  }

  // A cluster with too few nodes of the permitted types gives a short result, which owes nothing.
  private static void assertFullWritesPass(
      PaperCluster cluster, Request request, int count, Function<Placement, StoredBlock> stored) {
    List<Placement> blocks = request.write(5);
    cluster.layout().forEach(writer -> blocks.add(request.writer(writer).write()));
    for (Placement block : blocks) {
      if (block.size() == count) {
        assertThat(stored.apply(block).passes())
            .as(
                () ->
                    request
                        + " gave "
                        + block
                        + block.types()
                        + " on "
                        + cluster.layout().stream()
                            .map(vm -> vm + "" + vm.disks())
                            .collect(toList()))
            .isTrue();
      }
    }
  }

  private static StorageType[] randomDisks(Random random) {
    StorageType[][] kinds = {{DISK}, {DISK}, {DISK, SSD}, {SSD}, {ARCHIVE}, {DISK, ARCHIVE}, TYPES};
    return kinds[random.nextInt(kinds.length)];
  }
}
