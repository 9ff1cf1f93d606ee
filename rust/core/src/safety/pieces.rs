//! Safe, for erasure-coded pieces: the fullest zone, then rack, then host, as small as the nodes
//! allow; but no host takes more than a third of the pieces while another could.

use super::augmenting_path;
use super::counts::{Cap, DomainCounts};
use crate::topology::{Level, NodeSet, Topology};

/// A group's caps, in order of priority: a third of the group to a host, then zone, rack and host.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct MaxPerDomain(pub [Cap; 4]);

impl MaxPerDomain {
    /// The level of each cap.
    pub const LEVELS: [Level; 4] = [Level::Host, Level::Zone, Level::Rack, Level::Host];

    /// The caps on a cluster with this many zones, and plenty of racks and hosts.
    pub fn ideal(topology: &Topology, zones: u32, group: u32) -> Self {
        let mut caps = Self::LEVELS.map(|level| Cap {
            column: topology.columns.column(level),
            pieces: match level {
                Level::Zone => group.div_ceil(zones),
                Level::Host | Level::Rack | Level::UpgradeDomain => 1,
            },
        });
        let [third, ..] = &mut caps;
        third.pieces = (group / 3).max(1);
        Self(caps)
    }

    /// These caps, each raised no more than it must be for `picks` more of the nodes to fit.
    pub fn loosened(
        &self,
        topology: &Topology,
        nodes: &NodeSet,
        counts: &mut DomainCounts,
        picks: u32,
        group: u32,
    ) -> Self {
        let mut caps = Self(self.0.map(|cap| Cap { pieces: group, ..cap }));
        for (index, mut low) in self.0.map(|cap| cap.pieces).into_iter().enumerate() {
            // Most caps need no raising, so the search by halves tries the lowest first.
            let (mut high, mut next) = (group, low);
            while low < high {
                caps.0[index].pieces = next;
                if caps.fill(topology, nodes, counts, picks) == picks {
                    high = next;
                } else {
                    low = next + 1;
                }
                next = low.midpoint(high);
            }
            caps.0[index].pieces = high;
        }
        caps
    }

    /// How many of the nodes, up to `picks`, fit under the caps. Where the domains nest, taking
    /// them in any order finds the most. Hosts in two locations share what is left.
    pub fn fill(
        &self,
        topology: &Topology,
        nodes: &NodeSet,
        counts: &mut DomainCounts,
        picks: u32,
    ) -> u32 {
        let held = counts.held().len();
        let wanted = held + picks as usize;
        let [third, zone, rack, host] = self.0;
        let caps = [zone, rack, third, host];
        let fill_from = |counts: &mut DomainCounts, split: bool| {
            let mut next = 0;
            while let Some(node) = nodes.next(next).filter(|_| counts.held().len() < wanted) {
                let record = topology.record(node);
                next = node.0 + 1;
                match caps.iter().find(|cap| !cap.admits(counts, record)) {
                    None if record.split_host == split && !counts.holds(record) => {
                        counts.push(record)
                    }
                    // The rest of a full domain can be skipped, if its nodes lie together.
                    Some(cap) if cap.column != host.column || !record.split_host => {
                        next = topology.span(record, cap.column).end;
                    }
                    _ => {}
                }
            }
        };
        fill_from(counts, false);
        if topology.split_hosts {
            let (settled, records) =
                (counts.held().len(), nodes.iter().map(|n| topology.record(n)));
            fill_from(counts, true);
            while (settled + 1..wanted).contains(&counts.held().len())
                && augmenting_path::add_one(caps.split_at(2), records.clone(), counts, settled)
            {
            }
        }
        let taken = counts.held().len() - held;
        counts.truncate(held);
        taken as u32
    }
}
