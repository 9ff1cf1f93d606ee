package strew.internal.mirror;

import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.DFSConfigKeys;
import strew.internal.bridge.ControlRequest;
import strew.internal.bridge.ControlResponse;
import strew.internal.bridge.Native;
import strew.internal.bridge.Wire;

/** The {@code strew.*} keys and one version of the host map, as Rust has accepted them. */
final class StrewConfig implements AutoCloseable {
  private static final String PREFIX = "strew.";

  /** Names a mirror without nodes, which is open until the first real one is built from it. */
  final long id;

  final boolean byFreeSpace;
  final boolean hasHostMap;

  private final Map<String, String> keys;
  private final int upgradeDomains;

  private StrewConfig(Map<String, String> keys, int upgradeDomains, byte[] hostMap) {
    this.keys = keys;
    this.upgradeDomains = upgradeDomains;
    hasHostMap = hostMap != null;
    ControlRequest message = new ControlRequest().number(upgradeDomains).number(keys.size());
    keys.forEach((key, value) -> message.text(PREFIX + key).text(value));
    message.number(hasHostMap ? 1 : 0);
    ControlResponse answer =
        Native.ask(Wire.CONFIGURE, 0, hasHostMap ? message.bytes(hostMap) : message);
    id = answer.number();
    byFreeSpace = answer.number() != 0;
  }

  /** The keys alone. */
  static StrewConfig of(Configuration conf) {
    int upgradeDomains =
        conf.getInt(
            DFSConfigKeys.DFS_UPGRADE_DOMAIN_FACTOR,
            DFSConfigKeys.DFS_UPGRADE_DOMAIN_FACTOR_DEFAULT);
    return new StrewConfig(conf.getPropsWithPrefix(PREFIX), upgradeDomains, null);
  }

  /** The same keys, with this host map. */
  StrewConfig with(byte[] hostMap) {
    return new StrewConfig(keys, upgradeDomains, hostMap);
  }

  @Override
  public void close() {
    Native.ask(Wire.RETIRE, id, new ControlRequest());
  }
}
