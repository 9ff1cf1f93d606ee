package strew.benchmark;

import static java.util.Comparator.comparingDouble;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.protocol.BlockType;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockPlacementPolicy;
import org.apache.hadoop.hdfs.server.blockmanagement.PolicyAccess;
import strew.internal.metrics.Counter;
import strew.support.PaperCluster;
import strew.support.Policy;
import strew.support.Setup;

/**
 * Times Strew beside stock on awkward clusters, and prints the ten worst ratios.
 *
 * <p>With no arguments it takes the clusters that are known to be hard, and a few from seeds.
 * Arguments narrow the run: names of clusters, {@code seed=7} or {@code seed=7-12}, names of {@link
 * Call}, and a number of nodes.
 */
public final class Awkward {
  private static final List<Call> CALLS =
      Arrays.asList(
          Call.WRITE,
          Call.COLD,
          Call.HOST_AWARE,
          Call.GROUP,
          Call.REPAIR,
          Call.VERIFY,
          Call.VERIFY_FAILING,
          Call.TRIM,
          Call.TRIM_MOVED,
          Call.MOVE);
  private static final int DEFAULT_SEEDS = 4;

  /** Few inputs, so that preparing them stays quick where stock or Strew is slow. */
  private static final int INPUTS = 1 << 11;

  private static final int ROUNDS = 5;
  private static final long ROUND_NANOS = 20_000_000;
  private static final long SLOW_NANOS = 5_000;

  /** A new kind of trouble takes calls down new paths, which the JVM has to compile. */
  private static final long WARM_UP_NANOS = 250_000_000;

  /** Keeps the compiler from dropping a call. */
  private static Object result;

  private final List<Line> lines = new ArrayList<>();

  /** The time of the first call on a new mirror, which has none of its tables yet. */
  private final Map<String, Double> firstCalls = new LinkedHashMap<>();

  private Awkward() {}

  /** Runs the benchmark. */
  public static void main(String[] args) throws IOException {
    int nodes =
        Arrays.stream(args)
            .filter(a -> a.matches("\\d+"))
            .mapToInt(Integer::parseInt)
            .max()
            .orElse(5000);
    Map<String, AwkwardCluster> known = new LinkedHashMap<>();
    AwkwardCluster.known(nodes).forEach(cluster -> known.put(cluster.name(), cluster));
    List<AwkwardCluster> clusters = new ArrayList<>();
    List<Call> calls = new ArrayList<>();
    for (String arg : args) {
      if (known.containsKey(arg)) {
        clusters.add(known.get(arg));
      } else if (arg.matches("seed=\\d+(-\\d+)?")) {
        String[] ends = arg.substring("seed=".length()).split("-");
        addSeeds(clusters, nodes, Long.parseLong(ends[0]), Long.parseLong(ends[ends.length - 1]));
      } else if (CALLS.stream().anyMatch(call -> call.name().equals(arg))) {
        calls.add(Call.valueOf(arg));
      } else if (!arg.matches("\\d+")) {
        throw new IllegalArgumentException(
            "Give a number of nodes, seed=N, seed=N-M, or names from " + known.keySet() + CALLS);
      }
    }
    if (clusters.isEmpty()) {
      clusters.addAll(known.values());
      addSeeds(clusters, nodes, 1, DEFAULT_SEEDS);
    }

    Awkward run = new Awkward();
    for (AwkwardCluster cluster : clusters) {
      run.measure(cluster, calls.isEmpty() ? CALLS : calls);
    }
    if (Counter.FALLBACKS.value() > 0) {
      throw new IllegalStateException("Some calls fell back to stock, so the figures are void.");
    }
    System.out.printf(Locale.ROOT, "%nThe ten worst ratios at %,d nodes%n%s%n", nodes, Line.HEADER);
    run.lines.stream().sorted(comparingDouble(Line::ratio)).limit(10).forEach(System.out::println);
    Map.Entry<String, Double> slowest =
        Collections.max(run.firstCalls.entrySet(), Map.Entry.comparingByValue());
    System.out.printf(
        Locale.ROOT,
        "%nThe slowest first call on a new mirror: %s, %,.0f ns%n",
        slowest.getKey(),
        slowest.getValue());
  }

  private static void addSeeds(List<AwkwardCluster> clusters, int nodes, long first, long last) {
    for (long seed = first; seed <= last; seed++) {
      clusters.add(AwkwardCluster.random(nodes, seed));
    }
  }

  private void measure(AwkwardCluster awkward, List<Call> calls) throws IOException {
    System.out.printf("%n%s%n%s%n", awkward, Line.HEADER);
    // The timer keeps looking over the last cluster's mirrors until they are collected.
    System.gc();
    try (PaperCluster cluster = awkward.start()) {
      Inputs inputs = new Inputs(cluster, INPUTS);
      // The blocks are written first, by Strew, and so are safe when the trouble starts.
      Map<Call, List<IntFunction<Object>>> prepared = new LinkedHashMap<>();
      Map<Call, Function<BlockPlacementPolicy, IntFunction<Object>>> makers = new LinkedHashMap<>();
      for (Call call : calls) {
        if (awkward.gets(call)) {
          BlockPlacementPolicy strew = strew(awkward, cluster, call);
          BlockPlacementPolicy stock =
              call.isStriped() ? cluster.stripedPolicy() : cluster.policy();
          Function<BlockPlacementPolicy, IntFunction<Object>> with = call.prepare(inputs, strew);
          prepared.put(call, Arrays.asList(with.apply(stock), with.apply(strew)));
          makers.put(call, with);
        }
      }
      awkward.afflict(cluster);
      prepared.forEach((call, sides) -> measure(awkward, cluster, call, sides));
      makers.forEach(
          (call, with) -> {
            String what = awkward.name() + ", " + call.title;
            firstCalls.put(what, timeFirst(() -> with.apply(strew(awkward, cluster, call))));
          });
    }
  }

  /** The two sides take turns, so that a busy moment of the machine falls on both. */
  private void measure(
      AwkwardCluster awkward, PaperCluster cluster, Call call, List<IntFunction<Object>> sides) {
    double[][] nanos = new double[2][ROUNDS];
    for (int side = 0; side < 2; side++) {
      Arrays.fill(nanos[side], time(sides.get(side), WARM_UP_NANOS));
    }
    for (int round = 0; round < ROUNDS; round++) {
      for (int side = 0; side < 2; side++) {
        // Where stock takes longer than a round for one call, its warm-up says enough.
        if (nanos[side][round] < ROUND_NANOS) {
          awkward.change(cluster);
          nanos[side][round] = time(sides.get(side), ROUND_NANOS);
        }
      }
    }
    Line line = new Line(awkward.name(), call, median(nanos[0]), median(nanos[1]));
    lines.add(line);
    System.out.println(line);
  }

  private static BlockPlacementPolicy strew(
      AwkwardCluster awkward, PaperCluster cluster, Call call) {
    Configuration conf = cluster.conf();
    Policy policy = call == Call.HOST_AWARE ? Policy.HOST_AWARE : Policy.RACK_AWARE;
    conf.set(Setup.REPLICATED_KEY, policy.className());
    conf.set(Setup.STRIPED_KEY, Policy.ERASURE_CODED);
    conf.set("strew.host-map.file", cluster.hostMap().toString());
    conf.set("strew.topology.levels", awkward.levels());
    conf.set("strew.balance", awkward.balance());
    return PolicyAccess.asNameNode(conf, cluster.datanodeManager())
        .getPolicy(call.isStriped() ? BlockType.STRIPED : BlockType.CONTIGUOUS);
  }

  /**
   * The mean time of a call. Batches double, so that reading the clock costs a fast call nothing.
   */
  private static double time(IntFunction<Object> call, long nanos) {
    long start = System.nanoTime();
    long elapsed = 0;
    int done = 0;
    int batch = 1;
    while (elapsed < nanos) {
      for (int end = done + batch; done < end; done++) {
        result = call.apply((done + (int) start) & (INPUTS - 1));
      }
      elapsed = System.nanoTime() - start;
      batch = elapsed / done > SLOW_NANOS ? 1 : Math.min(2 * batch, 256);
    }
    return (double) elapsed / done;
  }

  private static double timeFirst(Supplier<IntFunction<Object>> onNewMirror) {
    double[] nanos = new double[3];
    for (int i = 0; i < nanos.length; i++) {
      IntFunction<Object> call = onNewMirror.get();
      long start = System.nanoTime();
      result = call.apply(i);
      nanos[i] = System.nanoTime() - start;
    }
    return median(nanos);
  }

  private static double median(double[] values) {
    return Arrays.stream(values).sorted().toArray()[values.length / 2];
  }

  /** One call on one cluster. */
  private static final class Line {
    static final String HEADER =
        "| Cluster | Call | Stock, ns | Strew, ns | Ratio |\n|---|---|--:|--:|--:|";

    final String cluster;
    final Call call;
    final double stock;
    final double strew;

    Line(String cluster, Call call, double stock, double strew) {
      this.cluster = cluster;
      this.call = call;
      this.stock = stock;
      this.strew = strew;
    }

    double ratio() {
      return stock / strew;
    }

    @Override
    public String toString() {
      String format = "| %-12s | %-28s | %,11.0f | %,9.0f | %,7.2f |";
      return String.format(Locale.ROOT, format, cluster, call.title, stock, strew, ratio());
    }
  }
}
