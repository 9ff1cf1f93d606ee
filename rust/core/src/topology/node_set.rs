//! Sets of nodes, one bit for each, so that a pass over 5,000 nodes reads 79 words.

use std::ops::Range;

use super::record::NodeId;

/// A set of one cluster's nodes. Sets that are combined must be sized for the same cluster.
#[derive(Clone, Debug, Default)]
pub(crate) struct NodeSet(Vec<u64>);

impl NodeSet {
    pub fn of(size: usize, nodes: impl IntoIterator<Item = NodeId>) -> Self {
        let mut set = Self::default();
        set.clear(size);
        nodes.into_iter().for_each(|node| set.insert(node));
        set
    }

    /// Empties the set, and sizes it for a cluster of this many nodes.
    #[inline]
    pub fn clear(&mut self, size: usize) {
        self.0.clear();
        self.0.resize(size.div_ceil(64), 0);
    }

    #[inline]
    pub fn copy_from(&mut self, other: &Self) {
        self.0.clone_from(&other.0);
    }

    #[inline]
    pub fn contains(&self, node: NodeId) -> bool {
        self.0.get(node.index() / 64).is_some_and(|word| word >> (node.0 % 64) & 1 != 0)
    }

    #[inline]
    pub fn insert(&mut self, node: NodeId) {
        self.0[node.index() / 64] |= 1 << (node.0 % 64);
    }

    #[inline]
    pub fn remove(&mut self, node: NodeId) {
        self.0[node.index() / 64] &= !(1 << (node.0 % 64));
    }

    /// Puts a range of ids in, or takes it out.
    #[inline]
    pub fn set_span(&mut self, span: &Range<u32>, member: bool) {
        let (low, high) =
            (u64::MAX << (span.start % 64), !(u64::MAX << 1 << ((span.end - 1) % 64)));
        match &mut self.0[span.start as usize / 64..span.end.div_ceil(64) as usize] {
            [] => {}
            [only] => set_bits(only, low & high, member),
            [first, middle @ .., last] => {
                set_bits(first, low, member);
                middle.fill(if member { u64::MAX } else { 0 });
                set_bits(last, high, member);
            }
        }
    }

    /// Puts the nodes of some bits of one word in, or takes them out.
    #[inline]
    pub fn set_word(&mut self, index: usize, bits: u64, member: bool) {
        set_bits(&mut self.0[index], bits, member);
    }

    /// Puts these nodes in, or takes them out.
    #[inline]
    pub fn set_sparse(&mut self, nodes: &SparseNodeSet, member: bool) {
        nodes.0.iter().for_each(|&(index, bits)| self.set_word(index, bits, member));
    }

    #[inline]
    pub fn add_all(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(ours, theirs)| *ours |= theirs);
    }

    #[inline]
    pub fn remove_all(&mut self, other: &Self) {
        self.0.iter_mut().zip(&other.0).for_each(|(ours, theirs)| *ours &= !theirs);
    }

    /// Whether some member is in `other`.
    #[inline]
    pub fn meets(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).any(|(ours, theirs)| ours & theirs != 0)
    }

    /// Whether some member is not in `other`.
    #[inline]
    pub fn has_outside(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).any(|(ours, theirs)| ours & !theirs != 0)
    }

    /// Removes the nodes of `other`, unless none would be left. Says whether it did.
    #[inline]
    pub fn prefer_outside(&mut self, other: &Self) -> bool {
        let possible = self.has_outside(other);
        if possible {
            self.remove_all(other);
        }
        possible
    }

    /// Keeps only the nodes of `other`, unless none would be left. Says whether it did.
    #[inline]
    pub fn prefer_inside(&mut self, other: &Self) -> bool {
        let possible = self.meets(other);
        if possible {
            self.0.iter_mut().zip(&other.0).for_each(|(ours, theirs)| *ours &= theirs);
        }
        possible
    }

    pub fn len(&self) -> u32 {
        self.0.iter().map(|word| word.count_ones()).sum()
    }

    /// The shortest range of ids that holds every member; `None` if there is none.
    #[inline]
    pub fn span(&self) -> Option<Range<u32>> {
        let last = self.0.iter().rposition(|&word| word != 0)?;
        Some(self.next(0)?.0..64 * (last as u32 + 1) - self.0[last].leading_zeros())
    }

    /// The first member whose id is at least `from`.
    #[inline]
    pub fn next(&self, from: u32) -> Option<NodeId> {
        let mut index = from as usize / 64;
        let mut word = self.0.get(index)? & u64::MAX << (from % 64);
        while word == 0 {
            index += 1;
            word = *self.0.get(index)?;
        }
        Some(NodeId(64 * index as u32 + word.trailing_zeros()))
    }

    #[inline]
    pub fn iter(&self) -> impl Iterator<Item = NodeId> + Clone {
        std::iter::successors(self.next(0), |node| self.next(node.0 + 1))
    }

    /// The bits of each 64 nodes.
    #[inline]
    pub fn words(&self) -> &[u64] {
        &self.0
    }

    /// Replaces the members by those of these words.
    #[inline]
    pub fn set_words(&mut self, words: impl Iterator<Item = u64>) {
        self.0.clear();
        self.0.extend(words);
    }

    /// The members, as ranges of consecutive ids.
    #[inline]
    pub fn runs(&self) -> impl Iterator<Item = Range<u32>> + Clone {
        let run = |start: NodeId| {
            start.0..start.0 + (self.0[start.index() / 64] >> (start.0 % 64)).trailing_ones()
        };
        std::iter::successors(self.next(0).map(run), move |last| self.next(last.end).map(run))
    }
}

#[inline]
fn set_bits(word: &mut u64, bits: u64, member: bool) {
    *word = if member { *word | bits } else { *word & !bits };
}

/// The words of a [`NodeSet`] that are not zero, each with its index.
#[derive(Debug, Default)]
pub(crate) struct SparseNodeSet(Vec<(usize, u64)>);

impl SparseNodeSet {
    /// Adds a node. It takes least room if they come in order.
    pub fn push(&mut self, node: NodeId) {
        let (index, bit) = (node.index() / 64, 1 << (node.0 % 64));
        match self.0.last_mut() {
            Some((last, bits)) if *last == index => *bits |= bit,
            _ => self.0.push((index, bit)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_span_across_three_words_is_set_cleared_and_found_again() {
        for (start, end) in (0..192).flat_map(|start| (start + 1..=192).map(move |e| (start, e))) {
            let (mut inside, mut outside) =
                (NodeSet::of(192, []), NodeSet::of(192, (0..192).map(NodeId)));
            inside.set_span(&(start..end), true);
            outside.set_span(&(start..end), false);
            assert_eq!(inside.span(), Some(start..end));
            assert!(inside.iter().eq((start..end).map(NodeId)));
            assert!(outside.runs().flatten().eq((0..start).chain(end..192)));
        }
    }
}
