package strew.benchmark;

import java.util.Locale;

/** One call on one cluster, under stock and under Strew. */
final class Row {
  static final String HEADER =
      "| Cluster | Nodes | Call | Stock, ns | Strew, ns | Ratio | Goal | Stock, bytes | Strew,"
          + " bytes |\n"
          + "|---|--:|---|--:|--:|--:|--:|--:|--:|";

  final Scene scene;
  final int nodes;
  final Call call;

  /** Null where one call would take minutes. */
  final Timing.Result stock;

  final Timing.Result strew;

  Row(Scene scene, int nodes, Call call, Timing.Result stock, Timing.Result strew) {
    this.scene = scene;
    this.nodes = nodes;
    this.call = call;
    this.stock = stock;
    this.strew = strew;
  }

  String ratio() {
    if (stock == null) {
      return "";
    }
    double ratio = stock.nanos / strew.nanos;
    return String.format(Locale.ROOT, ratio < 100 ? "%.1f" : "%,.0f", ratio);
  }

  @Override
  public String toString() {
    return String.format(
        Locale.ROOT,
        "| %-15s | %,6d | %-26s | %9s | %,7.0f | %6s | %6.1f | %7s | %,5.0f |",
        scene,
        nodes,
        call.title,
        stock == null ? "" : String.format(Locale.ROOT, "%,.0f", stock.nanos),
        strew.nanos,
        ratio(),
        call == Call.HOST_AWARE && scene != Scene.NODE_GROUPS ? Call.WRITE.goal : call.goal,
        stock == null ? "" : String.format(Locale.ROOT, "%,.0f", stock.bytes),
        strew.bytes);
  }
}
