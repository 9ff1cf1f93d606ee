package strew;

import org.apache.hadoop.hdfs.server.blockmanagement.StrewPolicy;
import strew.internal.bridge.Wire;

/**
 * Erasure-coded pieces, spread evenly over zones, racks and hosts.
 *
 * <p>Set it as {@code dfs.block.placement.ec.classname}.
 */
public final class ErasureCodedPolicy extends StrewPolicy {
  /** Hadoop calls this, and then {@code initialize}. */
  public ErasureCodedPolicy() {
    super(Wire.SHAPE_ERASURE_CODED);
  }
}
