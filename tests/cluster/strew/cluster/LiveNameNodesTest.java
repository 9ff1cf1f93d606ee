package strew.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.security.UserGroupInformation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import strew.support.Cluster;
import strew.support.Hosts;
import strew.support.Layout;
import strew.support.PaperCluster;
import strew.support.Setup;
import strew.support.StrewCommand;
import strew.support.VirtualCluster;

/** How the live commands find a NameNode, where several share this JVM. */
final class LiveNameNodesTest extends StrewTest {
  @Test
  void theyFollowAFailover() throws Exception {
    // MiniDFSCluster changes the replication in memory, and this key's default follows that.
    Setup setup = rackAware().hosts(Hosts.MAP).set("dfs.namenode.upgrade.domain.factor", 3);
    VirtualCluster cluster = own(VirtualCluster.startWithStandby(Layout.of(1, 3, 1), setup));
    StrewCommand strew = StrewCommand.on(cluster);
    cluster.write("/before", 1);
    assertThat(strew.run(0, "status")).contains("of 1 block").containsPattern("active +standby");

    cluster.failOver();
    cluster.write("/after", 1);
    assertThat(strew.run(0, "status")).contains("of 2 blocks").containsPattern("standby +active");
    assertThat(strew.run(0, "reload").split("\n"))
        .hasSize(2)
        .allMatch(it -> it.contains("nothing"));
  }

  @Test
  void underFederationEachNameserviceAnswersForItself(@TempDir Path home) throws IOException {
    Configuration site = new Configuration();
    site.set("dfs.nameservices", "small,large,stock");
    name(site, "small", paper(Layout.of(1, 2, 1), rackAware()));
    PaperCluster large = paper(Layout.of(1, 5, 1), rackAware());
    assertThat(large.replicas(3).write()).hasSize(3);
    name(site, "large", large);
    name(site, "stock", paper(Layout.of(1, 2, 1), Setup.stock()));
    StrewCommand strew = new StrewCommand(home, site, UserGroupInformation.getCurrentUser());

    assertThat(strew.run(2, "can-stop", "vm0")).contains("--nameservice", "[small, large, stock]");
    assertThat(strew.run(0, "status", "--nameservice=small")).contains("on 2 DataNodes");
    assertThat(strew.run(0, "status", "--nameservice=large")).contains("on 5 DataNodes");
    assertThat(strew.run(2, "status", "--nameservice=stock")).contains("does not run Strew");
    assertThat(strew.run(0, "can-stop", "vm4", "--nameservice=large"))
        .contains("also ask: small, stock");
  }

  private static void name(Configuration site, String nameservice, Cluster cluster) {
    site.set(
        "dfs.namenode.rpc-address." + nameservice,
        cluster.nameNode().getNameNodeAddressHostPortString());
  }
}
