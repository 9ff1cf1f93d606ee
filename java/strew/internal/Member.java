package strew.internal;

import java.util.Objects;
import org.apache.hadoop.fs.StorageType;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo;
import org.apache.hadoop.hdfs.protocol.DatanodeInfo.AdminStates;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeDescriptor;

/** A DataNode, and what Rust was told about it. Hadoop changes its own record in place. */
final class Member {
  final DatanodeInfo node;

  /** The same object, or null where the node is only a description. */
  final DatanodeDescriptor descriptor;

  /** Set once, before the snapshot is shared. */
  int id;

  private final String name;
  private final String endpoint;
  private final String location;
  private final String upgradeDomain;
  private final AdminStates state;
  private final Disks mirrored;

  /** Any thread may replace it. They are immutable, and a lost write costs one more reading. */
  private Disks latest;

  /** Reads a node. {@code before} is its entry in the last snapshot, if it had one. */
  Member(DatanodeInfo node, Member before) {
    this.node = node;
    descriptor = node instanceof DatanodeDescriptor ? (DatanodeDescriptor) node : null;
    name = node.getHostName();
    endpoint = node.getXferAddr();
    location = node.getNetworkLocation();
    upgradeDomain = node.getUpgradeDomain();
    state = node.getAdminState();
    if (descriptor == null) {
      latest = Disks.NONE;
    } else {
      latest = before != null ? before.disks() : Disks.of(descriptor);
    }
    mirrored = latest;
  }

  /** Whether the node, or a copy of it, is in the failure domains that Rust has for it. */
  boolean standsAs(DatanodeInfo given) {
    // Hadoop's own record keeps the very same strings until the node registers again.
    return location == given.getNetworkLocation()
            && upgradeDomain == given.getUpgradeDomain()
            && endpoint == given.getXferAddr()
            && name == given.getHostName()
        || readsAs(given);
  }

  /** Whether it is still in the topology, in the same place. */
  boolean isInPlace() {
    return node.getParent() != null && standsAs(node);
  }

  /** Whether it is in the topology with another upgrade domain than Rust has for it. */
  boolean hasNewUpgradeDomain() {
    return node.getParent() != null && !Objects.equals(upgradeDomain, node.getUpgradeDomain());
  }

  /** Whether all that Rust has for it still holds, but for its weight. */
  boolean isCurrent() {
    return isInPlace() && node.getAdminState() == state && disks().types == mirrored.types;
  }

  /** Whether it had joined, but not yet reported a storage. */
  boolean isNewcomer() {
    return descriptor != null && mirrored.storages.length == 0;
  }

  /** The node's own total, which leaves out provided storage, can spare a walk over its disks. */
  boolean mayHaveRoom(StorageType type, long least) {
    return descriptor != null
        && (descriptor.getRemaining() >= least || type == StorageType.PROVIDED || isNewcomer());
  }

  boolean weightHasDrifted(boolean freeSpaceCounts) {
    return disks().hasDriftedFrom(mirrored, freeSpaceCounts);
  }

  Disks disks() {
    Disks disks = latest;
    if (descriptor != null && !disks.isCurrentFor(descriptor)) {
      disks = Disks.of(descriptor);
      latest = disks;
    }
    return disks;
  }

  void describe(Letter letter) {
    // If these two have changed since, so has the endpoint, and the next look shows it.
    letter
        .text(name)
        .text(node.getIpAddr())
        .number(node.getXferPort())
        .text(location)
        .text(upgradeDomain);
    letter.number(service());
    mirrored.describe(letter);
  }

  /** Describes a machine that is no DataNode. Hadoop names it by its address. */
  static Letter describeClient(String name, String location) {
    Letter letter = new Letter().text(name).text(name).number(0).text(location).text(null);
    Disks.NONE.describe(letter.number(Wire.SERVICE_NORMAL));
    return letter;
  }

  private boolean readsAs(DatanodeInfo given) {
    return Objects.equals(location, given.getNetworkLocation())
        && Objects.equals(upgradeDomain, given.getUpgradeDomain())
        && Objects.equals(endpoint, given.getXferAddr())
        && Objects.equals(name, given.getHostName());
  }

  private int service() {
    switch (state) {
      case NORMAL:
        return Wire.SERVICE_NORMAL;
      case ENTERING_MAINTENANCE:
      case IN_MAINTENANCE:
        return Wire.SERVICE_MAINTENANCE;
      default:
        return Wire.SERVICE_DECOMMISSIONING;
    }
  }
}
