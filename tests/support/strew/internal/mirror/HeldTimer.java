package strew.internal.mirror;

import java.util.concurrent.CompletableFuture;
import strew.support.Cluster;

/** Stops the mirrors' timer until it is closed, so that it cannot rescue a test of "at once". */
public final class HeldTimer implements AutoCloseable {
  /** The most nodes of a cluster that the mirror treats as small. */
  public static final int SMALL_CLUSTER = Snapshot.SMALL_CLUSTER;

  private final CompletableFuture<Void> released = new CompletableFuture<>();

  /** Returns when the timer's thread has stopped. */
  public HeldTimer() {
    CompletableFuture<Void> held = new CompletableFuture<>();
    Mirrors.TIMER.execute(
        () -> {
          held.complete(null);
          released.join();
        });
    held.join();
  }

  /** The mirror of the cluster's present policies. */
  public static Mirror mirrorOf(Cluster cluster) {
    return Mirrors.of(cluster.datanodeManager().getNetworkTopology()).inForce();
  }

  /** Does the timer's work for one cluster, once. */
  public void tick(Cluster cluster) {
    mirrorOf(cluster).tick();
  }

  /** Does what a call asks of the timer when it finds that the topology has changed. */
  public void catchUp(Cluster cluster) {
    mirrorOf(cluster).catchUp();
  }

  @Override
  public void close() {
    released.complete(null);
  }
}
