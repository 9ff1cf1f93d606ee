package strew.internal.mirror;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.net.Node;
import strew.internal.bridge.ControlRequest;
import strew.internal.bridge.ControlResponse;
import strew.internal.bridge.Native;
import strew.internal.bridge.Wire;
import strew.internal.hadoop.DataNodes;
import strew.internal.hadoop.NodeStorages;
import strew.internal.hadoop.TopologyScan;

/** One immutable version of a mirror. This is Java's half: the nodes behind Rust's ids. */
public final class Snapshot {
  /**
   * Up to this many nodes, a rebuild takes about as long as a few RPCs, and checking every node
   * about as long as one of stock's calls.
   */
  static final int SMALL_CLUSTER = 256;

  /** Bounds the memory for clients' places. */
  private static final int MAX_CLIENTS = 1 << 15;

  private static final AtomicLong LAYOUT_VERSIONS = new AtomicLong();

  /** The id of Rust's half. */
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

  /** How many nodes the host map gives no host. */
  public final long unmapped;

  public final UnmirroredNodes unmirrored;

  /** The topology's count of changes when every node was last found to be current. */
  volatile long checkedAt = -1;

  final LateNodes late;

  private final MirroredNode[] nodesById;
  private final IdentityHashMap<Node, MirroredNode> byIdentity;

  /** Clients and fsck pass copies. */
  private final Map<Node, MirroredNode> byEquality;

  private final Map<String, Client> clients = new ConcurrentHashMap<>();

  /** The last finding for each 64 nodes and storage type. Any thread may replace one. */
  private final UnfitNodes[] unfit;

  /** Built when a read first needs it. It is immutable, and a lost write costs one more. */
  private HostIndex hosts;

  /**
   * Mirrors nodes under the settings and host map of Rust's snapshot {@code base}.
   *
   * @param before the snapshot that this one follows, or null
   */
  Snapshot(
      long base, StrewConfig config, TopologyScan scan, List<MirroredNode> nodes, Snapshot before) {
    this.config = config;
    this.scan = scan;
    boolean sameLayout = before != null && before.config == config && before.hasLayoutOf(nodes);
    layoutVersion = sameLayout ? before.layoutVersion : LAYOUT_VERSIONS.incrementAndGet();
    nodesById = new MirroredNode[nodes.size()];
    late = new LateNodes(this, nodes);
    // Sparse, so that most lookups take one step.
    byIdentity = new IdentityHashMap<>(4 * nodesById.length);
    byEquality = new HashMap<>(2 * nodesById.length);
    for (MirroredNode entry : nodes) {
      byIdentity.put(entry.node, entry);
      if (entry.node.getDatanodeUuid() != null) {
        byEquality.put(entry.node, entry);
      }
    }
    ControlResponse response =
        Native.ask(
            scan == null ? Wire.EXCERPT : Wire.BUILD,
            base,
            MirroredNode.describeAll(new ControlRequest(), nodes));
    nativeBytes = response.number();
    unmapped = response.number();
    for (int i = 0; i < nodesById.length; i++) {
      nodesById[i] = nodes.get((int) response.number());
      nodesById[i].id = i;
    }
    id = response.number();
    unmirrored = new UnmirroredNodes(id, nodesById.length);
    unfit = new UnfitNodes[(nodesById.length / Long.SIZE + 1) * DataNodes.STORAGE_TYPES];
    Arrays.fill(unfit, UnfitNodes.NONE);
  }

  /** Mirrors just these nodes, under the same settings. The caller retires the result. */
  public Snapshot only(Collection<DatanodeInfo> nodes) {
    List<MirroredNode> entries =
        nodes.stream().map(node -> new MirroredNode(node, null)).collect(Collectors.toList());
    return new Snapshot(id, config, null, entries, null);
  }

  /** Frees Rust's half. Calls that are using it finish first. */
  public void retire() {
    Native.ask(Wire.RETIRE, id, new ControlRequest());
  }

  public int size() {
    return nodesById.length;
  }

  /** The entry with this id. */
  public MirroredNode entry(int node) {
    return nodesById[node];
  }

  public List<MirroredNode> nodesById() {
    return Collections.unmodifiableList(Arrays.asList(nodesById));
  }

  /** The entry for a node or a copy of it, or null. */
  public MirroredNode find(Node node) {
    MirroredNode entry = byIdentity.get(node);
    return entry != null ? entry : findCopy(node);
  }

  /** Finds the stale and the full among these bits of the 64 nodes from id {@code first}. */
  public UnfitNodes findUnfit(UnfitNodes.Limits limits, int first, long bits) {
    int at = first / Long.SIZE * DataNodes.STORAGE_TYPES + limits.type.ordinal();
    UnfitNodes last = unfit[at];
    UnfitNodes now = last.updated(limits, nodesById, first, bits);
    if (now != last) {
      unfit[at] = now;
    }
    return now;
  }

  /** The host and the rack of a machine that is no mirrored node, as a {@code CLIENT} word. */
  public long locate(Node machine) {
    String location = String.valueOf(machine.getNetworkLocation());
    // Hadoop names a client by its address.
    String name =
        machine instanceof DatanodeInfo ? ((DatanodeInfo) machine).getIpAddr() : machine.getName();
    // Without a host map the name tells nothing, and all clients of a rack share an entry.
    String key = config.hasHostMap() ? String.valueOf(name) : location;
    Client client = clients.get(key);
    if (client == null || !client.location.equals(location)) {
      ControlRequest request =
          new ControlRequest()
              .node(
                  name, name, 0, location, null, DataNodes.AdminState.NORMAL, NodeStorages.UNKNOWN);
      client = new Client(location, Native.ask(Wire.LOCATE, id, request).number());
      if (clients.size() >= MAX_CLIENTS) {
        clients.clear();
      }
      clients.put(key, client);
    }
    return client.word;
  }

  /** The DataNodes on the host of a node or a client. */
  public Host hostOf(Node machine) {
    HostIndex index = hosts;
    if (index == null) {
      index = new HostIndex(this);
      hosts = index;
    }
    return index.hostOf(machine);
  }

  /** Reads each node of a scan. {@code before} may be null. */
  static List<MirroredNode> read(
      TopologyScan scan, Snapshot before, Map<String, NodeStorages> reported) {
    List<MirroredNode> entries = new ArrayList<>(scan.nodes.size());
    for (DatanodeInfo node : scan.nodes) {
      entries.add(
          new MirroredNode(
              node,
              before == null ? null : before.byIdentity.get(node),
              reported.getOrDefault(node.getDatanodeUuid(), NodeStorages.UNKNOWN)));
    }
    return entries;
  }

  /**
   * The check that each call makes. A node that joins a known location only waits for its share, so
   * on a large cluster that is left to the timer. Rust asks for a recheck of any result that such a
   * node could improve.
   */
  boolean countsHold() {
    return nodesById.length > SMALL_CLUSTER
        ? scan.holdsButForNodes()
        : scan.holds() && !late.someHaveReported();
  }

  boolean allNodesAreCurrent() {
    return scan.holds() && MirroredNode.allCurrent(nodesById);
  }

  /** Whether this very record is mirrored, in the place where it now is. */
  boolean has(DatanodeInfo node) {
    MirroredNode entry = byIdentity.get(node);
    return entry != null && entry.isInPlace();
  }

  boolean weightsHaveDrifted() {
    return Arrays.stream(nodesById).anyMatch(entry -> entry.weightHasDrifted(config.byFreeSpace));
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
