package strew.support;

import static java.util.stream.Collectors.toList;

import java.util.AbstractList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.hadoop.fs.StorageType;

/** The VMs that hold, or were chosen for, one block, in the order that Hadoop gave them. */
public final class Placement extends AbstractList<Vm> {
  private final List<Vm> vms;
  private final List<StorageType> types;

  Placement(List<Vm> vms, List<StorageType> types) {
    this.vms = vms;
    this.types = types;
  }

  /** Replicas on each VM's first disk. */
  public static Placement of(List<Vm> vms) {
    return new Placement(vms, vms.stream().map(vm -> vm.disks().get(0)).collect(toList()));
  }

  /** The storage type of each replica. */
  public List<StorageType> types() {
    return types;
  }

  /** How many replicas each domain holds, fullest first, as in {@code pattern(Vm::rack)}. */
  public List<Integer> pattern(Function<Vm, ?> level) {
    Map<Object, Integer> counts = new HashMap<>();
    vms.forEach(vm -> counts.merge(level.apply(vm), 1, Integer::sum));
    return counts.values().stream().sorted(Comparator.reverseOrder()).collect(toList());
  }

  public int hosts() {
    return pattern(Vm::host).size();
  }

  public int racks() {
    return pattern(Vm::rack).size();
  }

  public int zones() {
    return pattern(Vm::zone).size();
  }

  public boolean sharesHost() {
    return hosts() < size();
  }

  @Override
  public Vm get(int index) {
    return vms.get(index);
  }

  @Override
  public int size() {
    return vms.size();
  }
}
