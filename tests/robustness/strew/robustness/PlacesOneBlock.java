package strew.robustness;

import java.io.IOException;
import java.util.concurrent.Callable;
import strew.internal.metrics.Counter;
import strew.support.Layout;
import strew.support.PaperCluster;
import strew.support.Policy;
import strew.support.Setup;

/** Proves that the copy of Strew in this class loader works: counts the blocks that Rust placed. */
public final class PlacesOneBlock implements Callable<Long> {
  @Override
  public Long call() throws IOException {
    try (PaperCluster cluster =
        PaperCluster.start(Layout.racks(2, 2), Setup.strew(Policy.RACK_AWARE))) {
      long before = Counter.CHOOSE_CALLS.value();
      cluster.replicas(3).write();
      return Counter.CHOOSE_CALLS.value() - before;
    }
  }

  /** The same in a JVM of its own. */
  public static void main(String[] args) throws IOException {
    System.out.println("Rust placed " + new PlacesOneBlock().call());
    System.exit(0);
  }
}
