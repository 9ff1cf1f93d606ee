package strew.internal.placement;

import java.util.List;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeDescriptor;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeStorageInfo;
import org.apache.hadoop.hdfs.server.blockmanagement.FSClusterStats;
import org.apache.hadoop.net.Node;
import strew.internal.bridge.ControlRequest;
import strew.internal.bridge.Native;
import strew.internal.bridge.Wire;
import strew.internal.hadoop.DataNodes;
import strew.internal.hadoop.HadoopConfig;
import strew.internal.hadoop.Log;
import strew.internal.metrics.Counter;
import strew.internal.metrics.Throttle;
import strew.internal.mirror.Mirror;
import strew.internal.mirror.MirroredNode;
import strew.internal.mirror.Snapshot;

/** Carries one policy's requests for targets to Rust, and the targets back. */
public final class Chooser {
  private final int shape;
  private final Mirror mirror;
  private final HadoopConfig keys;
  private final Prober prober;
  private final Throttle warnings = new Throttle();

  /** {@code stats} is null outside a NameNode's own policies. */
  public Chooser(int shape, Mirror mirror, HadoopConfig keys, FSClusterStats stats) {
    this.shape = shape;
    this.mirror = mirror;
    this.keys = keys;
    this.prober = new Prober(keys, stats);
  }

  /** The targets, in pipeline order. */
  public DatanodeStorageInfo[] choose(Request request) {
    CallContext context = CallContext.own();
    context.chooseTimer.start();
    for (int attempt = 1; ; attempt = Mirror.after(attempt)) {
      Snapshot snapshot = mirror.checkCounts();
      boolean outdated;
      long reply;
      try {
        outdated = write(request, snapshot, context);
        reply = context.call(Wire.CHOOSE, snapshot);
      } catch (Native.Retired e) {
        continue;
      }
      while ((reply & Wire.REPLY_PROBES) != 0) {
        int probes = (int) reply & Wire.REPLY_COUNT;
        prober.answer(context, snapshot, probes);
        if ((reply & Wire.REPLY_SCREENS) != 0) {
          Screener.answer(context, snapshot, probes);
        }
        reply = context.call(Wire.RESUME, snapshot);
      }
      if ((outdated || (reply & Wire.REPLY_NEEDS_RECHECK) != 0)
          && attempt < Mirror.ATTEMPTS
          && recheck(snapshot, reply, outdated || context.probedOutdatedNode) != snapshot) {
        continue;
      }
      DatanodeStorageInfo[] targets =
          read(request, snapshot, context, (int) reply & Wire.REPLY_COUNT);
      if (targets != null) {
        if ((reply & Wire.REPLY_SHORT) != 0 || reply >> Wire.REPLY_GAVE_WAY_SHIFT != 0) {
          report(context, reply);
        }
        context.chooseTimer.stop();
        return targets;
      }
    }
  }

  private Snapshot recheck(Snapshot snapshot, long reply, boolean outdated) {
    return outdated ? mirror.checkAllNodes(snapshot) : mirror.recheck(snapshot, reply);
  }

  /** Returns whether the writer or a favored node shows the snapshot to be out of date. */
  private boolean write(Request request, Snapshot snapshot, CallContext context) {
    context.begin(shape, request.count);
    context.put(
        Wire.FLAGS, request.flags | (keys.preferLocalNode() ? 0 : Wire.FLAG_NO_LOCAL_PREFERENCE));
    prober.writeChecks(context, request.size);

    int at = Wire.LIST;
    long held = 0;
    List<DatanodeStorageInfo> chosen = request.chosen;
    for (int i = 0; i < chosen.size(); i++) {
      context.put(at++, context.idOf(snapshot, DataNodes.nodeOf(chosen.get(i))));
      held = WantedTypes.plus(held, DataNodes.typeOf(chosen.get(i)), 1);
    }
    context.put(Wire.LISTED, at - Wire.LIST);
    context.types.write(request, held, context);

    int start = at;
    if (request.excluded != null && !request.excluded.isEmpty()) {
      for (Node node : request.excluded) {
        at = list(context, at, snapshot.find(node));
      }
    }
    if (context.hasUnmirroredNodes()) {
      // A holder that has moved is sent as an unmirrored node, and its old id must not be picked.
      for (DatanodeStorageInfo storage : chosen) {
        at = list(context, at, snapshot.find(DataNodes.nodeOf(storage)));
      }
    }
    context.put(Wire.EXCLUDED, at - start);

    start = at;
    boolean outdated = context.sawNewUpgradeDomain();
    if (request.favored != null && !request.favored.isEmpty()) {
      for (DatanodeDescriptor node : request.favored) {
        MirroredNode entry = snapshot.find(node);
        outdated |= isOutdated(node, entry);
        at = list(context, at, entry);
      }
    }
    context.put(Wire.FAVORED, at - start);

    Node writer = request.writer;
    MirroredNode entry = writer instanceof DatanodeInfo ? snapshot.find(writer) : null;
    if (isOutdated(writer, entry)) {
      // Only a new block wants the writer's own node. For others its location will do.
      outdated |= chosen.isEmpty();
      entry = null;
    }
    context.put(Wire.WRITER, entry == null ? Wire.NONE : entry.id);
    context.put(Wire.CLIENT, entry != null || writer == null ? Wire.NONE : snapshot.locate(writer));
    return outdated;
  }

  private static int list(CallContext context, int at, MirroredNode entry) {
    if (entry == null) {
      return at;
    }
    context.put(at, entry.id);
    return at + 1;
  }

  private static boolean isOutdated(Node given, MirroredNode entry) {
    boolean inTopology = given instanceof DatanodeInfo && given.getParent() != null;
    return inTopology && (entry == null || !entry.isCurrent());
  }

  /** Null if a target has lost its storage since it was probed. */
  private static DatanodeStorageInfo[] read(
      Request request, Snapshot snapshot, CallContext context, int count) {
    DatanodeStorageInfo[] targets = new DatanodeStorageInfo[count];
    for (int i = 0; i < count; i++) {
      long target = context.get(Wire.LIST + i);
      targets[i] =
          (target & Wire.TARGET_CHOSEN) == Wire.TARGET_CHOSEN
              ? request.chosen.get((int) (target >> Wire.TARGET_SHIFT))
              : Prober.storageOf(snapshot, target);
      if (targets[i] == null) {
        return null;
      }
    }
    return targets;
  }

  private void report(CallContext context, long reply) {
    for (long levels = reply >> Wire.REPLY_GAVE_WAY_SHIFT; levels != 0; levels &= levels - 1) {
      gaveWayCounter(Long.numberOfTrailingZeros(levels)).add(1);
    }
    if ((reply & Wire.REPLY_SHORT) != 0) {
      shortCounter((int) context.get(Wire.SHORT_CAUSE)).add(1);
      if (warnings.allows()) {
        Log.LOG.warn(Native.ask(Wire.SHORTAGE, 0, new ControlRequest()).text());
      }
    }
  }

  private static Counter gaveWayCounter(int level) {
    switch (level) {
      case Wire.LEVEL_HOST:
        return Counter.GAVE_WAY_HOST;
      case Wire.LEVEL_RACK:
        return Counter.GAVE_WAY_RACK;
      case Wire.LEVEL_ZONE:
        return Counter.GAVE_WAY_ZONE;
      case Wire.LEVEL_UPGRADE_DOMAIN:
        return Counter.GAVE_WAY_UPGRADE_DOMAIN;
      default:
        throw new IllegalArgumentException("level " + level);
    }
  }

  private static Counter shortCounter(int cause) {
    switch (cause) {
      case Wire.CAUSE_FULL:
        return Counter.SHORT_FULL;
      case Wire.CAUSE_NO_STORAGE:
        return Counter.SHORT_NO_STORAGE;
      case Wire.CAUSE_DECOMMISSIONING:
        return Counter.SHORT_DECOMMISSIONING;
      case Wire.CAUSE_MAINTENANCE:
        return Counter.SHORT_MAINTENANCE;
      case Wire.CAUSE_GONE:
        return Counter.SHORT_GONE;
      case Wire.CAUSE_EXCLUDED:
        return Counter.SHORT_EXCLUDED;
      case Wire.CAUSE_TOO_FEW_NODES:
        return Counter.SHORT_TOO_FEW_NODES;
      default:
        throw new IllegalArgumentException("cause " + cause);
    }
  }
}
