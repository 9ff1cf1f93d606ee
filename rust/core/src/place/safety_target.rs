//! What Safe demands of the next pick.

use super::criteria::{CallScope, PickCriteria};
use super::request::Shape;
use super::rule::SAFE_LINES;
use crate::Level;
use crate::safety::{DomainCounts, Help, MaxPerDomain, MinDomains};

/// What the finished block is held to.
#[derive(Clone, Copy, Debug)]
pub(super) enum SafetyTarget {
    Replicas(MinDomains),
    Pieces(MaxPerDomain),
}

impl Default for SafetyTarget {
    fn default() -> Self {
        Self::Replicas(MinDomains::default())
    }
}

impl SafetyTarget {
    /// Safe for a block of this size, and how nodes that the mirror lacks could raise it.
    #[inline]
    pub fn at_full_strength(scope: CallScope<'_>, shape: Shape, size: u32) -> (Self, Option<Help>) {
        if shape == Shape::ErasureCoded {
            let reach = scope.eligible.pieces(scope.cluster, size);
            (Self::Pieces(reach.caps), reach.help)
        } else {
            let reach = scope.eligible.replicas(scope.cluster, size);
            (Self::Replicas(reach.goal), reach.help)
        }
    }

    /// Fills in the rule's Safe lines for a pick that is one of the last `left`.
    #[inline(always)]
    pub fn add_to(&self, criteria: &mut PickCriteria<'_>, left: u32) {
        match self {
            // The first replica cannot go wrong, and it gives every level one domain.
            _ if criteria.counts.held().is_empty() => {}
            Self::Replicas(goal) if goal.domains.iter().all(|&domains| domains <= left) => {}
            Self::Replicas(goal) => {
                // A pick may share a domain for as long as later picks can make up for it.
                let missing = goal.missing(criteria.counts);
                for (level, line) in Level::ALL.into_iter().zip(SAFE_LINES) {
                    let column = goal.columns[level as usize];
                    if missing[level as usize] >= left {
                        // Failing a new domain, the emptiest is best, but not at a later level's cost.
                        let is_last =
                            missing[level as usize + 1..].iter().all(|&count| count < left);
                        criteria.limit_up_to(
                            line,
                            column,
                            1,
                            if is_last { line.worst() } else { 1 },
                        );
                        criteria.shares.upgrade_domains = level == Level::UpgradeDomain
                            && criteria.eligible.in_service(column) > goal.domains[level as usize];
                    }
                }
            }
            Self::Pieces(caps) => {
                for (cap, line) in caps.0.iter().zip(SAFE_LINES) {
                    criteria.limit(line, cap.column, cap.pieces);
                }
            }
        }
    }

    /// The levels at which the replicas after the first `chosen` did less than they could have.
    pub fn missed(&self, counts: &DomainCounts, chosen: usize) -> [bool; Level::COUNT] {
        let held = counts.held();
        Level::ALL.map(|level| match self {
            Self::Replicas(goal) => {
                let column = goal.columns[level as usize];
                let repeats = |index: usize| {
                    held[..index].iter().any(|r| r.domain(column) == held[index].domain(column))
                };
                goal.missing(counts)[level as usize] > 0 && (chosen..held.len()).any(repeats)
            }
            Self::Pieces(caps) => caps.0.iter().zip(MaxPerDomain::LEVELS).any(|(cap, at)| {
                at == level && counts.crowds(cap.column).skip(chosen).any(|n| n > cap.pieces)
            }),
        })
    }
}
