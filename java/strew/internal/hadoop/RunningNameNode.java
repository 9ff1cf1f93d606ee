package strew.internal.hadoop;

import static strew.internal.hadoop.Internals.MANAGEMENT;
import static strew.internal.hadoop.Internals.call;
import static strew.internal.hadoop.Internals.required;

import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.hdfs.protocol.HdfsConstants.DatanodeReportType;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeDescriptor;
import org.apache.hadoop.hdfs.server.blockmanagement.FSClusterStats;
import org.apache.hadoop.hdfs.server.namenode.FSNamesystem;
import org.apache.hadoop.ipc.Server;
import org.apache.hadoop.security.AccessControlException;

/** What the admin commands ask of a NameNode, besides its blocks. */
public final class RunningNameNode {
  private static final String PACKAGE = "hdfs.server.namenode.";

  private static final MethodHandle HA_CONTEXT = required(PACKAGE + "FSNamesystem#haContext");
  private static final MethodHandle OWNER = required(PACKAGE + "NameNode$NameNodeHAContext#this$0");
  private static final MethodHandle RPC_SERVERS = required(PACKAGE + "NameNode#rpcServer");
  private static final MethodHandle CLIENT_SERVER =
      required(PACKAGE + "NameNodeRpcServer#clientRpcServer");
  private static final MethodHandle SERVICE_SERVER =
      required(PACKAGE + "NameNodeRpcServer#serviceRpcServer");
  private static final MethodHandle CHECK_SUPERUSER =
      required(PACKAGE + "FSNamesystem#checkSuperuserPrivilege/0");
  private static final MethodHandle STALE_INTERVAL =
      required(MANAGEMENT + "DatanodeManager#getStaleInterval");

  public final FSClusterStats stats;
  public final BlockMap blocks;

  private final FSNamesystem namesystem;

  private RunningNameNode(FSClusterStats stats, BlockMap blocks) {
    this.stats = stats;
    this.blocks = blocks;
    namesystem = (FSNamesystem) blocks.namesystem();
  }

  /**
   * The NameNode that has these statistics, if this thread is serving one of its calls; else null.
   * Several NameNodes may share a JVM, and its registry of refresh handlers.
   */
  public static RunningNameNode ifCalled(FSClusterStats stats) {
    BlockMap blocks = BlockMap.of(stats);
    if (blocks == null || !(blocks.namesystem() instanceof FSNamesystem)) {
      return null;
    }
    Object context = call(HA_CONTEXT, blocks.namesystem());
    Object servers = context == null ? null : call(RPC_SERVERS, call(OWNER, context));
    Server serving = Server.get();
    boolean called =
        servers != null
            && serving != null
            && (serving == call(CLIENT_SERVER, servers)
                || serving == call(SERVICE_SERVER, servers));
    return called ? new RunningNameNode(stats, blocks) : null;
  }

  /** Applies the NameNode's own test to the caller that this thread serves. */
  public void checkSuperuser() throws AccessControlException {
    call(CHECK_SUPERUSER, namesystem);
  }

  /** {@code active}, {@code standby} or {@code observer}. */
  public String state() {
    return namesystem.getHAState();
  }

  public boolean isInSafeMode() {
    return namesystem.isInSafeMode();
  }

  public long blockCount() {
    return namesystem.getBlocksTotal();
  }

  /** A DataNode is stale once it has been silent for longer than this. */
  public long staleAfterMillis() {
    return (long) call(STALE_INTERVAL, blocks.manager().getDatanodeManager());
  }

  /** Every DataNode that has registered, dead ones too. */
  public List<DatanodeDescriptor> dataNodes() {
    List<DatanodeDescriptor> nodes =
        new ArrayList<>(
            blocks.manager().getDatanodeManager().getDatanodeListForReport(DatanodeReportType.ALL));
    // The list makes up a record for each line of the hosts file that no node has matched.
    nodes.removeIf(node -> node.getDatanodeUuid() == null || node.getDatanodeUuid().isEmpty());
    return nodes;
  }
}
