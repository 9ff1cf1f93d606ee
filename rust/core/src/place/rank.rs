//! The ordered rule, as one number for each node: the lowest rank wins.
//!
//! Each line of the rule has bits of its own, the higher line the higher bits, so no sum of
//! lesser faults outweighs a greater one.

use std::ops::Range;

use arrayvec::ArrayVec;

use super::probes::{ProbeCache, mark};
use super::share_limits::ShareLimit;
use crate::cluster::Column;
use crate::safety::{DomainCounts, EligibleNodes};
use crate::{Cluster, DomainId, Level, NodeId, NodeRecord, StorageType, TypeSet, Wanted};

pub(super) type Rank = u64;

/// Where each line's bits start.
pub(super) mod bit {
    pub const STALE: u8 = 63;
    pub const DEAD_END: u8 = 62;
    /// Six guards of four bits each, the weakest lowest.
    pub const GUARDS: u8 = 38;
    pub const FALLBACK: u8 = 35;
    pub const SLOW: u8 = 34;
    pub const NOT_FAVORED: u8 = 33;
    pub const AVOIDED_RACK: u8 = 32;
    pub const AVOIDED_HOST: u8 = 31;
    pub const AVOIDED_NODE: u8 = 30;
    pub const NOT_WRITER: u8 = 29;
    pub const BUSY: u8 = 28;
    pub const USED_HOST: u8 = 27;
    pub const CROWDED: u8 = 26;
    pub const OVER_SHARE: u8 = 25;
    pub const SHAPE: u8 = 24;
    pub const SHAPE_NEXT: u8 = 23;
    pub const NEARNESS: u8 = 3;
    // Last comes the storage type, in the enum's order.
}

pub(super) const GUARD_BITS: Rank = (1 << bit::DEAD_END) - (1 << bit::GUARDS);
const UNASKED: Rank = 1 << bit::NOT_FAVORED | 1 << bit::NOT_WRITER;

/// Counts against a node whose domain already holds `cap` replicas, and more for each beyond.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limit {
    pub column: Column,
    pub bit: u8,
    /// The most that it counts.
    pub worst: u8,
    pub cap: u32,
}

impl Limit {
    /// Asks for a domain that holds no replica.
    #[inline]
    pub fn unused(column: Column, bit: u8) -> Self {
        Self { column, bit, worst: 1, cap: 1 }
    }

    #[inline]
    fn penalty(&self, beside: u32) -> Rank {
        Rank::from((beside + 1).saturating_sub(self.cap).min(self.worst.into())) << self.bit
    }
}

/// Counts against the nodes outside one domain, or against those inside.
#[derive(Clone, Copy, Debug)]
struct Affinity {
    domain: DomainId,
    column: Column,
    bit: u8,
    attracts: bool,
}

/// What stays the same throughout a call.
#[derive(Clone, Copy, Debug)]
pub(super) struct CallScope<'c> {
    pub cluster: &'c Cluster,
    pub eligible: &'c EligibleNodes,
    pub share_limit: &'c ShareLimit,
}

/// The rule as it stands for one pick.
#[derive(Debug)]
pub(super) struct PickCriteria<'a> {
    pub scope: &'a CallScope<'a>,
    pub counts: &'a DomainCounts,
    pub wanted: &'a Wanted,
    /// No node that was not asked for ranks below this, before its storage type is counted.
    pub floor: Rank,
    /// Every node that reaches the floor lies here.
    pub span: Range<u32>,
    /// The block's lot, if rations apply to this pick.
    pub block_draw: Option<u16>,
    /// Every replica is on a node of the pool, so the pool's counts tell when all are used.
    inside: bool,
    limits: ArrayVec<Limit, 8>,
    affinities: ArrayVec<Affinity, 5>,
    spread: &'static [Column],
}

impl<'a> PickCriteria<'a> {
    #[inline]
    pub fn new(
        scope: &'a CallScope<'a>,
        counts: &'a DomainCounts,
        wanted: &'a Wanted,
        inside: bool,
    ) -> Self {
        Self {
            scope,
            counts,
            wanted,
            floor: UNASKED,
            span: scope.cluster.everywhere(),
            block_draw: None,
            inside,
            limits: ArrayVec::new(),
            affinities: ArrayVec::new(),
            spread: &[],
        }
    }

    /// The fewest replicas in any domain that a target could come from.
    #[inline]
    fn least(&self, column: Column) -> u32 {
        if self.inside && self.counts.distinct(column) >= self.scope.eligible.in_service(column) {
            self.counts.crowds(column).min().unwrap_or(0)
        } else {
            0
        }
    }

    #[inline(always)]
    pub fn limit(&mut self, limit: Limit) {
        if limit.column != Column::NODE && self.counts.held().len() >= limit.cap as usize {
            self.floor += limit.penalty(self.least(limit.column));
            self.limits.push(limit);
        }
    }

    /// Prefers the nodes in the site's domain. Of two such calls, the stronger comes first.
    #[inline]
    pub fn attract(&mut self, record: &NodeRecord, column: Column, bit: u8) {
        let domain = record.domain(column);
        let span = self.scope.cluster.spans.get(domain.index());
        if let Some(span) = span.filter(|_| self.scope.eligible.in_service(column) > 1) {
            if !self.affinities.iter().any(|affinity| affinity.attracts) {
                self.span = span.clone();
            } else if self.span.end <= span.start || span.end <= self.span.start {
                self.floor += 1 << bit;
            }
            self.affinities.push(Affinity { domain, column, bit, attracts: true });
        }
    }

    /// Prefers the nodes outside the site's domain.
    #[inline]
    pub fn repel(&mut self, record: &NodeRecord, column: Column, bit: u8) {
        if self.scope.eligible.in_service(column) > 1 {
            self.affinities.push(Affinity {
                domain: record.domain(column),
                column,
                bit,
                attracts: false,
            });
        }
    }

    /// Prefers the largest total distance to the replicas. Each tier that a node shares with a
    /// replica takes two edges off that distance, so it is enough to count them.
    #[inline]
    pub fn spread(&mut self) {
        self.spread = self.scope.cluster.columns.tiers();
        let least = self.spread.iter().map(|&tier| Rank::from(self.least(tier)));
        self.floor += least.sum::<Rank>() << bit::NEARNESS;
    }

    /// A node's rank and the type that it would get; `None` if it can never be a target.
    #[inline(always)]
    pub fn rank(&self, node: NodeId, cache: &ProbeCache) -> Option<(Rank, StorageType)> {
        let (record, known) = (self.scope.cluster.record(node), cache.of(node));
        if self.counts.holds(record) {
            return None;
        }
        let (by_type, storage) = self.by_type(known.offers(record))?;
        let mut rank = by_type + self.by_place(record, Column::LAST, Column::LAST);
        if known.marks != 0 {
            let moved = |mark: u8, bit: u8| Rank::from(known.marks & mark != 0) << bit;
            rank += moved(mark::STALE, bit::STALE)
                + moved(mark::DEAD_END, bit::DEAD_END)
                + moved(mark::SLOW, bit::SLOW)
                + moved(mark::BUSY, bit::BUSY);
        }
        Some((rank, storage))
    }

    /// The best of the offered types, and its part of the rank.
    #[inline]
    pub fn by_type(&self, offered: TypeSet) -> Option<(Rank, StorageType)> {
        let (storage, place) = self.wanted.best(offered)?;
        Some((Rank::from(place) << bit::FALLBACK | storage as Rank, storage))
    }

    /// The least that the place in the tree adds to the rank of any node in a stretch that
    /// starts at this site and holds none of the [`edges`](Self::edges).
    ///
    /// Hosts that hold a replica are left out. Draws seldom land on one, except in a stretch so
    /// short that it is quick to go through.
    pub fn bound(&self, record: &NodeRecord) -> Rank {
        let columns = &self.scope.cluster.columns;
        self.by_place(record, columns.column(Level::Rack), columns.last_tier)
    }

    /// The ids at which [`bound`](Self::bound) may change.
    pub fn edges(&self, mut found: impl FnMut(u32)) {
        let cluster = self.scope.cluster;
        let mut both_ends = |domain: DomainId| {
            if let Some(span) = cluster.spans.get(domain.index()) {
                found(span.start);
                found(span.end);
            }
        };
        for &tier in cluster.columns.column(Level::Rack).and_above() {
            self.counts.held().iter().for_each(|record| both_ends(record.domain(tier)));
        }
        self.affinities.iter().for_each(|affinity| both_ends(affinity.domain));
        if self.block_draw.is_some() {
            self.scope.share_limit.edges().iter().copied().for_each(found);
        }
    }

    /// Counts the replicas up to one column, and the beacons up to another.
    #[inline(always)]
    fn by_place(&self, record: &NodeRecord, replicas: Column, affinities: Column) -> Rank {
        let mut rank = UNASKED;
        for limit in self.limits.iter().filter(|limit| limit.column <= replicas) {
            rank += limit.penalty(self.counts.beside(record, limit.column));
        }
        for affinity in self.affinities.iter().filter(|affinity| affinity.column <= affinities) {
            let inside = record.domain(affinity.column) == affinity.domain;
            rank += Rank::from(inside != affinity.attracts) << affinity.bit;
        }
        for &tier in self.spread.iter().filter(|&&tier| tier <= replicas) {
            rank += Rank::from(self.counts.beside(record, tier)) << bit::NEARNESS;
        }
        if let Some(block_draw) = self.block_draw {
            rank += Rank::from(self.scope.share_limit.closes(record.node(), block_draw))
                << bit::OVER_SHARE;
        }
        rank
    }
}

/// The rank of a node that was asked for: the lines below the asking no longer matter.
#[inline]
pub(super) fn asked(rank: Rank, bit: u8) -> Rank {
    rank >> (bit + 1) << (bit + 1)
}
