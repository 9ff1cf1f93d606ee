package strew.internal.admin;

import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.TimeUnit;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.DFSConfigKeys;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import org.apache.hadoop.hdfs.server.blockmanagement.FSClusterStats;
import org.apache.hadoop.ipc.RefreshRegistry;
import org.apache.hadoop.security.AccessControlException;
import strew.internal.bridge.ControlRequest;
import strew.internal.bridge.Native;
import strew.internal.bridge.Wire;
import strew.internal.hadoop.Log;
import strew.internal.hadoop.RunningNameNode;
import strew.internal.hadoop.SetupException;
import strew.internal.mirror.Mirror;
import strew.internal.mirror.StrewConfig;
import strew.internal.repair.RepairContext;
import strew.internal.repair.RepairProgress;
import strew.internal.repair.Repairer;

/**
 * The NameNode's half of the live commands: a handler of Hadoop's generic refresh call.
 *
 * <p>Hadoop checks no privilege for that call, and serves one at a time. So each request is checked
 * here, and none takes the NameNode's lock: all work is a {@link Job}, which the command polls.
 */
public final class AdminEndpoint {
  /** The handler's name in Hadoop's registry. */
  static final String NAME = "strew";

  /** Each NameNode that has had one of Strew's policies, with its heartbeat interval. */
  private static final Map<FSClusterStats, Long> HEARTBEAT_MILLIS =
      Collections.synchronizedMap(new WeakHashMap<>());

  static {
    RefreshRegistry.defaultRegistry()
        .register(NAME, (name, arguments) -> handle(arguments).toResponse());
  }

  private AdminEndpoint() {}

  /** Answers for this NameNode from now on, even once its policies are no longer Strew's. */
  public static void serve(Configuration conf, FSClusterStats stats) {
    long seconds =
        conf.getTimeDuration(
            DFSConfigKeys.DFS_HEARTBEAT_INTERVAL_KEY,
            DFSConfigKeys.DFS_HEARTBEAT_INTERVAL_DEFAULT,
            TimeUnit.SECONDS);
    HEARTBEAT_MILLIS.put(stats, TimeUnit.SECONDS.toMillis(seconds));
  }

  /** The mirror in force, or null if neither policy is Strew's. */
  static Mirror mirrorOrNull(RunningNameNode nameNode) {
    RepairContext policy = RepairContext.inForce(nameNode.blocks);
    return policy == null ? null : policy.mirror;
  }

  static Mirror mirror(RunningNameNode nameNode) {
    Mirror mirror = mirrorOrNull(nameNode);
    if (mirror == null) {
      throw new Unavailable("no longer runs Strew");
    }
    return mirror;
  }

  private static Reply handle(String[] arguments) {
    try {
      for (FSClusterStats stats : HEARTBEAT_MILLIS.keySet().toArray(new FSClusterStats[0])) {
        RunningNameNode nameNode = RunningNameNode.ifCalled(stats);
        if (nameNode != null) {
          nameNode.checkSuperuser();
          return answer(nameNode, arguments);
        }
      }
      return Reply.ABSENT;
    } catch (AccessControlException e) {
      return Reply.refused(e.getMessage() + "; run strew as the HDFS superuser");
    } catch (RuntimeException | LinkageError fault) {
      return failed(fault);
    }
  }

  /** Logs a fault in Strew, and tells the command. */
  static Reply failed(Throwable fault) {
    Log.LOG.error("Strew failed answering the strew command: " + fault, fault);
    return Reply.refused("Strew failed in the NameNode, whose log has the stack: " + fault);
  }

  private static Reply answer(RunningNameNode nameNode, String[] arguments) {
    switch (arguments.length == 0 ? "" : arguments[0] + "/" + (arguments.length - 1)) {
      case "describe/0":
        return Reply.done(describe(nameNode));
      case "ask/1":
        long heartbeat = HEARTBEAT_MILLIS.get(nameNode.stats);
        return Job.start(job -> new Inquiry(nameNode, heartbeat, job).answer(arguments[1]));
      case "check/0":
        return Job.start(job -> reload(nameNode, true));
      case "reload/0":
        return Job.start(job -> reload(nameNode, false));
      case "poll/1":
        return Job.poll(arguments[1]);
      default:
        return Reply.refused("the NameNode serves only the strew command of its version");
    }
  }

  /** Reads the site files afresh, as Hadoop's own reconfiguration does. */
  private static String reload(RunningNameNode nameNode, boolean checkOnly) throws SetupException {
    Configuration conf = new HdfsConfiguration();
    try {
      conf.size();
    } catch (RuntimeException e) {
      throw new SetupException("The site files cannot be read: " + e, e);
    }
    List<String> changes = mirror(nameNode).reload(conf, checkOnly);
    return String.join("\t", changes);
  }

  private static String describe(RunningNameNode nameNode) {
    ControlRequest request = new ControlRequest();
    request.text(nameNode.state()).number(nameNode.isInSafeMode() ? 1 : 0);
    for (boolean striped : new boolean[] {false, true}) {
      Object policy = nameNode.blocks.policy(striped);
      request.text(policy == null ? null : policy.getClass().getName());
    }
    Mirror mirror = mirrorOrNull(nameNode);
    if (mirror == null) {
      request.number(0).text(null).text(null);
    } else {
      StrewConfig config = mirror.config();
      request.number(config.settings().size());
      config.settings().forEach((key, value) -> request.text(key).text(value));
      request.text(config.hostMapChecksum()).text(mirror.hostMapRefusal());
    }
    RepairProgress repair = Repairer.progress(nameNode.stats);
    request.number(repair.hasScanned ? 1 : 0);
    request.number(repair.blocksAtRisk).number(repair.blocksHeldBack);
    request.number(repair.unrepairable.size());
    repair.unrepairable.forEach((need, blocks) -> request.text(need).number(blocks));
    request.number(repair.copiesInFlight).number(Double.doubleToLongBits(repair.copiesPerSecond));
    return Native.ask(Wire.ADMIN_DESCRIBE, 0, request).text();
  }
}
