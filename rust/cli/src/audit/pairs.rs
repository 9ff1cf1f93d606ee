//! What each pair of hosts would lose by failing together.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::tally::Amount;

/// Half of a table of hosts by hosts, so its size does not depend on the number of blocks. A
/// host's row is made when it is first needed.
#[derive(Default)]
pub struct Pairs(Vec<Vec<Amount>>);

impl Pairs {
    pub fn new(hosts: usize) -> Self {
        Self(vec![Vec::new(); hosts])
    }

    pub fn add(&mut self, [lower, higher]: [usize; 2], bytes: u64) {
        let row = &mut self.0[higher];
        row.resize(higher, Amount::default());
        row[lower].add(bytes);
    }

    /// The pairs that would lose something.
    pub fn fatal(&self) -> impl Iterator<Item = (Amount, [usize; 2])> {
        let rows = self.0.iter().enumerate();
        let all =
            rows.flat_map(|(b, row)| row.iter().zip(0..).map(move |(&lost, a)| (lost, [a, b])));
        all.filter(|(lost, _)| lost.blocks > 0)
    }

    /// The `most` that would lose most, worst first.
    pub fn worst(&self, most: usize) -> impl Iterator<Item = (Amount, [usize; 2])> {
        let mut worst = BinaryHeap::new();
        for (lost, hosts) in self.fatal() {
            worst.push((Reverse(lost), hosts));
            if worst.len() > most {
                worst.pop();
            }
        }
        worst.into_sorted_vec().into_iter().map(|(Reverse(lost), hosts)| (lost, hosts))
    }
}
