//! Safe, for replicas: three hosts, two racks, two zones and the configured number of upgrade
//! domains, each capped by the replica count and by what the nodes at hand allow together.

use super::DomainCounts;
use crate::cluster::{Cluster, Column, Level, NodeRecord};

/// No one spreads a block over more upgrade domains than this; the limit bounds the search.
const MAX_UPGRADE_DOMAINS: u32 = 16;
/// A level with this many useful nodes is not what makes a goal hard to reach.
const PLENTY: usize = 8;

/// How many domains of each level a block should lie on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct MinDomains {
    pub domains: [u32; Level::COUNT],
    pub columns: [Column; Level::COUNT],
}

impl MinDomains {
    /// The goal on a cluster with plenty of everything. A level at which every node is its own
    /// domain needs none.
    pub fn ideal(cluster: &Cluster, zones_count: bool, replicas: u32) -> Self {
        let upgrade_domains = cluster.settings.upgrade_domains.min(MAX_UPGRADE_DOMAINS);
        let most = [3, 2, if zones_count { 2 } else { 0 }, upgrade_domains];
        let goal =
            |level| if cluster.knows(level) { most[level as usize].min(replicas) } else { 0 };
        Self { domains: Level::ALL.map(goal), columns: cluster.columns.levels }
    }

    /// How many more domains each level needs.
    #[inline]
    pub fn missing(&self, counts: &DomainCounts) -> [u32; Level::COUNT] {
        std::array::from_fn(|l| self.domains[l].saturating_sub(counts.distinct(self.columns[l])))
    }
}

/// Looks for nodes that complete a block.
///
/// While domains nest, counting them is enough. Upgrade domains and hosts in two racks cut
/// across the tree, and then only a search can tell. It is at most a few nodes deep, starts
/// with the scarcest level, and gives up after a fixed number of passes over the nodes.
pub(crate) struct Search<I> {
    nodes: I,
    steps: usize,
}

impl<'c, I: Iterator<Item = &'c NodeRecord> + Clone> Search<I> {
    pub fn new(cluster: &Cluster, nodes: I) -> Self {
        Self { nodes, steps: 100_000 + 32 * cluster.len() }
    }

    /// Whether a "no" may only mean that the search gave up.
    pub fn exhausted(&self) -> bool {
        self.steps == 0
    }

    /// Whether `picks` more of the nodes can bring the block to its goal.
    pub fn reaches(&mut self, goal: &MinDomains, counts: &mut DomainCounts, picks: u32) -> bool {
        let missing = goal.missing(counts);
        if missing.iter().any(|&count| count > picks) {
            return false;
        }
        let helps = |counts: &DomainCounts, record: &NodeRecord, level: usize| {
            let must_be_new = |l: usize| l == level || missing[l] == picks;
            let is_new = |l: usize| counts.beside(record, goal.columns[l]) == 0;
            (0..Level::COUNT).all(|l| !must_be_new(l) || is_new(l))
        };
        let scarcest = (0..Level::COUNT).filter(|&l| missing[l] > 0).min_by_key(|&level| {
            let nodes = self.nodes.clone().inspect(|_| self.steps = self.steps.saturating_sub(1));
            nodes.filter(|record| helps(counts, record, level)).take(PLENTY).count()
        });
        let Some(level) = scarcest else { return true };
        for record in self.nodes.clone() {
            let Some(steps) = self.steps.checked_sub(1) else { break };
            self.steps = steps;
            if helps(counts, record, level)
                && counts.with(record, |t| self.reaches(goal, t, picks - 1))
            {
                return true;
            }
        }
        false
    }
}

/// The best goal, up to `ideal`, that `picks` more of these nodes can reach. Later levels give
/// way to earlier ones.
pub(crate) fn best_goal<'c>(
    cluster: &Cluster,
    nodes: impl Iterator<Item = &'c NodeRecord> + Clone,
    ideal: &MinDomains,
    counts: &mut DomainCounts,
    picks: u32,
) -> MinDomains {
    let held = counts.held().len();
    let mut goal = MinDomains { domains: [0; Level::COUNT], ..*ideal };
    for (level, &column) in ideal.columns.iter().enumerate() {
        let most = ideal.domains[level].min(counts.distinct(column) + picks);
        for record in nodes.clone() {
            if counts.distinct(column) >= most {
                break;
            }
            if counts.beside(record, column) == 0 {
                counts.push(record);
            }
        }
        goal.domains[level] = most.min(counts.distinct(column));
        counts.truncate(held);
        while goal.domains[level] > counts.distinct(column)
            && !Search::new(cluster, nodes.clone()).reaches(&goal, counts, picks)
        {
            goal.domains[level] -= 1;
        }
    }
    goal
}
