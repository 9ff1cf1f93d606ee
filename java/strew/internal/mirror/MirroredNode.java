package strew.internal.mirror;

import java.util.Collection;
import java.util.Objects;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeDescriptor;
import strew.internal.bridge.ControlRequest;
import strew.internal.hadoop.DataNodes;
import strew.internal.hadoop.NodeStorages;

/** A DataNode, and what Rust was told about it. Hadoop changes its own record in place. */
public final class MirroredNode {
  public final DatanodeInfo node;

  /** The same object, or null where the node is not a NameNode's own record. */
  public final DatanodeDescriptor descriptor;

  /** Its id in Rust. Set once, before the snapshot is shared. */
  public int id;

  /** Its address and transfer port. */
  final String endpoint;

  final String location;
  final String upgradeDomain;
  final DataNodes.AdminState state;

  private final String name;
  private final NodeStorages mirrored;

  /** Any thread may replace it. Readings are immutable, and a lost write costs one more. */
  private NodeStorages latest;

  /** Reads a node. {@code before} is its entry in the last snapshot, or null. */
  public MirroredNode(DatanodeInfo node, MirroredNode before) {
    this(node, before, NodeStorages.UNKNOWN);
  }

  /** The same. {@code reported} is used where the node is not a NameNode's own record. */
  MirroredNode(DatanodeInfo node, MirroredNode before, NodeStorages reported) {
    this.node = node;
    descriptor = node instanceof DatanodeDescriptor ? (DatanodeDescriptor) node : null;
    name = node.getHostName();
    endpoint = node.getXferAddr();
    location = node.getNetworkLocation();
    upgradeDomain = DataNodes.upgradeDomain(node);
    state = DataNodes.adminState(node);
    if (descriptor == null) {
      latest = reported;
    } else {
      latest = before != null ? before.disks() : NodeStorages.of(descriptor);
    }
    mirrored = latest;
  }

  /** Whether the node, or a copy of it, is in the failure domains that Rust has for it. */
  public boolean matches(DatanodeInfo given) {
    // Hadoop's own record keeps the very same strings until the node registers again.
    return location == given.getNetworkLocation()
            && upgradeDomain == DataNodes.upgradeDomain(given)
            && endpoint == given.getXferAddr()
            && name == given.getHostName()
        || isAt(
            given.getHostName(),
            given.getXferAddr(),
            given.getNetworkLocation(),
            DataNodes.upgradeDomain(given));
  }

  /** Whether it is still in the topology, in the same place. */
  public boolean isInPlace() {
    return node.getParent() != null && matches(node);
  }

  /** Whether it is in the topology with another upgrade domain than Rust has for it. */
  public boolean hasNewUpgradeDomain() {
    return node.getParent() != null
        && !Objects.equals(upgradeDomain, DataNodes.upgradeDomain(node));
  }

  /** Whether all that Rust has for it still holds, but for its weight. */
  public boolean isCurrent() {
    return node.getParent() != null && describes(node);
  }

  /** Its storages as of its last heartbeat. */
  public NodeStorages disks() {
    NodeStorages disks = latest;
    if (descriptor != null && !disks.isCurrentFor(descriptor)) {
      disks = NodeStorages.of(descriptor);
      latest = disks;
    }
    return disks;
  }

  /** Appends a list of these nodes to a request, as Rust was told about them. */
  public static ControlRequest describeAll(ControlRequest request, Collection<MirroredNode> nodes) {
    request.number(nodes.size());
    for (MirroredNode it : nodes) {
      // If the address or the port has changed since, so has the endpoint, and isCurrent shows it.
      String address = it.node.getIpAddr();
      int port = it.node.getXferPort();
      request.node(it.name, address, port, it.location, it.upgradeDomain, it.state, it.mirrored);
    }
    return request;
  }

  /** Whether another reading of the node, which may be null, differs in nothing but its weight. */
  boolean hasLayoutOf(MirroredNode other) {
    return other != null
        && other.isAt(name, endpoint, location, upgradeDomain)
        && state == other.state
        && mirrored.hasTypesOf(other.mirrored);
  }

  /** Whether all that Rust has for it, but for its weight, is true of this record or copy. */
  boolean describes(DatanodeInfo given) {
    return matches(given)
        && DataNodes.adminState(given) == state
        && (given == node ? disks().hasTypesOf(mirrored) : !(given instanceof DatanodeDescriptor));
  }

  static boolean allCurrent(MirroredNode[] entries) {
    for (MirroredNode entry : entries) {
      if (!entry.isCurrent()) {
        return false;
      }
    }
    return true;
  }

  /** A bit for each storage type that Rust has for it. */
  int types() {
    return mirrored.types;
  }

  /** Whether it had joined, but had reported no working storage. */
  boolean hadNoStorage() {
    return descriptor != null && mirrored.types == 0;
  }

  boolean weightHasDrifted(boolean freeSpaceCounts) {
    return disks().hasDriftedFrom(mirrored, freeSpaceCounts);
  }

  private boolean isAt(String otherName, String otherEndpoint, String path, String domain) {
    return Objects.equals(location, path)
        && Objects.equals(upgradeDomain, domain)
        && Objects.equals(endpoint, otherEndpoint)
        && Objects.equals(name, otherName);
  }
}
