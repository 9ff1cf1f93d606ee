package strew.hadoop;

import org.apache.hadoop.hdfs.server.blockmanagement.TestReplicationPolicy;
import org.junit.runner.RunWith;
import strew.hadoop.OnStrew.Runs;

/**
 * The placement tests of old releases. Each class runs on the release that its name ends in.
 * docs/compatibility.md gives the reason for each test left out.
 */
class OldHadoopSuites {
  @RunWith(OnStrew.class)
  @Runs(
      value = TestReplicationPolicy.class,
      except = {"testChooseTarget6", "testChooseTargetWithMoreThanAvailableNodes"})
  public static class ReplicationPolicy277 {}

  @RunWith(OnStrew.class)
  @Runs(value = TestReplicationPolicy.class, except = "testChooseTarget6")
  public static class ReplicationPolicy311 {}
}
