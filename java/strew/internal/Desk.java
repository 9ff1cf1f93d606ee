package strew.internal;

import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;

/** One thread's way into Rust: its buffer, and all else that it reuses from call to call. */
final class Desk {
  private static final ThreadLocal<Desk> OWN = ThreadLocal.withInitial(Desk::new);

  final Types types = new Types();
  final Stopwatch stopwatch = new Stopwatch();

  /** Differs from thread to thread, however many start at once. */
  private final long seed = ThreadLocalRandom.current().nextLong();

  private final LongBuffer words = Native.open(seed).order(ByteOrder.nativeOrder()).asLongBuffer();

  /** The given nodes that the mirror lacks, or has in another place; null if none. */
  private List<Member> strangers;

  private boolean newUpgradeDomain;

  private Desk() {}

  static Desk own() {
    return OWN.get();
  }

  /** Starts on a call. */
  void begin(int shape, int count) {
    strangers = null;
    newUpgradeDomain = false;
    put(Wire.SHAPE, shape);
    put(Wire.COUNT, count);
  }

  void put(int index, long word) {
    words.put(index, word);
  }

  void put(int index, double value) {
    words.put(index, Double.doubleToRawLongBits(value));
  }

  long get(int index) {
    return words.get(index);
  }

  /** The id by which this call knows a node that holds a replica. */
  long idOf(Snapshot snapshot, DatanodeInfo node) {
    Member member = snapshot.find(node);
    if (member != null && member.standsAs(node)) {
      return member.id;
    }
    newUpgradeDomain |= member != null && member.hasNewUpgradeDomain();
    return strangerId(snapshot, node);
  }

  /** A mirror without upgrade domains ignores a stranger's, so such a call needs a new mirror. */
  boolean sawNewUpgradeDomain() {
    return newUpgradeDomain;
  }

  boolean hasStrangers() {
    return strangers != null;
  }

  /** Runs the call that the buffer holds, and returns its reply. */
  long call(int call, Snapshot snapshot) {
    if (strangers != null) {
      Letter letter = new Letter().nodes(strangers);
      strangers = null;
      Native.ask(Wire.INTRODUCE, snapshot.id, letter);
    }
    boolean explain = Native.LOG.isDebugEnabled();
    long reply = Native.call(explain ? call | Wire.EXPLAIN : call, snapshot.id, seed);
    if (reply < 0 || explain) {
      settle(reply);
    }
    return reply;
  }

  private static void settle(long reply) {
    if (reply == Wire.RETIRED) {
      throw Native.Retired.INSTANCE;
    }
    Native.fetchLog();
    if (reply < 0) {
      throw new IllegalStateException("the native call failed with status " + reply);
    }
  }

  private long strangerId(Snapshot snapshot, DatanodeInfo node) {
    if (strangers == null) {
      strangers = new ArrayList<>();
    }
    strangers.add(new Member(node, null));
    return snapshot.size() + strangers.size() - 1L;
  }
}
