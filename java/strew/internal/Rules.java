package strew.internal;

import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hdfs.DFSConfigKeys;

/** The {@code strew.*} keys and one version of the host map, as Rust has accepted them. */
final class Rules implements AutoCloseable {
  private static final String PREFIX = "strew.";

  /** Names a mirror without nodes, which is open until the first real one is built from it. */
  final long id;

  final boolean byFreeSpace;
  final boolean hasHostMap;

  private final Map<String, String> keys;
  private final int upgradeDomains;

  private Rules(Map<String, String> keys, int upgradeDomains, byte[] hostMap) {
    this.keys = keys;
    this.upgradeDomains = upgradeDomains;
    hasHostMap = hostMap != null;
    Letter letter = new Letter().number(upgradeDomains).number(keys.size());
    keys.forEach((key, value) -> letter.text(PREFIX + key).text(value));
    letter.number(hasHostMap ? 1 : 0);
    Answer answer = Native.ask(Wire.CONFIGURE, 0, hasHostMap ? letter.bytes(hostMap) : letter);
    id = answer.number();
    byFreeSpace = answer.number() != 0;
  }

  /** The keys alone. */
  static Rules of(Configuration conf) {
    int upgradeDomains =
        conf.getInt(
            DFSConfigKeys.DFS_UPGRADE_DOMAIN_FACTOR,
            DFSConfigKeys.DFS_UPGRADE_DOMAIN_FACTOR_DEFAULT);
    return new Rules(conf.getPropsWithPrefix(PREFIX), upgradeDomains, null);
  }

  /** The same keys, with this host map. */
  Rules with(byte[] hostMap) {
    return new Rules(keys, upgradeDomains, hostMap);
  }

  @Override
  public void close() {
    Native.ask(Wire.RETIRE, id, new Letter());
  }
}
