package strew.benchmark;

import static java.util.stream.Collectors.toList;

import java.io.IOException;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockPlacementPolicy;
import org.openjdk.jmh.runner.RunnerException;
import strew.internal.metrics.Counter;
import strew.support.PaperCluster;
import strew.support.Vm;

/**
 * Prints each call's time under stock and under Strew. Arguments narrow the run: any names of
 * {@link Scene} and {@link Call}, and any numbers of nodes.
 */
public final class Ratios {
  private static final List<Integer> SIZES = Arrays.asList(10, 100, 1000, 5000, 20_000);

  /** The calls that are timed on every kind of cluster. */
  private static final Set<Call> EVERYWHERE =
      EnumSet.of(Call.WRITE, Call.HOST_AWARE, Call.GROUP, Call.REPAIR, Call.VERIFY);

  private final Scene scene;
  private final PaperCluster cluster;
  private final Inputs inputs;

  private Ratios(Scene scene, PaperCluster cluster) {
    this.scene = scene;
    this.cluster = cluster;
    this.inputs = new Inputs(cluster);
  }

  /** Runs the benchmark. */
  public static void main(String[] args) throws IOException, RunnerException {
    List<String> words = Arrays.asList(args);
    List<Integer> sizes =
        words.stream().filter(word -> word.matches("\\d+")).map(Integer::valueOf).collect(toList());
    List<Scene> scenes = named(Scene.values(), words);
    List<Call> calls = named(Call.values(), words);
    if (sizes.size() + scenes.size() + calls.size() != words.size()) {
      throw new IllegalArgumentException(
          "Give only numbers of nodes, and names from "
              + Arrays.toString(Scene.values())
              + " and "
              + Arrays.toString(Call.values()));
    }

    List<Row> rows = new ArrayList<>();
    System.out.println(Row.HEADER);
    for (Scene scene : scenes.isEmpty() ? Arrays.asList(Scene.values()) : scenes) {
      boolean main = scene == Scene.PLAIN || scene == Scene.NODE_GROUPS;
      for (int nodes : !sizes.isEmpty() ? sizes : main ? SIZES : Arrays.asList(100, 1000)) {
        try (PaperCluster cluster = scene.start(nodes)) {
          Ratios ratios = new Ratios(scene, cluster);
          for (Call call : calls.isEmpty() ? usualCalls(scene) : calls) {
            rows.add(ratios.measure(call));
          }
        }
      }
    }
    if (Counter.FALLBACKS.value() > 0) {
      throw new IllegalStateException("Some calls fell back to stock, so the figures are void.");
    }
    Plot.write(rows, Paths.get("time.svg"));
  }

  private static <T> List<T> named(T[] all, List<String> words) {
    return Stream.of(all).filter(each -> words.contains(each.toString())).collect(toList());
  }

  private static Set<Call> usualCalls(Scene scene) {
    if (scene == Scene.PLAIN) {
      return EnumSet.complementOf(
          EnumSet.of(Call.COLD, Call.HOST_AWARE, Call.TRIM_MOVED, Call.VERIFY_FAILING));
    }
    return scene == Scene.NODE_GROUPS ? EnumSet.of(Call.HOST_AWARE) : EVERYWHERE;
  }

  private Row measure(Call call) throws RunnerException {
    int nodes = cluster.layout().size();
    if (call == Call.MOSTLY_FULL || call == Call.ALL_FULL) {
      fill(call == Call.ALL_FULL ? nodes : nodes * 9 / 10);
    }
    BlockPlacementPolicy stock = call.isStriped() ? cluster.stripedPolicy() : cluster.policy();
    BlockPlacementPolicy strew = scene.strew(cluster, call);
    Function<BlockPlacementPolicy, IntFunction<Object>> calls = call.prepare(inputs, strew);
    boolean hopeless = call == Call.ALL_FULL;
    Row row =
        new Row(
            scene,
            nodes,
            call,
            hopeless && nodes > 5000
                ? null
                : Timing.of(calls.apply(stock), 1, hopeless && nodes > 1000),
            Timing.of(calls.apply(strew), 1, false));
    System.out.println(row);
    if (scene == Scene.PLAIN && call == Call.WRITE && nodes == 1000) {
      System.out.printf(
          Locale.ROOT,
          "| | | Two threads make %.2fx the calls of one; stock, %.2fx |%n",
          2 * row.strew.nanos / Timing.of(calls.apply(strew), 2, false).nanos,
          2 * row.stock.nanos / Timing.of(calls.apply(stock), 2, false).nanos);
    }
    return row;
  }

  private void fill(int nodes) {
    List<Vm> vms = new ArrayList<>(cluster.layout());
    Collections.shuffle(vms, new Random(1));
    vms.subList(0, nodes).forEach(vm -> cluster.heartbeat(vm.free(0)));
  }
}
