package strew.robustness;

/** Makes the native library panic. Only a build with the Cargo feature {@code faults} can. */
final class Faults {
  private Faults() {}

  static native int stages();

  private static native void arm(int stage, int period);

  private static native long fired(int stage);

  /** In the order of Rust's Stage. */
  enum Stage {
    OPEN,
    CHOOSE,
    PLANNED,
    RESUME,
    LEARNED,
    FINISHED,
    VERIFY,
    VERIFIED,
    TRIM,
    TRIMMED,
    MOVE,
    READ_ROOM,
    SCAN,
    PLAN,
    CONFIGURE,
    BUILD,
    LOCATE,
    INTRODUCE,
    COMPARE,
    ADVISE;

    /** Panics at the next pass, and at every {@code period}-th after it. */
    void panicEvery(int period) {
      arm(ordinal(), period);
    }

    long panics() {
      return fired(ordinal());
    }
  }

  static void disarm() {
    for (Stage stage : Stage.values()) {
      stage.panicEvery(0);
    }
  }
}
