//! Which failures make a block unreadable.

/// The readable copies of one block.
#[derive(Default)]
pub struct Copies {
    /// Each copy's node, and a bit for the piece that it holds. Replicas all hold the same piece.
    held: Vec<(usize, u16)>,
    needed: u32,
    /// The same by domain; kept here to be reused.
    groups: Vec<(usize, u16)>,
}

impl Copies {
    /// Starts a block that takes `needed` different pieces to read.
    pub fn start(&mut self, needed: usize) {
        self.held.clear();
        self.needed = needed as u32;
    }

    pub fn add(&mut self, node: usize, piece: u8) {
        self.held.push((node, 1 << (piece & 15)));
    }

    pub fn readable_without(&self, down: impl Fn(usize) -> bool) -> bool {
        pieces(&self.held, down) >= self.needed
    }

    /// Calls `found` with each set of at most `most` domains whose failure loses the block, and
    /// that holds no smaller such set. `most` is 1 to 3, and a set is in ascending order.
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

fn pieces(held: &[(usize, u16)], down: impl Fn(usize) -> bool) -> u32 {
    let up = held.iter().filter(|copy| !down(copy.0));
    up.fold(0, |all, copy| all | copy.1).count_ones()
}

#[cfg(test)]
mod tests {
    use super::Copies;

    /// `held` gives each copy's host and piece.
    fn fatal_sets(needed: usize, held: &[(usize, u8)]) -> Vec<Vec<usize>> {
        let mut copies = Copies::default();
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
