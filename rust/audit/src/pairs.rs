//! What each pair of hosts would lose by failing together.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::HashMap;

use crate::counts::Amount;

/// The pairs of hosts that would lose a block, of which a sound cluster has none.
#[derive(Debug, Default)]
pub struct HostPairs {
    lost: HashMap<[u32; 2], Amount>,
    /// Some pairs came after the first `LIMIT`, and were left out.
    pub overflowed: bool,
}

impl HostPairs {
    /// Every pair of 2,450 hosts. It keeps the table to about 100 MB.
    pub const LIMIT: usize = 3_000_000;

    /// `hosts` is in ascending order.
    pub fn add(&mut self, hosts: [usize; 2], bytes: u64) {
        let key = hosts.map(|host| host as u32);
        if self.lost.len() < Self::LIMIT || self.lost.contains_key(&key) {
            self.lost.entry(key).or_default().add(bytes);
        } else {
            self.overflowed = true;
        }
    }

    pub fn count(&self) -> u64 {
        self.lost.len() as u64
    }

    /// The `most` pairs that would lose most, worst first.
    pub fn worst(&self, most: usize) -> impl Iterator<Item = (Amount, [usize; 2])> {
        let mut worst = BinaryHeap::new();
        for (&hosts, &lost) in &self.lost {
            worst.push((Reverse(lost), hosts.map(|host| host as usize)));
            if worst.len() > most {
                worst.pop();
            }
        }
        worst.into_sorted_vec().into_iter().map(|(Reverse(lost), hosts)| (lost, hosts))
    }
}
