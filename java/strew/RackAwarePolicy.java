package strew;

import org.apache.hadoop.hdfs.server.blockmanagement.StrewPolicy;
import strew.internal.bridge.Wire;

/**
 * Hadoop's two-rack pipeline, with no two replicas on one host.
 *
 * <p>Set it as {@code dfs.block.replicator.classname}.
 */
public final class RackAwarePolicy extends StrewPolicy {
  /** Hadoop calls this, and then {@code initialize}. */
  public RackAwarePolicy() {
    super(Wire.SHAPE_RACK_AWARE);
  }
}
