//! The ordered rule, as one number for each node: the lowest rank wins.
//!
//! Each line of the rule has bits of its own, the higher line the higher bits, so no sum of
//! lesser faults outweighs a greater one.

use std::ops::Range;

use arrayvec::ArrayVec;

use super::knowledge::{Knowledge, mark};
use super::rations::Ration;
use crate::cluster::Column;
use crate::safety::{Pool, Tally};
use crate::{Cluster, DomainId, Level, NodeId, Site, StorageType, TypeSet, Wanted};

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
    pub const RATIONED: u8 = 25;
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
struct Beacon {
    domain: DomainId,
    column: Column,
    bit: u8,
    attracts: bool,
}

/// What stays the same throughout a call.
#[derive(Clone, Copy, Debug)]
pub(super) struct Scene<'c> {
    pub cluster: &'c Cluster,
    pub pool: &'c Pool,
    pub ration: &'c Ration,
}

/// The rule as it stands for one pick.
#[derive(Debug)]
pub(super) struct Aim<'a> {
    pub scene: &'a Scene<'a>,
    pub tally: &'a Tally,
    pub wanted: &'a Wanted,
    /// No node that was not asked for ranks below this, before its storage type is counted.
    pub floor: Rank,
    /// Every node that reaches the floor lies here.
    pub span: Range<u32>,
    /// The block's lot, if rations apply to this pick.
    pub lot: Option<u16>,
    /// Every replica is on a node of the pool, so the pool's counts tell when all are used.
    inside: bool,
    limits: ArrayVec<Limit, 8>,
    beacons: ArrayVec<Beacon, 5>,
    spread: &'static [Column],
}

impl<'a> Aim<'a> {
    #[inline]
    pub fn new(scene: &'a Scene<'a>, tally: &'a Tally, wanted: &'a Wanted, inside: bool) -> Self {
        Self {
            scene,
            tally,
            wanted,
            floor: UNASKED,
            span: scene.cluster.everywhere(),
            lot: None,
            inside,
            limits: ArrayVec::new(),
            beacons: ArrayVec::new(),
            spread: &[],
        }
    }

    /// The fewest replicas in any domain that a target could come from.
    #[inline]
    fn least(&self, column: Column) -> u32 {
        if self.inside && self.tally.distinct(column) >= self.scene.pool.count(column) {
            self.tally.crowds(column).min().unwrap_or(0)
        } else {
            0
        }
    }

    #[inline(always)]
    pub fn limit(&mut self, limit: Limit) {
        if limit.column != Column::NODE && self.tally.held().len() >= limit.cap as usize {
            self.floor += limit.penalty(self.least(limit.column));
            self.limits.push(limit);
        }
    }

    /// Prefers the nodes in the site's domain. Of two such calls, the stronger comes first.
    #[inline]
    pub fn attract(&mut self, site: &Site, column: Column, bit: u8) {
        let domain = site.domain(column);
        let span = self.scene.cluster.spans.get(domain.index());
        if let Some(span) = span.filter(|_| self.scene.pool.count(column) > 1) {
            if !self.beacons.iter().any(|beacon| beacon.attracts) {
                self.span = span.clone();
            } else if self.span.end <= span.start || span.end <= self.span.start {
                self.floor += 1 << bit;
            }
            self.beacons.push(Beacon { domain, column, bit, attracts: true });
        }
    }

    /// Prefers the nodes outside the site's domain.
    #[inline]
    pub fn repel(&mut self, site: &Site, column: Column, bit: u8) {
        if self.scene.pool.count(column) > 1 {
            self.beacons.push(Beacon { domain: site.domain(column), column, bit, attracts: false });
        }
    }

    /// Prefers the largest total distance to the replicas. Each tier that a node shares with a
    /// replica takes two edges off that distance, so it is enough to count them.
    #[inline]
    pub fn spread(&mut self) {
        self.spread = self.scene.cluster.layout.tiers();
        let least = self.spread.iter().map(|&tier| Rank::from(self.least(tier)));
        self.floor += least.sum::<Rank>() << bit::NEARNESS;
    }

    /// A node's rank and the type that it would get; `None` if it can never be a target.
    #[inline(always)]
    pub fn rank(&self, node: NodeId, knowledge: &Knowledge) -> Option<(Rank, StorageType)> {
        let (site, known) = (self.scene.cluster.site(node), knowledge.of(node));
        if self.tally.holds(site) {
            return None;
        }
        let (by_type, storage) = self.by_type(known.offers(site))?;
        let mut rank = by_type + self.by_place(site, Column::LAST, Column::LAST);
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
    pub fn bound(&self, site: &Site) -> Rank {
        let layout = &self.scene.cluster.layout;
        self.by_place(site, layout.column(Level::Rack), layout.last_tier)
    }

    /// The ids at which [`bound`](Self::bound) may change.
    pub fn edges(&self, mut found: impl FnMut(u32)) {
        let cluster = self.scene.cluster;
        let mut both_ends = |domain: DomainId| {
            if let Some(span) = cluster.spans.get(domain.index()) {
                found(span.start);
                found(span.end);
            }
        };
        for &tier in cluster.layout.column(Level::Rack).and_above() {
            self.tally.held().iter().for_each(|site| both_ends(site.domain(tier)));
        }
        self.beacons.iter().for_each(|beacon| both_ends(beacon.domain));
        if self.lot.is_some() {
            self.scene.ration.edges().iter().copied().for_each(found);
        }
    }

    /// Counts the replicas up to one column, and the beacons up to another.
    #[inline(always)]
    fn by_place(&self, site: &Site, replicas: Column, beacons: Column) -> Rank {
        let mut rank = UNASKED;
        for limit in self.limits.iter().filter(|limit| limit.column <= replicas) {
            rank += limit.penalty(self.tally.beside(site, limit.column));
        }
        for beacon in self.beacons.iter().filter(|beacon| beacon.column <= beacons) {
            let inside = site.domain(beacon.column) == beacon.domain;
            rank += Rank::from(inside != beacon.attracts) << beacon.bit;
        }
        for &tier in self.spread.iter().filter(|&&tier| tier <= replicas) {
            rank += Rank::from(self.tally.beside(site, tier)) << bit::NEARNESS;
        }
        if let Some(lot) = self.lot {
            rank += Rank::from(self.scene.ration.closes(site.node(), lot)) << bit::RATIONED;
        }
        rank
    }
}

/// The rank of a node that was asked for: the lines below the asking no longer matter.
#[inline]
pub(super) fn asked(rank: Rank, bit: u8) -> Rank {
    rank >> (bit + 1) << (bit + 1)
}
