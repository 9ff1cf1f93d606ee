package strew.internal.mirror;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.net.Node;
import strew.internal.bridge.ControlRequest;
import strew.internal.bridge.ControlResponse;
import strew.internal.bridge.Native;
import strew.internal.bridge.Wire;
import strew.internal.hadoop.TopologyScan;

/** Java's half of one immutable mirror: the nodes behind Rust's ids. */
public final class Snapshot {
  /** Bounds the memory for clients' places. */
  private static final int MAX_CLIENTS = 1 << 15;

  /** A mirror of this many nodes takes about as long to build as a few RPCs. */
  private static final int QUICK_TO_REBUILD = 256;

  private static final AtomicLong LAYOUT_VERSIONS = new AtomicLong();

  /** Rust's name for its half. */
  public final long id;

  /**
   * Differs from the last snapshot's if nodes, locations, hosts, admin states, storage types or
   * settings have changed, but not if only weights have. No two mirrors share a value.
   */
  public final long layoutVersion;

  public final StrewConfig config;

  /** Null where the nodes are not a topology's. */
  public final TopologyScan scan;

  public final long nativeBytes;
  public final long unmapped;

  private final MirroredNode[] nodesById;

  /** They have no weight until Rust hears of their disks. */
  private final MirroredNode[] awaitingStorages;

  private final IdentityHashMap<Node, MirroredNode> byIdentity;

  /** Clients and fsck pass copies. */
  private final Map<Node, MirroredNode> byEquality;

  private final Map<String, Client> clients = new ConcurrentHashMap<>();

  /** Mirrors nodes under the settings and host map of Rust's mirror {@code base}. */
  private Snapshot(
      long base, StrewConfig config, TopologyScan scan, List<MirroredNode> nodes, Snapshot before) {
    boolean sameLayout = before != null && before.config == config && before.hasLayoutOf(nodes);
    layoutVersion = sameLayout ? before.layoutVersion : LAYOUT_VERSIONS.incrementAndGet();
    this.config = config;
    this.scan = scan;
    nodesById = new MirroredNode[nodes.size()];
    awaitingStorages =
        nodes.stream().filter(MirroredNode::awaitsStorageReport).toArray(MirroredNode[]::new);
    // Sparse, so that most lookups take one step.
    byIdentity = new IdentityHashMap<>(4 * nodesById.length);
    byEquality = new HashMap<>(2 * nodesById.length);
    for (MirroredNode entry : nodes) {
      byIdentity.put(entry.node, entry);
      if (entry.node.getDatanodeUuid() != null) {
        byEquality.put(entry.node, entry);
      }
    }
    ControlResponse answer =
        Native.ask(Wire.BUILD, base, MirroredNode.describeAll(new ControlRequest(), nodes));
    id = answer.number();
    nativeBytes = answer.number();
    unmapped = answer.number();
    for (int i = 0; i < nodesById.length; i++) {
      nodesById[i] = nodes.get((int) answer.number());
      nodesById[i].id = i;
    }
  }

  /** Mirrors a topology under new rules. {@code before} may be null. */
  public static Snapshot of(StrewConfig config, TopologyScan scan, Snapshot before) {
    return new Snapshot(config.id, config, scan, read(scan.nodes, before), before);
  }

  /** Mirrors a topology again. */
  public Snapshot next(TopologyScan now) {
    return new Snapshot(id, config, now, read(now.nodes, this), this);
  }

  /** Mirrors just these nodes. */
  public Snapshot only(Collection<DatanodeInfo> nodes) {
    return new Snapshot(id, config, null, read(nodes, null), null);
  }

  /** Frees Rust's half. Calls that are using it finish first. */
  public void retire() {
    Native.ask(Wire.RETIRE, id, new ControlRequest());
  }

  public int size() {
    return nodesById.length;
  }

  public MirroredNode entry(int node) {
    return nodesById[node];
  }

  public List<MirroredNode> nodesById() {
    return Arrays.asList(nodesById);
  }

  /** The entry for a node or a copy of it, or null. */
  public MirroredNode find(Node node) {
    MirroredNode entry = byIdentity.get(node);
    return entry != null ? entry : findCopy(node);
  }

  /**
   * The quick look, for each call. A node that joins a known location only waits for its share, so
   * where a rebuild would hold calls up, that is left to the timer. Any result that such a node
   * could improve is doubtful, and gets the full look.
   */
  public boolean seemsCurrent() {
    return nodesById.length > QUICK_TO_REBUILD
        ? scan.holdsButForNodes()
        : scan.holds() && allCurrent(awaitingStorages);
  }

  /** The look at every node. */
  public boolean isCurrent() {
    return scan.holds() && allCurrent(nodesById);
  }

  public boolean weightsHaveDrifted() {
    return Arrays.stream(nodesById).anyMatch(entry -> entry.weightHasDrifted(config.byFreeSpace));
  }

  /** Where a writer that is none of the members stands, as a {@code CLIENT} word. */
  public long locate(Node writer) {
    String location = String.valueOf(writer.getNetworkLocation());
    String name =
        writer instanceof DatanodeInfo ? ((DatanodeInfo) writer).getIpAddr() : writer.getName();
    // Without a host map the name tells nothing, and all clients of a rack share an entry.
    String key = config.hasHostMap ? String.valueOf(name) : location;
    Client client = clients.get(key);
    if (client == null || !client.location.equals(location)) {
      ControlResponse answer =
          Native.ask(Wire.LOCATE, id, MirroredNode.describeClient(name, location));
      client = new Client(location, answer.number());
      if (clients.size() >= MAX_CLIENTS) {
        clients.clear();
      }
      clients.put(key, client);
    }
    return client.word;
  }

  private boolean hasLayoutOf(List<MirroredNode> nodes) {
    return nodes.size() == size()
        && nodes.stream().allMatch(entry -> entry.hasLayoutOf(byIdentity.get(entry.node)));
  }

  private MirroredNode findCopy(Node node) {
    // A node without a UUID has no hash code.
    boolean hashable =
        node instanceof DatanodeInfo && ((DatanodeInfo) node).getDatanodeUuid() != null;
    return hashable ? byEquality.get(node) : null;
  }

  private static boolean allCurrent(MirroredNode[] nodesById) {
    for (MirroredNode entry : nodesById) {
      if (!entry.isCurrent()) {
        return false;
      }
    }
    return true;
  }

  private static List<MirroredNode> read(Collection<DatanodeInfo> nodes, Snapshot before) {
    List<MirroredNode> nodesById = new ArrayList<>(nodes.size());
    for (DatanodeInfo node : nodes) {
      nodesById.add(new MirroredNode(node, before == null ? null : before.byIdentity.get(node)));
    }
    return nodesById;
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
