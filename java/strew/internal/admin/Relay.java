package strew.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.util.Arrays;
import javax.security.sasl.SaslException;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.ipc.RemoteException;
import org.apache.hadoop.security.AccessControlException;
import strew.internal.hadoop.RefreshCall;

/**
 * The client's half: carries the command's requests to NameNodes. Each is a line of fields with
 * tabs between them, and gets one line back.
 *
 * <ul>
 *   <li>{@code find NAMESERVICE} lists the NameNodes. The nameservice may be empty.
 *   <li>{@code call ADDRESS ARGUMENT...} passes the arguments to one's {@link AdminEndpoint}.
 * </ul>
 */
public final class Relay {
  /** Tells a reply from what Hadoop's scripts and the JVM print. */
  private static final String MARK = "strew-reply\t";

  private final Configuration conf;
  private Nameservice nameservice;

  public Relay(Configuration conf) {
    this.conf = conf;
  }

  /** Answers each request until the input ends. */
  public void serve(InputStream in, OutputStream out) throws IOException {
    BufferedReader requests = new BufferedReader(new InputStreamReader(in, UTF_8));
    for (String line = requests.readLine(); line != null; line = requests.readLine()) {
      String reply = answer(line.split("\t", -1)).replace('\n', ' ');
      out.write((MARK + reply + "\n").getBytes(UTF_8));
      out.flush();
    }
  }

  private String answer(String[] fields) {
    try {
      if (fields.length == 2 && fields[0].equals("find")) {
        nameservice = new Nameservice(conf, fields[1]);
        return Reply.done(nameservice.describe()).toString();
      } else if (fields.length > 2 && fields[0].equals("call") && nameservice != null) {
        String[] arguments = Arrays.copyOfRange(fields, 2, fields.length);
        return RefreshCall.send(
            conf, fields[1], nameservice.principalAt(fields[1]), AdminEndpoint.NAME, arguments);
      }
      return Reply.refused("strew.Admin serves only the strew command of its version").toString();
    } catch (IllegalArgumentException e) {
      return Reply.refused(e.getMessage()).toString();
    } catch (IOException e) {
      return failure(e).toString();
    }
  }

  private static Reply failure(IOException e) {
    if (String.valueOf(e.getMessage()).contains("does not exist in RefreshRegistry")) {
      return Reply.ABSENT;
    }
    Throwable root = e;
    boolean denied = false;
    for (Throwable cause = e; cause != null; cause = cause.getCause()) {
      root = cause;
      denied |=
          cause instanceof AccessControlException
              || cause instanceof SaslException
              || cause instanceof RemoteException
                  && ((RemoteException) cause).getClassName().contains(".security.");
    }
    String cause = (root.getMessage() == null ? root.toString() : root.getMessage()).split("\n")[0];
    return denied
        ? Reply.refused(
            "the NameNode did not accept this user ("
                + cause
                + "); with Kerberos, run kinit as the HDFS superuser")
        : Reply.unreachable(cause);
  }
}
