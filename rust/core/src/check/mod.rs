//! The questions about a block that is already placed: its risk, verify, trim and move.

mod moves;
mod risk;
mod trim;
mod verify;

pub use risk::{Redundancy, Risk};
pub use trim::{Replica, Surplus, Trimmed};
pub use verify::Verdict;

use std::borrow::Borrow;

use crate::safety::{DomainCounts, EligibleNodes};
use crate::{Cluster, NodeRecord, TypeSet};

/// A workspace for checking one block at a time. It allocates only to grow.
#[derive(Debug, Default)]
pub struct Checker {
    counts: DomainCounts,
    /// For a look at some of the block's copies.
    subset: DomainCounts,
    trimming: trim::Workspace,
}

impl Checker {
    /// The block that was checked last.
    #[inline]
    pub(crate) fn counts(&self) -> &DomainCounts {
        &self.counts
    }

    /// Counts each node once, however often it is listed.
    #[inline(always)]
    fn count(&mut self, cluster: &Cluster, holders: impl IntoIterator<Item: Borrow<NodeRecord>>) {
        self.counts.reset(cluster, []);
        for holder in holders {
            if !self.counts.holds(holder.borrow()) {
                self.counts.push(holder.borrow());
            }
        }
    }
}

/// The sets of storage types that a block's storage policy might confine it to, going by where
/// its copies lie. One bit for each [`TypeSet`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct PossibleTypes(u64);

impl PossibleTypes {
    #[inline]
    fn of<'s>(holders: impl IntoIterator<Item = &'s NodeRecord>) -> Self {
        Self(holders.into_iter().fold(u64::MAX, |sets, record| sets & record.types.sets_met()))
    }

    #[inline]
    fn sets(self, cluster: &Cluster) -> impl Iterator<Item = TypeSet> {
        cluster.confinements.iter().copied().filter(move |types| self.0 >> types.index() & 1 != 0)
    }

    /// The types on which more nodes could raise Safe for this many replicas. Only the sets that
    /// hold no smaller one matter, as those are the most lenient.
    fn limiting(self, cluster: &Cluster, replicas: u32) -> TypeSet {
        let is_smallest =
            |&set: &_| self.sets(cluster).all(|other| other == set || other & set != other);
        let otherwise = self.sets(cluster).next().is_none().then_some(TypeSet::ALL);
        let sets = self.sets(cluster).filter(is_smallest).chain(otherwise);
        let lowered =
            sets.filter(|&set| cluster.eligible(set).replicas(cluster, replicas).help.is_some());
        lowered.fold(TypeSet::NONE, |all, set| all | set)
    }

    /// The least that `measure` finds among the nodes of each possible set. Hadoop does not tell
    /// these calls the storage policy, and a demand that it cannot meet would never end.
    #[inline]
    fn most_lenient<'c, T: Ord>(
        self,
        cluster: &'c Cluster,
        mut measure: impl FnMut(&'c EligibleNodes) -> T,
        passes: impl Fn(&T) -> bool,
    ) -> T {
        let mut least: Option<T> = None;
        for types in self.sets(cluster) {
            let found = measure(cluster.eligible(types));
            if passes(&found) {
                return found;
            }
            least = least.into_iter().chain([found]).min();
        }
        least.unwrap_or_else(|| measure(cluster.eligible(TypeSet::ALL)))
    }
}

fn describe<'s>(cluster: &Cluster, records: impl IntoIterator<Item = &'s NodeRecord>) -> String {
    let each: Vec<_> = records.into_iter().map(|record| cluster.describe(record)).collect();
    format!("[{}]", each.join(", "))
}
