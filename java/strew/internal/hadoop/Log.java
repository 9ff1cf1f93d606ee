package strew.internal.hadoop;

import org.apache.hadoop.hdfs.server.blockmanagement.BlockPlacementPolicy;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Strew writes to Hadoop's own placement logger, so existing log settings and alerts apply. */
public final class Log {
  public static final Logger LOG = LoggerFactory.getLogger(BlockPlacementPolicy.class);

  private Log() {}
}
