package strew.install;

import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import org.apache.hadoop.net.StandardSocketFactory;

/**
 * Lets a DataNode call the NameNode from a loopback address of its own, as if from another machine.
 * Otherwise every DataNode would be 127.0.0.1 to the rack script.
 */
public final class OwnAddressSocketFactory extends StandardSocketFactory {
  static final String ADDRESS_PROPERTY = "own.address";

  @Override
  public Socket createSocket() throws IOException {
    Socket socket = super.createSocket();
    socket.bind(new InetSocketAddress(System.getProperty(ADDRESS_PROPERTY), 0));
    return socket;
  }
}
