//! What a healthy cluster can offer a block: the one source for writes, verify and trim.

use once_cell::race::OnceBox;

use super::{Cap, DomainCounts, MaxPerDomain, MinDomains, best_goal};
use crate::StorageType::{Archive, Disk, Nvdimm, Provided, Ssd};
use crate::TypeSet;
use crate::cluster::{COLUMNS, Cluster, Column, DomainId, Level, NodeId, NodeRecord};
use crate::place::ShareLimits;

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
    /// Nodes that the mirror has not seen could raise the goal and leave the topology's counts
    /// as they are.
    pub needs_recheck: bool,
}

/// What erasure-coded pieces can reach.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PieceReach {
    pub caps: MaxPerDomain,
    /// How many network locations every fresh write uses.
    pub locations: u32,
    /// As for replicas.
    pub needs_recheck: bool,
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
    pub share_limits: ShareLimits,
    nodes: Vec<NodeId>,
    replicas: [OnceBox<ReplicaReach>; KEPT + 1],
    pieces: [OnceBox<PieceReach>; KEPT + 1],
}

impl EligibleNodes {
    pub fn new(cluster: &Cluster, types: TypeSet) -> Self {
        let records = cluster.records.iter().filter(|record| record.counts_for(types));
        let mut counts = DomainCounts::default();
        let mut count_domains = |counted: fn(&NodeRecord, TypeSet) -> bool| {
            counts.reset(cluster, []);
            records.clone().filter(|record| counted(record, types)).for_each(|r| counts.count(r));
            std::array::from_fn(|column| counts.distinct(Column::at(column)))
        };
        let zones = zone_capacities(cluster, records.clone(), types);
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
            share_limits: ShareLimits::default(),
            nodes: records.map(NodeRecord::node).collect(),
            replicas: std::array::from_fn(|_| OnceBox::new()),
            pieces: std::array::from_fn(|_| OnceBox::new()),
        }
    }

    pub fn records<'c>(
        &'c self,
        cluster: &'c Cluster,
    ) -> impl Iterator<Item = &'c NodeRecord> + Clone {
        self.nodes.iter().map(|&node| cluster.record(node))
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
    pub fn zones_for_pieces(&self, cluster: &Cluster) -> u32 {
        let zones = self.count(cluster.columns.column(Level::Zone)) - self.small_zones.len() as u32;
        if self.zones_count && zones >= 3 { zones } else { 1 }
    }

    pub fn zones_count_for_pieces(&self, cluster: &Cluster) -> bool {
        self.zones_for_pieces(cluster) > 1
    }

    #[inline]
    pub fn replicas(&self, cluster: &Cluster, count: u32) -> &ReplicaReach {
        let count = count.min(KEPT as u32);
        self.replicas[count as usize].get_or_init(|| Box::new(self.replica_reach(cluster, count)))
    }

    #[inline]
    pub fn pieces(&self, cluster: &Cluster, count: u32) -> PieceReach {
        match self.pieces.get(count as usize) {
            Some(kept) => *kept.get_or_init(|| Box::new(self.piece_reach(cluster, count))),
            None => self.piece_reach(cluster, count),
        }
    }

    #[cold]
    fn replica_reach(&self, cluster: &Cluster, count: u32) -> ReplicaReach {
        let mut counts = DomainCounts::default();
        counts.reset(cluster, []);
        let ideal = MinDomains::ideal(cluster, self.zones_count, count);
        let goal = best_goal(cluster, self.records(cluster), &ideal, &mut counts, count);
        // The counts show when a part of the location that all nodes share stops being shared.
        let shared = |column: Column| {
            column <= cluster.columns.location && cluster.domains[column.index()] == 1
        };
        let lowered = |l: usize| goal.domains[l] < ideal.domains[l] && !shared(goal.columns[l]);
        ReplicaReach { goal, needs_recheck: (0..Level::COUNT).any(lowered) }
    }

    #[cold]
    fn piece_reach(&self, cluster: &Cluster, count: u32) -> PieceReach {
        let mut counts = DomainCounts::default();
        counts.reset(cluster, []);
        let (records, picks) = (self.records(cluster), count.min(self.count(Column::NODE)));
        let zones = self.zones_for_pieces(cluster);
        let caps = MaxPerDomain::ideal(cluster, zones, count).loosened(
            records.clone(),
            None,
            &mut counts,
            picks,
            count,
        );
        // A host in two locations may use up its cap in either, so neither can be promised.
        let whole_hosts = records.clone().filter(|record| !record.split_host);
        let once = Cap { column: cluster.columns.location, pieces: 1 };
        let locations = caps.fill(whole_hosts, Some(once), &mut counts, picks);

        // Another node cannot help if every rack has the hosts to reach its cap already.
        let [_, _, rack, host] = caps.0;
        let mut roomy = MaxPerDomain([rack, rack, rack, host]);
        roomy.0[3].pieces = 1;
        let all = cluster.domains[rack.column.index()].saturating_mul(rack.pieces);
        let needs_recheck = picks < count
            || host.pieces > 1
            || (rack.pieces > 1 && roomy.fill(records, None, &mut counts, all) < all);
        PieceReach { caps, locations, needs_recheck }
    }
}

/// The capacity of each zone that has one of these nodes. Empty if zones are not named.
fn zone_capacities<'c>(
    cluster: &Cluster,
    records: impl Iterator<Item = &'c NodeRecord>,
    types: TypeSet,
) -> Vec<(DomainId, u128)> {
    let mut zones: Vec<(DomainId, u128)> = Vec::new();
    for record in records.take_while(|_| cluster.knows(Level::Zone)) {
        let of_type = |t| u128::from(cluster.capacities[t as usize][record.node().index()]);
        // Before any node has reported its storages, each counts for the same.
        let capacity = types.iter().map(of_type).sum::<u128>().max(1);
        let zone = cluster.domain(record, Level::Zone);
        match zones.last_mut() {
            Some((last, sum)) if *last == zone => *sum += capacity,
            _ => zones.push((zone, capacity)),
        }
    }
    zones
}
