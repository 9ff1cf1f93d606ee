package strew.benchmark;

import static org.apache.hadoop.fs.StorageType.ARCHIVE;
import static org.apache.hadoop.fs.StorageType.DISK;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.function.IntUnaryOperator;
import java.util.function.Predicate;
import strew.support.Layout;
import strew.support.PaperCluster;
import strew.support.Request;
import strew.support.Setup;
import strew.support.Vm;

/** A cluster that is uneven or in trouble: either one known to be hard, or one from a seed. */
final class AwkwardCluster {
  /** What is wrong with some of the nodes. */
  private enum Trouble {
    NONE,
    STALE,
    BUSY,
    FULL,
    MAINTENANCE,
    /** In maintenance, and switched off. */
    DOWN,
    DECOMMISSIONING,
    FLAPPING,
    DRIFTING
  }

  private final List<String> traits = new ArrayList<>();
  private final int nodes;
  private final Random random;
  private int[] zonePercents = {100};
  private IntUnaryOperator rackSize = rack -> 40;
  private IntUnaryOperator hostSize = host -> 4;
  private int largestNode = 1;
  private Function<Vm, String> upgradeDomain = vm -> null;
  private Predicate<Vm> archive = vm -> false;
  private Trouble trouble = Trouble.NONE;
  private Predicate<Vm> troubled = vm -> false;
  private List<Vm> victims;
  private int changes;

  private AwkwardCluster(int nodes, long seed, String name) {
    this.nodes = nodes;
    random = new Random(seed * 0x9E3779B97F4A7C15L);
    traits.add(name);
  }

  /** The clusters on which Strew has been slow. Racks have 40 nodes and hosts 4, unless changed. */
  static List<AwkwardCluster> known(int nodes) {
    Function<String, AwkwardCluster> named = name -> new AwkwardCluster(nodes, 0, name);
    AwkwardCluster defaultRack =
        named.apply("DEFAULT_RACK").with("half in one rack, the rest in 8s");
    defaultRack.rackSize = rack -> rack == 0 ? nodes / 2 : 8;
    return Arrays.asList(
        named.apply("SMALL_ZONE").zones(45, 45, 10).domainsBy("zone", Vm::zone),
        defaultRack,
        named.apply("TWO_DOMAINS").domainsByHost(2),
        named.apply("STALE_DOMAIN").domainsByHost(3).in(Trouble.STALE, "domain0"),
        named.apply("FULL_ZONE").zones(50, 50).in(Trouble.FULL, "zone0"),
        named.apply("DOMAIN_IN_MAINTENANCE").domainsByHost(2).in(Trouble.MAINTENANCE, "domain0"),
        named.apply("BUSY_ZONE").zones(40, 60).in(Trouble.BUSY, "zone0"),
        named.apply("ZONE_DOMAINS").zones(33, 33, 34).domainsBy("zone", Vm::zone),
        named.apply("ARCHIVE_RACK").archiveIn("rack1"));
  }

  /** Uneven at random levels, and with a random trouble in a random domain. */
  static AwkwardCluster random(int nodes, long seed) {
    AwkwardCluster it = new AwkwardCluster(nodes, seed, "seed=" + seed);
    Random random = it.random;
    it.zones(
        it.oneOf(new int[][] {{100}, {100}, {30, 70}, {33, 33, 34}, {10, 45, 45}, {1, 49, 50}}));
    int racks = it.oneOf(0, 0, 80, nodes / 4);
    if (racks > 0) {
      it.with("racks of 2 to " + (racks + 1)).rackSize = rack -> 2 + random.nextInt(racks);
    }
    if (random.nextBoolean()) {
      it.with("hosts of 1 to 32").hostSize = host -> 1 << random.nextInt(6);
    }
    if (random.nextBoolean()) {
      it.with("nodes of size 1 to 4").largestNode = 4;
    }
    it.<Runnable>oneOf(
            () -> {},
            () -> it.domainsByHost(it.oneOf(2, 3, 5, 40)),
            () -> it.domainsBy("rack", Vm::rack),
            () -> it.domainsBy("zone", Vm::zone))
        .run();
    if (random.nextInt(4) == 0) {
      it.archiveIn(it.oneOf("rack1", "host1"));
    }
    List<String> domains = new ArrayList<>(Arrays.asList("rack0"));
    domains.addAll(Collections.nCopies(it.zonePercents.length > 1 ? 2 : 0, "zone0"));
    domains.addAll(Collections.nCopies(it.traits.toString().contains("across") ? 2 : 0, "domain0"));
    return it.in(it.oneOf(Trouble.values()), domains.get(random.nextInt(domains.size())));
  }

  String name() {
    return traits.get(0);
  }

  @Override
  public String toString() {
    return name() + ": " + String.join("; ", traits.subList(1, traits.size()));
  }

  /** Starts a NameNode under stock, with the cluster still healthy. */
  PaperCluster start() throws IOException {
    Setup setup = Setup.stock().set("dfs.namenode.avoid.write.stale.datanode", true);
    // Only the nodes that are silenced on purpose turn stale, however long the run.
    setup.set("dfs.namenode.stale.datanode.interval", Duration.ofHours(1).toMillis());
    return PaperCluster.start(layout(), setup);
  }

  String levels() {
    return zonePercents.length > 1 ? "zone,rack" : "rack";
  }

  String balance() {
    return trouble == Trouble.DRIFTING ? "space" : "capacity";
  }

  /** Whether Hadoop makes this call here. The Balancer asks only of nodes in its own topology. */
  boolean gets(Call call) {
    return call == Call.TRIM_MOVED || call == Call.COLD
        ? traits.toString().contains("archive")
        : call != Call.MOVE || trouble != Trouble.DOWN && trouble != Trouble.FLAPPING;
  }

  /** Brings the trouble about. */
  void afflict(PaperCluster cluster) throws IOException {
    victims = cluster.layout().where(troubled);
    if (trouble == Trouble.STALE) {
      cluster.silence(victims, Duration.ofHours(2));
    } else if (trouble == Trouble.BUSY) {
      victims.forEach(vm -> cluster.heartbeat(vm.load(1000)));
    } else if (trouble == Trouble.FULL) {
      victims.forEach(vm -> cluster.heartbeat(vm.free(Request.BLOCK_SIZE / 2)));
    } else if (trouble == Trouble.DECOMMISSIONING) {
      victims.forEach(vm -> cluster.node(vm).startDecommission());
    } else if (trouble == Trouble.MAINTENANCE || trouble == Trouble.DOWN) {
      victims.forEach(vm -> cluster.node(vm).startMaintenance());
      victims.forEach(vm -> cluster.node(vm).setMaintenanceExpireTimeInMS(Long.MAX_VALUE));
      if (trouble == Trouble.DOWN) {
        cluster.kill(victims);
      }
    }
  }

  /** Makes the next change, if the trouble is one that keeps changing. */
  void change(PaperCluster cluster) {
    if (trouble == Trouble.FLAPPING && !victims.isEmpty()) {
      cluster.join(victims.get(changes++ % victims.size()));
      cluster.kill(Collections.singleton(victims.get(changes % victims.size())));
    } else if (trouble == Trouble.DRIFTING) {
      victims.forEach(vm -> cluster.heartbeat(vm.free(vm.diskSize() / (1 + random.nextInt(4)))));
    }
  }

  private Layout layout() {
    Layout layout = new Layout();
    for (int rack = 0, host = 0; layout.size() < nodes; rack++) {
      String zone = zonePercents.length > 1 ? zoneAt(100 * layout.size() / nodes) : null;
      int end = Math.min(nodes, layout.size() + rackSize.applyAsInt(rack));
      for (; layout.size() < end; host++) {
        for (int i = hostSize.applyAsInt(host); i > 0 && layout.size() < end; i--) {
          Vm vm = layout.add("rack" + rack, "host" + host).zone(zone).load(10);
          vm.upgradeDomain(upgradeDomain.apply(vm)).disks(12, archive.test(vm) ? ARCHIVE : DISK);
          vm.diskSize(Vm.DISK_SIZE * (1 + random.nextInt(largestNode)));
        }
      }
    }
    return layout;
  }

  private String zoneAt(int percent) {
    int zone = 0;
    for (int end = zonePercents[0]; percent >= end; end += zonePercents[zone]) {
      zone++;
    }
    return "zone" + zone;
  }

  private AwkwardCluster with(String trait) {
    traits.add(trait);
    return this;
  }

  private AwkwardCluster zones(int... percents) {
    zonePercents = percents;
    return percents.length > 1 ? with("zones of " + Arrays.toString(percents) + "%") : this;
  }

  private AwkwardCluster domainsBy(String level, Function<Vm, String> domain) {
    upgradeDomain = domain;
    return with("upgrade domain = " + level);
  }

  private AwkwardCluster domainsByHost(int count) {
    upgradeDomain = vm -> "domain" + Integer.parseInt(vm.host().substring(4)) % count;
    return with(count + " upgrade domains across racks");
  }

  private AwkwardCluster archiveIn(String domain) {
    archive = vm -> isIn(vm, domain);
    return with("an archive on " + domain);
  }

  private AwkwardCluster in(Trouble kind, String domain) {
    trouble = kind;
    troubled = vm -> isIn(vm, domain);
    return kind == Trouble.NONE ? this : with(domain + " " + kind);
  }

  private static boolean isIn(Vm vm, String domain) {
    return Arrays.asList(vm.zone(), vm.rack(), vm.host(), vm.upgradeDomain()).contains(domain);
  }

  @SafeVarargs
  private final <T> T oneOf(T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
