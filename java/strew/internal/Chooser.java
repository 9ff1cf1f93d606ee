package strew.internal;

import java.util.List;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeDescriptor;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeStorageInfo;
import org.apache.hadoop.hdfs.server.blockmanagement.FSClusterStats;
import org.apache.hadoop.net.Node;

/** Carries one policy's requests for targets to Rust, and the targets back. */
public final class Chooser {
  private final int shape;
  private final Mirror mirror;
  private final Keys keys;
  private final Prober prober;
  private final Throttle warnings = new Throttle();

  /** {@code stats} is null outside a NameNode's own policies. */
  public Chooser(int shape, Mirror mirror, Keys keys, FSClusterStats stats) {
    this.shape = shape;
    this.mirror = mirror;
    this.keys = keys;
    this.prober = new Prober(keys, stats);
  }

  /** The targets, in pipeline order. */
  public DatanodeStorageInfo[] choose(Request request) {
    Desk desk = Desk.own();
    desk.stopwatch.start(Counter.CHOOSE_CALLS);
    for (int attempt = 1; ; attempt = Mirror.after(attempt)) {
      Snapshot snapshot = mirror.counted();
      boolean suspect;
      long reply;
      try {
        suspect = write(request, snapshot, desk);
        reply = desk.call(Wire.CHOOSE, snapshot);
      } catch (Native.Retired e) {
        continue;
      }
      while ((reply & Wire.REPLY_PROBES) != 0) {
        prober.answer(desk, snapshot, (int) reply & Wire.REPLY_COUNT);
        reply = desk.call(Wire.RESUME, snapshot);
      }
      boolean last = attempt >= Mirror.ATTEMPTS;
      if ((suspect || (reply & Wire.REPLY_DOUBTFUL) != 0)
          && !last
          && mirror.swept(snapshot) != snapshot) {
        continue;
      }
      DatanodeStorageInfo[] targets = read(request, snapshot, desk, (int) reply & Wire.REPLY_COUNT);
      if (targets != null) {
        if ((reply & Wire.REPLY_SHORT) != 0 || reply >> Wire.REPLY_GAVE_WAY_SHIFT != 0) {
          report(desk, reply);
        }
        desk.stopwatch.stop(Counter.CHOOSE_CALLS);
        return targets;
      }
    }
  }

  /** Returns whether the writer or a favored node shows the snapshot to be out of date. */
  private boolean write(Request request, Snapshot snapshot, Desk desk) {
    desk.begin(shape, request.count);
    desk.put(
        Wire.FLAGS, request.flags | (keys.preferLocalNode() ? 0 : Wire.FLAG_NO_LOCAL_PREFERENCE));
    prober.writeChecks(desk, request.size);

    int at = Wire.LIST;
    long held = 0;
    List<DatanodeStorageInfo> chosen = request.chosen;
    for (int i = 0; i < chosen.size(); i++) {
      desk.put(at++, desk.idOf(snapshot, chosen.get(i).getDatanodeDescriptor()));
      held = Types.plus(held, chosen.get(i).getStorageType(), 1);
    }
    desk.put(Wire.LISTED, at - Wire.LIST);
    desk.types.write(request, held, desk);

    int start = at;
    if (request.excluded != null && !request.excluded.isEmpty()) {
      for (Node node : request.excluded) {
        at = list(desk, at, snapshot.find(node));
      }
    }
    if (desk.hasStrangers()) {
      // A holder that has moved goes by a stranger's id, and its old one must not be picked.
      for (DatanodeStorageInfo storage : chosen) {
        at = list(desk, at, snapshot.find(storage.getDatanodeDescriptor()));
      }
    }
    desk.put(Wire.EXCLUDED, at - start);

    start = at;
    boolean suspect = desk.sawNewUpgradeDomain();
    if (request.favored != null && !request.favored.isEmpty()) {
      for (DatanodeDescriptor node : request.favored) {
        Member member = snapshot.find(node);
        suspect |= isMisjudged(node, member);
        at = list(desk, at, member);
      }
    }
    desk.put(Wire.FAVORED, at - start);

    Node writer = request.writer;
    Member member = writer instanceof DatanodeInfo ? snapshot.find(writer) : null;
    desk.put(Wire.WRITER, member == null ? Wire.NONE : member.id);
    desk.put(Wire.CLIENT, member != null || writer == null ? Wire.NONE : snapshot.locate(writer));
    return suspect | isMisjudged(writer, member);
  }

  private static int list(Desk desk, int at, Member member) {
    if (member == null) {
      return at;
    }
    desk.put(at, member.id);
    return at + 1;
  }

  private static boolean isMisjudged(Node given, Member member) {
    boolean inTopology = given instanceof DatanodeInfo && given.getParent() != null;
    return inTopology && (member == null || !member.isCurrent());
  }

  /** Null if a target has lost its storage since it was probed. */
  private static DatanodeStorageInfo[] read(
      Request request, Snapshot snapshot, Desk desk, int count) {
    DatanodeStorageInfo[] targets = new DatanodeStorageInfo[count];
    for (int i = 0; i < count; i++) {
      long target = desk.get(Wire.LIST + i);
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

  private void report(Desk desk, long reply) {
    for (long levels = reply >> Wire.REPLY_GAVE_WAY_SHIFT; levels != 0; levels &= levels - 1) {
      Counter.GAVE_WAY_HOST.plus(Long.numberOfTrailingZeros(levels)).add(1);
    }
    if ((reply & Wire.REPLY_SHORT) != 0) {
      Counter.SHORT_FULL.plus((int) desk.get(Wire.SHORT_CAUSE)).add(1);
      if (warnings.allows()) {
        Native.LOG.warn(Native.ask(Wire.SHORTAGE, 0, new Letter()).text());
      }
    }
  }
}
