package strew.support;

/** Strew's two policies for replicated blocks. */
public enum Policy {
  RACK_AWARE("strew.RackAwarePolicy"),
  HOST_AWARE("strew.HostAwarePolicy");

  /** The class name of Strew's policy for erasure-coded blocks. */
  public static final String ERASURE_CODED = "strew.ErasureCodedPolicy";

  private final String className;

  Policy(String className) {
    this.className = className;
  }

  public String className() {
    return className;
  }
}
