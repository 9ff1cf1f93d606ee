package strew.support;

import static java.util.Arrays.asList;
import static java.util.Collections.emptyList;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toSet;

import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.hadoop.hdfs.AddBlockFlag;
import org.apache.hadoop.hdfs.protocol.BlockStoragePolicy;
import org.apache.hadoop.hdfs.server.blockmanagement.BlockPlacementPolicy;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeDescriptor;
import org.apache.hadoop.hdfs.server.blockmanagement.DatanodeStorageInfo;
import org.apache.hadoop.hdfs.server.blockmanagement.PolicyAccess;
import org.apache.hadoop.net.Node;
import org.apache.hadoop.net.NodeBase;

/**
 * A request for targets on a paper cluster. Unless changed: a HOT block of 128 MB, and no writer.
 */
public final class Request {
  /** The size of a block unless a test gives another. */
  public static final long BLOCK_SIZE = 128L << 20;

  private final PaperCluster cluster;
  private final BlockPlacementPolicy policy;
  private final int count;
  private final EnumSet<AddBlockFlag> flags = EnumSet.noneOf(AddBlockFlag.class);
  private Node writer;
  private List<Vm> excluded = emptyList();
  private List<Vm> favored = emptyList();
  private String storagePolicy = "HOT";
  private long size = BLOCK_SIZE;

  Request(PaperCluster cluster, BlockPlacementPolicy policy, int count) {
    this.cluster = cluster;
    this.policy = policy;
    this.count = count;
  }

  public Request writer(Vm vm) {
    writer = cluster.node(vm);
    return this;
  }

  /** A writer that is no DataNode. */
  public Request client(String address, String location) {
    writer = new NodeBase(address, location);
    return this;
  }

  public Request excluded(List<Vm> vms) {
    excluded = vms;
    return this;
  }

  public Request favored(List<Vm> vms) {
    favored = vms;
    return this;
  }

  public Request flag(AddBlockFlag flag) {
    flags.add(flag);
    return this;
  }

  public Request storagePolicy(String name) {
    storagePolicy = name;
    return this;
  }

  public Request size(long bytes) {
    size = bytes;
    return this;
  }

  /** Asks as the NameNode does for a new block. */
  public Placement write() {
    List<DatanodeDescriptor> wanted = favored.stream().map(cluster::node).collect(toList());
    return checked(
        PolicyAccess.chooseForNewBlock(
            policy, count, writer, excludedCopies(), size, wanted, storagePolicy(), flags));
  }

  /** Asks for this many new blocks. */
  public List<Placement> write(int blocks) {
    return Stream.generate(this::write).limit(blocks).collect(toList());
  }

  /** Asks as the redundancy monitor does. The result holds only the new targets. */
  public Placement repair(List<Vm> holders) {
    Set<Node> nodes =
        Stream.concat(holders.stream(), excluded.stream()).map(cluster::node).collect(toSet());
    Node source = writer == null ? cluster.node(holders.get(0)) : writer;
    return checked(
        policy.chooseTarget(
            "/file",
            count,
            source,
            cluster.storages(holders),
            false,
            nodes,
            size,
            storagePolicy(),
            null));
  }

  /** Asks as pipeline recovery does. The result holds the survivors too. */
  public Placement recover(List<Vm> survivors) {
    return checked(
        policy.chooseTarget(
            "/file",
            count,
            writer,
            cluster.storages(survivors),
            true,
            excludedCopies(),
            size,
            storagePolicy(),
            null));
  }

  @Override
  public String toString() {
    return count + " of " + storagePolicy + " from " + writer;
  }

  /** Holds every result to what no policy may ever do. */
  private Placement checked(DatanodeStorageInfo[] targets) {
    Placement placement = cluster.placement(asList(targets));
    for (int i = 0; i < targets.length; i++) {
      Vm vm = placement.get(i);
      if (targets[i].getDatanodeDescriptor() != cluster.node(vm)
          || placement.indexOf(vm) != i
          || excluded.contains(vm)) {
        throw new AssertionError(vm + " is a replaced, repeated or excluded node in " + placement);
      }
    }
    return placement;
  }

  // What a client excludes reaches the policy as copies, not as the NameNode's own records.
  private Set<Node> excludedCopies() {
    return excluded.stream().map(vm -> StoredBlock.copy(cluster.node(vm))).collect(toSet());
  }

  private BlockStoragePolicy storagePolicy() {
    return cluster.blockManager().getStoragePolicy(storagePolicy);
  }
}
