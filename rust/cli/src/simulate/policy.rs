//! The policies that are compared, each as a way to set up the engine.

use rand::rngs::SmallRng;
use rand::{Rng, RngExt, SeedableRng};
use serde::Serialize;
use strew_audit::{Node, Scheme};
use strew_core::{
    Balance, Cluster, Given, NodeId, NodeStatus, Placer, Probe, Reason, Redundancy, Request, Shape,
    Target, Writer,
};

use super::fill;
use super::trial::Trial;
use crate::cluster_options::PluginConfig;

#[derive(Clone, Copy, Serialize)]
pub struct Policy {
    /// The name of its class, without `Policy`.
    pub name: &'static str,
    /// It knows only what stock Hadoop does: no hosts, zones, upgrade domains, sizes or weights.
    pub blind_to_hosts: bool,
    pub copies: usize,
    /// How many of the copies it takes to read the data.
    pub needed: usize,
    #[serde(skip)]
    pub shape: Shape,
}

impl Policy {
    /// The first stands for stock Hadoop's policy.
    pub fn replicated(replicas: usize) -> [Self; 3] {
        let (name, shape) = ("RackAware", Shape::RackAware);
        let racks = Self { name, shape, blind_to_hosts: false, copies: replicas, needed: 1 };
        [racks.blind(), racks, Self { name: "HostAware", shape: Shape::HostAware, ..racks }]
    }

    pub fn erasure_coded(scheme: Scheme) -> [Self; 2] {
        let (copies, needed) = (scheme.wanted(u64::MAX), scheme.needed(u64::MAX));
        let shape = Shape::ErasureCoded;
        let coded = Self { name: "ErasureCoded", shape, blind_to_hosts: false, copies, needed };
        [coded.blind(), coded]
    }

    pub fn redundancy(&self) -> Redundancy {
        match self.shape {
            Shape::ErasureCoded => Redundancy::Pieces(self.copies as u32),
            Shape::RackAware | Shape::HostAware => Redundancy::Replicas(self.copies as u32),
        }
    }

    fn blind(self) -> Self {
        Self { blind_to_hosts: true, ..self }
    }

    pub fn title(&self) -> String {
        format!("{}{}", self.name, if self.blind_to_hosts { ", blind to hosts" } else { "" })
    }

    /// How many of its blocks, or groups, hold this many blocks of data.
    pub fn blocks(&self, data: u64) -> u64 {
        data.div_ceil(self.needed as u64)
    }
}

/// The engine, running one policy. Nodes are numbered as in the trial's topology.
pub struct Engine<'a> {
    trial: &'a Trial,
    policy: &'a Policy,
    cluster: Cluster,
    /// For each of the cluster's nodes, its number and whether it is full.
    nodes: Vec<(usize, bool)>,
    placer: Placer,
    random: SmallRng,
    pipeline: Vec<usize>,
}

impl<'a> Engine<'a> {
    pub fn new(trial: &'a Trial, policy: &'a Policy) -> Self {
        let mut random = SmallRng::seed_from_u64(trial.seed);
        let mut engine = Self {
            trial,
            policy,
            cluster: trial.config.mirror([]),
            nodes: Vec::new(),
            placer: Placer::new(random.next_u64()),
            random,
            pipeline: Vec::new(),
        };
        engine.set_nodes(trial.topology.nodes());
        engine
    }

    /// Whether its weights change as the nodes fill.
    pub fn follows_free_space(&self) -> bool {
        self.cluster.settings().balance == Balance::Space
    }

    /// Builds the engine's cluster again, with the nodes' space as it now stands.
    pub fn set_nodes(&mut self, nodes: &[Node]) {
        self.cluster = if self.policy.blind_to_hosts {
            as_stock(nodes)
        } else {
            self.trial.config.mirror(nodes)
        };
        let numbers = self.cluster.nodes().map(|id| self.cluster.source(id));
        self.nodes = numbers.map(|at| (at, fill::is_full(&nodes[at]))).collect();
    }

    /// Places a block, and returns its pipeline.
    pub fn place(&mut self) -> &[usize] {
        let mut request = Request::new(self.policy.shape, self.policy.copies as u32);
        if self.trial.local_writers {
            request.writer =
                Writer::Node(NodeId(self.random.random_range(0..self.nodes.len() as u32)));
        }
        let facts = |probe: Probe| match self.nodes[probe.node.index()] {
            (_, true) => NodeStatus { free: None, ..NodeStatus::HEALTHY },
            _ => NodeStatus::HEALTHY,
        };
        let outcome = self.placer.place(&self.cluster, &request, Given::default(), facts);
        self.pipeline.clear();
        self.pipeline.extend(outcome.pipeline.iter().filter_map(|target| match target {
            Target::New(node, _) => Some(self.nodes[node.index()].0),
            Target::Chosen(_) => None,
        }));
        &self.pipeline
    }

    /// The last block's nodes in the order of choice, and why each won.
    pub fn reasons(&self) -> impl Iterator<Item = (usize, Reason)> {
        let reasons = self.placer.reasons(&self.cluster).into_iter();
        reasons.map(|reason| (self.nodes[reason.node.index()].0, reason))
    }
}

/// To stock Hadoop a whole location is a rack, and all nodes are alike.
fn as_stock(nodes: &[Node]) -> Cluster {
    let plain = |node: &Node| Node {
        location: node.location.replace('/', ":"),
        upgrade_domain: None,
        ..node.clone()
    };
    let mut config = PluginConfig::default();
    config.settings.balance = Balance::Uniform;
    config.mirror(&nodes.iter().map(plain).collect::<Vec<_>>())
}
