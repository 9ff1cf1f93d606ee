//! Safe, for erasure-coded pieces: the fullest zone, then rack, then host, as small as the nodes
//! at hand allow; but no host takes more than a third of the pieces while another could.

use super::{DomainCounts, augmenting_path};
use crate::cluster::{Cluster, Column, Level, NodeRecord};

/// The most pieces that one domain of a column may hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Cap {
    pub column: Column,
    pub pieces: u32,
}

impl Cap {
    /// Whether the site's domain can take another piece.
    pub fn admits(&self, counts: &DomainCounts, record: &NodeRecord) -> bool {
        counts.beside(record, self.column) < self.pieces
    }
}

/// A group's caps, in the order in which they hold: the host's third, zone, rack, host.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct MaxPerDomain(pub [Cap; 4]);

impl MaxPerDomain {
    pub const LEVELS: [Level; 4] = [Level::Host, Level::Zone, Level::Rack, Level::Host];

    /// The caps on a cluster with this many zones, and plenty of racks and hosts.
    pub fn ideal(cluster: &Cluster, zones: u32, group: u32) -> Self {
        let pieces = [(group / 3).max(1), group.div_ceil(zones), 1, 1];
        let column = |index: usize| cluster.columns.column(Self::LEVELS[index]);
        Self(std::array::from_fn(|index| Cap { column: column(index), pieces: pieces[index] }))
    }

    /// These caps, each raised no more than it must be for `picks` more of the nodes to fit:
    /// under one more cap too, if they can.
    pub fn loosened<'c>(
        &self,
        nodes: impl Iterator<Item = &'c NodeRecord> + Clone,
        more: Option<Cap>,
        counts: &mut DomainCounts,
        picks: u32,
        group: u32,
    ) -> Self {
        let mut caps = Self(self.0.map(|cap| Cap { pieces: group, ..cap }));
        let more = more.filter(|_| caps.fill(nodes.clone(), more, counts, picks) == picks);
        for (index, mut low) in self.0.map(|cap| cap.pieces).into_iter().enumerate() {
            let mut high = group;
            while low < high {
                caps.0[index].pieces = low.midpoint(high);
                if caps.fill(nodes.clone(), more, counts, picks) == picks {
                    high = caps.0[index].pieces;
                } else {
                    low = caps.0[index].pieces + 1;
                }
            }
            caps.0[index].pieces = high;
        }
        caps
    }

    /// How many of the nodes, up to `picks`, fit under the caps and one more. Where the domains
    /// nest, taking them in any order finds the most. Hosts in two locations share what is left.
    pub fn fill<'c>(
        &self,
        nodes: impl Iterator<Item = &'c NodeRecord> + Clone,
        more: Option<Cap>,
        counts: &mut DomainCounts,
        picks: u32,
    ) -> u32 {
        let held = counts.held().len();
        let wanted = held + picks as usize;
        let [third, zone, rack, host] = self.0;
        let caps = [zone, rack, more.unwrap_or(rack), third, host];
        let mut fill_from = |split: bool| {
            let before = counts.held().len();
            for record in nodes.clone().filter(|record| record.split_host == split) {
                if counts.held().len() == wanted {
                    break;
                }
                if !counts.holds(record) && caps.iter().all(|cap| cap.admits(counts, record)) {
                    counts.push(record);
                }
            }
            before
        };
        let (_, settled) = (fill_from(false), fill_from(true));
        while (settled + 1..wanted).contains(&counts.held().len())
            && augmenting_path::add_one(caps.split_at(3), nodes.clone(), counts, settled)
        {}
        let taken = counts.held().len() - held;
        counts.truncate(held);
        taken as u32
    }

    /// The levels at which some domain holds more than its cap.
    pub fn broken<'s>(
        &self,
        counts: &DomainCounts,
        holders: impl Iterator<Item = &'s NodeRecord> + Clone,
    ) -> [bool; Level::COUNT] {
        let mut broken = [false; Level::COUNT];
        for (cap, level) in self.0.iter().zip(Self::LEVELS) {
            broken[level as usize] |=
                holders.clone().any(|record| counts.beside(record, cap.column) > cap.pieces);
        }
        broken
    }
}
