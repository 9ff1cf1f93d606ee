package org.apache.hadoop.hdfs.server.blockmanagement;

import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.net.NetworkTopology;
import strew.internal.hadoop.Internals;
import strew.internal.hadoop.SetupException;

/** Another project's policy, which cannot be initialized. */
public final class FailingPolicy extends BlockPlacementPolicyDefault {
  @Override
  public void initialize(
      Configuration conf, FSClusterStats stats, NetworkTopology topology, Host2NodesMap hosts) {
    throw Internals.undeclared(new SetupException("broken on purpose"));
  }
}
