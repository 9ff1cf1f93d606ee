package strew.internal.placement;

import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.concurrent.ThreadLocalRandom;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import strew.internal.bridge.Native;
import strew.internal.bridge.Wire;
import strew.internal.hadoop.Log;
import strew.internal.metrics.Counter;
import strew.internal.metrics.Stopwatch;
import strew.internal.mirror.MirroredNode;
import strew.internal.mirror.Snapshot;

/** The buffer that one thread shares with Rust, and all else that it reuses from call to call. */
public final class CallContext {
  private static final ThreadLocal<CallContext> OWN = ThreadLocal.withInitial(CallContext::new);

  public final WantedTypes types = new WantedTypes();
  public final Stopwatch chooseTimer =
      new Stopwatch(Counter.CHOOSE_CALLS, Counter.CHOOSE_SAMPLES, Counter.CHOOSE_SAMPLED_NANOS);
  public final Stopwatch verifyTimer =
      new Stopwatch(Counter.VERIFY_CALLS, Counter.VERIFY_SAMPLES, Counter.VERIFY_SAMPLED_NANOS);
  public final Stopwatch trimTimer =
      new Stopwatch(Counter.TRIM_CALLS, Counter.TRIM_SAMPLES, Counter.TRIM_SAMPLED_NANOS);
  public final Stopwatch moveTimer =
      new Stopwatch(Counter.MOVE_CALLS, Counter.MOVE_SAMPLES, Counter.MOVE_SAMPLED_NANOS);

  /** Whether a node that this call probed is in the topology, but not where the snapshot has it. */
  boolean probedOutdatedNode;

  /** Differs from thread to thread, however many start at once. */
  private final long seed = ThreadLocalRandom.current().nextLong();

  private final LongBuffer words = Native.open(seed).order(ByteOrder.nativeOrder()).asLongBuffer();

  /** Whether the mirror lacks one of the given nodes, or has it in another place. */
  private boolean unmirrored;

  private boolean newUpgradeDomain;

  private CallContext() {}

  /** This thread's context. */
  public static CallContext own() {
    return OWN.get();
  }

  /** Starts a call. */
  public void begin(int shape, int count) {
    unmirrored = false;
    newUpgradeDomain = false;
    probedOutdatedNode = false;
    put(Wire.SHAPE, shape);
    put(Wire.COUNT, count);
  }

  public void put(int index, long word) {
    words.put(index, word);
  }

  public void put(int index, double value) {
    words.put(index, Double.doubleToRawLongBits(value));
  }

  public long get(int index) {
    return words.get(index);
  }

  /** The id by which this call knows a node that holds a replica. */
  public long idOf(Snapshot snapshot, DatanodeInfo node) {
    MirroredNode entry = snapshot.find(node);
    if (entry != null && entry.matches(node)) {
      return entry.id;
    }
    newUpgradeDomain |= entry != null && entry.hasNewUpgradeDomain();
    unmirrored = true;
    return snapshot.unmirrored.idOf(node);
  }

  /** A snapshot without upgrade domains ignores an unmirrored node's, so a new one is needed. */
  public boolean sawNewUpgradeDomain() {
    return newUpgradeDomain;
  }

  public boolean hasUnmirroredNodes() {
    return unmirrored;
  }

  /** Runs the call that the buffer holds, and returns its reply. */
  public long call(int call, Snapshot snapshot) {
    boolean explain = Log.LOG.isDebugEnabled();
    long reply = Native.call(explain ? call | Wire.EXPLAIN : call, snapshot.id, seed);
    if (reply < 0 || explain) {
      fetchLogOrThrow(reply);
    }
    return reply;
  }

  private static void fetchLogOrThrow(long reply) {
    if (reply == Wire.RETIRED) {
      throw Native.Retired.INSTANCE;
    }
    Native.fetchLog();
    if (reply < 0) {
      throw new IllegalStateException("the native call failed with status " + reply);
    }
  }
}
