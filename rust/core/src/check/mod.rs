//! The calls about a block that is already placed: verify, trim and move.

mod moves;
mod trim;
mod verify;

pub use trim::{Replica, Surplus, Trimmed};
pub use verify::Verdict;

use crate::safety::{DomainCounts, EligibleNodes};
use crate::{Cluster, NodeRecord, TypeSet};

/// A workspace for judging one block at a time. It allocates only to grow.
#[derive(Debug, Default)]
pub struct Checker {
    counts: DomainCounts,
    trimming: trim::Workspace,
}

/// The sets of storage types that every one of a block's holders offers some type of.
#[derive(Clone, Copy, Debug)]
struct Fit(u64);

impl Fit {
    #[inline]
    fn of<'s>(holders: impl IntoIterator<Item = &'s NodeRecord>) -> Self {
        Self(holders.into_iter().fold(u64::MAX, |sets, record| sets & record.types.sets_met()))
    }

    #[inline]
    fn includes(self, types: TypeSet) -> bool {
        self.0 >> types.index() & 1 != 0
    }
}

impl Checker {
    /// Counts each node once, however often it is listed.
    #[inline(always)]
    fn count<'s>(
        &mut self,
        cluster: &Cluster,
        holders: impl Iterator<Item = &'s NodeRecord>,
    ) -> Fit {
        self.counts.reset(cluster, []);
        Fit::of(holders.inspect(|record| {
            if !self.counts.holds(record) {
                self.counts.count(record);
            }
        }))
    }
}

/// The least that `measure` finds among the pools that a block's storage policy might confine it
/// to. These calls are not told the policy, and a demand that it cannot meet would never end.
#[inline]
fn most_lenient<'c, T, K: Ord + Default>(
    cluster: &'c Cluster,
    fit: Fit,
    mut measure: impl FnMut(&'c EligibleNodes) -> (K, T),
) -> (K, T) {
    let mut best: Option<(K, T)> = None;
    for &types in &cluster.confinements {
        if fit.includes(types) {
            let found = measure(cluster.eligible(types));
            if found.0 == K::default() {
                return found;
            }
            if best.as_ref().is_none_or(|best| found.0 < best.0) {
                best = Some(found);
            }
        }
    }
    best.unwrap_or_else(|| measure(cluster.eligible(TypeSet::ALL)))
}

/// A key for [`most_lenient`] under which one pool can pass a block, and otherwise the largest lack
/// counts. A repair must do for any of the pools, as its targets may rule the others out.
#[inline]
fn none_or_most(lack: u32) -> u32 {
    lack.wrapping_neg()
}

fn describe<'s>(cluster: &Cluster, records: impl IntoIterator<Item = &'s NodeRecord>) -> String {
    let each: Vec<_> = records.into_iter().map(|record| cluster.describe(record)).collect();
    format!("[{}]", each.join(", "))
}
