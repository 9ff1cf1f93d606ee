//! The lines of the rule as they stand for one pick, and a node's rank under them.

use std::ops::Range;

use arrayvec::ArrayVec;

use super::probes::ProbeCache;
use super::rule::{AFFINITIES, LIMITS, Line, RULE, Rank, Test, UNASKED};
use crate::balance::{ShareCheck, Traffic, Usage};
use crate::safety::{DomainCounts, EligibleNodes};
use crate::topology::Column;
use crate::{Cluster, DomainId, NodeId, NodeRecord, StorageType, TypeSet, Wanted};

/// Counts against a node whose domain already holds `cap` replicas, and more for each beyond.
#[derive(Clone, Copy, Debug)]
pub(super) struct Limit {
    pub line: Line,
    pub column: Column,
    cap: u32,
    /// The largest penalty, and where it goes in a rank.
    worst: u32,
    shift: u8,
}

impl Limit {
    /// The penalty for a domain that holds this many replicas.
    #[inline]
    pub fn excess(&self, held: u32) -> u32 {
        held.saturating_sub(self.cap - 1).min(self.worst)
    }
}

/// Counts against the nodes outside one domain, or against those inside.
#[derive(Clone, Copy, Debug)]
pub(super) struct Affinity {
    pub line: Line,
    pub domain: DomainId,
    pub column: Column,
    pub attracts: bool,
    shift: u8,
}

/// What stays the same throughout a call.
#[derive(Clone, Copy, Debug)]
pub(super) struct CallScope<'c> {
    pub cluster: &'c Cluster,
    pub eligible: &'c EligibleNodes,
}

#[derive(Debug)]
pub(super) struct PickCriteria<'a> {
    pub cluster: &'a Cluster,
    pub eligible: &'a EligibleNodes,
    pub counts: &'a DomainCounts,
    pub wanted: &'a Wanted,
    /// No node that was not asked for ranks below this, before its storage type is counted.
    pub floor: Rank,
    /// Every node that reaches the floor lies here.
    pub span: Range<u32>,
    pub limits: ArrayVec<Limit, LIMITS>,
    pub affinities: ArrayVec<Affinity, AFFINITIES>,
    /// The tiers that count for nearness.
    pub tiers: &'static [Column],
    pub shares: ShareCheck,
    /// The counts by which a node can be overused, if any apply.
    pub traffic: Option<Traffic>,
    /// Every replica is on an eligible node in service, so counting their domains tells when all
    /// are used.
    holders_are_eligible: bool,
}

impl<'a> PickCriteria<'a> {
    #[inline]
    pub fn new(
        scope: CallScope<'a>,
        counts: &'a DomainCounts,
        wanted: &'a Wanted,
        holders_are_eligible: bool,
    ) -> Self {
        Self {
            cluster: scope.cluster,
            eligible: scope.eligible,
            counts,
            wanted,
            floor: UNASKED,
            span: scope.cluster.everywhere(),
            limits: ArrayVec::new(),
            affinities: ArrayVec::new(),
            tiers: &[],
            shares: ShareCheck::default(),
            traffic: None,
            holders_are_eligible,
        }
    }

    /// The fewest replicas in any domain that a target could come from.
    #[inline]
    fn fewest(&self, column: Column) -> u32 {
        let all_used = self.counts.distinct(column) >= self.eligible.in_service(column);
        if self.holders_are_eligible && all_used {
            self.counts.crowds(column).min().unwrap_or(0)
        } else {
            0
        }
    }

    /// Prefers the domains of a column that hold fewer than `cap` replicas.
    #[inline(always)]
    pub fn limit(&mut self, line: Line, column: Column, cap: u32) {
        self.limit_up_to(line, column, cap, line.worst());
    }

    /// The same, where all domains that are over by `worst` or more count as equal.
    #[inline(always)]
    pub fn limit_up_to(&mut self, line: Line, column: Column, cap: u32, worst: u32) {
        if column != Column::NODE && self.counts.held().len() >= cap as usize {
            let shift = line.shift();
            let limit = Limit { line, column, cap: cap.max(1), worst, shift };
            self.floor |= Rank::from(limit.excess(self.fewest(column))) << shift;
            self.limits.push(limit);
        }
    }

    /// Prefers the nodes in this node's domain. Of two such calls, the stronger comes first.
    #[inline(always)]
    pub fn attract(&mut self, line: Line, record: &NodeRecord, column: Column) {
        let span = self.cluster.spans.get(record.domain(column).index());
        if let Some(span) = span.filter(|_| self.eligible.in_service(column) > 1) {
            if !self.affinities.iter().any(|affinity| affinity.attracts) {
                self.span = span.clone();
            } else if self.span.end <= span.start || span.end <= self.span.start {
                self.floor |= line.penalty(1);
            }
            self.add_affinity(line, record, column, true);
        }
    }

    /// Prefers the nodes outside this node's domain.
    #[inline(always)]
    pub fn repel(&mut self, line: Line, record: &NodeRecord, column: Column) {
        if self.eligible.in_service(column) > 1 {
            self.add_affinity(line, record, column, false);
        }
    }

    #[inline(always)]
    fn add_affinity(&mut self, line: Line, record: &NodeRecord, column: Column, attracts: bool) {
        let (domain, shift) = (record.domain(column), line.shift());
        self.affinities.push(Affinity { line, domain, column, attracts, shift });
    }

    /// Prefers the largest total distance to the replicas. Each tier that a node shares with a
    /// replica takes two edges off that distance, so it is enough to count them.
    #[inline]
    pub fn spread(&mut self) {
        self.tiers = self.cluster.columns.tiers();
        self.floor |= Line::Nearness.penalty(self.tiers.iter().map(|&t| self.fewest(t)).sum());
    }

    /// A node's rank, but for its share, and the type that it would get. `None` if it can never be
    /// a target.
    #[inline(always)]
    pub fn rank(&self, node: NodeId, cache: &ProbeCache) -> Option<(Rank, StorageType)> {
        let (record, known) = (self.cluster.record(node), cache.of(node));
        if self.counts.holds(record) {
            return None;
        }
        let (by_type, storage) = self.by_type(known.offers(record))?;
        let mut rank = UNASKED | by_type;
        for limit in &self.limits {
            rank |=
                Rank::from(limit.excess(self.counts.beside(record, limit.column))) << limit.shift;
        }
        for affinity in &self.affinities {
            let inside = record.domain(affinity.column) == affinity.domain;
            rank |= Rank::from(inside != affinity.attracts) << affinity.shift;
        }
        let shared = self.tiers.iter().map(|&tier| self.counts.beside(record, tier));
        rank |= Line::Nearness.penalty(shared.sum());
        if known.is_troubled() {
            for entry in RULE {
                if let Test::Has(trouble) = entry.test {
                    rank |= entry.line.penalty(known.has(trouble).into());
                }
            }
        }
        Some((rank, storage))
    }

    /// The best of the offered types, and its part of the rank.
    #[inline]
    pub fn by_type(&self, offered: TypeSet) -> Option<(Rank, StorageType)> {
        let (storage, place) = self.wanted.best(offered)?;
        let rank = Line::Fallback.penalty(place.into()) | Line::TypeOrder.penalty(storage as u32);
        Some((rank, storage))
    }

    #[inline]
    pub fn usage(&self, storage: StorageType) -> Option<&'a Usage> {
        self.cluster.usage(storage, self.traffic?)
    }

    /// Whether the node is overused, unless all that are as safe are about as far over their share.
    #[inline(always)]
    pub fn may_be_overused(&self, node: NodeId, storage: StorageType) -> bool {
        self.usage(storage).is_some_and(|usage| usage.is_over_share(node))
    }

    #[inline(always)]
    pub fn is_over_share(&self, node: NodeId, storage: StorageType) -> bool {
        let Self { cluster, counts, shares, .. } = self;
        shares.applies()
            && cluster.share_limits(storage).closes(cluster, counts, shares, cluster.record(node))
    }
}
