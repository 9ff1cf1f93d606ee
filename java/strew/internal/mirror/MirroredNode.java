package strew.internal.mirror;

import java.util.Arrays;
import java.util.Collection;
import java.util.Objects;
import org.apache.hadoop.fs.StorageType;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeDescriptor;
import strew.internal.bridge.ControlRequest;
import strew.internal.bridge.Wire;
import strew.internal.hadoop.DataNodes;
import strew.internal.hadoop.NodeStorages;

/** A DataNode, and what Rust was told about it. Hadoop changes its own record in place. */
public final class MirroredNode {
  public final DatanodeInfo node;

  /** The same object, or null where the node is only a description. */
  public final DatanodeDescriptor descriptor;

  /** Set once, before the snapshot is shared. */
  public int id;

  private final String name;
  private final String endpoint;
  private final String location;
  private final String upgradeDomain;
  private final DataNodes.AdminState state;
  private final NodeStorages mirrored;

  /** Any thread may replace it. They are immutable, and a lost write costs one more reading. */
  private NodeStorages latest;

  /** Reads a node. {@code before} is its entry in the last snapshot, if it had one. */
  public MirroredNode(DatanodeInfo node, MirroredNode before) {
    this.node = node;
    descriptor = node instanceof DatanodeDescriptor ? (DatanodeDescriptor) node : null;
    name = node.getHostName();
    endpoint = node.getXferAddr();
    location = node.getNetworkLocation();
    upgradeDomain = DataNodes.upgradeDomain(node);
    state = DataNodes.adminState(node);
    if (descriptor == null) {
      latest = NodeStorages.NONE;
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
        || readsAs(given);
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
    return isInPlace() && DataNodes.adminState(node) == state && disks().types == mirrored.types;
  }

  /** Whether another reading of the node, which may be null, differs in nothing but its weight. */
  boolean hasLayoutOf(MirroredNode other) {
    return other != null
        && Objects.equals(name, other.name)
        && Objects.equals(endpoint, other.endpoint)
        && Objects.equals(location, other.location)
        && Objects.equals(upgradeDomain, other.upgradeDomain)
        && state == other.state
        && mirrored.types == other.mirrored.types;
  }

  /** Whether it had joined, but not yet reported a storage. */
  public boolean awaitsStorageReport() {
    return descriptor != null && mirrored.storages.length == 0;
  }

  /** The node's own total, which leaves out provided storage, can spare a walk over its disks. */
  public boolean mayHaveRoom(StorageType type, long least) {
    return descriptor != null
        && (descriptor.getRemaining() >= least
            || type == StorageType.PROVIDED
            || awaitsStorageReport());
  }

  public boolean weightHasDrifted(boolean freeSpaceCounts) {
    return disks().hasDriftedFrom(mirrored, freeSpaceCounts);
  }

  public NodeStorages disks() {
    NodeStorages disks = latest;
    if (descriptor != null && !disks.isCurrentFor(descriptor)) {
      disks = NodeStorages.of(descriptor);
      latest = disks;
    }
    return disks;
  }

  /** A message that lists these nodes, after whatever it holds. */
  public static ControlRequest describeAll(ControlRequest message, Collection<MirroredNode> nodes) {
    message.number(nodes.size());
    nodes.forEach(node -> node.describe(message));
    return message;
  }

  public void describe(ControlRequest message) {
    // If these two have changed since, so has the endpoint, and the next look shows it.
    message
        .text(name)
        .text(node.getIpAddr())
        .number(node.getXferPort())
        .text(location)
        .text(upgradeDomain);
    message.number(service()).number(mirrored.types);
    Arrays.stream(mirrored.space).forEach(message::number);
  }

  /** Describes a machine that is no DataNode. Hadoop names it by its address. */
  public static ControlRequest describeClient(String name, String location) {
    ControlRequest message =
        new ControlRequest().text(name).text(name).number(0).text(location).text(null);
    return message.number(Wire.SERVICE_NORMAL).number(0);
  }

  private boolean readsAs(DatanodeInfo given) {
    return Objects.equals(location, given.getNetworkLocation())
        && Objects.equals(upgradeDomain, DataNodes.upgradeDomain(given))
        && Objects.equals(endpoint, given.getXferAddr())
        && Objects.equals(name, given.getHostName());
  }

  private int service() {
    switch (state) {
      case NORMAL:
        return Wire.SERVICE_NORMAL;
      case MAINTENANCE:
        return Wire.SERVICE_MAINTENANCE;
      default:
        return Wire.SERVICE_DECOMMISSIONING;
    }
  }
}
