package strew.internal.mirror;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.net.Node;
import strew.internal.bridge.ControlRequest;
import strew.internal.bridge.ControlResponse;
import strew.internal.bridge.Native;
import strew.internal.bridge.Wire;

/** Finds a reader's host in one snapshot. Rust says which nodes share one. */
final class HostIndex {
  private final Snapshot snapshot;
  private final Host[] byId;
  private final Map<Node, Host> byIdentity;

  HostIndex(Snapshot snapshot) {
    this.snapshot = snapshot;
    ControlResponse response = Native.ask(Wire.HOSTS, snapshot.id, new ControlRequest());
    Map<Long, List<MirroredNode>> groups = new HashMap<>();
    for (MirroredNode entry : snapshot.nodesById()) {
      groups.computeIfAbsent(response.number(), absent -> new ArrayList<>()).add(entry);
    }
    byId = new Host[snapshot.size()];
    byIdentity = new IdentityHashMap<>(2 * snapshot.size());
    for (List<MirroredNode> group : groups.values()) {
      Host host = new Host(group);
      for (MirroredNode entry : group) {
        byId[entry.id] = host;
        byIdentity.put(entry.node, host);
      }
    }
  }

  Host hostOf(Node machine) {
    Host host = byIdentity.get(machine);
    if (host != null) {
      return host;
    }
    // The upper half of the word is some node on the machine's host.
    int neighbor = (int) (snapshot.locate(machine) >> Integer.SIZE);
    return neighbor == Wire.NONE ? Host.NONE : byId[neighbor];
  }
}
