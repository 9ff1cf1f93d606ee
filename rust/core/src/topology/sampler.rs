//! A draw by weight, in constant time, among the nodes of any part of the tree.
//!
//! The nodes' weights are laid end to end on a line, in tree order. A draw takes a random point on
//! the line, or on one domain's part of it, and finds the node whose interval holds the point.

use std::ops::Range;

use rand::Rng;

use super::node_set::NodeSet;
use super::record::NodeId;

/// Weights are scaled to whole numbers of about this sum: fine enough that rounding cannot show,
/// and far from overflow.
const TOTAL: f64 = (1u64 << 44) as f64;
/// Tries at hitting a set before adding up its weights, which costs about as much.
const TRIES: usize = 24;

/// The nodes in service that offer one storage type.
#[derive(Debug, Default)]
pub(crate) struct WeightedSampler {
    pub nodes: NodeSet,
    /// The same nodes, in order.
    members: Vec<NodeId>,
    /// Where each member's interval starts, then the total.
    starts: Vec<u64>,
    /// For each node, and one past the last: how many members come before it.
    before: Vec<u32>,
    /// The member that holds the point `i << shift`: where a search starts.
    guide: Vec<u32>,
    shift: u32,
}

impl WeightedSampler {
    pub fn new(size: usize, members: Vec<NodeId>, weights: &[f64]) -> Self {
        let nodes = NodeSet::of(size, members.iter().copied());
        if members.is_empty() {
            return Self { nodes, ..Self::default() };
        }
        // Dividing by the largest first keeps the sum finite whatever the host map's weights.
        let largest = weights.iter().copied().fold(0.0, f64::max).min(f64::MAX);
        let part = |weight: f64| if largest > 0.0 { (weight / largest).min(1.0) } else { 1.0 };
        let scale = TOTAL / weights.iter().map(|&weight| part(weight)).sum::<f64>();
        let mut total = 0;
        let mut starts = Vec::with_capacity(members.len() + 1);
        starts.push(0);
        starts.extend(weights.iter().map(|&weight| {
            total += (part(weight) * scale).ceil() as u64;
            total
        }));

        let mut before = Vec::with_capacity(size + 1);
        for (index, member) in members.iter().enumerate() {
            before.resize(member.index() + 1, index as u32);
        }
        before.resize(size + 1, members.len() as u32);

        let shift = (total / members.len() as u64).ilog2();
        let mut guide = Vec::with_capacity((total >> shift) as usize + 1);
        for (index, end) in starts[1..].iter().enumerate() {
            guide.resize(end.div_ceil(1 << shift) as usize, index as u32);
        }
        Self { nodes, members, starts, before, guide, shift }
    }

    #[inline]
    fn indexes(&self, span: &Range<u32>) -> Range<usize> {
        let before = |node: u32| self.before.get(node as usize).map_or(0, |&n| n as usize);
        before(span.start)..before(span.end)
    }

    #[inline]
    pub fn has_any(&self, span: &Range<u32>) -> bool {
        !self.indexes(span).is_empty()
    }

    /// The part of the line that these nodes cover.
    #[inline]
    pub fn interval(&self, span: &Range<u32>) -> Range<u64> {
        let indexes = self.indexes(span);
        let start = |index: usize| self.starts.get(index).copied().unwrap_or(0);
        start(indexes.start)..start(indexes.end)
    }

    #[inline]
    pub fn weight(&self, span: &Range<u32>) -> u64 {
        let interval = self.interval(span);
        interval.end - interval.start
    }

    /// Each member with its weight.
    #[inline]
    pub fn weights(&self) -> impl Iterator<Item = (NodeId, u64)> {
        self.members.iter().copied().zip(self.starts.windows(2).map(|ends| ends[1] - ends[0]))
    }

    /// A node from an [`interval`](Self::interval) that is not empty.
    #[inline]
    pub fn draw(&self, interval: &Range<u64>, rng: &mut impl Rng) -> NodeId {
        self.node_at(interval.start + below(rng, interval.end - interval.start))
    }

    /// Any number of independent draws from a set of members, or none if it is empty. If they all
    /// weigh zero, they are equal.
    pub fn draws_from(&self, set: &NodeSet, rng: &mut impl Rng) -> impl Iterator<Item = NodeId> {
        let around = set.span().map_or(0..0, |span| self.interval(&span));
        let tries = if around.is_empty() { 0 } else { TRIES };
        let mut total = None;
        std::iter::from_fn(move || {
            let hit = (0..tries).map(|_| self.draw(&around, rng)).find(|&n| set.contains(n));
            hit.or_else(|| {
                let sum = || set.runs().map(|run| self.weight(&run)).sum();
                match *total.get_or_insert_with(sum) {
                    0 => set.iter().nth(below(rng, set.len().into()) as usize),
                    total => self.node_within(set, below(rng, total)),
                }
            })
        })
    }

    /// The node at a point of a line on which only the set's members are laid.
    fn node_within(&self, set: &NodeSet, mut point: u64) -> Option<NodeId> {
        for interval in set.runs().map(|run| self.interval(&run)) {
            if interval.start + point < interval.end {
                return Some(self.node_at(interval.start + point));
            }
            point -= interval.end - interval.start;
        }
        None
    }

    #[inline]
    fn node_at(&self, point: u64) -> NodeId {
        let mut index = self.guide[(point >> self.shift) as usize] as usize;
        // The processor cannot predict the first step, so it is taken without a branch.
        index += usize::from(self.starts[index + 1] <= point);
        while self.starts[index + 1] <= point {
            index += 1;
        }
        self.members[index]
    }

    pub fn heap_bytes(&self) -> usize {
        size_of_val(&*self.members)
            + size_of_val(&*self.starts)
            + size_of_val(&*self.before)
            + size_of_val(&*self.guide)
    }
}

/// A random number below `count`, which is far under 2^64, so the bias cannot show.
#[inline]
fn below(rng: &mut impl Rng, count: u64) -> u64 {
    ((u128::from(rng.next_u64()) * u128::from(count)) >> 64) as u64
}
