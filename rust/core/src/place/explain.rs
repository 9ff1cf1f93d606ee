//! Why each node won, in words.

use super::plan::Plan;
use super::rule::RULE;
use super::shapes::Purpose;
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

pub(super) fn reasons(cluster: &Cluster, plan: &Plan) -> Vec<Reason> {
    let held = plan.counts.held();
    let picks = plan.picks.iter().zip(plan.chosen as usize..);
    let reasons = picks.map(|(pick, index)| {
        let is_new = |&level: &Level| {
            let domain = |record: &NodeRecord| cluster.domain(record, level);
            let shared = held[..index].iter().any(|record| domain(record) == domain(&held[index]));
            index > 0 && cluster.knows(level) && !shared
        };
        let faults = RULE.iter().filter(|entry| entry.line.is_in(pick.candidate.rank));
        let mut despite: Vec<_> =
            faults.map(|entry| entry.fault).filter(|f| !f.is_empty()).collect();
        despite.dedup();
        Reason {
            node: pick.candidate.node,
            storage: pick.candidate.storage,
            purpose: match pick.purpose {
                Purpose::Favored => "a favored node",
                Purpose::Writer => "the writer's own node",
                Purpose::NearWriter => "drawn by weight near the writer",
                Purpose::OtherRack => "drawn by weight outside the first replica's rack",
                Purpose::SecondsRack => "drawn by weight for the second replica's rack",
                Purpose::SourcesRack => "drawn by weight for the source's rack",
                Purpose::Farthest => "drawn by weight among the farthest from the others",
                Purpose::Anywhere => "drawn by weight",
            },
            new_at: Level::ALL.into_iter().filter(is_new).collect(),
            despite,
        }
    });
    reasons.collect()
}

#[cold]
pub(super) fn log(cluster: &Cluster, plan: &Plan) {
    let each = reasons(cluster, plan).into_iter().map(|reason| {
        format!(
            " {} on {}: {reason}.",
            cluster.describe(cluster.record(reason.node)),
            reason.storage
        )
    });
    log::debug!(
        "Chose {} of {} targets, to join {} replicas.{}",
        plan.picks.len(),
        plan.request.count,
        plan.chosen,
        each.collect::<String>()
    );
}
