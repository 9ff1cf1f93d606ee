package strew.benchmark;

import static strew.benchmark.Inputs.holders;
import static strew.benchmark.Inputs.write;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.apache.hadoop.fs.StorageType;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockPlacementPolicy;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeStorageInfo;
import org.apache.hadoop.net.Node;
import strew.support.Request;

/** A call that the NameNode or the Balancer makes, and how many times faster Strew aims to be. */
enum Call {
  WRITE("New block, DataNode writer", 15),
  OUTSIDE("New block, outside writer", 15),
  FAVORED("New block, favored node", 15),
  ONE_SSD("New block, ONE_SSD", 15),
  COLD("New block, COLD", 1),
  HOST_AWARE("New block, host-aware", 20),
  TEN("New block of 10 replicas", 20),
  GROUP("New RS-6-3 group", 40),
  REPAIR("Repair of one replica", 7),
  TRIM("Trim, 4 replicas to 3", 2),
  TRIM_MOVED("Trim after the Mover's copy", 1),
  MOVE("isMovable", 2),
  VERIFY("Verify, 3 replicas", 1.2),
  VERIFY_FAILING("Verify, a failing block", 1),
  VERIFY_GROUP("Verify, 9 pieces", 1.2),
  MOSTLY_FULL("90% of the nodes full", 50),
  ALL_FULL("No node has room", 1000);

  final String title;
  final double goal;

  Call(String title, double goal) {
    this.title = title;
    this.goal = goal;
  }

  boolean isStriped() {
    return this == GROUP || this == VERIFY_GROUP;
  }

  /** Prepares the inputs. The result makes, for any policy, the call with each input's number. */
  Function<BlockPlacementPolicy, IntFunction<Object>> prepare(
      Inputs in, BlockPlacementPolicy writer) {
    switch (this) {
      case OUTSIDE:
        return policy -> i -> write(policy, 3, in.clients[i], null, in.hot);
      case FAVORED:
        return policy -> i -> write(policy, 3, in.writers[i], in.favored.get(i), in.hot);
      case ONE_SSD:
        return policy -> i -> write(policy, 3, in.writers[i], null, in.oneSsd);
      case COLD:
        return policy -> i -> write(policy, 3, in.writers[i], null, in.cold);
      case TEN:
        return policy -> i -> write(policy, 10, in.writers[i], null, in.hot);
      case GROUP:
        return policy -> i -> write(policy, 9, in.writers[i], null, in.hot);
      case REPAIR:
        List<List<DatanodeStorageInfo>> pairs = in.blocks(writer, 2);
        return policy -> i -> repair(policy, pairs.get(i), in);
      case TRIM:
        List<List<DatanodeStorageInfo>> fours = in.blocks(writer, 4);
        return policy -> i -> trim(policy, fours.get(i), null);
      case TRIM_MOVED:
        List<List<DatanodeStorageInfo>> moved = in.archivedBlocks(writer);
        return policy -> i -> trim(policy, moved.get(i), moved.get(i).get(0));
      case MOVE:
        DatanodeInfo[][] moves = holders(in.blocks(writer, 4));
        return policy ->
            i -> policy.isMovable(Arrays.asList(moves[i]), moves[i][i % 3], moves[i][3]);
      case VERIFY:
      case VERIFY_FAILING:
      case VERIFY_GROUP:
        int size = isStriped() ? 9 : 3;
        DatanodeInfo[][] blocks =
            holders(this == VERIFY_FAILING ? in.crowdedBlocks() : in.blocks(writer, size));
        return policy ->
            i -> policy.verifyBlockPlacement(blocks[i], size).isPlacementPolicySatisfied();
      default:
        return policy -> i -> write(policy, 3, in.writers[i], null, in.hot);
    }
  }

  // Stock changes the set and the list that it is given, so both sides pay for new ones.

  private static Object repair(
      BlockPlacementPolicy policy, List<DatanodeStorageInfo> block, Inputs in) {
    Node source = block.get(0).getDatanodeDescriptor();
    Set<Node> excluded = new HashSet<>();
    excluded.add(source);
    excluded.add(block.get(1).getDatanodeDescriptor());
    return policy.chooseTarget(
        "/file", 1, source, block, false, excluded, Request.BLOCK_SIZE, in.hot, null);
  }

  private static Object trim(
      BlockPlacementPolicy policy, List<DatanodeStorageInfo> block, DatanodeStorageInfo hint) {
    List<StorageType> excess = new ArrayList<>(1);
    excess.add(StorageType.DISK);
    return policy.chooseReplicasToDelete(
        block,
        block,
        3,
        excess,
        block.get(block.size() - 1).getDatanodeDescriptor(),
        hint == null ? null : hint.getDatanodeDescriptor());
  }
}
