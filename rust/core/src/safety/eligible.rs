//! What a cluster at full strength can offer a block: the one source of Safe for every caller.

use once_cell::race::OnceBox;

use super::counts::{Cap, DomainCounts};
use super::pieces::MaxPerDomain;
use super::recheck::Help;
use super::replicas::{MinDomains, best_goal};
use crate::StorageType::{Archive, Disk, Nvdimm, Provided, Ssd};
use crate::TypeSet;
use crate::topology::{COLUMNS, Column, DomainId, Level, NodeRecord, NodeSet, Topology};

/// Answers are kept for blocks up to this size: twice the largest erasure-coded group, which
/// covers its repairs, and more than the replica goal can depend on.
const KEPT: usize = 32;

/// The types that each of Hadoop's storage policies lets a new block use, fallbacks included.
const POLICIES: [TypeSet; 6] = [
    TypeSet::of(&[Disk]),
    TypeSet::of(&[Archive]),
    TypeSet::of(&[Disk, Ssd]),
    TypeSet::of(&[Disk, Archive]),
    TypeSet::of(&[Disk, Nvdimm]),
    TypeSet::of(&[Disk, Provided]),
];

/// The different sets that the storage policies come to on a cluster with these types.
pub(crate) fn confinements(offered: TypeSet) -> Vec<TypeSet> {
    let mut sets = Vec::new();
    for types in POLICIES.map(|types| types & offered) {
        if types != TypeSet::NONE && !sets.contains(&types) {
            sets.push(types);
        }
    }
    sets
}

/// What replicas can reach.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ReplicaReach {
    pub goal: MinDomains,
    /// How nodes that the mirror has not seen could raise the goal and leave the topology's counts
    /// as they are.
    pub help: Option<Help>,
}

/// What erasure-coded pieces can reach.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PieceReach {
    pub caps: MaxPerDomain,
    /// As for replicas.
    pub help: Option<Help>,
}

/// The nodes that offer one of some storage types when the cluster is at full strength. Nodes that
/// are full, stale or in maintenance count, and those that are decommissioning do not.
#[derive(Debug)]
pub(crate) struct EligibleNodes {
    pub types: TypeSet,
    /// How many domains of each column have such a node.
    pub domains: [u32; COLUMNS],
    /// How many have one that is in service now.
    in_service: [u32; COLUMNS],
    /// At least a fifth of the capacity lies outside the largest zone. Below that, a new or
    /// mistyped zone would be in every pipeline and fill at once.
    pub zones_count: bool,
    /// The zones with under a fifth of the average zone's capacity. Pieces are not spread over
    /// them: an equal part of every group would be over five times their share.
    pub small_zones: Vec<DomainId>,
    nodes: NodeSet,
    replicas: [OnceBox<ReplicaReach>; KEPT + 1],
    pieces: [OnceBox<PieceReach>; KEPT + 1],
}

impl EligibleNodes {
    pub fn new(topology: &Topology, types: TypeSet) -> Self {
        let records = topology.records.iter().filter(|record| record.counts_for(types));
        let mut counts = DomainCounts::default();
        let mut count_domains = |counted: fn(&NodeRecord, TypeSet) -> bool| {
            counts.reset(topology, []);
            records.clone().filter(|record| counted(record, types)).for_each(|r| counts.count(r));
            std::array::from_fn(|column| counts.distinct(Column::at(column)))
        };
        let zones = zone_capacities(topology, records.clone(), types);
        let sizes = zones.iter().map(|&(_, capacity)| capacity);
        let (total, largest) = (sizes.clone().sum::<u128>(), sizes.max().unwrap_or(0));
        let small =
            zones.iter().filter(|(_, capacity)| capacity * 5 * (zones.len() as u128) < total);
        Self {
            types,
            domains: count_domains(NodeRecord::counts_for),
            in_service: count_domains(NodeRecord::serves),
            zones_count: total > largest && (total - largest) * 5 >= total,
            small_zones: small.map(|&(zone, _)| zone).collect(),
            nodes: NodeSet::of(topology.len(), records.map(NodeRecord::node)),
            replicas: std::array::from_fn(|_| OnceBox::new()),
            pieces: std::array::from_fn(|_| OnceBox::new()),
        }
    }

    /// Computes the answers that another snapshot's nodes were asked for.
    pub fn prepare_like(&self, topology: &Topology, other: &Self) {
        for count in 0..=KEPT {
            if other.replicas[count].get().is_some() {
                self.replicas(topology, count as u32);
            }
            if other.pieces[count].get().is_some() {
                self.pieces(topology, count as u32);
            }
        }
    }

    pub fn records<'c>(
        &'c self,
        topology: &'c Topology,
    ) -> impl Iterator<Item = &'c NodeRecord> + Clone {
        self.nodes.iter().map(|node| topology.record(node))
    }

    #[inline]
    pub fn count(&self, column: Column) -> u32 {
        self.domains[column.index()]
    }

    /// How many of a column's domains could take a replica now, room allowing.
    #[inline]
    pub fn in_service(&self, column: Column) -> u32 {
        self.in_service[column.index()]
    }

    /// How many zones a group is spread over. Two cannot protect it, as losing either loses half
    /// of its pieces, so that is taken as one.
    pub fn zones_for_pieces(&self, topology: &Topology) -> u32 {
        let zones =
            self.count(topology.columns.column(Level::Zone)) - self.small_zones.len() as u32;
        if self.zones_count && zones >= 3 { zones } else { 1 }
    }

    #[inline]
    pub fn replicas(&self, topology: &Topology, count: u32) -> &ReplicaReach {
        let count = count.min(KEPT as u32);
        self.replicas[count as usize].get_or_init(|| Box::new(self.replica_reach(topology, count)))
    }

    #[inline]
    pub fn pieces(&self, topology: &Topology, count: u32) -> PieceReach {
        match self.pieces.get(count as usize) {
            Some(kept) => *kept.get_or_init(|| Box::new(self.piece_reach(topology, count))),
            None => self.piece_reach(topology, count),
        }
    }

    #[cold]
    fn replica_reach(&self, topology: &Topology, count: u32) -> ReplicaReach {
        let mut counts = DomainCounts::default();
        counts.reset(topology, []);
        let ideal = MinDomains::ideal(topology, self.zones_count, count);
        let goal = best_goal(topology, &self.nodes, &ideal, &mut counts, count);
        // The counts show when a part of the location that all nodes share stops being shared.
        let shared = |column: Column| {
            column <= topology.columns.location && topology.domains[column.index()] == 1
        };
        let lowered = |l: usize| goal.domains[l] < ideal.domains[l] && !shared(goal.columns[l]);
        let help = Level::ALL.into_iter().find(|&level| lowered(level as usize)).map(|level| {
            let has_all = goal.domains[level as usize]
                == topology.domains[topology.columns.column(level).index()];
            if level == Level::UpgradeDomain && has_all {
                Help::UpgradeDomain
            } else {
                Help::Counts
            }
        });
        ReplicaReach { goal, help }
    }

    #[cold]
    fn piece_reach(&self, topology: &Topology, count: u32) -> PieceReach {
        let mut counts = DomainCounts::default();
        counts.reset(topology, []);
        let picks = count.min(self.count(Column::NODE));
        let ideal = MaxPerDomain::ideal(topology, self.zones_for_pieces(topology), count);
        let caps = ideal.loosened(topology, &self.nodes, &mut counts, picks, count);

        // Another node cannot help if every rack has the hosts to reach its cap already.
        let [_, _, rack, host] = caps.0;
        let roomy = MaxPerDomain([rack, rack, rack, Cap { pieces: 1, ..host }]);
        let all = topology.domains[rack.column.index()].saturating_mul(rack.pieces);
        let could_rise = picks < count
            || host.pieces > 1
            || (rack.pieces > 1 && roomy.fill(topology, &self.nodes, &mut counts, all) < all);
        PieceReach { caps, help: could_rise.then_some(Help::Counts) }
    }
}

/// The capacity of each zone that has one of these nodes. Empty if zones are not named.
fn zone_capacities<'c>(
    topology: &Topology,
    records: impl Iterator<Item = &'c NodeRecord>,
    types: TypeSet,
) -> Vec<(DomainId, u128)> {
    let mut zones: Vec<(DomainId, u128)> = Vec::new();
    for record in records.take_while(|_| topology.knows(Level::Zone)) {
        let of_type = |t| u128::from(topology.capacities[t as usize][record.node().index()]);
        // Before any node has reported its storages, each counts for the same.
        let capacity = types.iter().map(of_type).sum::<u128>().max(1);
        let zone = topology.domain(record, Level::Zone);
        match zones.last_mut() {
            Some((last, sum)) if *last == zone => *sum += capacity,
            _ => zones.push((zone, capacity)),
        }
    }
    zones
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;
    use crate::StorageType::RamDisk;

    /// A replica in memory goes on to the same node's disk, so RAM_DISK confines nothing.
    #[test]
    fn the_table_of_policies_is_hadoops() {
        let table =
            include_str!("../../../../tests/support/resources/strew/support/storage-policies.txt");
        let for_new_block = |row: &str| {
            let names: Vec<_> = row.split(' ').skip(1).take(2).flat_map(|f| f.split(',')).collect();
            let lasting = TypeSet::ALL.without(RamDisk.into()).iter();
            TypeSet::of(&lasting.filter(|t| names.contains(&&*t.to_string())).collect::<Vec<_>>())
        };
        let rows = table.lines().filter(|row| !row.starts_with('#'));
        assert_eq!(rows.map(for_new_block).collect::<HashSet<_>>(), HashSet::from(POLICIES));
    }
}
