//! How the nodes fill up.

use serde::Serialize;
use strew_audit::Node;

/// A node counts as full from here on: operators act well before the last byte.
pub const FULL: f64 = 0.95;

pub fn is_full(node: &Node) -> bool {
    room(node) <= 0.0
}

/// The bytes that a node takes before it is full.
fn room(node: &Node) -> f64 {
    node.total_space().free.min(node.total_space().capacity) as f64
        - (1.0 - FULL) * node.total_space().capacity as f64
}

/// How full the cluster and its nodes are when the first node fills, from 0 to 1.
#[derive(Serialize)]
pub struct Spread {
    pub cluster: f64,
    pub emptiest_node: f64,
    pub standard_deviation: f64,
}

/// Copies are sized so that all of a run's would just fill the cluster, so some node always fills.
pub struct Fill<'a> {
    nodes: &'a [Node],
    copy_bytes: f64,
    /// For each node, the copies that it has taken and how many fill it.
    copies: Vec<(u64, u64)>,
}

impl<'a> Fill<'a> {
    pub fn new(nodes: &'a [Node], copies: u64) -> Self {
        let copy_bytes = nodes.iter().map(|node| room(node).max(0.0)).sum::<f64>() / copies as f64;
        let copies = nodes.iter().map(|node| (0, (room(node) / copy_bytes) as u64)).collect();
        Self { nodes, copy_bytes, copies }
    }

    /// Whether the copy fills the node.
    pub fn add(&mut self, node: usize) -> bool {
        let (taken, most) = &mut self.copies[node];
        *taken += 1;
        taken >= most
    }

    /// The nodes as they now stand.
    pub fn nodes(&self) -> Vec<Node> {
        let now = |(node, &(taken, _)): (&Node, &(u64, u64))| {
            let written = (taken as f64 * self.copy_bytes) as u64;
            let mut now = node.clone();
            now.disk_mut().free = node.total_space().free.saturating_sub(written);
            now
        };
        self.nodes.iter().zip(&self.copies).map(now).collect()
    }

    pub fn spread(&self) -> Spread {
        let mut nodes = self.nodes();
        nodes.retain(|node| node.total_space().capacity > 0);
        let used = |node: &Node| {
            node.total_space().capacity.saturating_sub(node.total_space().free) as f64
        };
        let capacity: f64 = nodes.iter().map(|node| node.total_space().capacity as f64).sum();
        let fills = nodes.iter().map(|node| used(node) / node.total_space().capacity as f64);
        let mean = fills.clone().sum::<f64>() / nodes.len() as f64;
        let squares: f64 = fills.clone().map(|fill| (fill - mean).powi(2)).sum();
        Spread {
            cluster: nodes.iter().map(used).sum::<f64>() / capacity,
            emptiest_node: fills.fold(1.0, f64::min),
            standard_deviation: (squares / nodes.len() as f64).sqrt(),
        }
    }
}
