//! Why each node won, in words.

use super::Placer;
use super::rank::{GUARD_BITS, Rank, bit};
use super::shapes::Role;
use crate::{Cluster, Level, NodeId, NodeRecord, StorageType};

/// One pick of the last placement.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reason {
    /// The node that won.
    pub node: NodeId,
    /// The type that it got.
    pub storage: StorageType,
    /// What the pick was for.
    pub purpose: &'static str,
    /// The known levels at which no earlier replica shares its domain.
    pub new_at: Vec<Level>,
    /// What counted against it. No other node was better at that line of the rule or above.
    pub despite: Vec<&'static str>,
}

impl std::fmt::Display for Reason {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.purpose)?;
        if !self.new_at.is_empty() {
            let levels: Vec<_> = self.new_at.iter().map(Level::to_string).collect();
            write!(f, "; adds a new {}", levels.join(", "))?;
        }
        if !self.despite.is_empty() {
            write!(f, "; the best there was, though {}", self.despite.join(" and "))?;
        }
        Ok(())
    }
}

const FAULTS: [(Rank, &str); 11] = [
    (1 << bit::STALE, "stale"),
    (1 << bit::DEAD_END | GUARD_BITS, "less safe than wanted"),
    (7 << bit::FALLBACK, "on a fallback storage type"),
    (1 << bit::SLOW, "slow"),
    (1 << bit::AVOIDED_RACK, "in the writer's rack"),
    (1 << bit::AVOIDED_HOST | 1 << bit::AVOIDED_NODE, "on the writer's host"),
    (1 << bit::BUSY, "busy"),
    (1 << bit::USED_HOST, "on a host that has a replica"),
    (1 << bit::CROWDED, "in a crowded rack"),
    (1 << bit::OVER_SHARE, "in a rack that is over its share"),
    (1 << bit::SHAPE, "not where the shape wanted it"),
];

impl Placer {
    /// The last placement's picks, in the order of choice.
    pub fn reasons(&self, cluster: &Cluster) -> Vec<Reason> {
        let held = self.counts.held();
        let picks = self.picks.iter().zip(self.chosen as usize..);
        let reasons = picks.map(|(pick, index)| {
            let is_new = |&level: &Level| {
                let domain = |record: &NodeRecord| cluster.domain(record, level);
                let shared =
                    held[..index].iter().any(|record| domain(record) == domain(&held[index]));
                index > 0 && cluster.knows(level) && !shared
            };
            let faults = FAULTS.iter().filter(|(bits, _)| pick.candidate.rank & bits != 0);
            Reason {
                node: pick.candidate.node,
                storage: pick.candidate.storage,
                purpose: match pick.role {
                    Role::Favored => "a favored node",
                    Role::Writer => "the writer's own node",
                    Role::NearWriter => "drawn by weight near the writer",
                    Role::OtherRack => "drawn by weight outside the first replica's rack",
                    Role::SecondsRack => "drawn by weight for the second replica's rack",
                    Role::SourcesRack => "drawn by weight for the source's rack",
                    Role::Farthest => "drawn by weight among the farthest from the others",
                    Role::Anywhere => "drawn by weight",
                },
                new_at: Level::ALL.into_iter().filter(is_new).collect(),
                despite: faults.map(|&(_, fault)| fault).collect(),
            }
        });
        reasons.collect()
    }

    #[cold]
    pub(super) fn log(&self, cluster: &Cluster) {
        let each = self.reasons(cluster).into_iter().map(|reason| {
            format!(
                " {} on {}: {reason}.",
                cluster.describe(cluster.record(reason.node)),
                reason.storage
            )
        });
        log::debug!(
            "Chose {} of {} targets, to join {} replicas.{}",
            self.picks.len(),
            self.request.count,
            self.chosen,
            each.collect::<String>()
        );
    }
}
