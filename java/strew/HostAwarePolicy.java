package strew;

import org.apache.hadoop.hdfs.server.blockmanagement.StrewPolicy;
import strew.internal.bridge.Wire;

/**
 * Each replica as far from the others as the cluster allows.
 *
 * <p>Set it as {@code dfs.block.replicator.classname}.
 */
public final class HostAwarePolicy extends StrewPolicy {
  /** Hadoop calls this, and then {@code initialize}. */
  public HostAwarePolicy() {
    super(Wire.SHAPE_HOST_AWARE);
  }
}
