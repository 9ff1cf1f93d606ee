//! How a placement went, and why it came up short.

use std::fmt;

use super::pipeline::Target;
use super::plan::Plan;
use super::probes::Trouble;
use crate::{Cluster, Level, NodeId, Recheck, Service, TypeSet};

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
        let mut counts = [0; Cause::ALL.len()];
        cluster.nodes().for_each(|node| counts[cause(cluster, plan, node) as usize] += 1);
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

fn cause(cluster: &Cluster, plan: &Plan, node: NodeId) -> Cause {
    let (record, known) = (cluster.record(node), plan.cache.of(node));
    match record.service {
        _ if plan.counts.holds(record) => Cause::Holder,
        Service::Decommissioning => Cause::Decommissioning,
        Service::Maintenance => Cause::Maintenance,
        Service::Normal if known.has(Trouble::Excluded) => Cause::Excluded,
        Service::Normal if known.has(Trouble::Gone) => Cause::Gone,
        Service::Normal if known.has(Trouble::Full) => Cause::Full,
        Service::Normal => Cause::NoStorage,
    }
}
