package org.apache.hadoop.hdfs.server.blockmanagement;

import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.StorageType;
import org.apache.hadoop.hdfs.AddBlockFlag;
import org.apache.hadoop.hdfs.protocol.BlockStoragePolicy;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.net.NetworkTopology;
import org.apache.hadoop.net.Node;
import strew.internal.admin.AdminEndpoint;
import strew.internal.bridge.Wire;
import strew.internal.hadoop.HadoopCompat;
import strew.internal.hadoop.HadoopConfig;
import strew.internal.hadoop.Internals;
import strew.internal.hadoop.SetupException;
import strew.internal.hadoop.StockPolicy;
import strew.internal.metrics.Fallbacks;
import strew.internal.mirror.Mirror;
import strew.internal.mirror.Mirrors;
import strew.internal.placement.Checker;
import strew.internal.placement.Chooser;
import strew.internal.placement.MoveChecker;
import strew.internal.placement.Request;
import strew.internal.repair.RepairContext;
import strew.internal.repair.Repairer;

/**
 * Forwards each placement call to Rust, and lets no fault reach the NameNode.
 *
 * <p>It is in Hadoop's package because part of a policy's contract is package-private, and it
 * extends the default policy because the Balancer refuses to run otherwise.
 *
 * <p>It declares each call in every form that a supported release has. The older forms pass null
 * for the parameters that came later.
 */
public abstract class StrewPolicy extends BlockPlacementPolicyDefault
    implements RepairContext.Holder {
  private final int shape;

  /** Answers after a fault. It is a second object, as inherited methods would call Strew again. */
  private final BlockPlacementPolicyDefault stock;

  private HadoopConfig keys;
  private Chooser chooser;
  private Checker checker;
  private MoveChecker moves;

  /** Null unless this is one of a NameNode's own policies. Other threads ask for it. */
  private volatile RepairContext repair;

  protected StrewPolicy(int shape) {
    this.shape = shape;
    this.stock = StockPolicy.create(shape == Wire.SHAPE_ERASURE_CODED);
  }

  @Override
  public void initialize(
      Configuration conf, FSClusterStats stats, NetworkTopology topology, Host2NodesMap hosts) {
    try {
      HadoopCompat.check(StrewPolicy.class);
      super.initialize(conf, stats, topology, hosts);
      stock.initialize(conf, stats, topology, hosts);
      Mirror mirror = Mirrors.forPolicy(this, conf, stats, topology);
      keys = new HadoopConfig(conf, this);
      chooser = new Chooser(shape, mirror, keys, stats);
      long overdue = heartbeatInterval * tolerateHeartbeatMultiplier;
      checker = new Checker(shape, mirror, overdue, stats == null ? null : topology);
      moves = new MoveChecker(shape, mirror);
      if (stats != null) {
        repair = new RepairContext(conf, shape, mirror, checker, keys, stats);
        Repairer.start(stats, repair);
        AdminEndpoint.serve(conf, stats);
      }
    } catch (SetupException e) {
      // This method declares no exception, but only a checked one is safe to throw.
      throw Internals.undeclared(e);
    } catch (RuntimeException | LinkageError e) {
      throw Internals.undeclared(new SetupException("Strew cannot start: " + e, e));
    }
  }

  @Override
  public DatanodeStorageInfo[] chooseTarget(
      String path,
      int count,
      Node writer,
      List<DatanodeStorageInfo> chosen,
      boolean returnChosen,
      Set<Node> excluded,
      long size,
      BlockStoragePolicy policy,
      EnumSet<AddBlockFlag> flags) {
    return chooseTarget(
        path, count, writer, chosen, returnChosen, excluded, size, policy, flags, null);
  }

  @Override
  public DatanodeStorageInfo[] chooseTarget(
      String path,
      int count,
      Node writer,
      List<DatanodeStorageInfo> chosen,
      boolean returnChosen,
      Set<Node> excluded,
      long size,
      BlockStoragePolicy policy,
      EnumSet<AddBlockFlag> flags,
      EnumMap<StorageType, Integer> types) {
    try {
      return chooser.choose(
          new Request(count, size, policy)
              .from(writer, flags)
              .joining(chosen, returnChosen)
              .excluding(excluded)
              .onTypes(types));
    } catch (Throwable fault) {
      return askStock(
          fault,
          it ->
              StockPolicy.chooseTarget(
                  it,
                  false,
                  path,
                  count,
                  writer,
                  chosen,
                  returnChosen,
                  excluded,
                  size,
                  policy,
                  flags,
                  types),
          returnChosen && chosen != null
              ? chosen.toArray(DatanodeStorageInfo.EMPTY_ARRAY)
              : DatanodeStorageInfo.EMPTY_ARRAY);
    }
  }

  @Override
  DatanodeStorageInfo[] chooseTarget(
      String path,
      int count,
      Node writer,
      Set<Node> excluded,
      long size,
      List<DatanodeDescriptor> favored,
      BlockStoragePolicy policy,
      EnumSet<AddBlockFlag> flags) {
    try {
      return chooser.choose(
          new Request(count, size, policy)
              .from(writer, flags)
              .excluding(excluded)
              .favoring(favored));
    } catch (Throwable fault) {
      return askStock(
          fault,
          it ->
              StockPolicy.chooseTarget(
                  it, true, path, count, writer, excluded, size, favored, policy, flags),
          DatanodeStorageInfo.EMPTY_ARRAY);
    }
  }

  @Override
  public BlockPlacementStatus verifyBlockPlacement(DatanodeInfo[] holders, int expected) {
    try {
      return checker.verify(holders == null ? new DatanodeInfo[0] : holders, expected);
    } catch (Throwable fault) {
      return askStock(fault, it -> it.verifyBlockPlacement(holders, expected), Checker.SAFE);
    }
  }

  @Override
  public List<DatanodeStorageInfo> chooseReplicasToDelete(
      Collection<DatanodeStorageInfo> replicas,
      Collection<DatanodeStorageInfo> candidates,
      int expected,
      List<StorageType> excess,
      DatanodeDescriptor added,
      DatanodeDescriptor hint) {
    try {
      return checker.trim(replicas, candidates, expected, excess, added, hint);
    } catch (Throwable fault) {
      Fallbacks.report("nothing is deleted", fault);
      return new ArrayList<>();
    }
  }

  @Override
  public boolean isMovable(
      Collection<DatanodeInfo> holders, DatanodeInfo source, DatanodeInfo target) {
    try {
      return moves.isMovable(holders, source, target);
    } catch (Throwable fault) {
      Fallbacks.report("the move is refused", fault);
      return false;
    }
  }

  /** Hadoop 2.7's form. */
  public DatanodeStorageInfo[] chooseTarget(
      String path,
      int count,
      Node writer,
      List<DatanodeStorageInfo> chosen,
      boolean returnChosen,
      Set<Node> excluded,
      long size,
      BlockStoragePolicy policy) {
    return chooseTarget(
        path, count, writer, chosen, returnChosen, excluded, size, policy, null, null);
  }

  /** Hadoop 2.7's form. */
  DatanodeStorageInfo[] chooseTarget(
      String path,
      int count,
      Node writer,
      Set<Node> excluded,
      long size,
      List<DatanodeDescriptor> favored,
      BlockStoragePolicy policy) {
    return chooseTarget(path, count, writer, excluded, size, favored, policy, null);
  }

  /** Hadoop 2's form, in which every replica is a candidate. */
  public List<DatanodeStorageInfo> chooseReplicasToDelete(
      Collection<DatanodeStorageInfo> replicas,
      int expected,
      List<StorageType> excess,
      DatanodeDescriptor added,
      DatanodeDescriptor hint) {
    return chooseReplicasToDelete(replicas, replicas, expected, excess, added, hint);
  }

  @Override
  public RepairContext repairContext() {
    return repair;
  }

  @Override
  void setPreferLocalNode(boolean prefer) {
    super.setPreferLocalNode(prefer);
    stock.setPreferLocalNode(prefer);
    keys.setPreferLocalNode(prefer);
  }

  private <T> T askStock(
      Throwable fault, Function<BlockPlacementPolicyDefault, T> call, T ifThatFails) {
    try {
      StockPolicy.copySettings(this, stock);
      return call.apply(stock);
    } catch (Throwable second) {
      if (second != fault) {
        fault.addSuppressed(second);
      }
      return ifThatFails;
    } finally {
      Fallbacks.report("the stock policy answers", fault);
    }
  }
}
