//! Safe, for erasure-coded pieces: the fullest zone, then rack, then host, as small as the nodes
//! at hand allow; but no host takes more than a third of the pieces while another could.

use super::Tally;
use crate::cluster::{Cluster, Column, Level, Site};

/// The most pieces that one domain of a column may hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Cap {
    pub column: Column,
    pub pieces: u32,
}

/// A group's caps, in the order in which they hold: the host's third, zone, rack, host.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Caps(pub [Cap; 4]);

impl Caps {
    pub const LEVELS: [Level; 4] = [Level::Host, Level::Zone, Level::Rack, Level::Host];

    /// The tightest caps under which `picks` more of these nodes fit.
    pub fn tightest<'c>(
        cluster: &Cluster,
        nodes: impl Iterator<Item = &'c Site> + Clone,
        zones_count: bool,
        tally: &mut Tally,
        picks: u32,
        group: u32,
    ) -> Self {
        let open = |level| Cap { column: cluster.layout.column(level), pieces: group };
        let mut caps = Self(Self::LEVELS.map(open));
        let least = [(group / 3).max(1), if zones_count { 1 } else { group }, 1, 1];
        for (index, mut low) in least.into_iter().enumerate() {
            let mut high = group;
            while low < high {
                caps.0[index].pieces = low.midpoint(high);
                if caps.fill(nodes.clone(), None, tally, picks) == picks {
                    high = caps.0[index].pieces;
                } else {
                    low = caps.0[index].pieces + 1;
                }
            }
            caps.0[index].pieces = high;
        }
        caps
    }

    /// How many of the nodes, up to `picks`, fit under the caps and one more. The domains nest,
    /// so taking them in any order finds the most.
    pub fn fill<'c>(
        &self,
        nodes: impl Iterator<Item = &'c Site>,
        more: Option<Cap>,
        tally: &mut Tally,
        picks: u32,
    ) -> u32 {
        let (held, mut taken) = (tally.held().len(), 0);
        for site in nodes {
            if taken == picks {
                break;
            }
            if self.0.iter().chain(&more).all(|cap| tally.beside(site, cap.column) < cap.pieces) {
                tally.push(site);
                taken += 1;
            }
        }
        tally.truncate(held);
        taken
    }

    /// The levels at which some domain holds more than its cap.
    pub fn broken(&self, tally: &Tally) -> [bool; Level::COUNT] {
        let mut broken = [false; Level::COUNT];
        for (cap, level) in self.0.iter().zip(Self::LEVELS) {
            broken[level as usize] |= tally.crowds(cap.column).any(|count| count > cap.pieces);
        }
        broken
    }
}
