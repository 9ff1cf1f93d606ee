package strew.internal.repair;

import static org.apache.hadoop.metrics2.lib.Interns.info;

import java.util.Collection;
import java.util.function.ToLongFunction;
import org.apache.hadoop.metrics2.MetricsRecordBuilder;
import org.apache.hadoop.util.Time;

/** The repairers' gauges. Where NameNodes share a JVM, counts are summed and times the longest. */
final class RepairGauges {
  private final MetricsRecordBuilder record;
  private final Collection<Repairer> repairers;

  private RepairGauges(MetricsRecordBuilder record, Collection<Repairer> repairers) {
    this.record = record;
    this.repairers = repairers;
  }

  static void add(MetricsRecordBuilder record, Collection<Repairer> repairers) {
    new RepairGauges(record, repairers).addAll();
  }

  private void addAll() {
    sum("BlocksAtRisk", "Blocks that are less safe than they could be", p -> p.scan.atRisk);
    sum("BytesAtRisk", "The file data in those blocks", p -> p.scan.bytesAtRisk);
    sum("BlocksAtRiskHost", "Those that crowd a host", p -> p.scan.atRiskHost);
    sum("BlocksAtRiskRack", "Those that crowd a rack", p -> p.scan.atRiskRack);
    sum("BlocksAtRiskZone", "Those that crowd a zone", p -> p.scan.atRiskZone);
    sum(
        "BlocksAtRiskUpgradeDomain",
        "Those that crowd an upgrade domain",
        p -> p.scan.atRiskUpgradeDomain);
    sum("BlocksOnOneHost", "Blocks that one host's failure would lose", p -> p.scan.onOneHost);
    sum(
        "BlocksUnrepairable",
        "Blocks at risk with no better place now",
        RepairProgress::blocksUnrepairable);
    sum("RepairsInFlight", "Copies that have not yet arrived", p -> p.copiesInFlight);
    sum("ScannedBlocks", "Blocks in the last scan", p -> p.scan.blocks);
    most(
        "LastScanMillis",
        "How long the last scan took, with its pauses",
        0,
        r -> r.progress.scan.endedAt - r.progress.scan.startedAt);
    most("SecondsSinceScan", "The age of the last scan, or -1", -1, r -> age(r.progress));
    most("ReplicatedPolicyActive", "Whether Strew places replicas", 0, r -> inForce(r, false));
    most("ErasureCodedPolicyActive", "Whether Strew places pieces", 0, r -> inForce(r, true));
  }

  private void sum(String name, String about, ToLongFunction<RepairProgress> value) {
    record.addGauge(
        info(name, about), repairers.stream().map(r -> r.progress).mapToLong(value).sum());
  }

  private void most(String name, String about, long ifNone, ToLongFunction<Repairer> value) {
    record.addGauge(info(name, about), repairers.stream().mapToLong(value).max().orElse(ifNone));
  }

  private static long age(RepairProgress progress) {
    return progress.hasScanned ? (Time.monotonicNow() - progress.scannedAt) / 1000 : -1;
  }

  private static long inForce(Repairer repairer, boolean striped) {
    return RepairContext.inForce(repairer.blocks, striped) == null ? 0 : 1;
  }
}
