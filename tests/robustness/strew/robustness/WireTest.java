package strew.robustness;

import static java.util.Collections.singletonList;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import org.apache.hadoop.fs.StorageType;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo.AdminStates;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockManagerTestUtil;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeDescriptor;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeStorageInfo;
import org.apache.hadoop.hdfs.server.protocol.DatanodeStorage;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import strew.internal.bridge.ControlRequest;
import strew.internal.bridge.Native;
import strew.internal.bridge.Wire;
import strew.internal.mirror.MirroredNode;
import strew.support.Layout;
import strew.support.PaperCluster;
import strew.support.Policy;
import strew.support.Setup;
import strew.support.Vm;

/** Rust says back what it read of a real NameNode's record, so every field is seen to arrive. */
class WireTest {
  private PaperCluster cluster;
  private Vm vm;

  @BeforeEach
  void start() throws IOException {
    Layout layout = new Layout();
    vm = layout.add("стойка", "host").upgradeDomain("wave").diskSize(1000).free(400);
    cluster =
        PaperCluster.start(
            layout,
            Setup.strew(Policy.RACK_AWARE)
                .set("strew.library.path", System.getProperty("faults.library")));
  }

  @AfterEach
  void stop() throws IOException {
    cluster.close();
  }

  @Test
  void namesAndPlaces() {
    assertThat(echo(vm))
        .contains("name: \"vm0\", address: \"127.1.0.1\", port: 9866, location: \"/стойка\"")
        .contains("upgrade_domain: Some(\"wave\"), service: Normal", "reported: true");
  }

  @Test
  void adminStates() throws IOException {
    cluster.setAdminState(singletonList(vm), AdminStates.IN_MAINTENANCE);
    assertThat(echo(vm)).contains("service: Maintenance");
    cluster.setAdminState(singletonList(vm), AdminStates.NORMAL);
    cluster.decommission(singletonList(vm));
    assertThat(echo(vm)).contains("service: Decommissioning");
  }

  @Test
  void eachOfHadoopsStorageTypesAndItsSpace() {
    for (StorageType type : StorageType.values()) {
      DatanodeDescriptor node = new DatanodeDescriptor(cluster.id(vm), "/rack");
      DatanodeStorage storage = new DatanodeStorage("disk", DatanodeStorage.State.NORMAL, type);
      DatanodeStorageInfo record = BlockManagerTestUtil.updateStorage(node, storage);
      record.setUtilizationForTesting(1000, 600, 400, 600);

      assertThat(echo(node)).endsWith("[(\"" + type + "\", Space { capacity: 1000, free: 400 })]");
    }
    cluster.heartbeat(vm.disks(StorageType.ARCHIVE, StorageType.SSD, StorageType.ARCHIVE));
    assertThat(echo(vm))
        .contains("(\"SSD\", Space { capacity: 1000, free: 400 })")
        .contains("(\"ARCHIVE\", Space { capacity: 2000, free: 800 })");
  }

  @Test
  void aNodeWithOnlyFailedOrReadOnlyStoragesIsNotOneThatHasYetToReport() {
    DatanodeDescriptor node = new DatanodeDescriptor(cluster.id(vm), "/rack");
    assertThat(echo(node)).contains("reported: false", "upgrade_domain: None").endsWith("[]");

    for (DatanodeStorage.State state : DatanodeStorage.State.values()) {
      if (state != DatanodeStorage.State.NORMAL) {
        BlockManagerTestUtil.updateStorage(
            node, new DatanodeStorage(state.name(), state, StorageType.DISK));
      }
    }
    assertThat(echo(node)).contains("reported: true").endsWith("[]");
  }

  private String echo(Vm of) {
    return echo(cluster.node(of));
  }

  private static String echo(DatanodeDescriptor node) {
    ControlRequest request =
        MirroredNode.describeAll(new ControlRequest(), singletonList(new MirroredNode(node, null)));
    return Native.ask(Wire.ECHO, 0, request).text();
  }
}
