//! Which of a block's surplus replicas to delete.

use std::cmp::Reverse;

use super::{Fit, Judge, describe, most_lenient, none_or_most};
use crate::safety::{Goal, Pool, Search, Tally, best_goal};
use crate::{Cluster, Level, Shape, Site, StorageType, TypeCounts, TypeSet};

/// One copy of the block.
#[derive(Clone, Copy, Debug)]
pub struct Replica {
    /// Its node.
    pub site: Site,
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
    pub doubtful: bool,
}

#[derive(Debug, Default)]
pub(super) struct Workspace {
    /// For each site in the tally, which replica it is.
    indexes: Vec<usize>,
    /// The replicas that could go next, with their places in the tally.
    choices: Vec<(Worth, usize)>,
    deleted: Vec<usize>,
    subset: Tally,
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

impl Judge {
    /// Chooses the replicas to delete. It keeps a surplus rather than make a block less safe than
    /// the cluster allows.
    pub fn trim(&mut self, cluster: &Cluster, surplus: &Surplus<'_>) -> Trimmed<'_> {
        self.tally.reset(cluster, []);
        self.trimming.indexes.clear();
        self.trimming.deleted.clear();
        let mut candidates = 0u32;
        for (index, replica) in surplus.replicas.iter().enumerate() {
            if !self.tally.holds(&replica.site) {
                self.tally.push(&replica.site);
                self.trimming.indexes.push(index);
                candidates += u32::from(replica.candidate);
            }
        }
        let mut left = Surplus { expected: surplus.expected.max(1), ..*surplus };
        left.hint = left.hint.filter(|&hint| {
            let site = |index: usize| &surplus.replicas[index].site;
            let objection =
                |added| self.objection(cluster, left.shape, site(hint), site(added), true);
            left.added.and_then(objection).is_none()
        });

        let mut doubtful = false;
        for remaining in (left.expected..candidates).rev() {
            self.list_choices(cluster, &left);
            let Some(place) = self.choose(cluster, &left, remaining, &mut doubtful) else { break };
            self.tally.remove(place);
            let index = self.trimming.indexes.swap_remove(place);
            self.trimming.deleted.push(index);
            left.excess.take(left.replicas[index].storage);
        }
        if log::log_enabled!(log::Level::Debug) {
            let deleted = self.trimming.deleted.iter().map(|&index| &left.replicas[index].site);
            log::debug!(
                "Trim to {} deletes {}, which add least to safety, and keeps {}.",
                left.expected,
                describe(cluster, deleted),
                describe(cluster, self.tally.held())
            );
        }
        Trimmed { deleted: &self.trimming.deleted, doubtful }
    }

    fn list_choices(&mut self, cluster: &Cluster, left: &Surplus<'_>) {
        let (tally, layout) = (&self.tally, &cluster.layout);
        let (striped, ideal) =
            (left.shape == Shape::ErasureCoded, Goal::ideal(cluster, true, left.expected));
        let tiers = if left.shape == Shape::RackAware { &[] } else { layout.tiers() };
        self.trimming.choices.clear();
        for (place, &index) in self.trimming.indexes.iter().enumerate() {
            let replica = &left.replicas[index];
            let (site, excess) = (&replica.site, left.excess.types().contains(replica.storage));
            if !replica.candidate || !(excess || striped) {
                continue;
            }
            let (safety, singled_out) = if striped {
                (of_piece(cluster, tally, site), excess)
            } else {
                (of_replica(&ideal, tally, site), left.hint == Some(index))
            };
            let alone = tally.beside(site, layout.column(Level::Host)) == 1;
            let overdue = replica.silent_ms > left.overdue_ms;
            let worth = Worth {
                safety,
                wanted: u8::from(!singled_out) << 1 | u8::from(alone),
                nearness: Reverse(tiers.iter().map(|&tier| tally.beside(site, tier)).sum()),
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
        doubtful: &mut bool,
    ) -> Option<usize> {
        loop {
            let choices = self.trimming.choices.iter().enumerate();
            let (at, &(worth, place)) = choices.min_by_key(|&(_, (worth, _))| worth)?;
            if left.shape == Shape::ErasureCoded {
                return Some(place);
            }
            if self.tally.crossed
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
            *doubtful = true;
            // Earlier deletions may have changed which storage policies the block could have.
            let subset = &mut self.trimming.subset;
            subset.reset(cluster, left.replicas.iter().map(|replica| &replica.site));
            let at_first = shortfall(cluster, subset, left.expected);
            let before = shortfall(cluster, &self.tally, left.expected).min(at_first);
            subset.reset(cluster, without(self.tally.held(), place));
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
        let (held, subset) = (self.tally.held(), &mut self.trimming.subset);
        subset.reset(cluster, []);
        let ideal = Goal::ideal(cluster, cluster.pool(TypeSet::ALL).zones_count, expected);
        let goal = best_goal(cluster, held.iter(), &ideal, subset, expected);
        !Search::new(cluster, without(held, place)).reaches(&goal, subset, expected)
    }
}

fn without(sites: &[Site], place: usize) -> impl Iterator<Item = &Site> + Clone {
    sites[..place].iter().chain(&sites[place + 1..])
}

/// How many domains the block lacks, of those that the cluster could give it.
fn shortfall(cluster: &Cluster, tally: &Tally, expected: u32) -> u32 {
    let missing = |pool: &Pool| {
        let lack = pool.replicas(cluster, expected).goal.missing(tally).into_iter().sum();
        (none_or_most(lack), lack)
    };
    most_lenient(cluster, Fit::of(tally.held()), missing).1
}

/// The levels at which the block has no domain to spare and this replica is alone in its own.
#[inline]
fn of_replica(ideal: &Goal, tally: &Tally, site: &Site) -> u64 {
    ideal.columns.iter().zip(ideal.domains).fold(0, |bits, (&column, domains)| {
        let needed = tally.distinct(column) <= domains && tally.beside(site, column) == 1;
        bits << 1 | u64::from(needed)
    })
}

/// A piece is worth most if verify needs its location, and then the emptier its domains are.
fn of_piece(cluster: &Cluster, tally: &Tally, site: &Site) -> u64 {
    const MOST: u32 = u8::MAX as u32;
    let (pool, layout) = (cluster.pool(TypeSet::ALL), &cluster.layout);
    let pieces = tally.held().len() as u32 - 1;
    let beside = |level| tally.beside(site, layout.column(level));
    let owed = tally.beside(site, layout.location) == 1
        && tally.distinct(layout.location) <= pool.pieces(cluster, pieces).locations;
    let crowds = [
        beside(Level::Host).saturating_sub((pieces / 3).max(1)),
        if pool.zones_count_for_pieces(cluster) { beside(Level::Zone) } else { 0 },
        beside(Level::Rack),
        beside(Level::Host),
    ];
    crowds
        .into_iter()
        .fold(owed.into(), |bits, crowd| bits << 8 | u64::from(MOST - crowd.min(MOST)))
}
