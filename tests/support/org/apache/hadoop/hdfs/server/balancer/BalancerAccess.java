package org.apache.hadoop.hdfs.server.balancer;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.util.Tool;

/** Reaches the Balancer's package-private command line. */
public final class BalancerAccess {
  private BalancerAccess() {}

  /** What hdfs balancer runs. */
  public static Tool command(Configuration conf) {
    Tool balancer = new Balancer.Cli();
    balancer.setConf(conf);
    return balancer;
  }
}
