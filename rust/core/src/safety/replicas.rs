//! Safe, for replicas: three hosts, two racks, two zones and the configured number of upgrade
//! domains, each capped by the replica count and by what the nodes allow together.

use arrayvec::ArrayVec;

use super::counts::DomainCounts;
use crate::topology::{Column, Level, NodeId, NodeRecord, NodeSet, Topology};

/// No one spreads a block over more upgrade domains than this; the limit bounds the search.
const MAX_UPGRADE_DOMAINS: u32 = 16;
/// A level with this many useful nodes is not what makes a goal hard to reach.
const PLENTY: usize = 8;
/// How many nodes, or words of a set of nodes, one search may look at: about half a millisecond.
const STEPS: usize = 200_000;

/// How many domains of each level a block should lie on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct MinDomains {
    pub domains: [u32; Level::COUNT],
    pub columns: [Column; Level::COUNT],
}

impl MinDomains {
    /// The goal on a cluster with plenty of everything. A level at which every node is its own
    /// domain needs none.
    pub fn ideal(topology: &Topology, zones_count: bool, replicas: u32) -> Self {
        let most = |level| match level {
            _ if !topology.knows(level) => 0,
            Level::Host => 3,
            Level::Rack => 2,
            Level::Zone => 2 * u32::from(zones_count),
            Level::UpgradeDomain => topology.settings.upgrade_domains.min(MAX_UPGRADE_DOMAINS),
        };
        let domains = Level::ALL.map(|level| most(level).min(replicas));
        Self { domains, columns: topology.columns.levels }
    }

    /// The same goal, without what it asks of the first few levels.
    pub fn without_first(mut self, levels: usize) -> Self {
        self.domains[..levels].fill(0);
        self
    }

    /// How many more domains each level needs.
    #[inline]
    pub fn missing(&self, counts: &DomainCounts) -> [u32; Level::COUNT] {
        std::array::from_fn(|l| self.domains[l].saturating_sub(counts.distinct(self.columns[l])))
    }
}

/// Nodes to search among: a few records, or a set of any size.
pub(crate) trait Nodes<'c>: Clone {
    /// The nodes. Those that share a domain of these columns with a replica may be left out.
    fn useful(
        self,
        topology: &'c Topology,
        counts: &DomainCounts,
        new_in: &[Column],
    ) -> Self::Records;

    type Records: Iterator<Item = &'c NodeRecord>;
}

impl<'c, I: Iterator<Item = &'c NodeRecord> + Clone> Nodes<'c> for I {
    type Records = I;

    fn useful(self, _: &Topology, _: &DomainCounts, _: &[Column]) -> I {
        self
    }
}

impl<'c> Nodes<'c> for &NodeSet {
    type Records = Members<'c>;

    fn useful(
        self,
        topology: &'c Topology,
        counts: &DomainCounts,
        new_in: &[Column],
    ) -> Members<'c> {
        let mut nodes = self.clone();
        for held in counts.held() {
            new_in.iter().for_each(|&c| topology.set_domain(&mut nodes, held.domain(c), c, false));
        }
        Members { topology, nodes, next: 0 }
    }
}

/// The records of a set's nodes.
pub(crate) struct Members<'c> {
    topology: &'c Topology,
    nodes: NodeSet,
    next: u32,
}

impl<'c> Iterator for Members<'c> {
    type Item = &'c NodeRecord;

    fn next(&mut self) -> Option<&'c NodeRecord> {
        let node @ NodeId(id) = self.nodes.next(self.next)?;
        self.next = id + 1;
        Some(self.topology.record(node))
    }
}

/// Looks for nodes that complete a block.
///
/// While domains nest, counting them is enough. Upgrade domains and hosts in two racks cut across
/// the tree, and then only a search can tell. It is at most a few nodes deep, starts with the
/// scarcest level, and gives up after [`STEPS`].
pub(crate) struct Search<'c, N> {
    topology: &'c Topology,
    nodes: N,
    steps: usize,
}

impl<'c, N: Nodes<'c>> Search<'c, N> {
    pub fn new(topology: &'c Topology, nodes: N) -> Self {
        Self { topology, nodes, steps: STEPS }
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
        // The next node must be new at the level in hand, and at each that needs every pick.
        let new_in = |level: usize| -> ArrayVec<Column, { Level::COUNT }> {
            let levels = (0..Level::COUNT).filter(|&l| l == level || missing[l] == picks);
            levels.map(|l| goal.columns[l]).collect()
        };
        let lacking = (0..Level::COUNT).filter(|&level| missing[level] > 0);
        let some_free = lacking.clone().any(|level| missing[level] < picks);
        let scarcest = lacking.map(new_in).min_by_key(|columns| {
            if !some_free {
                return 0;
            }
            let nodes = self.useful(counts, columns);
            nodes.filter(|record| is_new(counts, record, columns)).take(PLENTY).count()
        });
        let Some(columns) = scarcest else { return true };
        for record in self.useful(counts, &columns) {
            let Some(steps) = self.steps.checked_sub(1) else { break };
            self.steps = steps;
            if is_new(counts, record, &columns)
                && counts.with(record, |counts| self.reaches(goal, counts, picks - 1))
            {
                return true;
            }
        }
        false
    }

    fn useful(&mut self, counts: &DomainCounts, new_in: &[Column]) -> N::Records {
        self.steps = self.steps.saturating_sub(PLENTY + self.topology.len() / 64);
        self.nodes.clone().useful(self.topology, counts, new_in)
    }
}

fn is_new(counts: &DomainCounts, record: &NodeRecord, columns: &[Column]) -> bool {
    columns.iter().all(|&column| counts.beside(record, column) == 0)
}

/// The best goal, up to `ideal`, that `picks` more of these nodes can reach. Later levels give
/// way to earlier ones.
pub(crate) fn best_goal<'c>(
    topology: &'c Topology,
    nodes: impl Nodes<'c>,
    ideal: &MinDomains,
    counts: &mut DomainCounts,
    picks: u32,
) -> MinDomains {
    let held = counts.held().len();
    let mut goal = MinDomains { domains: [0; Level::COUNT], ..*ideal };
    for (level, &column) in ideal.columns.iter().enumerate() {
        let most = ideal.domains[level].min(counts.distinct(column) + picks);
        while counts.distinct(column) < most {
            let mut useful = nodes.clone().useful(topology, counts, &[column]);
            let Some(record) = useful.find(|r| is_new(counts, r, &[column])) else { break };
            counts.push(record);
        }
        goal.domains[level] = most.min(counts.distinct(column));
        counts.truncate(held);
        while goal.domains[level] > counts.distinct(column)
            && !Search::new(topology, nodes.clone()).reaches(&goal, counts, picks)
        {
            goal.domains[level] -= 1;
        }
    }
    goal
}
