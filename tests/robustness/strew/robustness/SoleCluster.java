package strew.robustness;

import java.io.IOException;
import strew.internal.mirror.HeldTimer;
import strew.support.Hosts;
import strew.support.Layout;
import strew.support.PaperCluster;
import strew.support.Policy;
import strew.support.Setup;

/** For tests of what belongs to the whole JVM: the metrics, the log and the memory. */
final class SoleCluster {
  private SoleCluster() {}

  /** Starts a cluster with a host map, which has the JVM's only mirror. */
  static PaperCluster start(Layout layout) throws IOException {
    // Formatting the NameNode under Strew would leave a second mirror until the next collection.
    PaperCluster cluster = PaperCluster.start(layout, Setup.stock().hosts(Hosts.MAP));
    cluster.reconfigure(Setup.strew(Policy.RACK_AWARE).hosts(Hosts.MAP));
    // Has the line about the new policies logged now, and not in the middle of a test.
    try (HeldTimer timer = new HeldTimer()) {
      timer.tick(cluster);
    }
    return cluster;
  }
}
