package strew.cluster;

import static java.util.Arrays.asList;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.hadoop.net.AbstractDNSToSwitchMapping;
import org.apache.hadoop.net.NetworkTopology;
import org.apache.hadoop.net.NetworkTopologyWithNodeGroup;
import org.apache.hadoop.net.ScriptBasedMapping;
import org.apache.hadoop.net.TableMapping;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import strew.support.Hosts;
import strew.support.Layout;
import strew.support.PaperCluster;
import strew.support.Setup;

/** Locations come from Hadoop, however it is told to find and keep them. */
class TopologySourceTest extends StrewTest {
  private static final String MAPPING = "net.topology.node.switch.mapping.impl";

  private final Layout layout = Layout.of(2, 2, 3);

  @TempDir Path dir;

  /** Puts each run of three VMs on a host, and each run of six in a rack. */
  public static final class ByNumber extends AbstractDNSToSwitchMapping {
    @Override
    public List<String> resolve(List<String> names) {
      return names.stream()
          .map(name -> Integer.parseInt(name.substring("vm".length())))
          .map(vm -> "/by-class" + vm / 6 + "/h" + vm / 3)
          .collect(toList());
    }

    @Override
    public void reloadCachedMappings() {}

    @Override
    public void reloadCachedMappings(List<String> names) {}
  }

  @Test
  void aScript() throws IOException {
    Path script =
        Files.write(
            dir.resolve("racks.sh"),
            asList(
                "#!/bin/sh",
                "awk -v node=\"$1\" '$1 == node { print $2 }' \"$(dirname \"$0\")/table\""));
    assertThat(script.toFile().setExecutable(true)).isTrue();
    table("/by-script");

    assertPlacesByRackAndHost(
        "/by-script",
        setup()
            .set(MAPPING, ScriptBasedMapping.class.getName())
            .set("net.topology.script.file.name", script));
  }

  @Test
  void aTable() throws IOException {
    assertPlacesByRackAndHost(
        "/by-table",
        setup()
            .set(MAPPING, TableMapping.class.getName())
            .set("net.topology.table.file.name", table("/by-table")));
  }

  @Test
  void aJavaClass() throws IOException {
    assertPlacesByRackAndHost("/by-class", setup().set(MAPPING, ByNumber.class.getName()));
  }

  @ParameterizedTest
  @ValueSource(classes = {NetworkTopology.class, NetworkTopologyWithNodeGroup.class})
  void anotherTopologyClass(Class<?> topology) throws IOException {
    PaperCluster cluster =
        assertPlacesByRackAndHost(
            "/rack",
            setup()
                .set("dfs.use.dfs.network.topology", false)
                .set("net.topology.impl", topology.getName()));

    assertThat(cluster.datanodeManager().getNetworkTopology()).isExactlyInstanceOf(topology);
  }

  private static Setup setup() {
    return rackAware().hosts(Hosts.LOCATIONS);
  }

  private Path table(String prefix) throws IOException {
    return Files.write(
        dir.resolve("table"),
        layout.stream()
            .map(vm -> PaperCluster.address(vm) + " " + prefix + "-" + vm.rack() + "/" + vm.host())
            .collect(toList()));
  }

  private PaperCluster assertPlacesByRackAndHost(String prefix, Setup setup) throws IOException {
    PaperCluster cluster = paper(layout, setup);

    assertThat(layout).allMatch(vm -> cluster.node(vm).getNetworkLocation().startsWith(prefix));
    assertThat(cluster.replicas(3).write(MANY))
        .allMatch(block -> block.hosts() == 3 && block.racks() == 2);
    assertThat(cluster.block(0, 1, 6).passes()).isFalse();
    return cluster;
  }
}
