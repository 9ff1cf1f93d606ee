//! Which failures make a block unreadable.

use crate::block::{Block, Replica};
use crate::topology::Topology;

/// The readable replicas or pieces of one block. Reuse it from block to block: it allocates only
/// to grow.
#[derive(Debug, Default)]
pub struct ReadableCopies {
    /// Each copy's node, and a bit for the piece that it holds. Each replica of a replicated block
    /// counts as another piece, of which any one will do.
    held: Vec<(usize, u64)>,
    /// How many different pieces it takes to be sure of reading the block.
    needed: u32,
    /// `held`, merged by domain.
    groups: Vec<(usize, u64)>,
}

impl ReadableCopies {
    /// Starts a block that takes `needed` different pieces to read.
    pub fn start(&mut self, needed: usize) {
        self.held.clear();
        self.needed = needed as u32;
    }

    /// Adds a copy. Pieces from 63 on count as one, which can only overstate the risk.
    #[inline]
    pub fn add(&mut self, node: usize, piece: usize) {
        self.held.push((node, 1 << piece.min(63)));
    }

    /// Takes the copies of `block` that a client can read now. Where some only look live, it
    /// assumes that they are the ones that a failure leaves.
    #[inline]
    pub fn load(&mut self, topology: &Topology, block: &Block) {
        self.load_only(topology, block, |_| true);
    }

    /// As [`load`](Self::load), with only the replicas that are `trusted`.
    #[inline]
    pub(crate) fn load_only(
        &mut self,
        topology: &Topology,
        block: &Block,
        trusted: impl Fn(&Replica) -> bool,
    ) {
        let nodes = topology.nodes();
        self.start(block.needed() + block.falsely_live(nodes));
        let striped = block.scheme.is_erasure_coded();
        for replica in block.replicas {
            if !block.corrupt && replica.is_readable(&nodes[replica.node]) && trusted(replica) {
                self.add(
                    replica.node,
                    if striped { replica.piece.into() } else { self.held.len() },
                );
            }
        }
    }

    /// The nodes that hold the copies.
    pub fn nodes(&self) -> impl Iterator<Item = usize> + Clone {
        self.held.iter().map(|&(node, _)| node)
    }

    /// How many different pieces, or replicas, there are.
    #[inline]
    pub(crate) fn count(&self) -> usize {
        pieces(&self.held, |_| false) as usize
    }

    /// With the nodes that are `down` gone, how many more copies the block could lose and still be
    /// read. `None` if it could not be read.
    #[inline]
    pub fn spare_without(&self, down: impl Fn(usize) -> bool) -> Option<u32> {
        pieces(&self.held, down).checked_sub(self.needed)
    }

    /// Calls `found` with each set of at most `most` domains whose failure loses the block, and
    /// that holds no smaller such set. `most` is 1 to 3, and a set is in ascending order.
    /// `domain_of` gives each node's domain, as [`Domains::of`](crate::Domains::of) does.
    pub fn fatal_sets(
        &mut self,
        domain_of: &[usize],
        most: usize,
        mut found: impl FnMut(&[usize]),
    ) {
        self.groups.clear();
        for &(node, piece) in &self.held {
            let domain = domain_of[node];
            match self.groups.iter_mut().find(|group| group.0 == domain) {
                Some(group) => group.1 |= piece,
                None => self.groups.push((domain, piece)),
            }
            if self.needed == 1 && self.groups.len() > most {
                return;
            }
        }
        let fullest = self.groups.iter().map(|group| group.1.count_ones()).max().unwrap_or(0);
        if pieces(&self.groups, |_| false) >= self.needed + fullest * most as u32 {
            return;
        }
        self.groups.sort_unstable();
        let groups = &self.groups[..];
        let fatal = |set: &[usize]| pieces(groups, |domain| set.contains(&domain)) < self.needed;
        let after =
            |at: usize| groups.iter().enumerate().skip(at).map(|(at, group)| (at + 1, group.0));
        for (next, a) in after(0) {
            if fatal(&[a]) {
                found(&[a]);
                continue;
            }
            for (next, b) in after(next).filter(|&(_, b)| most > 1 && !fatal(&[b])) {
                if fatal(&[a, b]) {
                    found(&[a, b]);
                    continue;
                }
                let is_smallest = |c| fatal(&[a, b, c]) && !fatal(&[a, c]) && !fatal(&[b, c]);
                for (_, c) in after(next).filter(|&(_, c)| most > 2 && is_smallest(c)) {
                    found(&[a, b, c]);
                }
            }
        }
    }
}

fn pieces(held: &[(usize, u64)], down: impl Fn(usize) -> bool) -> u32 {
    let up = held.iter().filter(|copy| !down(copy.0));
    up.fold(0, |all, copy| all | copy.1).count_ones()
}

#[cfg(test)]
mod tests {
    use super::ReadableCopies;

    /// `held` gives each copy's host and piece.
    fn fatal_sets(needed: usize, held: &[(usize, usize)]) -> Vec<Vec<usize>> {
        let mut copies = ReadableCopies::default();
        copies.start(needed);
        held.iter().for_each(|&(host, piece)| copies.add(host, piece));
        let mut sets = Vec::new();
        copies.fatal_sets(&[0, 1, 2, 3], 3, |set| sets.push(set.to_vec()));
        sets
    }

    #[test]
    fn replicas_are_lost_only_with_all_their_hosts() {
        assert_eq!(fatal_sets(1, &[(2, 0), (0, 0), (2, 0)]), [[0, 2]]);
        assert_eq!(fatal_sets(1, &[(2, 0), (0, 0), (1, 0)]), [[0, 1, 2]]);
        assert!(fatal_sets(1, &[(0, 0), (1, 0), (2, 0), (3, 0)]).is_empty());
    }

    #[test]
    fn a_host_with_more_pieces_than_the_parity_is_fatal_alone() {
        let sets = fatal_sets(3, &[(1, 0), (1, 1), (1, 2), (0, 3), (2, 4)]);
        assert_eq!(sets, [[1]]);
    }

    #[test]
    fn a_second_copy_of_a_piece_is_not_another_piece() {
        let sets = fatal_sets(2, &[(0, 0), (1, 0), (2, 1)]);
        assert_eq!(sets, [vec![0, 1], vec![2]]);
    }
}
