//! How a placement went, and why it came up short.

use std::fmt;

use super::pipeline::Target;
use super::plan::Plan;
use super::probes::Trouble;
use crate::topology::NodeSet;
use crate::{Cluster, Level, NodeId, NodeRecord, Recheck, Service, TypeSet};

/// The result of a placement.
#[derive(Clone, Copy, Debug)]
pub struct Outcome<'p> {
    /// The targets, in pipeline order.
    pub pipeline: &'p [Target],
    /// There are fewer new targets than were asked for.
    pub short: bool,
    /// The levels at which the block is less safe than the cluster at full strength allows, in
    /// the order of [`Level::ALL`].
    pub gave_way: [bool; Level::COUNT],
    /// A node that the mirror lacks, or has wrong, might have made for a better result.
    pub recheck: Option<Recheck>,
}

/// Why a node was not a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// It has no room on a permitted storage type.
    Full,
    /// It has no working storage of a permitted type.
    NoStorage,
    /// It is decommissioning or decommissioned.
    Decommissioning,
    /// It is in maintenance.
    Maintenance,
    /// It left while the call ran.
    Gone,
    /// The caller excluded it.
    Excluded,
    /// It has a replica, or has just been picked for one.
    Holder,
}

impl Cause {
    /// Every cause, in order.
    pub const ALL: [Self; 7] = [
        Self::Full,
        Self::NoStorage,
        Self::Decommissioning,
        Self::Maintenance,
        Self::Gone,
        Self::Excluded,
        Self::Holder,
    ];
}

/// Every node of the cluster, counted by why it could not fill a short result.
#[derive(Clone, Copy, Debug)]
pub struct Shortage {
    counts: [u32; Cause::ALL.len()],
    lacking: u32,
    total: u32,
    types: TypeSet,
    block_size: u64,
}

impl Shortage {
    pub(super) fn of(cluster: &Cluster, plan: &Plan) -> Self {
        // The mirror alone gives the cause for most nodes, so only the rest are looked at.
        let mut counts = [0; Cause::ALL.len()];
        counts[Cause::Decommissioning as usize] = cluster.decommissioning;
        counts[Cause::Maintenance as usize] = cluster.in_maintenance;
        counts[Cause::NoStorage as usize] =
            cluster.len() as u32 - cluster.decommissioning - cluster.in_maintenance;
        let holders = plan.counts.held().iter().filter(|held| !held.unmirrored);
        let mut rest = NodeSet::of(cluster.len(), holders.map(NodeRecord::node));
        let troubled = TROUBLES.iter().filter_map(|&(trouble, _)| plan.cache.nodes_with(trouble));
        troubled.for_each(|nodes| rest.add_all(nodes));
        for node in rest.runs().flatten() {
            let record = cluster.record(NodeId(node));
            counts[mirrored_cause(record) as usize] -= 1;
            counts[cause(plan, record) as usize] += 1;
        }
        Self {
            counts,
            lacking: plan.left(),
            total: plan.total(),
            types: plan.request.wanted.permitted(),
            block_size: plan.request.checks.block_size,
        }
    }

    /// How many nodes had this cause.
    pub fn count(&self, cause: Cause) -> u32 {
        self.counts[cause as usize]
    }

    /// The cause that barred the most nodes. [`Cause::Holder`] only if there is no other: the
    /// cluster is then simply too small.
    pub fn main_cause(&self) -> Cause {
        let others = Cause::ALL.into_iter().filter(|&c| c != Cause::Holder && self.count(c) > 0);
        others.rev().max_by_key(|&cause| self.count(cause)).unwrap_or(Cause::Holder)
    }
}

impl fmt::Display for Shortage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { lacking, total, types, block_size, .. } = self;
        write!(f, "Failed to place enough replicas, still in need of {lacking} to reach {total}")?;
        write!(
            f,
            " for a block of {block_size} bytes; of {} nodes",
            self.counts.iter().sum::<u32>()
        )?;
        let found = Cause::ALL.into_iter().filter(|&cause| self.count(cause) > 0);
        for (index, cause) in found.enumerate() {
            write!(f, "{} {} ", if index == 0 { ":" } else { "," }, self.count(cause))?;
            match cause {
                Cause::Full => f.write_str("full"),
                Cause::NoStorage => write!(f, "without {types} storage"),
                Cause::Decommissioning => f.write_str("decommissioning"),
                Cause::Maintenance => f.write_str("in maintenance"),
                Cause::Gone => f.write_str("just gone"),
                Cause::Excluded => f.write_str("excluded by the client"),
                Cause::Holder => f.write_str("already chosen"),
            }?;
        }
        Ok(())
    }
}

/// What a call can find against a node in service. The first that holds is the cause.
const TROUBLES: [(Trouble, Cause); 3] = [
    (Trouble::Excluded, Cause::Excluded),
    (Trouble::Gone, Cause::Gone),
    (Trouble::Full, Cause::Full),
];

fn cause(plan: &Plan, record: &NodeRecord) -> Cause {
    let known = plan.cache.of(record.node());
    match TROUBLES.into_iter().find(|&(trouble, _)| known.has(trouble)) {
        _ if plan.counts.holds(record) => Cause::Holder,
        Some((_, cause)) if record.service == Service::Normal => cause,
        _ => mirrored_cause(record),
    }
}

/// The cause for a node that holds no replica, and of which the call has learned nothing.
fn mirrored_cause(record: &NodeRecord) -> Cause {
    match record.service {
        Service::Decommissioning => Cause::Decommissioning,
        Service::Maintenance => Cause::Maintenance,
        Service::Normal => Cause::NoStorage,
    }
}
