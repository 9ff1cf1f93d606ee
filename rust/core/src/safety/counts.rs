//! How many of a block's replicas each domain holds.

use crate::topology::{COLUMNS, Column, NodeRecord, Topology};

/// The most pieces that one domain of a column may hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Cap {
    pub column: Column,
    pub pieces: u32,
}

impl Cap {
    /// Whether the node's domain can take another piece.
    #[inline]
    pub fn admits(&self, counts: &DomainCounts, record: &NodeRecord) -> bool {
        counts.beside(record, self.column) < self.pieces
    }
}

/// The replicas of one block, counted by domain. Reused from call to call.
#[derive(Debug, Default)]
pub(crate) struct DomainCounts {
    /// Each domain's count is how far it stands above `zero`, so raising that clears them all.
    counts: Vec<u32>,
    zero: u32,
    /// The replicas counted, so no count is higher.
    len: u32,
    distinct: [u32; COLUMNS],
    held: Vec<NodeRecord>,
    width: usize,
    /// Domains may cut across each other: the cluster's do, or a node outside the mirror has been
    /// counted, whose host may lie elsewhere.
    pub crossed: bool,
}

impl DomainCounts {
    /// Starts over with these replicas.
    #[inline]
    pub fn reset<'s>(
        &mut self,
        topology: &Topology,
        records: impl IntoIterator<Item = &'s NodeRecord>,
    ) {
        self.zero += std::mem::take(&mut self.len);
        if self.zero > u32::MAX / 2 {
            self.counts.fill(0);
            self.zero = 0;
        }
        self.held.clear();
        self.distinct = [0; COLUMNS];
        (self.width, self.crossed) = (topology.columns.width, topology.crossed);
        self.cover(topology.spans.len());
        records.into_iter().for_each(|record| self.push(record));
    }

    #[inline]
    fn cover(&mut self, domains: usize) {
        if self.counts.len() < domains {
            self.counts.resize(domains, 0);
        }
    }

    #[inline(always)]
    pub fn push(&mut self, record: &NodeRecord) {
        self.count(record);
        self.held.push(*record);
    }

    /// Counts a replica without keeping it among the [`held`](Self::held).
    #[inline(always)]
    pub fn count(&mut self, record: &NodeRecord) {
        self.admit(record);
        let (counts, zero) = (&mut self.counts[..], self.zero);
        each_column(self.width, |column| {
            self.distinct[column] += raise(&mut counts[record.domains[column].index()], zero);
        });
    }

    #[inline(always)]
    fn admit(&mut self, record: &NodeRecord) {
        self.len += 1;
        if record.unmirrored {
            self.make_room_for(record);
        }
    }

    #[cold]
    fn make_room_for(&mut self, unmirrored: &NodeRecord) {
        self.crossed = true;
        self.cover(unmirrored.domains.iter().map(|id| id.index() + 1).max().unwrap_or(0));
    }

    /// Takes one replica out. The last takes its place in the order.
    #[inline]
    pub fn remove(&mut self, index: usize) {
        let record = self.held.swap_remove(index);
        self.len -= 1;
        each_column(self.width, |column| {
            let count = &mut self.counts[record.domains[column].index()];
            *count -= 1;
            self.distinct[column] -= u32::from(*count == self.zero);
        });
    }

    /// Looks at the block as it would be with one more replica.
    pub fn with<T>(&mut self, record: &NodeRecord, look: impl FnOnce(&mut Self) -> T) -> T {
        let held = self.held.len();
        self.push(record);
        let seen = look(self);
        self.truncate(held);
        seen
    }

    #[inline]
    pub fn truncate(&mut self, len: usize) {
        while self.held.len() > len {
            self.remove(self.held.len() - 1);
        }
    }

    #[inline]
    pub fn held(&self) -> &[NodeRecord] {
        &self.held
    }

    /// How many replicas share a node's domain in one column.
    #[inline]
    pub fn beside(&self, record: &NodeRecord, column: Column) -> u32 {
        self.counts
            .get(record.domain(column).index())
            .map_or(0, |count| count.saturating_sub(self.zero))
    }

    /// Whether the node itself has a replica.
    #[inline]
    pub fn holds(&self, record: &NodeRecord) -> bool {
        self.beside(record, Column::NODE) > 0
    }

    /// How many of a column's domains hold a replica.
    #[inline]
    pub fn distinct(&self, column: Column) -> u32 {
        self.distinct[column.index()]
    }

    /// The count of each replica's domain in one column.
    #[inline]
    pub fn crowds(&self, column: Column) -> impl Iterator<Item = u32> {
        self.held.iter().map(move |record| self.beside(record, column))
    }
}

/// Every cluster has two columns, and with a fixed bound the compiler unrolls the rest.
#[inline(always)]
fn each_column(width: usize, mut visit: impl FnMut(usize)) {
    for column in 0..COLUMNS {
        if column >= 2 && column >= width {
            break;
        }
        visit(column);
    }
}

/// Adds one to a count, and returns 1 if that was its first.
#[inline(always)]
fn raise(count: &mut u32, zero: u32) -> u32 {
    let first = u32::from(*count <= zero);
    *count = zero.max(*count) + 1;
    first
}
