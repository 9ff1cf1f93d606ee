package strew.internal.bridge;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import strew.internal.hadoop.Log;

/** The native methods, and what comes back from them besides an answer. */
public final class Native {
  private Native() {}

  /** Gives this thread a desk in Rust, and returns the buffer for its calls. */
  public static native ByteBuffer open(long seed);

  /** Runs the call that the thread's buffer holds. */
  public static native long call(int call, long mirror, long seed);

  private static native byte[] send(int subject, long mirror, byte[] message);

  /**
   * Sends a letter, and logs the records that come back with its answer.
   *
   * @throws Retired if the mirror has been replaced
   * @throws Refused if the operator's input is at fault
   */
  public static ControlResponse ask(int subject, long mirror, ControlRequest message) {
    ControlResponse answer = new ControlResponse(send(subject, mirror, message.toBytes()));
    String errors = forwardLog(answer);
    long status = answer.number();
    if (status == Wire.REFUSED) {
      throw new Refused(answer.text());
    } else if (status == Wire.RETIRED) {
      throw Retired.INSTANCE;
    } else if (status != Wire.ANSWERED || subject == Wire.FETCH_LOG && !errors.isEmpty()) {
      throw new IllegalStateException(errors);
    }
    return answer;
  }

  /** Logs what this thread's last call recorded, or throws it if the call failed. */
  public static void fetchLog() {
    ask(Wire.FETCH_LOG, 0, new ControlRequest());
  }

  public static void log(long level, String text) {
    if (level == Wire.LOG_ERROR) {
      Log.LOG.error(text);
    } else if (level == Wire.LOG_WARN) {
      Log.LOG.warn(text);
    } else if (level == Wire.LOG_INFO) {
      Log.LOG.info(text);
    } else {
      Log.LOG.debug(text);
    }
  }

  /** Returns the errors rather than log them: they may repeat with every call. */
  private static String forwardLog(ControlResponse answer) {
    List<String> errors = new ArrayList<>();
    for (long records = answer.number(); records > 0; records--) {
      long level = answer.number();
      if (level == Wire.LOG_ERROR) {
        errors.add(answer.text());
      } else {
        log(level, answer.text());
      }
    }
    return String.join("; ", errors);
  }

  /** Another thread replaced the mirror just as this one turned to it. */
  public static final class Retired extends RuntimeException {
    private static final long serialVersionUID = 1L;
    public static final Retired INSTANCE = new Retired();

    private Retired() {
      super("the mirror has been replaced", null, false, false);
    }
  }

  /** A setting or a host map is wrong. The message names the cause. */
  public static final class Refused extends RuntimeException {
    private static final long serialVersionUID = 1L;

    Refused(String cause) {
      super(cause);
    }
  }
}
