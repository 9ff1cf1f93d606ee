package strew;

import java.io.IOException;
import org.apache.hadoop.hdfs.HdfsConfiguration;
import strew.internal.admin.Relay;

/**
 * The {@code strew} command runs this as {@code hdfs strew.Admin}, and so reaches the NameNodes
 * with the cluster's own configuration and credentials. It is not meant to be run by hand.
 */
public final class Admin {
  private Admin() {}

  /** Carries requests from standard input until that ends. */
  public static void main(String[] arguments) throws IOException {
    new Relay(new HdfsConfiguration()).serve(System.in, System.out);
  }
}
