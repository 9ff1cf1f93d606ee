package strew.support;

import static java.util.Arrays.asList;
import static java.util.stream.Collectors.toList;

import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The VMs of a cluster. Zones, racks, hosts and VMs are each numbered from 0 across the whole. */
public final class Layout extends AbstractList<Vm> {
  private final List<Vm> vms = new ArrayList<>();

  /** Equal racks of equal hosts. */
  public static Layout of(int racks, int hostsPerRack, int vmsPerHost) {
    Layout layout = new Layout();
    for (int vm = 0; vm < racks * hostsPerRack * vmsPerHost; vm++) {
      int host = vm / vmsPerHost;
      layout.add("rack" + host / hostsPerRack, "host" + host);
    }
    return layout;
  }

  /** Racks of the given sizes, with one VM to a host. */
  public static Layout racks(int... sizes) {
    Layout layout = new Layout();
    for (int rack = 0; rack < sizes.length; rack++) {
      for (int i = 0; i < sizes[rack]; i++) {
        layout.add("rack" + rack, "host" + layout.size());
      }
    }
    return layout;
  }

  /** Deals the racks, in order, into zones of the given numbers of racks. */
  public Layout inZones(int... racksPerZone) {
    Map<String, String> zones = new HashMap<>();
    for (int zone = 0; zone < racksPerZone.length; zone++) {
      for (int i = 0; i < racksPerZone[zone]; i++) {
        zones.put("rack" + zones.size(), "zone" + zone);
      }
    }
    return each(vm -> vm.zone(zones.get(vm.rack())));
  }

  /** Adds one VM. */
  public Vm add(String rack, String host) {
    Vm vm = new Vm(vms.size(), rack, host);
    vms.add(vm);
    return vm;
  }

  /** Changes every VM. */
  public Layout each(Consumer<Vm> change) {
    vms.forEach(change);
    return this;
  }

  /** The VMs that lie in any of the named zones, racks or hosts. */
  public List<Vm> in(String... domains) {
    return where(
        vm -> !Collections.disjoint(asList(domains), asList(vm.zone(), vm.rack(), vm.host())));
  }

  public List<Vm> where(Predicate<Vm> test) {
    return vms.stream().filter(test).collect(toList());
  }

  @Override
  public Vm get(int number) {
    return vms.get(number);
  }

  @Override
  public int size() {
    return vms.size();
  }
}
