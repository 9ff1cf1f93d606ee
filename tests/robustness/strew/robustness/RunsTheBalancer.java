package strew.robustness;

import java.io.IOException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.server.balancer.BalancerAccess;
import strew.internal.metrics.Counter;
import strew.support.Layout;
import strew.support.Policy;
import strew.support.Setup;
import strew.support.Tools;
import strew.support.VirtualCluster;

/** Runs the real Balancer under Strew beside a stock NameNode, so that it loads the library. */
public final class RunsTheBalancer {
  private RunsTheBalancer() {}

  /** For a JVM of its own. */
  public static void main(String[] args) throws IOException {
    try (VirtualCluster cluster = VirtualCluster.start(Layout.racks(1), Setup.stock())) {
      Configuration conf = cluster.conf();
      conf.set(Setup.REPLICATED_KEY, Policy.RACK_AWARE.className());
      Tools.succeed(BalancerAccess.command(conf));
      System.out.println("The Balancer built a mirror: " + (Counter.MIRROR_REBUILDS.value() > 0));
    }
    System.exit(0);
  }
}
