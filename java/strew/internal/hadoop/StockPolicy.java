package strew.internal.hadoop;

import static strew.internal.hadoop.Internals.MANAGEMENT;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockPlacementPolicy;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockPlacementPolicyDefault;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeStorageInfo;
import org.apache.hadoop.util.ReflectionUtils;

/** Makes and calls Hadoop's own policies, which answer a call that fails in Strew. */
public final class StockPolicy {
  private StockPolicy() {}

  /** The policy that Hadoop would use for this kind of block, not yet initialized. */
  public static BlockPlacementPolicyDefault create(boolean erasureCoded) {
    Class<?> type =
        Internals.type(MANAGEMENT + "BlockPlacementPolicyRackFaultTolerant")
            .filter(found -> erasureCoded)
            .orElse(BlockPlacementPolicyDefault.class);
    return (BlockPlacementPolicyDefault) ReflectionUtils.newInstance(type, null);
  }

  /** Copies the settings that the NameNode changes on a running policy. */
  public static void copySettings(
      BlockPlacementPolicyDefault from, BlockPlacementPolicyDefault to) {
    if (HadoopCompat.HAS_SLOW_NODES) {
      to.setExcludeSlowNodesEnabled(from.getExcludeSlowNodesEnabled());
    }
    if (HadoopCompat.HAS_MIN_BLOCKS) {
      to.setMinBlocksForWrite(from.getMinBlocksForWrite());
    }
  }

  /**
   * Calls the running release's longest {@code chooseTarget} of one kind. Each release has added
   * parameters at the end only, so it is given as many of the arguments as it takes.
   *
   * @param forNewBlock whether to call the package-private kind, which takes favored nodes
   */
  public static DatanodeStorageInfo[] chooseTarget(
      BlockPlacementPolicy stock, boolean forNewBlock, Object... arguments) {
    Method method =
        Arrays.stream(BlockPlacementPolicy.class.getDeclaredMethods())
            .filter(it -> it.getName().equals("chooseTarget"))
            .filter(it -> (it.getParameterTypes()[4] == long.class) == forNewBlock)
            .max((a, b) -> a.getParameterCount() - b.getParameterCount())
            .get();
    method.setAccessible(true);
    try {
      return (DatanodeStorageInfo[])
          method.invoke(stock, Arrays.copyOf(arguments, method.getParameterCount()));
    } catch (InvocationTargetException e) {
      throw Internals.undeclared(e.getCause());
    } catch (IllegalAccessException e) {
      throw new IllegalStateException(e);
    }
  }
}
