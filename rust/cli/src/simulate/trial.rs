//! What every policy in a simulation is given.

use strew_audit::{Node, Topology};

use crate::cluster_options::PluginConfig;

pub struct Trial {
    pub topology: Topology,
    pub config: PluginConfig,
    /// Each node's weight in the host map, if they differ.
    pub weights: Option<Vec<f64>>,
    pub blocks: u64,
    pub local_writers: bool,
    pub seed: u64,
}

/// Each node's weight in the host map, if they differ.
pub fn weights(topology: &Topology, config: &PluginConfig) -> Option<Vec<f64>> {
    let map = config.map.as_ref()?;
    let entry = |node: &Node| map.find(&node.name, &node.ip, Some(node.port));
    let weight = |node| entry(node).map_or(1.0, |entry| entry.weight);
    let weights = Vec::from_iter(topology.nodes().iter().map(weight));
    weights.iter().any(|&weight| weight != weights[0]).then_some(weights)
}
