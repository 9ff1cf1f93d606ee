//! Which of a block's surplus replicas to delete.

use std::cmp::Reverse;

use super::{Checker, Fit, describe, most_lenient, none_or_most};
use crate::safety::{DomainCounts, EligibleNodes, MinDomains, Search, best_goal};
use crate::{Cluster, Level, NodeRecord, Shape, StorageType, TypeCounts, TypeSet};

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
    /// The decision rested on what the cluster lacks, which the mirror may have wrong.
    pub needs_recheck: bool,
}

#[derive(Debug, Default)]
pub(super) struct Workspace {
    /// For each site in the tally, which replica it is.
    indexes: Vec<usize>,
    /// The replicas that could go next, with their places in the tally.
    choices: Vec<(Worth, usize)>,
    deleted: Vec<usize>,
    subset: DomainCounts,
}

/// The case for keeping a replica, strongest reason first. The least goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Worth {
    /// What it adds to safety, as bits in the order in which the levels hold.
    safety: u64,
    /// One bit each: the delete hint (for a piece, an excess type) points elsewhere; no other
    /// replica shares its host.
    wanted: u8,
    nearness: Reverse<u32>,
    overdue_ms: Reverse<u64>,
    free: u64,
}

/// Above every level: without it, no choice of the rest is as safe as some choice of all.
const KEYSTONE: u64 = 1 << 63;

impl Checker {
    /// Chooses the replicas to delete. It keeps a surplus rather than make a block less safe than
    /// the cluster allows.
    pub fn trim(&mut self, cluster: &Cluster, surplus: &Surplus<'_>) -> Trimmed<'_> {
        self.counts.reset(cluster, []);
        self.trimming.indexes.clear();
        self.trimming.deleted.clear();
        let mut candidates = 0u32;
        for (index, replica) in surplus.replicas.iter().enumerate() {
            if !self.counts.holds(&replica.record) {
                self.counts.push(&replica.record);
                self.trimming.indexes.push(index);
                candidates += u32::from(replica.candidate);
            }
        }
        let mut left = Surplus { expected: surplus.expected.max(1), ..*surplus };
        left.hint = left.hint.filter(|&hint| {
            let record = |index: usize| &surplus.replicas[index].record;
            let objection =
                |added| self.objection(cluster, left.shape, record(hint), record(added), true);
            left.added.and_then(objection).is_none()
        });

        let mut needs_recheck = false;
        for remaining in (left.expected..candidates).rev() {
            self.list_choices(cluster, &left);
            let Some(place) = self.choose(cluster, &left, remaining, &mut needs_recheck) else {
                break;
            };
            self.counts.remove(place);
            let index = self.trimming.indexes.swap_remove(place);
            self.trimming.deleted.push(index);
            left.excess.take(left.replicas[index].storage);
        }
        if log::log_enabled!(log::Level::Debug) {
            let deleted = self.trimming.deleted.iter().map(|&index| &left.replicas[index].record);
            log::debug!(
                "Trim to {} deletes {}, which add least to safety, and keeps {}.",
                left.expected,
                describe(cluster, deleted),
                describe(cluster, self.counts.held())
            );
        }
        Trimmed { deleted: &self.trimming.deleted, needs_recheck }
    }

    fn list_choices(&mut self, cluster: &Cluster, left: &Surplus<'_>) {
        let (counts, columns) = (&self.counts, &cluster.columns);
        let (striped, ideal) =
            (left.shape == Shape::ErasureCoded, MinDomains::ideal(cluster, true, left.expected));
        let tiers = if left.shape == Shape::RackAware { &[] } else { columns.tiers() };
        self.trimming.choices.clear();
        for (place, &index) in self.trimming.indexes.iter().enumerate() {
            let replica = &left.replicas[index];
            let (record, excess) = (&replica.record, left.excess.types().contains(replica.storage));
            if !replica.candidate || !(excess || striped) {
                continue;
            }
            let (safety, singled_out) = if striped {
                (of_piece(cluster, counts, record), excess)
            } else {
                (of_replica(&ideal, counts, record), left.hint == Some(index))
            };
            let alone = counts.beside(record, columns.column(Level::Host)) == 1;
            let overdue = replica.silent_ms > left.overdue_ms;
            let worth = Worth {
                safety,
                wanted: u8::from(!singled_out) << 1 | u8::from(alone),
                nearness: Reverse(tiers.iter().map(|&tier| counts.beside(record, tier)).sum()),
                overdue_ms: Reverse(if overdue { replica.silent_ms } else { 0 }),
                free: replica.free,
            };
            self.trimming.choices.push((worth, place));
        }
    }

    /// The place in the tally of the next replica to go. `remaining` candidates stay for now.
    fn choose(
        &mut self,
        cluster: &Cluster,
        left: &Surplus<'_>,
        remaining: u32,
        needs_recheck: &mut bool,
    ) -> Option<usize> {
        loop {
            let choices = self.trimming.choices.iter().enumerate();
            let (at, &(worth, place)) = choices.min_by_key(|&(_, (worth, _))| worth)?;
            if left.shape == Shape::ErasureCoded {
                return Some(place);
            }
            if self.counts.crossed
                && remaining > left.expected
                && worth.safety & KEYSTONE == 0
                && self.is_keystone(cluster, place, left.expected)
            {
                self.trimming.choices[at].0.safety |= KEYSTONE;
                continue;
            }
            if worth.safety & !KEYSTONE == 0 {
                return Some(place);
            }
            *needs_recheck = true;
            // Earlier deletions may have changed which storage policies the block could have.
            let subset = &mut self.trimming.subset;
            subset.reset(cluster, left.replicas.iter().map(|replica| &replica.record));
            let at_first = shortfall(cluster, subset, left.expected);
            let before = shortfall(cluster, &self.counts, left.expected).min(at_first);
            subset.reset(cluster, without(self.counts.held(), place));
            if shortfall(cluster, subset, left.expected) <= before {
                return Some(place);
            }
            self.trimming.choices.swap_remove(at);
        }
    }

    /// Where domains cut across each other, a replica can add nothing now and yet belong to every
    /// safe choice of `expected`.
    #[cold]
    fn is_keystone(&mut self, cluster: &Cluster, place: usize, expected: u32) -> bool {
        let (held, subset) = (self.counts.held(), &mut self.trimming.subset);
        subset.reset(cluster, []);
        let ideal =
            MinDomains::ideal(cluster, cluster.eligible(TypeSet::ALL).zones_count, expected);
        let goal = best_goal(cluster, held.iter(), &ideal, subset, expected);
        !Search::new(cluster, without(held, place)).reaches(&goal, subset, expected)
    }
}

fn without(records: &[NodeRecord], place: usize) -> impl Iterator<Item = &NodeRecord> + Clone {
    records[..place].iter().chain(&records[place + 1..])
}

/// How many domains the block lacks, of those that the cluster could give it.
fn shortfall(cluster: &Cluster, counts: &DomainCounts, expected: u32) -> u32 {
    let missing = |eligible: &EligibleNodes| {
        let lack = eligible.replicas(cluster, expected).goal.missing(counts).into_iter().sum();
        (none_or_most(lack), lack)
    };
    most_lenient(cluster, Fit::of(counts.held()), missing).1
}

/// The levels at which the block has no domain to spare and this replica is alone in its own.
#[inline]
fn of_replica(ideal: &MinDomains, counts: &DomainCounts, record: &NodeRecord) -> u64 {
    ideal.columns.iter().zip(ideal.domains).fold(0, |bits, (&column, domains)| {
        let needed = counts.distinct(column) <= domains && counts.beside(record, column) == 1;
        bits << 1 | u64::from(needed)
    })
}

/// A piece is worth most if verify needs its location, and then the emptier its domains are.
fn of_piece(cluster: &Cluster, counts: &DomainCounts, record: &NodeRecord) -> u64 {
    const MOST: u32 = u8::MAX as u32;
    let (eligible, columns) = (cluster.eligible(TypeSet::ALL), &cluster.columns);
    let pieces = counts.held().len() as u32 - 1;
    let beside = |level| counts.beside(record, columns.column(level));
    let owed = counts.beside(record, columns.location) == 1
        && counts.distinct(columns.location) <= eligible.pieces(cluster, pieces).locations;
    let crowds = [
        beside(Level::Host).saturating_sub((pieces / 3).max(1)),
        if eligible.zones_count_for_pieces(cluster) { beside(Level::Zone) } else { 0 },
        beside(Level::Rack),
        beside(Level::Host),
    ];
    crowds
        .into_iter()
        .fold(owed.into(), |bits, crowd| bits << 8 | u64::from(MOST - crowd.min(MOST)))
}
