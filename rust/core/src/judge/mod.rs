//! The calls about a block that is already placed: verify, trim and move.

mod moves;
mod trim;
mod verify;

pub use trim::{Replica, Surplus, Trimmed};
pub use verify::Verdict;

use crate::safety::{Pool, Tally};
use crate::{Cluster, Site, TypeSet};

/// A workspace for judging one block at a time. It allocates only to grow.
#[derive(Debug, Default)]
pub struct Judge {
    tally: Tally,
    trimming: trim::Workspace,
}

impl Judge {
    /// Counts each node once, however often it is listed.
    #[inline]
    fn count<'s>(&mut self, cluster: &Cluster, holders: impl IntoIterator<Item = &'s Site>) {
        self.tally.reset(cluster, []);
        for site in holders {
            if !self.tally.holds(site) {
                self.tally.push(site);
            }
        }
    }
}

/// The least that `measure` finds among the pools that a block's storage policy might confine it
/// to. These calls are not told the policy, and a demand that it cannot meet would never end.
#[inline]
fn most_lenient<'c, T, K: Ord + Default>(
    cluster: &'c Cluster,
    tally: &mut Tally,
    mut measure: impl FnMut(&'c Pool, &mut Tally) -> (K, T),
) -> (K, T) {
    let mut best: Option<(K, T)> = None;
    for &types in &cluster.confinements {
        if tally.held().iter().all(|site| site.types.meets(types)) {
            let found = measure(cluster.pool(types), tally);
            if found.0 == K::default() {
                return found;
            }
            if best.as_ref().is_none_or(|best| found.0 < best.0) {
                best = Some(found);
            }
        }
    }
    best.unwrap_or_else(|| measure(cluster.pool(TypeSet::ALL), tally))
}

/// A key for [`most_lenient`] under which one pool can pass a block, and otherwise the largest lack
/// counts. A repair must do for any of the pools, as its targets may rule the others out.
#[inline]
fn none_or_most(lack: u32) -> u32 {
    lack.wrapping_neg()
}

fn describe<'s>(cluster: &Cluster, sites: impl IntoIterator<Item = &'s Site>) -> String {
    let each: Vec<_> = sites.into_iter().map(|site| cluster.describe(site)).collect();
    format!("[{}]", each.join(", "))
}
