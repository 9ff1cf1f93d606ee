//! Groups all hosts into few waves, each of which can be stopped with every block still readable.
//!
//! Hosts are stopped in *units*. A unit starts as a whole zone, or a whole rack where there are no
//! zones. A pass over the blocks finds the [`Conflicts`] among units. A unit that cannot go down
//! even alone is split into racks, or a rack into hosts, and the pass is repeated. Then each unit
//! joins the first wave that it does not conflict with.
//!
//! For example, racks A, B and C hold blocks on {A, B} and {B, C}. A conflicts with B, and B with
//! C, so the waves are {A, C} and {B}.

mod conflicts;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use strew_audit::{Block, ReadableCopies, Replica, ReplicaState, Topology};
use strew_core::Level;

use crate::messages::{BlockedHost, Wave, Waves};
use conflicts::Conflicts;

/// The unit of a host that stays up in every wave.
const STAYS_UP: usize = usize::MAX;

/// Finds the waves. Add every block and call [`end_pass`](Self::end_pass), until that says no.
#[derive(Debug)]
pub struct WavePlanner {
    topology: Arc<Topology>,
    /// For each host, its nodes.
    nodes_on: Vec<Vec<usize>>,
    /// For each host, the level of its unit.
    levels: Vec<Level>,
    /// For each node, its host's unit.
    unit_of: Vec<usize>,
    /// Nodes without a known host, which may go down with any host.
    is_unmapped: Vec<bool>,
    /// The hosts that cannot go down, each with a file that it would make unreadable.
    blocked: BTreeMap<usize, (u64, BlockedHost)>,
    conflicts: Conflicts,

    // Workspace for the block in hand.
    copies: ReadableCopies,
    replicas: Vec<Replica>,
    fatal_hosts: Vec<usize>,
}

impl WavePlanner {
    /// With `split_racks`, each host is a unit from the start.
    pub fn new(topology: Arc<Topology>, split_racks: bool) -> Self {
        let mut nodes_on = vec![Vec::new(); topology.hosts().names.len()];
        topology.hosts().of.iter().enumerate().for_each(|(node, &host)| nodes_on[host].push(node));
        let mut is_unmapped = vec![false; topology.nodes().len()];
        topology.unmapped().for_each(|node| is_unmapped[node] = topology.nodes()[node].alive);
        let level = match topology.zones() {
            _ if split_racks => Level::Host,
            Some(_) => Level::Zone,
            None => Level::Rack,
        };
        let mut planner = Self {
            levels: vec![level; nodes_on.len()],
            unit_of: vec![0; topology.nodes().len()],
            blocked: BTreeMap::new(),
            conflicts: Conflicts::default(),
            copies: ReadableCopies::default(),
            replicas: Vec::new(),
            fatal_hosts: Vec::new(),
            topology,
            nodes_on,
            is_unmapped,
        };
        planner.start_pass();
        planner
    }

    /// Takes a block.
    pub fn add(&mut self, block: &Block) {
        self.replicas.clear();
        let sure = |it: &&Replica| it.state == ReplicaState::Live && !self.is_unmapped[it.node];
        self.replicas.extend(block.replicas.iter().filter(sure));
        self.copies.load(&self.topology, &Block { replicas: &self.replicas, ..*block });
        let host_of = &self.topology.hosts().of;
        self.fatal_hosts.clear();
        let is_readable = self.copies.spare_without(|_| false).is_some();
        if is_readable {
            self.copies.fatal_sets(host_of, 1, |set| self.fatal_hosts.push(set[0]));
        } else if block.replicas.iter().any(|replica| self.is_unmapped[replica.node]) {
            self.fatal_hosts.extend(0..self.nodes_on.len());
        } else {
            // `can-stop` refuses any host with a copy: it may be the one that comes back.
            self.fatal_hosts.extend(block.replicas.iter().map(|replica| host_of[replica.node]));
            self.fatal_hosts.sort_unstable();
            self.fatal_hosts.dedup();
        }
        if !self.fatal_hosts.is_empty() {
            self.block_fatal_hosts(block);
        }
        if is_readable {
            self.conflicts.add(&mut self.copies, &self.unit_of);
        }
    }

    /// Splits each unit that cannot go down alone, and says whether there was one.
    pub fn end_pass(&mut self) -> bool {
        let mut split = false;
        for (nodes, level) in self.nodes_on.iter().zip(&mut self.levels) {
            if self.conflicts.is_fatal_alone(self.unit_of[nodes[0]]) {
                *level = if *level == Level::Zone { Level::Rack } else { Level::Host };
                split = true;
            }
        }
        if split {
            self.start_pass();
        }
        split
    }

    /// The files whose paths [`waves`](Self::waves) needs.
    pub fn files_to_name(&self) -> Vec<u64> {
        self.blocked.values().map(|&(file, _)| file).collect()
    }

    /// The plan. `paths` are those of the [`files_to_name`](Self::files_to_name).
    pub fn waves(&self, paths: Vec<String>) -> Waves {
        let mut hosts_in = BTreeMap::<usize, Vec<usize>>::new();
        for (host, nodes) in self.nodes_on.iter().enumerate() {
            hosts_in.entry(self.unit_of[nodes[0]]).or_default().push(host);
        }
        hosts_in.remove(&STAYS_UP);
        // Hosts of one rack share the most blocks, so each rack's first unit comes before any second.
        let mut seen_in_rack = vec![0; self.topology.racks().names.len()];
        let mut turns = Vec::from_iter(hosts_in.iter().map(|(&unit, hosts)| {
            let seen = &mut seen_in_rack[self.topology.racks().of[self.nodes_on[hosts[0]][0]]];
            *seen += 1;
            (*seen, unit)
        }));
        turns.sort_unstable();
        let groups = self.conflicts.group(turns.into_iter().map(|(_, unit)| unit).collect());
        let waves = groups.iter().map(|units| {
            self.wave(&units.iter().flat_map(|unit| &hosts_in[unit]).copied().collect())
        });
        let blocked = (self.blocked.values().zip(paths))
            .map(|((_, host), example)| BlockedHost { example, ..host.clone() });
        Waves { waves: waves.collect(), blocked: blocked.collect() }
    }

    fn wave(&self, members: &BTreeSet<usize>) -> Wave {
        let (hosts, racks) = (self.topology.hosts(), self.topology.racks());
        let mut is_whole = vec![true; racks.names.len()];
        for (host, &rack) in hosts.of.iter().zip(&racks.of) {
            is_whole[rack] &= members.contains(host);
        }
        let whole_racks = racks.names.iter().zip(is_whole).filter(|&(_, whole)| whole);
        Wave {
            hosts: members.iter().map(|&host| hosts.names[host].clone()).collect(),
            whole_racks: whole_racks.map(|(name, _)| name.clone()).collect(),
        }
    }

    /// Numbers the units. A host that spans racks goes with the rack of its first node.
    fn start_pass(&mut self) {
        let mut units = BTreeMap::new();
        for (host, (nodes, &level)) in self.nodes_on.iter().zip(&self.levels).enumerate() {
            let domain = match (level, self.topology.zones()) {
                (Level::Zone, Some(zones)) => zones.of[nodes[0]],
                (Level::Rack, _) => self.topology.racks().of[nodes[0]],
                _ => host,
            };
            let next = units.len();
            let unit = *units.entry((level, domain)).or_insert(next);
            nodes.iter().for_each(|&node| self.unit_of[node] = unit);
        }
        self.blocked.clear();
        self.conflicts = Conflicts::default();
    }

    /// Takes the hosts that the block in hand depends on out of their units. The conflicts that
    /// were found while they were in them still err on the safe side.
    fn block_fatal_hosts(&mut self, block: &Block) {
        self.copies.load(&self.topology, block);
        let is_readable_now = self.copies.spare_without(|_| false).is_some();
        for &host in &self.fatal_hosts {
            let (_, reasons) = self.blocked.entry(host).or_insert_with(|| {
                self.nodes_on[host].iter().for_each(|&node| self.unit_of[node] = STAYS_UP);
                let name = self.topology.hosts().names[host].clone();
                (block.file, BlockedHost { host: name, ..BlockedHost::default() })
            });
            *match block.scheme.wanted(block.length) {
                _ if !is_readable_now => &mut reasons.unreadable_now,
                1 => &mut reasons.single_copies,
                _ => &mut reasons.too_few_elsewhere,
            } += 1;
        }
        self.copies.load(&self.topology, &Block { replicas: &self.replicas, ..*block });
    }
}
