package strew.support;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import org.apache.hadoop.util.Tool;

/** Runs Hadoop's command-line tools in this JVM. */
public final class Tools {
  private Tools() {}

  /** Runs the tool and returns what it printed. Throws that text if its exit code is not 0. */
  public static synchronized String succeed(Tool tool, String... args) throws IOException {
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    PrintStream before = System.out;
    System.setOut(new PrintStream(output, true, "UTF-8"));
    int code;
    try {
      code = tool.run(args);
    } catch (Exception e) {
      throw new IOException(output.toString("UTF-8"), e);
    } finally {
      System.setOut(before);
    }
    if (code != 0) {
      throw new IOException(
          tool.getClass().getName() + " exited with " + code + ":\n" + output.toString("UTF-8"));
    }
    return output.toString("UTF-8");
  }
}
