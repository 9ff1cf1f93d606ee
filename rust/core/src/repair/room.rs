//! Which nodes can take a copy now, and why a block has nowhere better to go.

use std::hash::{DefaultHasher, Hash, Hasher};

use crate::safety::DomainCounts;
use crate::{
    Checks, Cluster, Level, NodeId, NodeRecord, NodeStatus, Probe, Risk, Service, StorageType,
};

/// A block has fewer domains than this at any level where it is at risk, so one of this many
/// different domains is sure to be free of it.
const EXAMPLES: usize = 17;

/// One reading of every node's status, taken for a round of repairs.
#[derive(Debug, Default)]
pub struct Room {
    by_type: [OfType; StorageType::COUNT],
    checksum: u64,
}

#[derive(Debug, Default)]
struct OfType {
    /// By node. A node that is stale or out of service is marked as not present.
    statuses: Vec<Option<NodeStatus>>,
    /// For each level, nodes of different domains that can take a copy.
    open: [Vec<NodeId>; Level::COUNT],
    /// The same for those that cannot, each with the reason.
    closed: [Vec<(NodeId, Reason)>; Level::COUNT],
}

/// Why a node that would make a block safer cannot take it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Reason {
    Full,
    Silent,
    Maintenance,
}

/// Why a block at risk has no better place now.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Obstacle {
    level: Level,
    /// A node that would help, if there is one with the right storage type.
    node: Option<(NodeId, Reason)>,
}

impl Obstacle {
    /// What the blocks need, and what is in the way: `another host with room; "esx-03" is full`.
    pub fn describe(&self, cluster: &Cluster) -> String {
        let level = self.level;
        let Some((node, reason)) = self.node else {
            return format!("another {level} with their storage type; there is none");
        };
        let domain = cluster.domain_name(cluster.domain(cluster.record(node), level));
        let name = domain.unwrap_or_else(|| cluster.label(node));
        match reason {
            Reason::Full => format!("another {level} with room; {name:?} is full"),
            Reason::Silent => format!("another {level}; {name:?} is not sending heartbeats"),
            Reason::Maintenance => format!("another {level}; {name:?} is in maintenance"),
        }
    }
}

impl Room {
    /// What has to be asked for a reading: each storage type of each node that is to stay.
    pub fn probes(cluster: &Cluster) -> impl Iterator<Item = Probe> {
        let staying =
            cluster.nodes().filter(|&n| cluster.record(n).service != Service::Decommissioning);
        staying.flat_map(|node| {
            cluster.record(node).types.iter().map(move |storage| Probe { node, storage })
        })
    }

    /// A reading, from the answers to the [`probes`](Self::probes).
    pub fn new(
        cluster: &Cluster,
        checks: &Checks,
        answers: impl IntoIterator<Item = (Probe, NodeStatus)>,
    ) -> Self {
        let (mut room, mut hasher) = (Self::default(), DefaultHasher::new());
        for (Probe { node, storage }, mut status) in answers {
            let record = cluster.record(node);
            // A write would rather have a stale node than none. A repair can wait.
            status.present &= !checks.is_stale(&status);
            let reason = match record.service {
                Service::Maintenance => Some(Reason::Maintenance),
                _ if !status.present => Some(Reason::Silent),
                _ if checks.has_room(&status) => None,
                _ => Some(Reason::Full),
            };
            reason.hash(&mut hasher);
            let of_type = &mut room.by_type[storage as usize];
            of_type.statuses.resize(cluster.len(), None);
            of_type.statuses[node.index()] = Some(status);
            for level in Level::ALL {
                let domain = |node: NodeId| cluster.domain(cluster.record(node), level);
                match reason {
                    None => keep_example(&mut of_type.open[level as usize], node, |&n| domain(n)),
                    Some(reason) => {
                        let closed = &mut of_type.closed[level as usize];
                        keep_example(closed, (node, reason), |example| domain(example.0));
                    }
                }
            }
        }
        room.checksum = hasher.finish();
        room
    }

    /// Differs between two readings of one cluster if some node has become usable or unusable.
    pub fn checksum(&self) -> u64 {
        self.checksum
    }

    /// Notes that one more block is on its way to a node.
    pub fn schedule(&mut self, node: NodeId, storage: StorageType) {
        if let Some(Some(status)) = self.by_type[storage as usize].statuses.get_mut(node.index()) {
            status.scheduled += 1;
        }
    }

    pub(super) fn status(&self, probe: Probe) -> NodeStatus {
        let known = self.by_type[probe.storage as usize].statuses.get(probe.node.index());
        known.copied().flatten().unwrap_or(NodeStatus { present: false, ..NodeStatus::HEALTHY })
    }

    /// `None` if, at some level at risk, a copy could go to a domain that is less crowded than its
    /// own. Every move that helps is of that kind, so this saves planning for hopeless blocks.
    #[cold]
    pub(super) fn obstacle(
        &self,
        cluster: &Cluster,
        block: &DomainCounts,
        risk: Risk,
    ) -> Option<Obstacle> {
        let mut found = None;
        for level in risk.levels() {
            let column = cluster.columns.column(level);
            let crowd = |record: &NodeRecord| block.beside(record, column);
            let mut blocked = None;
            for copy in block.held().iter().filter(|copy| crowd(copy) > 1) {
                let of_type = &self.by_type[copy.types.first()? as usize];
                let helps = |node: NodeId| crowd(cluster.record(node)) + 1 < crowd(copy);
                if of_type.open[level as usize].iter().copied().any(helps) {
                    return None;
                }
                let mut closed = of_type.closed[level as usize].iter().copied();
                blocked = blocked.or_else(|| closed.find(|&(node, _)| helps(node)));
            }
            found = found.or(Some(Obstacle { level, node: blocked }));
        }
        found
    }
}

fn keep_example<T, D: PartialEq>(examples: &mut Vec<T>, example: T, domain: impl Fn(&T) -> D) {
    if examples.len() < EXAMPLES && examples.iter().rev().all(|e| domain(e) != domain(&example)) {
        examples.push(example);
    }
}
