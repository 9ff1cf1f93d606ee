package strew.benchmark;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** Draws time against cluster size, both on log scales: stock dashed, Strew solid. */
final class Plot {
  private static final Call[] CALLS = {Call.MOSTLY_FULL, Call.GROUP, Call.WRITE, Call.VERIFY};
  private static final String[] COLORS = {"#b35806", "#7b3294", "#0571b0", "#1b7837"};
  private static final String[] TIMES = {"10 ns", "100 ns", "1 µs", "10 µs", "100 µs", "1 ms"};

  private final List<String> lines = new ArrayList<>();

  private Plot() {}

  static void write(List<Row> rows, Path file) throws IOException {
    Plot plot = new Plot();
    plot.add(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 780 400' font-family='sans-serif'"
            + " font-size='13'>");
    plot.add("<rect width='780' height='400' fill='white'/>");
    plot.axes();
    for (int i = 0; i < CALLS.length; i++) {
      plot.series(rows, i);
    }
    plot.add(
        "<text x='590' y='150'>dashed: stock</text><text x='590' y='170'>solid:"
            + " Strew</text></svg>");
    Files.write(file, plot.lines);
  }

  private void axes() {
    for (int i = 0; i < TIMES.length; i++) {
      double y = y(Math.pow(10, i + 1));
      add("<path d='M70 %.0fH560' stroke='#ddd'/>", y);
      add("<text x='62' y='%.0f' text-anchor='end'>%s</text>", y + 4, TIMES[i]);
    }
    for (int nodes : new int[] {10, 100, 1000, 5000, 20_000}) {
      add("<text x='%.0f' y='372' text-anchor='middle'>%,d</text>", x(nodes), nodes);
    }
    add("<text x='315' y='393' text-anchor='middle'>DataNodes</text>");
  }

  private void series(List<Row> rows, int index) {
    StringBuilder stock = new StringBuilder();
    StringBuilder strew = new StringBuilder();
    for (Row row : rows) {
      if (row.scene == Scene.PLAIN && row.call == CALLS[index]) {
        stock.append(String.format(Locale.ROOT, "%.0f,%.0f ", x(row.nodes), y(row.stock.nanos)));
        strew.append(String.format(Locale.ROOT, "%.0f,%.0f ", x(row.nodes), y(row.strew.nanos)));
      }
    }
    add("<g fill='none' stroke='%s' stroke-width='2'>", COLORS[index]);
    add("<polyline points='%s' stroke-dasharray='6 4'/><polyline points='%s'/></g>", stock, strew);
    add(
        "<text x='590' y='%d' fill='%s'>%s</text>",
        50 + 20 * index, COLORS[index], CALLS[index].title);
  }

  private void add(String format, Object... values) {
    lines.add(String.format(Locale.ROOT, format, values));
  }

  private static double x(int nodes) {
    return 80 + 142 * (Math.log10(nodes) - 1);
  }

  private static double y(double nanos) {
    return 350 - 64 * (Math.log10(nanos) - 1);
  }
}
