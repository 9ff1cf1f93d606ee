//! Which of a block's surplus replicas to delete: the one without which its [`Risk`] is least.
//!
//! Only storage types that the block has too many of may go, and that can leave no good choice.
//! Say a block lies on `DISK h1, ARCHIVE h2, ARCHIVE h3`, and the Storage Policy Satisfier copies
//! the first replica to `ARCHIVE h3`. Deleting the `DISK` replica would leave two hosts, so the
//! surplus stays until the repairer has put an `ARCHIVE` replica on a third.

use std::cmp::Reverse;

use super::verify::locations_available;
use super::{Checker, PossibleTypes, Redundancy, Risk, describe};
use crate::safety::{DomainCounts, MinDomains, Search, best_goal};
use crate::{Cluster, Help, Level, NodeRecord, Recheck, Shape, StorageType, TypeCounts, TypeSet};

/// Hadoop numbers the pieces of a group with four bits.
const MAX_PIECES: u32 = 16;

/// One copy of the block.
#[derive(Clone, Copy, Debug)]
pub struct Replica {
    /// Its node.
    pub record: NodeRecord,
    /// The type that it lies on.
    pub storage: StorageType,
    /// It may be deleted. In an erasure-coded group, it is a copy of the piece in question.
    pub candidate: bool,
    /// Milliseconds since its node's last heartbeat.
    pub silent_ms: u64,
    /// The free bytes on its storage.
    pub free: u64,
}

/// A block with more replicas than it should have.
#[derive(Clone, Copy, Debug, Default)]
pub struct Surplus<'a> {
    /// The policy.
    pub shape: Shape,
    /// All of its copies.
    pub replicas: &'a [Replica],
    /// How many of the candidates are to stay. One always does.
    pub expected: u32,
    /// The storage types that it has too many of.
    pub excess: TypeCounts,
    /// The index of the replica that has just arrived.
    pub added: Option<usize>,
    /// The index of the replica that the Balancer or the Mover has just copied from.
    pub hint: Option<usize>,
    /// A heartbeat older than this is overdue.
    pub overdue_ms: u64,
}

/// What trim decides.
#[derive(Clone, Copy, Debug)]
pub struct Trimmed<'j> {
    /// The indexes of the replicas to delete.
    pub deleted: &'j [usize],
    /// The choice was limited by what the cluster lacks, so the mirror should be checked first.
    pub recheck: Option<Recheck>,
}

#[derive(Debug, Default)]
pub(super) struct Workspace {
    /// For each copy in the checker's counts, its index among the surplus's replicas.
    indexes: Vec<usize>,
    /// The copies that could go next, with their places in the counts.
    choices: Vec<(Worth, usize)>,
    deleted: Vec<usize>,
}

/// A new copy that came without a delete hint, and so is no change of storage type.
#[derive(Clone, Copy, Debug)]
struct Repair {
    added: usize,
    /// Its type, if that is not in excess. One replica of it may go all the same, as the block may
    /// be waiting for the Mover.
    spare_type: Option<StorageType>,
    /// Those of all the replicas. Deleting the last of one type must not look like a gain merely
    /// because the other types have fewer domains to offer.
    types: PossibleTypes,
}

/// The case for keeping a replica, strongest reason first. The least goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Worth {
    /// Without it the block would fail the NameNode's verify, and be copied again.
    holds_second_location: bool,
    /// It belongs to every safest choice of the replicas that are to stay.
    essential: bool,
    /// The block's risk without it.
    risk: Risk,
    /// The storage policy wants its type.
    type_is_wanted: bool,
    /// What it would add to safety on a cluster with plenty of everything.
    spread: u32,
    /// It is the new copy, and more deletions follow that it may yet make up for.
    is_repair: bool,
    /// The delete hint (for a piece, an excess type) does not point at it.
    not_singled_out: bool,
    alone_on_host: bool,
    nearness: Reverse<u32>,
    overdue_ms: Reverse<u64>,
    free: u64,
}

impl Checker {
    /// Chooses the replicas to delete. It keeps a surplus only where the excess storage types
    /// would leave the block less safe than it was before the new copy.
    pub fn trim(&mut self, cluster: &Cluster, surplus: &Surplus<'_>) -> Trimmed<'_> {
        let types = self.delete_surplus(cluster, surplus, false);
        let recheck = (types != TypeSet::NONE).then_some(Recheck { types, help: Help::Counts });
        if log::log_enabled!(log::Level::Debug) {
            let deleted = self.trimming.deleted.iter().map(|&i| &surplus.replicas[i].record);
            log::debug!(
                "Trim to {} deletes {}, which add least to safety, and keeps {}.",
                surplus.expected.max(1),
                describe(cluster, deleted),
                describe(cluster, self.counts.held())
            );
        }
        Trimmed { deleted: &self.trimming.deleted, recheck }
    }

    /// For the repairer: what [`trim`](Self::trim) would delete or, if `forced`, what it would
    /// delete if it might keep no surplus.
    pub(crate) fn foresee_trim(
        &mut self,
        cluster: &Cluster,
        surplus: &Surplus<'_>,
        forced: bool,
    ) -> &[usize] {
        self.delete_surplus(cluster, surplus, forced);
        &self.trimming.deleted
    }

    /// Returns the types on which more nodes could have changed the choice.
    fn delete_surplus(
        &mut self,
        cluster: &Cluster,
        surplus: &Surplus<'_>,
        forced: bool,
    ) -> TypeSet {
        let candidates = self.count_replicas(cluster, surplus);
        let mut left = Surplus { expected: surplus.expected.max(1), ..*surplus };
        left.hint = left.hint.filter(|&hint| {
            let record = |index: usize| &surplus.replicas[index].record;
            let objection =
                |added| self.objection(cluster, left.shape, record(hint), record(added), true);
            left.added.and_then(objection).is_none()
        });
        let mut repair = surplus.added.filter(|_| surplus.hint.is_none()).map(|added| Repair {
            added,
            spare_type: Some(surplus.replicas[added].storage)
                .filter(|&storage| !surplus.excess.types().contains(storage)),
            types: PossibleTypes::of(self.counts.held()),
        });

        let mut limiting = TypeSet::NONE;
        for remaining in (left.expected..candidates).rev() {
            self.list_choices(cluster, &left, repair, remaining);
            let Some((worth, place)) = self.least_worth(cluster, &left, remaining) else { break };
            if left.shape != Shape::ErasureCoded && !forced {
                if worth.spread > 0 && self.has_other_types(place) {
                    let types = types_without(&self.counts, place, repair);
                    limiting = limiting | types.limiting(cluster, left.expected);
                }
                if worth.holds_second_location
                    || self.types_force_a_loss(cluster, &left, repair, &worth)
                {
                    break;
                }
            }
            self.counts.remove(place);
            let index = self.trimming.indexes.swap_remove(place);
            self.trimming.deleted.push(index);
            if !left.excess.take(left.replicas[index].storage)
                && let Some(repair) = &mut repair
            {
                repair.spare_type = None;
            }
        }
        limiting
    }

    /// Counts each node once, at its first mention. Returns how many are candidates.
    fn count_replicas(&mut self, cluster: &Cluster, surplus: &Surplus<'_>) -> u32 {
        self.counts.reset(cluster, []);
        self.trimming.indexes.clear();
        self.trimming.deleted.clear();
        let mut candidates = 0;
        for (index, replica) in surplus.replicas.iter().enumerate() {
            if !self.counts.holds(&replica.record) {
                self.counts.push(&replica.record.on(replica.storage));
                self.trimming.indexes.push(index);
                candidates += u32::from(replica.candidate);
            }
        }
        candidates
    }

    fn list_choices(
        &mut self,
        cluster: &Cluster,
        left: &Surplus<'_>,
        repair: Option<Repair>,
        remaining: u32,
    ) {
        let (counts, columns) = (&self.counts, &cluster.columns);
        let striped = left.shape == Shape::ErasureCoded;
        let ideal = MinDomains::ideal(cluster, true, left.expected);
        let tiers = if left.shape == Shape::RackAware { &[] } else { columns.tiers() };
        let on_two_locations =
            counts.distinct(columns.location) == 2 && (striped || left.expected > 1);
        // Every replica that adds nothing to safety leaves the same risk, types being equal.
        let mut without_idle: Option<(PossibleTypes, Risk)> = None;
        self.trimming.choices.clear();
        for (place, &index) in self.trimming.indexes.iter().enumerate() {
            let (replica, record) = (&left.replicas[index], &counts.held()[place]);
            let excess = left.excess.types().contains(replica.storage);
            let spare = repair.is_some_and(|repair| repair.spare_type == Some(replica.storage));
            if !replica.candidate || !(excess || striped || spare) {
                continue;
            }
            // The NameNode follows the Mover's hint for a group by itself, so this is a repair.
            let types = match striped {
                true => PossibleTypes::of(counts.held()),
                false => types_without(counts, place, repair),
            };
            let spread = match striped {
                true => spread_of_piece(cluster, counts, record),
                false => spread_of_replica(cluster, &ideal, counts, record),
            };
            let is_idle = !striped && spread == 0;
            let risk = match without_idle {
                Some((same, risk)) if is_idle && same == types => risk,
                _ => Risk::of(cluster, types, redundancy(left, counts), counts, Some(record)),
            };
            if is_idle {
                without_idle = Some((types, risk));
            }
            let overdue = replica.silent_ms > left.overdue_ms;
            let worth = Worth {
                holds_second_location: on_two_locations
                    && counts.beside(record, columns.location) == 1
                    && locations_available(cluster, types) > 1,
                essential: false,
                risk,
                type_is_wanted: !(excess || striped),
                spread,
                is_repair: remaining > left.expected && repair.is_some_and(|r| r.added == index),
                not_singled_out: if striped { !excess } else { left.hint != Some(index) },
                alone_on_host: counts.beside(record, columns.column(Level::Host)) == 1,
                nearness: Reverse(tiers.iter().map(|&tier| counts.beside(record, tier)).sum()),
                overdue_ms: Reverse(if overdue { replica.silent_ms } else { 0 }),
                free: replica.free,
            };
            self.trimming.choices.push((worth, place));
        }
    }

    /// The next copy to go, and its place in the counts. `remaining` candidates stay for now.
    fn least_worth(
        &mut self,
        cluster: &Cluster,
        left: &Surplus<'_>,
        remaining: u32,
    ) -> Option<(Worth, usize)> {
        let look_ahead =
            self.counts.crossed && remaining > left.expected && left.shape != Shape::ErasureCoded;
        loop {
            let choices = self.trimming.choices.iter().enumerate();
            let (at, &(worth, place)) = choices.min_by_key(|&(_, (worth, _))| worth)?;
            if !look_ahead || worth.essential || !self.is_essential(cluster, place, left.expected) {
                return Some((worth, place));
            }
            self.trimming.choices[at].0.essential = true;
        }
    }

    /// Where domains cut across each other, a replica can add nothing now and yet belong to every
    /// safest choice of `expected`.
    #[cold]
    fn is_essential(&mut self, cluster: &Cluster, place: usize, expected: u32) -> bool {
        let (held, subset) = (self.counts.held(), &mut self.subset);
        subset.reset(cluster, []);
        let zones_count = cluster.eligible(TypeSet::ALL).zones_count;
        let ideal = MinDomains::ideal(cluster, zones_count, expected);
        let goal = best_goal(cluster, held.iter(), &ideal, subset, expected);
        !Search::new(cluster, without(held, place)).reaches(&goal, subset, expected)
    }

    fn has_other_types(&self, place: usize) -> bool {
        let held = self.counts.held();
        held.iter().any(|other| other.types != held[place].types)
    }

    /// Whether the best deletion among the excess types is worse than one of another type would
    /// be, and also worse than the block was before the new copy.
    fn types_force_a_loss(
        &mut self,
        cluster: &Cluster,
        left: &Surplus<'_>,
        repair: Option<Repair>,
        best: &Worth,
    ) -> bool {
        if best.risk.is_safe() {
            return false;
        }
        let (counts, redundancy) = (&self.counts, Redundancy::Replicas(left.expected));
        let is_choice = |place: &usize| self.trimming.choices.iter().any(|c| c.1 == *place);
        let better_type = (0..counts.held().len()).filter(|p| !is_choice(p)).any(|place| {
            let types = types_without(counts, place, repair);
            Risk::of(cluster, types, redundancy, counts, Some(&counts.held()[place])) < best.risk
        });
        let before = left.added.filter(|_| better_type).map(|added| {
            self.subset.reset(cluster, []);
            let others = left.replicas.iter().filter(|r| r.record != left.replicas[added].record);
            for replica in others {
                if !self.subset.holds(&replica.record) {
                    self.subset.push(&replica.record.on(replica.storage));
                }
            }
            Risk::of(cluster, PossibleTypes::of(self.subset.held()), redundancy, &self.subset, None)
        });
        better_type && before.is_none_or(|before| before < best.risk)
    }
}

/// Trim is not told a group's scheme, so it goes by the pieces that will be left.
#[inline]
fn redundancy(surplus: &Surplus<'_>, counts: &DomainCounts) -> Redundancy {
    match surplus.shape {
        Shape::ErasureCoded => Redundancy::Pieces((counts.held().len() as u32 - 1).min(MAX_PIECES)),
        Shape::RackAware | Shape::HostAware => Redundancy::Replicas(surplus.expected),
    }
}

#[inline]
fn types_without(counts: &DomainCounts, place: usize, repair: Option<Repair>) -> PossibleTypes {
    repair.map_or_else(|| PossibleTypes::of(without(counts.held(), place)), |repair| repair.types)
}

fn without(records: &[NodeRecord], place: usize) -> impl Iterator<Item = &NodeRecord> + Clone {
    records[..place].iter().chain(&records[place + 1..])
}

/// A bit for each level at which the block has no domain to spare and this replica is alone in
/// its own. Hosts have the highest.
#[inline]
fn spread_of_replica(
    cluster: &Cluster,
    ideal: &MinDomains,
    counts: &DomainCounts,
    record: &NodeRecord,
) -> u32 {
    Level::ALL.into_iter().fold(0, |bits, level| {
        let column = cluster.columns.column(level);
        let needed = counts.distinct(column) <= ideal.domains[level as usize]
            && counts.beside(record, column) == 1;
        bits << 1 | u32::from(needed)
    })
}

/// The emptier a piece's zone, then its rack, then its host, the more it is worth.
fn spread_of_piece(cluster: &Cluster, counts: &DomainCounts, record: &NodeRecord) -> u32 {
    const MOST: u32 = u8::MAX as u32;
    [Level::Zone, Level::Rack, Level::Host].into_iter().fold(0, |bits, level| {
        bits << 8 | (MOST - counts.beside(record, cluster.columns.column(level)).min(MOST))
    })
}
