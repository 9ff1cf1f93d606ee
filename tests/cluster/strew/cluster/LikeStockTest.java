package strew.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.io.IOException;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import strew.support.Layout;
import strew.support.PaperCluster;
import strew.support.Placement;
import strew.support.Request;
import strew.support.Setup;
import strew.support.Vm;

/** With uniform weights and no hosts, the rack-aware policy draws as stock Hadoop does. */
@Tag(StrewTest.ENGINE)
class LikeStockTest extends StrewTest {
  private static final int BLOCKS = 8000;

  // The difference of two frequencies over that many blocks has a standard deviation under 0.008.
  private static final double TOLERANCE = 0.045;

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6})
  void rackPatternsAndNodesAreAsFrequentAsUnderStock(int racks) throws IOException {
    Random random = new Random(racks);
    int[] sizes = random.ints(racks, racks < 3 ? 5 : 1, 9).toArray();
    Layout layout = Layout.racks(sizes);
    Vm writer = layout.get(random.nextInt(layout.size()));
    PaperCluster stock = paper(layout, Setup.stock());
    PaperCluster strew = paper(layout, rackAware().set("strew.balance", "uniform"));

    for (int replicas = 1; replicas <= 5; replicas++) {
      String call = replicas + " replicas on racks of " + Arrays.toString(sizes);
      assertAlike(call, stock.replicas(replicas), strew.replicas(replicas));
      assertAlike(
          call + " from " + writer,
          stock.replicas(replicas).writer(writer),
          strew.replicas(replicas).writer(writer));
    }
  }

  private static void assertAlike(String call, Request stock, Request strew) {
    Map<Object, Double> expected = frequencies(stock);
    Map<Object, Double> actual = frequencies(strew);
    Set<Object> outcomes = new HashSet<>(expected.keySet());
    outcomes.addAll(actual.keySet());

    for (Object outcome : outcomes) {
      assertThat(actual.getOrDefault(outcome, 0.0))
          .as("%s: frequency of %s", call, outcome)
          .isCloseTo(expected.getOrDefault(outcome, 0.0), within(TOLERANCE));
    }
  }

  /** The fraction of blocks that have each rack pattern, and that each VM holds. */
  private static Map<Object, Double> frequencies(Request request) {
    Map<Object, Double> frequencies = new HashMap<>();
    for (Placement block : request.write(BLOCKS)) {
      frequencies.merge(block.pattern(Vm::rack), 1.0 / BLOCKS, Double::sum);
      block.forEach(vm -> frequencies.merge(vm, 1.0 / BLOCKS, Double::sum));
    }
    return frequencies;
  }
}
