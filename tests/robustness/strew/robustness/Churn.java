package strew.robustness;

import static java.util.Collections.singletonList;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo.AdminStates;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeDescriptor;
import strew.support.Hosts;
import strew.support.PaperCluster;
import strew.support.Policy;
import strew.support.Setup;
import strew.support.Vm;

/** Keeps changing some VMs of a cluster, and publishes which nodes may not be chosen meanwhile. */
final class Churn {
  private static final String[] BALANCES = {"capacity", "space", "uniform"};

  private final PaperCluster cluster;
  private final List<Vm> changing;
  private final Random random = new Random(7);
  private volatile Map<DatanodeDescriptor, Ban> bans = new IdentityHashMap<>();
  private int rounds;

  Churn(PaperCluster cluster, List<Vm> changing) {
    this.cluster = cluster;
    this.changing = changing;
  }

  /**
   * The bans in force. One begins after its cause and ends before its cure, so a node that has the
   * same ban before and after a call was unusable throughout it.
   */
  Map<DatanodeDescriptor, Ban> bans() {
    return bans;
  }

  int rounds() {
    return rounds;
  }

  /** Makes one change of each kind. */
  void round() throws IOException {
    Vm dead = next(0);
    cluster.kill(singletonList(dead));
    ban(cluster.node(dead), new Ban("dead"));

    Vm retired = next(1);
    cluster.decommission(singletonList(retired));
    ban(cluster.node(retired), new Ban("decommissioned"));

    Vm full = next(2);
    cluster.heartbeat(full.free(0));
    ban(cluster.node(full), new Ban("full"));

    DatanodeDescriptor replaced = cluster.node(next(3));
    cluster.reinstall(next(3));
    ban(replaced, new Ban("replaced"));

    cluster.join(next(4).rack("rack" + random.nextInt(6)));
    // A reconfiguration waits two seconds for a new map, so most rounds leave it alone.
    if (rounds % 6 == 0) {
      next(5).host("spare" + random.nextInt(6));
      cluster.writeHostMap();
    }
    cluster.heartbeats();
    rounds++;
    Setup setup =
        Setup.strew(Policy.values()[rounds % 2])
            .hosts(Hosts.MAP)
            .set("strew.balance", BALANCES[rounds % BALANCES.length]);
    assertThat(cluster.reconfigure(setup)).contains("SUCCESS").doesNotContain("FAILED");

    ban(cluster.node(dead), null);
    cluster.join(dead);
    ban(cluster.node(retired), null);
    cluster.setAdminState(singletonList(retired), AdminStates.NORMAL);
    ban(cluster.node(full), null);
    cluster.heartbeat(full.free(full.diskSize()));
  }

  private Vm next(int offset) {
    return changing.get((rounds * 5 + offset) % changing.size());
  }

  private void ban(DatanodeDescriptor node, Ban ban) {
    Map<DatanodeDescriptor, Ban> changed = new IdentityHashMap<>(bans);
    changed.put(node, ban);
    bans = changed;
  }

  /** One spell in which a node is unusable; compared by identity. */
  static final class Ban {
    final String reason;

    Ban(String reason) {
      this.reason = reason;
    }
  }
}
