package strew.internal.bridge;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import strew.internal.hadoop.Log;

/** The native methods, and what comes back from them besides an response. */
public final class Native {
  private Native() {}

  /** Creates this thread's state in Rust, and returns the buffer for its calls. */
  public static native ByteBuffer open(long seed);

  /** Runs the call that the thread's buffer holds. */
  public static native long call(int call, long snapshot, long seed);

  private static native byte[] send(int kind, long snapshot, byte[] request);

  /**
   * Sends a control request, and logs the records that come back with its response.
   *
   * @throws Retired if the snapshot has been replaced
   * @throws Refused if the operator's input is at fault
   */
  public static ControlResponse ask(int kind, long snapshot, ControlRequest request) {
    ControlResponse response = new ControlResponse(send(kind, snapshot, request.toBytes()));
    String errors = forwardLog(response);
    long status = response.number();
    if (status == Wire.REFUSED) {
      throw new Refused(response.text());
    } else if (status == Wire.RETIRED) {
      throw Retired.INSTANCE;
    } else if (status != Wire.ANSWERED || kind == Wire.FETCH_LOG && !errors.isEmpty()) {
      throw new IllegalStateException(errors);
    }
    return response;
  }

  /** Logs what this thread's last call recorded, or throws it if the call failed. */
  public static void fetchLog() {
    ask(Wire.FETCH_LOG, 0, new ControlRequest());
  }

  /** Logs at one of the wire's levels. */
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
  private static String forwardLog(ControlResponse response) {
    List<String> errors = new ArrayList<>();
    for (long records = response.number(); records > 0; records--) {
      long level = response.number();
      if (level == Wire.LOG_ERROR) {
        errors.add(response.text());
      } else {
        log(level, response.text());
      }
    }
    return String.join("; ", errors);
  }

  /** Another thread replaced the snapshot just as this one turned to it. */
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
