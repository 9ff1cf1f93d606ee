//! Checks each block and keeps the sums. Nothing is kept for a block that is safe.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::Arc;

use strew_core::{Checker, Level, Risk};

use crate::block::{Block, Replica};
use crate::copies::ReadableCopies;
use crate::counts::{Amount, ByKind, IdSet};
use crate::findings::{Breach, FatalPair, Findings, HostFindings, RepairWork, SingleFailure};
use crate::pairs::HostPairs;
use crate::stop::StopCheck;
use crate::topology::{Domains, Topology};
use crate::words::{count, several};

/// How many pairs of hosts the findings name.
const NAMED_PAIRS: usize = 100;

/// An audit in progress. Add each block once, in any order.
#[derive(Debug)]
pub struct Audit {
    topology: Arc<Topology>,
    nodes_in_service: usize,
    totals: Totals,
    files_at_risk: IdSet,
    files_unreadable: IdSet,
    /// For each of the topology's failure domains, what is lost when it fails alone.
    lost_alone: Vec<Vec<Amount>>,
    /// What is lost with two hosts, and with neither alone.
    lost_in_pairs: HostPairs,
    /// For each node, its replicas and those of them whose block is at risk.
    held: Vec<(u64, u64)>,
    /// Blocks that list more live replicas than they have, and do not say which.
    with_false_replicas: u64,
    being_written: u64,
    single_copies: u64,

    // Workspace for the block in hand.
    copies: ReadableCopies,
    /// The replicas that count toward its placement, with each piece once.
    staying: Vec<Replica>,
    checker: Checker,
}

/// What is wrong with one block.
#[derive(Default)]
struct Faults {
    unreadable: bool,
    on_one_host: bool,
    short_of_copies: bool,
    /// The levels at which it has too many copies in one domain.
    crowded: Risk,
    /// How many copies a repair would make.
    repair_copies: usize,
}

impl Faults {
    fn any(&self) -> bool {
        self.unreadable || self.on_one_host || self.short_of_copies || !self.crowded.is_safe()
    }
}

/// The sums that are kept by kind of block.
#[derive(Debug, Default)]
struct Totals {
    all: ByKind,
    at_risk: ByKind,
    crowded: BTreeMap<Level, ByKind>,
    on_one_host: ByKind,
    short_of_copies: ByKind,
    unreadable: ByKind,
    /// In copies, and their bytes.
    repair: ByKind,
}

impl Totals {
    /// Calls `change` with each sum that the block belongs in, and its bytes there.
    #[inline]
    fn update(&mut self, block: &Block, faults: &Faults, change: impl Fn(&mut Amount, u64)) {
        change(self.all.of(block), block.length);
        if !faults.any() {
            return;
        }
        let sums = [
            (&mut self.at_risk, true),
            (&mut self.on_one_host, faults.on_one_host),
            (&mut self.short_of_copies, faults.short_of_copies),
            (&mut self.unreadable, faults.unreadable),
        ];
        for (sum, applies) in sums {
            if applies {
                change(sum.of(block), block.length);
            }
        }
        for level in faults.crowded.levels() {
            change(self.crowded.entry(level).or_default().of(block), block.length);
        }
        for _ in 0..faults.repair_copies {
            change(self.repair.of(block), block.scheme.copy_bytes(block.length));
        }
    }
}

impl Audit {
    /// Starts an audit of blocks on these nodes.
    pub fn new(topology: Arc<Topology>) -> Self {
        let nothing_lost = |domains: &Domains| vec![Amount::default(); domains.names.len()];
        Self {
            nodes_in_service: topology.nodes().iter().filter(|node| node.in_service()).count(),
            totals: Totals::default(),
            files_at_risk: IdSet::default(),
            files_unreadable: IdSet::default(),
            lost_alone: topology.failure_domains().map(nothing_lost).collect(),
            lost_in_pairs: HostPairs::default(),
            held: vec![(0, 0); topology.nodes().len()],
            with_false_replicas: 0,
            being_written: 0,
            single_copies: 0,
            copies: ReadableCopies::default(),
            staying: Vec::new(),
            checker: Checker::default(),
            topology,
        }
    }

    /// The nodes that the audit was started on.
    pub fn topology(&self) -> &Arc<Topology> {
        &self.topology
    }

    /// Counts a block, and says whether it is at risk.
    pub fn add(&mut self, block: &Block) -> bool {
        let faults = self.check(block);
        if !faults.unreadable {
            self.count_losses(block.length);
        }
        self.totals.update(block, &faults, Amount::add);
        self.count_file(block, &faults);
        let at_risk = faults.any();
        for replica in &self.staying {
            let held = &mut self.held[replica.node];
            *held = (held.0 + 1, held.1 + u64::from(at_risk));
        }
        self.with_false_replicas += u64::from(block.falsely_live(self.topology.nodes()) > 0);
        self.being_written += u64::from(block.being_written);
        self.single_copies += u64::from(block.scheme.wanted(block.length) == 1);
        at_risk
    }

    /// Takes another path to a block that was added as being in a snapshot, as fsck lists a block
    /// once for each. A current file's path makes it that file's block. Says whether it is at risk.
    pub fn add_again(&mut self, block: &Block) -> bool {
        let faults = self.check(block);
        if !block.in_snapshot {
            self.totals.update(&Block { in_snapshot: true, ..*block }, &faults, Amount::remove);
            self.totals.update(block, &faults, Amount::add);
        }
        self.count_file(block, &faults);
        faults.any()
    }

    fn count_file(&mut self, block: &Block, faults: &Faults) {
        if faults.any() {
            self.files_at_risk.insert(block.file);
        }
        if faults.unreadable {
            self.files_unreadable.insert(block.file);
        }
    }

    /// Loads the block into the workspace, and finds its faults.
    fn check(&mut self, block: &Block) -> Faults {
        let nodes = self.topology.nodes();
        self.copies.load(&self.topology, block);
        self.staying.clear();
        let mut pieces_seen = 0u16;
        for replica in block.replicas.iter().filter(|each| each.will_stay(&nodes[each.node])) {
            let piece = u16::from(block.scheme.is_erasure_coded()) << (replica.piece & 15);
            if pieces_seen & piece == 0 {
                pieces_seen |= piece;
                self.staying.push(*replica);
            }
        }
        if self.copies.count() < block.needed() {
            return Faults { unreadable: true, ..Faults::default() };
        }
        let wanted = block.scheme.wanted(block.length);
        let mut on_one_host = false;
        if wanted > 1 {
            self.copies.fatal_sets(&self.topology.hosts().of, 1, |_| on_one_host = true);
        }
        // The NameNode checks a block's placement only once it is complete.
        if block.being_written {
            return Faults { on_one_host, ..Faults::default() };
        }
        let have = self.staying.len().saturating_sub(block.falsely_live(nodes));
        let lacking = wanted.min(self.nodes_in_service).saturating_sub(have);
        let (cluster, redundancy) = (self.topology.cluster(), block.scheme.redundancy());
        let holders = self.staying.iter().map(|replica| {
            let record = *self.topology.record(replica.node);
            replica.storage.map_or(record, |storage| record.on(storage))
        });
        let crowded = self.checker.risk(cluster, redundancy, holders);
        let moves =
            if crowded.is_safe() { 0 } else { self.checker.moves_needed(cluster, redundancy) };
        let repair_copies = lacking + moves as usize;
        Faults {
            unreadable: false,
            on_one_host,
            short_of_copies: lacking > 0,
            crowded,
            repair_copies,
        }
    }

    /// Charges the block in hand to each domain, and pair of hosts, whose failure would lose it.
    fn count_losses(&mut self, bytes: u64) {
        for (domains, lost_alone) in self.topology.failure_domains().zip(&mut self.lost_alone) {
            let are_hosts = domains.level == Level::Host;
            self.copies.fatal_sets(&domains.of, if are_hosts { 2 } else { 1 }, |set| match *set {
                [a, b] => self.lost_in_pairs.add([a, b], bytes),
                _ => lost_alone[set[0]].add(bytes),
            });
        }
    }

    /// What has been found so far. `files` is how many files were looked at, which the blocks
    /// cannot show: an empty file has none.
    pub fn findings(&self, files: u64) -> Findings {
        let (topology, totals) = (&*self.topology, &self.totals);
        let is_known = |level: Level| level <= Level::Rack || topology.cluster().knows(level);
        let breaches =
            Level::ALL.into_iter().filter(|&level| is_known(level)).map(|level| Breach {
                level: level.to_string(),
                blocks: totals.crowded.get(&level).copied().unwrap_or_default(),
            });
        let worst_pairs = self.lost_in_pairs.worst(NAMED_PAIRS).map(|(lost, hosts)| FatalPair {
            hosts: hosts.map(|host| topology.hosts().names[host].clone()),
            lost,
        });
        Findings {
            safe: totals.at_risk.all().blocks == 0,
            cluster: topology.size(),
            files,
            total: totals.all,
            at_risk: totals.at_risk,
            breaches: breaches.collect(),
            on_one_host: totals.on_one_host,
            short_of_copies: totals.short_of_copies,
            unreadable: totals.unreadable,
            files_at_risk: self.files_at_risk.count(),
            files_unreadable: self.files_unreadable.count(),
            repair: RepairWork {
                copies: totals.repair.current().blocks,
                bytes: totals.repair.current().bytes,
                most_bytes_for_snapshots: totals.repair.in_snapshots.bytes,
            },
            single_failures: self.single_failures(),
            fatal_pairs: self.lost_in_pairs.count(),
            worst_pairs: worst_pairs.collect(),
            hosts: self.hosts(&[]),
            stop: None,
            notes: self.notes(),
        }
    }

    /// The findings, as the answer to whether some nodes can be stopped. `stop` saw the same
    /// blocks, and `paths` are as for [`StopCheck::outcome`].
    pub fn findings_with_stop(&self, files: u64, stop: &StopCheck, paths: Vec<String>) -> Findings {
        let outcome = stop.outcome(paths);
        Findings {
            safe: outcome.is_safe(),
            stop: Some(outcome),
            hosts: self.hosts(&Vec::from_iter(stop.stopped_nodes())),
            notes: self.topology.notes(),
            ..self.findings(files)
        }
    }

    fn single_failures(&self) -> Vec<SingleFailure> {
        let mut failures = Vec::new();
        for (domains, lost) in self.topology.failure_domains().zip(&self.lost_alone) {
            let mut ranked: Vec<_> =
                lost.iter().zip(&domains.names).filter(|(lost, _)| lost.blocks > 0).collect();
            ranked.sort_by_key(|&(lost, _)| Reverse(lost));
            failures.extend(ranked.into_iter().map(|(&lost, name)| SingleFailure {
                level: domains.level.to_string(),
                name: name.clone(),
                lost,
            }));
        }
        failures
    }

    fn hosts(&self, stopped_nodes: &[usize]) -> Vec<HostFindings> {
        let hosts = self.topology.hosts();
        let mut sums = vec![(0, 0, false); hosts.names.len()];
        for (&host, (replicas, at_risk)) in hosts.of.iter().zip(&self.held) {
            sums[host].0 += replicas;
            sums[host].1 += at_risk;
        }
        stopped_nodes.iter().for_each(|&node| sums[hosts.of[node]].2 = true);
        let findings = self.topology.host_positions().map(|(host, position)| {
            let (replicas, replicas_at_risk, stopped) = sums[host];
            HostFindings { position, replicas, replicas_at_risk, stopped }
        });
        findings.collect()
    }

    fn notes(&self) -> Vec<String> {
        let mut notes = self.topology.notes();
        let mut note = |blocks: u64, text: &str| {
            if blocks > 0 {
                notes.push(text.replace("{}", &several(blocks, "block")));
            }
        };
        note(
            self.with_false_replicas,
            "Failed, corrupt or retired replicas pass for live ones in {}. fsck does not say \
             which, so the losses assume the worst.",
        );
        note(
            self.single_copies,
            "Replication is 1 for {}. That meets the rule, but survives no failure.",
        );
        note(self.being_written, "The rule was not applied to {} still being written.");
        if self.lost_in_pairs.overflowed {
            notes.push(format!(
                "More than {} pairs of hosts would lose data. Only the first so many are ranked.",
                count(HostPairs::LIMIT as u64)
            ));
        }
        notes
    }
}
