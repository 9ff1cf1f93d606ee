package strew.internal.hadoop;

import java.io.IOException;
import java.net.InetSocketAddress;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.CommonConfigurationKeys;
import org.apache.hadoop.ipc.RPC;
import org.apache.hadoop.ipc.protocolPB.GenericRefreshProtocolClientSideTranslatorPB;
import org.apache.hadoop.ipc.protocolPB.GenericRefreshProtocolPB;
import org.apache.hadoop.net.NetUtils;
import org.apache.hadoop.security.UserGroupInformation;

/** The client's side of Hadoop's generic refresh call, which {@code dfsadmin -refresh} makes. */
public final class RefreshCall {
  private static final int DEFAULT_PORT = 8020;

  /** No call waits for its work, so this is long enough for a NameNode's worst pause. */
  private static final int TIMEOUT_MILLIS = 60_000;

  private RefreshCall() {}

  /** Calls the handler of this name, and returns its message. */
  public static String send(
      Configuration site, String address, String principal, String handler, String[] arguments)
      throws IOException {
    Configuration conf = new Configuration(site);
    conf.set(CommonConfigurationKeys.HADOOP_SECURITY_SERVICE_USER_NAME_KEY, principal);
    // By default a NameNode whose machine is off would hold up the answer for 15 minutes.
    conf.setInt(CommonConfigurationKeys.IPC_CLIENT_CONNECT_MAX_RETRIES_KEY, 0);
    conf.setInt(CommonConfigurationKeys.IPC_CLIENT_CONNECT_MAX_RETRIES_ON_SOCKET_TIMEOUTS_KEY, 0);
    Class<GenericRefreshProtocolPB> protocol = GenericRefreshProtocolPB.class;
    // A release that has the second engine uses it for this protocol.
    Class<?> engine =
        Internals.type("ipc.ProtobufRpcEngine2")
            .orElseGet(() -> Internals.type("ipc.ProtobufRpcEngine").get());
    RPC.setProtocolEngine(conf, protocol, engine);
    InetSocketAddress target = NetUtils.createSocketAddr(address, DEFAULT_PORT);
    GenericRefreshProtocolPB proxy =
        RPC.getProxy(
            protocol,
            RPC.getProtocolVersion(protocol),
            target,
            UserGroupInformation.getCurrentUser(),
            conf,
            NetUtils.getDefaultSocketFactory(conf),
            TIMEOUT_MILLIS);
    try (GenericRefreshProtocolClientSideTranslatorPB client =
        new GenericRefreshProtocolClientSideTranslatorPB(proxy)) {
      return client.refresh(handler, arguments).iterator().next().getMessage();
    }
  }
}
