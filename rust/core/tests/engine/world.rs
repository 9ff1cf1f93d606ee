//! A cluster as a test writes it down, beside the engine's mirror of it.

use std::fmt;
use std::sync::Arc;

use itertools::Itertools;
use strew_core::StorageType::Disk;
use strew_core::{
    Balance, Checker, Checks, Cluster, NodeId, NodeRecord, NodeSpec, NodeStatus, Probe, Redundancy,
    Service, Settings, Shape, Space, StorageType, TypeSet,
};
use strew_host_map::HostMap;

use crate::oracle::Tree;

pub const CHECKS: Checks =
    Checks { block_size: 1, min_blocks: 1, stale_after_ms: Some(30_000), load_factor: 2.0 };

/// What only a probe can tell of a node.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Health {
    pub full: TypeSet,
    pub gone: bool,
    pub stale: bool,
    pub slow: bool,
    pub busy: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Node {
    pub location: String,
    /// By default loopback, which says nothing about its host.
    pub address: Option<&'static str>,
    /// Its host in the host map.
    pub host: Option<String>,
    /// Its weight in the host map.
    pub weight: Option<f64>,
    pub upgrade_domain: Option<String>,
    pub service: Service,
    pub space: [Option<Space>; StorageType::COUNT],
    /// Without any space it then offers no type.
    pub reported: bool,
    pub health: Health,
    /// It is outside the topology: a client, or a dead DataNode.
    pub outside: bool,
}

impl Node {
    pub fn at(location: impl Into<String>) -> Self {
        Self { location: location.into(), ..Self::default() }.offering(&[Disk], 1000)
    }

    /// The same node with these types alone, all empty.
    pub fn offering(mut self, types: &[StorageType], capacity: u64) -> Self {
        let space = Space { capacity, free: capacity };
        self.space = StorageType::ALL.map(|storage| types.contains(&storage).then_some(space));
        self
    }

    /// A node with no storages yet offers every type.
    pub fn offers(&self, storage: StorageType) -> bool {
        self.space[storage as usize].is_some()
            || (!self.reported && self.space.iter().all(Option::is_none))
    }

    pub fn has_room(&self, storage: StorageType) -> bool {
        let free = self.space[storage as usize].is_some_and(|space| space.free > 0);
        free && !self.health.full.contains(storage)
    }

    pub fn in_service(&self) -> bool {
        !self.outside && self.service == Service::Normal
    }

    /// Whether it counts towards Safe.
    pub fn counts(&self) -> bool {
        !self.outside && self.service != Service::Decommissioning
    }

    fn spec<'a>(&'a self, name: &'a str) -> NodeSpec<'a> {
        NodeSpec {
            name,
            address: self.address.unwrap_or("127.0.0.1"),
            port: 9866,
            location: &self.location,
            upgrade_domain: self.upgrade_domain.as_deref(),
            service: self.service,
            space: self.space,
            reported: self.reported,
        }
    }
}

pub fn settings(levels: &str, balance: Balance) -> Settings {
    let mut settings = Settings { balance, ..Settings::default() };
    settings.set(Settings::LEVELS, levels).unwrap();
    settings
}

/// Racks of this many equal nodes.
pub fn racks(sizes: &[usize]) -> Vec<Node> {
    let rack = |(rack, &size)| vec![Node::at(format!("/r{rack}")); size];
    sizes.iter().enumerate().flat_map(rack).collect()
}

/// Tests name a node by its index in `nodes`, where those outside the topology come last.
pub struct World {
    pub nodes: Vec<Node>,
    pub cluster: Cluster,
    pub tree: Tree,
    pub records: Vec<NodeRecord>,
    names: Vec<String>,
    ids: Vec<NodeId>,
}

impl World {
    pub fn new(settings: Settings, nodes: Vec<Node>) -> Self {
        assert!(nodes.is_sorted_by_key(|node| node.outside));
        let names = (0..nodes.len()).map(|index| format!("n{index}")).collect_vec();
        let listed =
            nodes.iter().zip(&names).filter(|(n, _)| n.host.is_some() || n.weight.is_some());
        let mut lines = listed.map(|(node, name)| {
            let host = node.host.as_deref().unwrap_or("<none>");
            format!("{name} {host} {}", node.weight.unwrap_or(1.0))
        });
        let text = Some(lines.join("\n")).filter(|text| !text.is_empty());
        let map = Arc::new(text.map(|t| HostMap::parse(t.as_bytes()).unwrap()).unwrap_or_default());
        let (tree, cluster) = (Tree::new(settings, &nodes), Cluster::new(&settings, &map, &[]));
        let mut world = Self { nodes, cluster, tree, records: Vec::new(), names, ids: Vec::new() };
        world.refresh();
        world
    }

    /// Mirrors the nodes again, after a change to their space or service.
    pub fn refresh(&mut self) {
        let cluster = self.cluster.successor(&self.specs());
        self.ids = cluster.nodes().sorted_by_key(|&id| cluster.source(id)).collect();
        let mut unmirrored = cluster.unmirrored();
        let outside =
            (self.ids.len()..self.nodes.len()).map(|n| unmirrored.record(&cluster, &self.spec(n)));
        self.records = self.ids.iter().map(|&id| *cluster.record(id)).chain(outside).collect();
        self.cluster = cluster;
    }

    pub fn spec(&self, node: usize) -> NodeSpec<'_> {
        self.nodes[node].spec(&self.names[node])
    }

    /// The nodes in the topology.
    pub fn specs(&self) -> Vec<NodeSpec<'_>> {
        self.nodes.iter().positions(|node| !node.outside).map(|node| self.spec(node)).collect()
    }

    pub fn members(&self) -> std::ops::Range<usize> {
        0..self.ids.len()
    }

    /// Whether every node offers the same types, so that all storage policies see one cluster.
    pub fn is_plain(&self) -> bool {
        self.nodes.iter().map(|node| StorageType::ALL.map(|t| node.offers(t))).all_equal()
    }

    pub fn id(&self, node: usize) -> NodeId {
        self.ids[node]
    }

    pub fn facts(&self, probe: Probe) -> NodeStatus {
        let node = &self.nodes[self.cluster.source(probe.node)];
        let Health { full, gone, stale, slow, busy } = node.health;
        let free = |space: Space| if full.contains(probe.storage) { 0 } else { space.free };
        NodeStatus {
            present: !gone,
            slow,
            silent_ms: if stale { 30_000 } else { 29_999 },
            load: if busy { 21 } else { 20 },
            usual_load: 10.0,
            free: node.space[probe.storage as usize].map(free),
            ..NodeStatus::HEALTHY
        }
    }

    /// Whether the engine finds a block of this size safe on these nodes.
    pub fn is_safe(&self, shape: Shape, holders: &[usize], size: usize) -> bool {
        let redundancy = match shape {
            Shape::ErasureCoded => Redundancy::Pieces(size as u32),
            _ => Redundancy::Replicas(size as u32),
        };
        let records = holders.iter().map(|&node| self.records[node]);
        Checker::default().risk(&self.cluster, redundancy, records).is_safe()
    }
}

impl fmt::Display for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?}", self.cluster.settings())?;
        for (index, node) in self.nodes.iter().enumerate() {
            write!(f, "\n{index:3} {}", node.location)?;
            for word in [&node.host, &node.upgrade_domain].into_iter().flatten() {
                write!(f, " {word}")?;
            }
            for (storage, space) in StorageType::ALL.into_iter().zip(node.space) {
                let full = if node.has_room(storage) { "" } else { "(full)" };
                space.map_or(Ok(()), |space| write!(f, " {storage}={}{full}", space.capacity))?;
            }
            let Health { gone, stale, slow, busy, .. } = node.health;
            let states = [
                (node.weight == Some(0.0), "weightless"),
                (node.outside, "outside"),
                (node.service == Service::Decommissioning, "decommissioning"),
                (node.service == Service::Maintenance, "in-maintenance"),
                (gone, "gone"),
                (stale, "stale"),
                (slow, "slow"),
                (busy, "busy"),
            ];
            states
                .iter()
                .filter(|state| state.0)
                .try_for_each(|state| write!(f, " {}", state.1))?;
        }
        Ok(())
    }
}
