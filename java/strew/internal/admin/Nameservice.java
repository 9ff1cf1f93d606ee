package strew.internal.admin;

import static org.apache.hadoop.hdfs.DFSConfigKeys.DFS_HA_NAMENODES_KEY_PREFIX;
import static org.apache.hadoop.hdfs.DFSConfigKeys.DFS_INTERNAL_NAMESERVICES_KEY;
import static org.apache.hadoop.hdfs.DFSConfigKeys.DFS_NAMENODE_KERBEROS_PRINCIPAL_KEY;
import static org.apache.hadoop.hdfs.DFSConfigKeys.DFS_NAMENODE_RPC_ADDRESS_KEY;
import static org.apache.hadoop.hdfs.DFSConfigKeys.DFS_NAMESERVICES;

import java.net.URI;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;

/** The NameNodes of one nameservice, as the site files name them. */
final class Nameservice {
  private final Configuration conf;

  /** Empty where the site files name no nameservice. */
  private final String name;

  /** The cluster's other nameservices. */
  private final List<String> others;

  /** Each NameNode's id by its address. The id is empty without HA. */
  private final Map<String, String> ids = new LinkedHashMap<>();

  /**
   * @param wanted empty for the only one
   * @throws IllegalArgumentException with the fix, if the site files do not say where it is
   */
  Nameservice(Configuration conf, String wanted) {
    this.conf = conf;
    List<String> all = list(DFS_NAMESERVICES);
    List<String> internal = list(DFS_INTERNAL_NAMESERVICES_KEY);
    others = new ArrayList<>(internal.isEmpty() ? all : internal);
    // To answer for the default one would let a host stop that another nameservice depends on.
    if (wanted.isEmpty() && others.size() > 1) {
      throw new IllegalArgumentException(
          "the site files have several nameservices; add --nameservice with one of " + others);
    } else if (!wanted.isEmpty() && !all.contains(wanted)) {
      throw new IllegalArgumentException(
          "the site files have no nameservice \"" + wanted + "\"; dfs.nameservices is " + all);
    }
    name = wanted.isEmpty() && !others.isEmpty() ? others.get(0) : wanted;
    others.remove(name);
    List<String> members = list(DFS_HA_NAMENODES_KEY_PREFIX + "." + name);
    for (String id : members.isEmpty() ? Collections.singletonList("") : members) {
      ids.put(address(id), id);
    }
  }

  /** The other nameservices, and then each NameNode's name and address, with tabs between. */
  String describe() {
    StringBuilder text = new StringBuilder(String.join(", ", others));
    ids.forEach(
        (address, id) ->
            text.append('\t').append(id.isEmpty() ? address : id).append('\t').append(address));
    return text.toString();
  }

  /** The Kerberos principal of the NameNode at this address. */
  String principalAt(String address) {
    return value(DFS_NAMENODE_KERBEROS_PRINCIPAL_KEY, ids.getOrDefault(address, ""));
  }

  private String address(String id) {
    String address = value(DFS_NAMENODE_RPC_ADDRESS_KEY, id);
    if (!address.isEmpty() && !address.startsWith("0.0.0.0")) {
      return address;
    }
    URI uri = FileSystem.getDefaultUri(conf);
    if (id.isEmpty() && "hdfs".equalsIgnoreCase(uri.getScheme()) && uri.getAuthority() != null) {
      return uri.getAuthority();
    }
    throw new IllegalArgumentException(
        id.isEmpty()
            ? "the site files name no NameNode, as fs.defaultFS is "
                + uri
                + "; set HADOOP_CONF_DIR to the cluster's configuration"
            : "the site files lack " + String.join(".", DFS_NAMENODE_RPC_ADDRESS_KEY, name, id));
  }

  /** A key's value for one NameNode, else for the nameservice, else for all. */
  private String value(String key, String id) {
    String shared = conf.getTrimmed(key + "." + name, conf.getTrimmed(key, ""));
    return conf.getTrimmed(key + "." + name + "." + id, shared);
  }

  private List<String> list(String key) {
    return Arrays.asList(conf.getTrimmedStrings(key));
  }
}
