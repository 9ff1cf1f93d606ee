package strew.internal.placement;

import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.Set;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import strew.internal.bridge.Native;
import strew.internal.bridge.Wire;
import strew.internal.mirror.Mirror;
import strew.internal.mirror.Snapshot;

/** Asks Rust whether the Balancer or the Mover may move a replica. */
public final class MoveChecker {
  private static final long ANY_NODE_HELPS =
      Wire.REPLY_LACKED_TARGETS | (long) Wire.REPLY_TYPES << Wire.REPLY_TYPES_SHIFT;

  private final int shape;
  private final Mirror mirror;

  /** Checks moves for one policy. */
  public MoveChecker(int shape, Mirror mirror) {
    this.shape = shape;
    this.mirror = mirror;
  }

  /** Whether the source's replica may move to the target. The holders may list both. */
  public boolean isMovable(
      Collection<DatanodeInfo> holders, DatanodeInfo source, DatanodeInfo target) {
    CallContext context = CallContext.own();
    context.moveTimer.start();
    for (int attempt = 1; ; attempt = Mirror.after(attempt)) {
      Snapshot snapshot = mirror.checkCounts();
      if (mirror.isForMover()) {
        // The answer depends on what other nodes could take the replica.
        snapshot = mirror.recheck(snapshot, ANY_NODE_HELPS);
      }
      try {
        write(holders, source, target, snapshot, context);
        boolean allowed =
            context.hasUnmirroredNodes()
                ? isMovableAmong(holders, source, target, snapshot)
                : context.call(Wire.MOVE, snapshot) != 0;
        context.moveTimer.stop();
        return allowed;
      } catch (Native.Retired e) {
        continue;
      }
    }
  }

  /**
   * Checks the move on a snapshot of just its own nodes. Nodes that the mirror lacks may have
   * levels that it lacks too, as when the Balancer has replaced the topology that it gave to the
   * policy.
   */
  private boolean isMovableAmong(
      Collection<DatanodeInfo> holders, DatanodeInfo source, DatanodeInfo target, Snapshot base) {
    Set<DatanodeInfo> nodes = new LinkedHashSet<>(holders);
    Collections.addAll(nodes, source, target);
    Snapshot small = base.only(nodes);
    try {
      write(holders, source, target, small, CallContext.own());
      return CallContext.own().call(Wire.MOVE, small) != 0;
    } finally {
      small.retire();
    }
  }

  private void write(
      Collection<DatanodeInfo> holders,
      DatanodeInfo source,
      DatanodeInfo target,
      Snapshot snapshot,
      CallContext context) {
    context.begin(shape, 0);
    int at = Wire.LIST;
    for (DatanodeInfo holder : holders) {
      context.put(at++, context.idOf(snapshot, holder));
    }
    context.put(Wire.LISTED, at - Wire.LIST);
    context.put(Wire.BY_MOVER, mirror.isForMover() ? 1 : 0);
    context.put(Wire.SOURCE, context.idOf(snapshot, source));
    context.put(Wire.DESTINATION, context.idOf(snapshot, target));
  }
}
