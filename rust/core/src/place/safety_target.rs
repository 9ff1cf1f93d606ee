//! What "safe" demands of the next pick.

use super::rank::{Limit, PickCriteria, bit};
use super::{Request, Shape};
use crate::safety::{Cap, DomainCounts, EligibleNodes, MaxPerDomain, MinDomains};
use crate::{Cluster, Level};

/// What the finished block is held to.
#[derive(Clone, Copy, Debug)]
pub(super) enum SafetyTarget {
    Replicas(MinDomains),
    Pieces {
        caps: MaxPerDomain,
        /// The network locations that verify expects.
        locations: u32,
        repair: bool,
    },
}

impl Default for SafetyTarget {
    fn default() -> Self {
        Self::Replicas(MinDomains::default())
    }
}

/// The bits of the guard that holds `order`-th.
const fn guard(order: usize) -> u8 {
    bit::GUARDS + 4 * (5 - order as u8)
}

impl SafetyTarget {
    /// The standard of a healthy cluster, and whether nodes that the mirror lacks could raise it.
    #[inline]
    pub fn healthy(
        cluster: &Cluster,
        eligible: &EligibleNodes,
        request: &Request,
        chosen: u32,
    ) -> (Self, bool) {
        let total = chosen.saturating_add(request.count);
        if request.shape != Shape::ErasureCoded {
            let reach = eligible.replicas(cluster, total);
            return (Self::Replicas(reach.goal), reach.needs_recheck);
        }
        let (reach, repair) = (eligible.pieces(cluster, total), chosen > 0);
        // A misplaced group is verified at its own size, and repaired with one piece more.
        let verified = if repair { eligible.pieces(cluster, chosen).locations } else { 0 };
        let locations = reach.locations.max(verified);
        (Self::Pieces { caps: reach.caps, locations, repair }, reach.needs_recheck)
    }

    /// Adds the guards for a pick that is one of the last `left`.
    #[inline(always)]
    pub fn guard(&self, criteria: &mut PickCriteria<'_>, left: u32) {
        match *self {
            // The first replica cannot go wrong, and it gives every level one domain.
            _ if criteria.counts.held().is_empty() => {}
            Self::Replicas(ref goal) if goal.domains.iter().all(|&domains| domains <= left) => {}
            Self::Replicas(ref goal) => {
                // A pick may share a domain for as long as later picks can make up for it.
                for (level, missing) in goal.missing(criteria.counts).into_iter().enumerate() {
                    if missing >= left {
                        criteria.limit(Limit::unused(goal.columns[level], guard(level)));
                    }
                }
            }
            Self::Pieces { ref caps, locations, .. } => {
                for (order, cap) in caps.0.iter().enumerate() {
                    let (column, bit) = (cap.column, guard(order + 1));
                    criteria.limit(Limit { column, bit, worst: 15, cap: cap.pieces });
                }
                let cluster = criteria.scope.cluster;
                let location = cluster.columns.location;
                if criteria.counts.distinct(location) < locations {
                    let order = self.owed_location(cluster, criteria.counts, left).map_or(5, |_| 0);
                    criteria.limit(Limit::unused(location, guard(order)));
                }
            }
        }
    }

    /// One piece to a location, if each of the last `left` picks must add one whatever the caps
    /// say. The NameNode drops a repair that brings verify no nearer.
    #[inline]
    pub fn owed_location(
        &self,
        cluster: &Cluster,
        counts: &DomainCounts,
        left: u32,
    ) -> Option<Cap> {
        let column = cluster.columns.location;
        let owed = matches!(*self, Self::Pieces { locations, repair: true, .. }
            if locations >= counts.distinct(column) + left);
        owed.then_some(Cap { column, pieces: 1 })
    }

    /// The levels at which the replicas after the first `chosen` did less than they could have.
    pub fn missed(&self, counts: &DomainCounts, chosen: usize) -> [bool; Level::COUNT] {
        let mut missed = [false; Level::COUNT];
        match self {
            Self::Replicas(goal) => {
                for (level, missing) in goal.missing(counts).into_iter().enumerate() {
                    let (column, held) = (goal.columns[level], counts.held());
                    let repeats = |index: usize| {
                        held[..index].iter().any(|s| s.domain(column) == held[index].domain(column))
                    };
                    missed[level] = missing > 0 && (chosen..held.len()).any(repeats);
                }
            }
            Self::Pieces { caps, .. } => {
                for (cap, level) in caps.0.iter().zip(MaxPerDomain::LEVELS) {
                    let mut added = counts.crowds(cap.column).skip(chosen);
                    missed[level as usize] |= added.any(|count| count > cap.pieces);
                }
            }
        }
        missed
    }
}
