//! A weighted draw, in constant time, among the nodes of any stretch of the tree.

use std::ops::Range;

use rand::Rng;

use super::NodeId;

/// Weights are rounded to whole tickets, about this many in all: fine enough that rounding
/// cannot show, and far from overflow.
const TICKETS: f64 = (1u64 << 44) as f64;

/// The nodes that offer one storage type, in tree order. Each holds a run of tickets.
#[derive(Debug, Default)]
pub(crate) struct WeightedSampler {
    members: Vec<NodeId>,
    /// Each member's first ticket, then the total.
    starts: Vec<u64>,
    /// For each node, and one past the last: how many members come before it.
    before: Vec<u32>,
    /// The member that holds ticket `i << shift`: where a search starts.
    guide: Vec<u32>,
    shift: u32,
}

impl WeightedSampler {
    pub fn new(nodes: usize, members: Vec<NodeId>, weights: &[f64]) -> Self {
        if members.is_empty() {
            return Self::default();
        }
        // Dividing by the largest first keeps the sum finite whatever the host map's weights.
        let largest = weights.iter().copied().fold(0.0, f64::max).min(f64::MAX);
        let part = |weight: f64| if largest > 0.0 { (weight / largest).min(1.0) } else { 1.0 };
        let scale = TICKETS / weights.iter().map(|&weight| part(weight)).sum::<f64>();
        let mut total = 0;
        let mut starts = Vec::with_capacity(members.len() + 1);
        starts.push(0);
        starts.extend(weights.iter().map(|&weight| {
            total += (part(weight) * scale).ceil() as u64;
            total
        }));

        let mut before = Vec::with_capacity(nodes + 1);
        for (index, member) in members.iter().enumerate() {
            before.resize(member.index() + 1, index as u32);
        }
        before.resize(nodes + 1, members.len() as u32);

        let shift = (total / members.len() as u64).ilog2();
        let mut guide = Vec::with_capacity((total >> shift) as usize + 1);
        for (index, end) in starts[1..].iter().enumerate() {
            guide.resize(end.div_ceil(1 << shift) as usize, index as u32);
        }
        Self { members, starts, before, guide, shift }
    }

    #[inline]
    fn indexes(&self, span: &Range<u32>) -> Range<usize> {
        let before = |node: u32| self.before.get(node as usize).map_or(0, |&n| n as usize);
        before(span.start)..before(span.end)
    }

    pub fn members(&self, span: &Range<u32>) -> &[NodeId] {
        &self.members[self.indexes(span)]
    }

    /// The tickets that the members among these nodes hold.
    #[inline]
    pub fn tickets(&self, span: &Range<u32>) -> Range<u64> {
        let indexes = self.indexes(span);
        let start = |index: usize| self.starts.get(index).copied().unwrap_or(0);
        start(indexes.start)..start(indexes.end)
    }

    pub fn weight(&self, span: &Range<u32>) -> u64 {
        let tickets = self.tickets(span);
        tickets.end - tickets.start
    }

    #[inline]
    pub fn holder(&self, ticket: u64) -> NodeId {
        let mut index = self.guide[(ticket >> self.shift) as usize] as usize;
        // The first step is a coin toss, so it is taken without a branch.
        index += usize::from(self.starts[index + 1] <= ticket);
        while self.starts[index + 1] <= ticket {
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
pub(crate) fn below(rng: &mut impl Rng, count: u64) -> u64 {
    ((u128::from(rng.next_u64()) * u128::from(count)) >> 64) as u64
}
