//! The two answers to Hadoop's `verifyBlockPlacement`.
//!
//! The NameNode queues every block that fails, and lets no node decommission until its blocks
//! pass. So it is told to demand no more than stock does, and the repairer sees to the rest. fsck
//! only reports, so it is told the whole truth.

use super::{Checker, PossibleTypes, Redundancy, describe};
use crate::safety::EligibleNodes;
use crate::{Cluster, Level, NodeRecord, Service, TypeSet};

/// What verify finds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Verdict {
    /// How many more domains the block needs; for a group, how many pieces must move to another.
    /// Zero if it passes.
    pub needed: u32,
    /// Their level: the rack if that is lacking, as scripts look for it in fsck's output.
    pub level: Level,
    /// How many domains of that level the cluster has.
    pub available: u32,
}

impl Checker {
    /// The NameNode's own check of a block or group: two network locations, as under stock, unless
    /// the block's storage types are all in one.
    #[inline]
    pub fn verify_for_name_node<'s>(
        &mut self,
        cluster: &Cluster,
        holders: impl IntoIterator<Item = &'s NodeRecord, IntoIter: Clone>,
        expected: u32,
    ) -> Verdict {
        let (holders, column) = (holders.into_iter(), cluster.columns.location);
        let mut locations = holders.clone().map(|holder| holder.domain(column));
        let held = locations.next().map_or(0, |first| 1 + u32::from(locations.any(|l| l != first)));
        let available = locations_available(cluster, PossibleTypes::of(holders.clone()));
        let required = if available > 1 { expected.min(2) } else { 0 };
        let needed = required.saturating_sub(held);
        logged(cluster, holders, Verdict { needed, level: Level::Rack, available })
    }

    /// fsck's check: the block's [`Risk`](super::Risk), as far as it is enforced. fsck lists the
    /// holders that are decommissioning too.
    pub fn verify_for_fsck<'s>(
        &mut self,
        cluster: &Cluster,
        redundancy: Redundancy,
        holders: impl IntoIterator<Item = &'s NodeRecord, IntoIter: Clone>,
    ) -> Verdict {
        let staying = holders.into_iter().filter(|node| node.service != Service::Decommissioning);
        let risk = self.risk(cluster, redundancy, staying.clone().copied()).enforced(cluster);
        let lacking = [Level::Rack].into_iter().chain(Level::ALL).find(|&level| risk.at(level));
        let level = lacking.unwrap_or(Level::Rack);
        let needed = match (lacking, redundancy) {
            (None, _) => 0,
            (_, Redundancy::Replicas(_)) => risk.lacking(level),
            (_, Redundancy::Pieces(_)) => self.moves_needed(cluster, redundancy),
        };
        let available = cluster.eligible(TypeSet::ALL).count(cluster.columns.column(level));
        logged(cluster, staying, Verdict { needed, level, available })
    }
}

impl Redundancy {
    /// For fsck, which says how many pieces a group has but not its scheme. `widths` has a bit
    /// for the width of each scheme that is enabled. A count that is none of them is a small
    /// file's, and gets the benefit of the widest.
    pub fn of_group(pieces: u32, widths: u64) -> Self {
        let is_full = widths.checked_shr(pieces).is_some_and(|rest| rest & 1 != 0);
        let widest = widths.checked_ilog2().unwrap_or(0);
        Self::Pieces(if is_full { pieces } else { pieces.max(widest) })
    }
}

/// How many network locations a block is sure to be able to use.
#[inline]
pub(super) fn locations_available(cluster: &Cluster, types: PossibleTypes) -> u32 {
    let locations = |eligible: &EligibleNodes| eligible.count(cluster.columns.location);
    types.most_lenient(cluster, locations, |&count| count <= 1)
}

#[inline]
fn logged<'s>(
    cluster: &Cluster,
    holders: impl Iterator<Item = &'s NodeRecord>,
    verdict: Verdict,
) -> Verdict {
    match verdict {
        Verdict { needed: 0, .. } => {
            log::debug!("Verified {}: passes.", describe(cluster, holders));
        }
        Verdict { needed, level, .. } => {
            log::debug!("Verified {}: lacks {needed} {level}(s).", describe(cluster, holders));
        }
    }
    verdict
}
