package strew.internal;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.net.Node;

/** Java's half of one immutable mirror: the nodes behind Rust's ids. */
final class Snapshot {
  /** Bounds the memory for clients' places. */
  private static final int MAX_CLIENTS = 1 << 15;

  /** A mirror of this many nodes takes about as long to build as a few RPCs. */
  private static final int QUICK_TO_REBUILD = 256;

  /** Rust's name for its half. */
  final long id;

  final Rules rules;

  /** Null where the nodes are not a topology's. */
  final Census census;

  final long nativeBytes;
  final long unmapped;

  private final Member[] members;

  /** They have no weight until Rust hears of their disks. */
  private final Member[] newcomers;

  private final IdentityHashMap<Node, Member> byIdentity;

  /** Clients and fsck pass copies. */
  private final Map<Node, Member> byEquality;

  private final Map<String, Client> clients = new ConcurrentHashMap<>();

  /** Mirrors nodes under the settings and host map of Rust's mirror {@code base}. */
  private Snapshot(long base, Rules rules, Census census, List<Member> nodes) {
    this.rules = rules;
    this.census = census;
    members = new Member[nodes.size()];
    newcomers = nodes.stream().filter(Member::isNewcomer).toArray(Member[]::new);
    // Sparse, so that most lookups take one step.
    byIdentity = new IdentityHashMap<>(4 * members.length);
    byEquality = new HashMap<>(2 * members.length);
    for (Member member : nodes) {
      byIdentity.put(member.node, member);
      if (member.node.getDatanodeUuid() != null) {
        byEquality.put(member.node, member);
      }
    }
    Answer answer = Native.ask(Wire.BUILD, base, new Letter().nodes(nodes));
    id = answer.number();
    nativeBytes = answer.number();
    unmapped = answer.number();
    for (int i = 0; i < members.length; i++) {
      members[i] = nodes.get((int) answer.number());
      members[i].id = i;
    }
  }

  /** Mirrors a topology under new rules. {@code before} may be null. */
  static Snapshot of(Rules rules, Census census, Snapshot before) {
    return new Snapshot(rules.id, rules, census, read(census.nodes, before));
  }

  /** Mirrors a topology again. */
  Snapshot next(Census now) {
    return new Snapshot(id, rules, now, read(now.nodes, this));
  }

  /** Mirrors just these nodes. */
  Snapshot only(Collection<DatanodeInfo> nodes) {
    return new Snapshot(id, rules, null, read(nodes, null));
  }

  /** Frees Rust's half. Calls that are using it finish first. */
  void retire() {
    Native.ask(Wire.RETIRE, id, new Letter());
  }

  int size() {
    return members.length;
  }

  Member member(int node) {
    return members[node];
  }

  List<Member> members() {
    return Arrays.asList(members);
  }

  /** The entry for a node or a copy of it, or null. */
  Member find(Node node) {
    Member member = byIdentity.get(node);
    return member != null ? member : findCopy(node);
  }

  /**
   * The quick look, for each call. A node that joins a known location only waits for its share, so
   * where a rebuild would hold calls up, that is left to the timer. Any result that such a node
   * could improve is doubtful, and gets the full look.
   */
  boolean seemsCurrent() {
    return members.length > QUICK_TO_REBUILD
        ? census.holdsButForNodes()
        : census.holds() && allCurrent(newcomers);
  }

  /** The look at every node. */
  boolean isCurrent() {
    return census.holds() && allCurrent(members);
  }

  boolean weightsHaveDrifted() {
    return Arrays.stream(members).anyMatch(member -> member.weightHasDrifted(rules.byFreeSpace));
  }

  /** Where a writer that is none of the members stands, as a {@code CLIENT} word. */
  long locate(Node writer) {
    String location = String.valueOf(writer.getNetworkLocation());
    String name =
        writer instanceof DatanodeInfo ? ((DatanodeInfo) writer).getIpAddr() : writer.getName();
    // Without a host map the name tells nothing, and all clients of a rack share an entry.
    String key = rules.hasHostMap ? String.valueOf(name) : location;
    Client client = clients.get(key);
    if (client == null || !client.location.equals(location)) {
      Answer answer = Native.ask(Wire.LOCATE, id, Member.describeClient(name, location));
      client = new Client(location, answer.number());
      if (clients.size() >= MAX_CLIENTS) {
        clients.clear();
      }
      clients.put(key, client);
    }
    return client.word;
  }

  private Member findCopy(Node node) {
    // A node without a UUID has no hash code.
    boolean hashable =
        node instanceof DatanodeInfo && ((DatanodeInfo) node).getDatanodeUuid() != null;
    return hashable ? byEquality.get(node) : null;
  }

  private static boolean allCurrent(Member[] members) {
    for (Member member : members) {
      if (!member.isCurrent()) {
        return false;
      }
    }
    return true;
  }

  private static List<Member> read(Collection<DatanodeInfo> nodes, Snapshot before) {
    List<Member> members = new ArrayList<>(nodes.size());
    for (DatanodeInfo node : nodes) {
      members.add(new Member(node, before == null ? null : before.byIdentity.get(node)));
    }
    return members;
  }

  /** A client's place, and the location for which it was worked out. */
  private static final class Client {
    final String location;
    final long word;

    Client(String location, long word) {
      this.location = location;
      this.word = word;
    }
  }
}
