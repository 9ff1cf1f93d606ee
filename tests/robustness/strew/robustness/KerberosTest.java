package strew.robustness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.File;
import java.nio.file.Path;
import java.security.PrivilegedExceptionAction;
import org.apache.hadoop.minikdc.MiniKdc;
import org.apache.hadoop.security.UserGroupInformation;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import strew.support.Hosts;
import strew.support.Layout;
import strew.support.PaperCluster;
import strew.support.Policy;
import strew.support.Setup;
import strew.support.StrewCommand;

/** The live commands on a secure NameNode. Security is one setting for a whole JVM. */
class KerberosTest {
  private static final String[] COMMANDS = {"status", "can-stop host0", "waves", "reload"};

  @Test
  void onlyTheSuperuserGetsAnAnswer(@TempDir Path folder) throws Exception {
    MiniKdc kdc = new MiniKdc(MiniKdc.createConf(), folder.toFile());
    kdc.start();
    File keytab = folder.resolve("keytab").toFile();
    kdc.createPrincipal(keytab, "hdfs/localhost", "HTTP/localhost", "plain");
    Setup setup =
        Setup.strew(Policy.RACK_AWARE)
            .hosts(Hosts.MAP)
            .set("hadoop.security.authentication", "kerberos")
            .set("dfs.block.access.token.enable", true)
            .set("dfs.namenode.keytab.file", keytab)
            .set("dfs.namenode.kerberos.principal", "hdfs/localhost@" + kdc.getRealm())
            .set("dfs.web.authentication.kerberos.keytab", keytab)
            .set("dfs.web.authentication.kerberos.principal", "HTTP/localhost@" + kdc.getRealm());
    try (PaperCluster cluster = PaperCluster.start(Layout.of(1, 2, 2), setup)) {
      StrewCommand strew = StrewCommand.on(cluster);
      UserGroupInformation plain =
          UserGroupInformation.loginUserFromKeytabAndReturnUGI("plain", keytab.getPath());
      UserGroupInformation withoutTicket = UserGroupInformation.createRemoteUser("hdfs");
      for (String command : COMMANDS) {
        strew.run(0, command.split(" "));
        assertThat(strew.as(plain).run(2, command.split(" ")))
            .contains("plain", "Superuser privilege is required");
        assertThat(strew.as(withoutTicket).run(2, command.split(" "))).contains("kinit");
      }

      // The command gives up at its first request, so the others are sent with Hadoop's own tool.
      String address = cluster.nameNode().getNameNodeAddressHostPortString();
      for (String request : new String[] {"reload", "check", "ask \"status\"", "poll 1"}) {
        PrivilegedExceptionAction<String> refresh =
            () -> cluster.dfsadmin(("-refresh " + address + " strew " + request).split(" "));
        assertThatThrownBy(() -> plain.doAs(refresh))
            .hasMessageContaining("Superuser privilege is required");
      }
    } finally {
      kdc.stop();
    }
  }
}
