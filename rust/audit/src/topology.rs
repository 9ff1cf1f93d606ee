//! A cluster's DataNodes, with the failure domains that the placement engine finds for them.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use strew_core::{Advice, Cluster, Level, NodeRecord, Settings, Topic};
use strew_host_map::HostMap;

use crate::node::Node;
use crate::words::several;

/// The domains of one level, numbered from 0 in the order of their names.
#[derive(Debug)]
pub struct Domains {
    /// The level.
    pub level: Level,
    /// Each domain's name. A node that is a domain of its own lends it its label.
    pub names: Vec<String>,
    /// Each node's domain.
    pub of: Vec<usize>,
}

impl Domains {
    fn new(level: Level, cluster: &Cluster, records: &[NodeRecord], nodes: &[Node]) -> Self {
        let mut members = BTreeMap::<_, Vec<usize>>::new();
        for (at, (record, node)) in records.iter().zip(nodes).enumerate() {
            let domain = cluster.domain(record, level);
            let name = cluster.domain_name(domain).map_or_else(|| node.label(), String::from);
            members.entry((name, domain)).or_default().push(at);
        }
        let mut of = vec![0; nodes.len()];
        for (domain, nodes) in members.values().enumerate() {
            nodes.iter().for_each(|&node| of[node] = domain);
        }
        Self { level, names: members.into_keys().map(|(name, _)| name).collect(), of }
    }

    /// The name of a node's domain.
    pub fn name_of(&self, node: usize) -> &str {
        &self.names[self.of[node]]
    }
}

/// The DataNodes, and where each stands. Nodes keep the order in which they were given.
#[derive(Debug)]
pub struct Topology {
    nodes: Vec<Node>,
    cluster: Cluster,
    /// Each node's record in `cluster`.
    records: Vec<NodeRecord>,
    hosts: Domains,
    racks: Domains,
    zones: Option<Domains>,
    advice: Vec<Advice>,
}

impl Topology {
    /// Takes every node that may hold a replica, dead ones included.
    pub fn new(nodes: Vec<Node>, settings: &Settings, map: &Arc<HostMap>) -> Self {
        let cluster = Cluster::new(settings, map, &Vec::from_iter(nodes.iter().map(Node::spec)));
        // The plugin's warnings are about live nodes, since the NameNode's topology has no others.
        let alive = Vec::from_iter(nodes.iter().filter(|node| node.alive).map(Node::spec));
        let advice = cluster.with_nodes(&alive).warnings();
        let mut records = vec![NodeRecord::default(); nodes.len()];
        cluster.nodes().for_each(|id| records[cluster.source(id)] = *cluster.record(id));
        let domains = |level| Domains::new(level, &cluster, &records, &nodes);
        let (hosts, racks) = (domains(Level::Host), domains(Level::Rack));
        let zones = cluster.knows(Level::Zone).then(|| domains(Level::Zone));
        Self { nodes, cluster, records, hosts, racks, zones, advice }
    }

    /// The nodes.
    #[inline]
    pub fn nodes(&self) -> &[Node] {
        &self.nodes
    }

    /// The placement engine's model of the nodes.
    pub fn cluster(&self) -> &Cluster {
        &self.cluster
    }

    /// A node's record in [`cluster`](Self::cluster).
    #[inline]
    pub fn record(&self, node: usize) -> &NodeRecord {
        &self.records[node]
    }

    /// The hosts. A node whose host is not known is a host of its own.
    pub fn hosts(&self) -> &Domains {
        &self.hosts
    }

    /// The racks.
    pub fn racks(&self) -> &Domains {
        &self.racks
    }

    /// The zones, where the settings name them.
    pub fn zones(&self) -> Option<&Domains> {
        self.zones.as_ref()
    }

    /// The domains that fail by accident: hosts, racks and any zones, in that order.
    pub fn failure_domains(&self) -> impl Iterator<Item = &Domains> {
        [&self.hosts, &self.racks].into_iter().chain(&self.zones)
    }

    /// The nodes to which the host map gives no host.
    pub fn unmapped(&self) -> impl Iterator<Item = usize> + Clone {
        self.cluster.unmapped().iter().map(|&id| self.cluster.source(id))
    }

    /// The warnings that the plugin would log.
    pub fn advice(&self) -> &[Advice] {
        &self.advice
    }

    /// The warning that the host map looks like some other table, if it does. Nothing that rests
    /// on such a map should be called safe.
    pub fn wrong_map(&self) -> Option<&str> {
        let mut advice = self.advice.iter();
        let wrong = advice.find(|each| matches!(each.topic, Topic::OneHost | Topic::OwnHost))?;
        Some(&wrong.message)
    }

    /// What limits any answer about this cluster.
    pub fn notes(&self) -> Vec<String> {
        let no_hosts = "No hosts are known, so each DataNode counts as a host of its own. If they \
                        are virtual machines, give a host map, or name the host among the levels.";
        let no_hosts = (!self.cluster.knows(Level::Host)).then(|| no_hosts.into());
        no_hosts.into_iter().chain(self.advice.iter().map(|each| each.message.clone())).collect()
    }

    /// How many nodes and domains there are.
    pub fn size(&self) -> ClusterSize {
        ClusterSize {
            datanodes: self.nodes.len(),
            hosts: self.cluster.knows(Level::Host).then_some(self.hosts.names.len()),
            racks: self.racks.names.len(),
            zones: self.zones().map(|zones| zones.names.len()),
        }
    }

    /// Where each host stands, with the host's number. One that spans racks comes once for each.
    pub fn host_positions(&self) -> impl Iterator<Item = (usize, HostPosition)> {
        let mut members = BTreeMap::<_, Vec<usize>>::new();
        for node in 0..self.nodes.len() {
            members.entry((self.hosts.of[node], self.racks.of[node])).or_default().push(node);
        }
        members.into_iter().map(|((host, rack), nodes)| {
            let position = HostPosition {
                name: self.hosts.names[host].clone(),
                rack: self.racks.names[rack].clone(),
                zone: self.zones().map(|zones| zones.name_of(nodes[0]).into()),
                datanodes: nodes.len(),
            };
            (host, position)
        })
    }
}

/// A host within one rack.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct HostPosition {
    /// The host's name.
    pub name: String,
    /// The rack's path.
    pub rack: String,
    /// The zone's path, where the cluster has zones.
    pub zone: Option<String>,
    /// How many DataNodes the host has in this rack.
    pub datanodes: usize,
}

/// How many nodes and domains a cluster has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClusterSize {
    /// DataNodes, dead ones included.
    pub datanodes: usize,
    /// `None` where no hosts are known.
    pub hosts: Option<usize>,
    /// Racks.
    pub racks: usize,
    /// `None` where the settings name no zones.
    pub zones: Option<usize>,
}

impl fmt::Display for ClusterSize {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&several(self.datanodes, "DataNode"))?;
        let levels = [(self.hosts, "host"), (Some(self.racks), "rack"), (self.zones, "zone")];
        let known = levels.into_iter().filter_map(|(count, noun)| Some(several(count?, noun)));
        write!(f, " ({})", known.collect::<Vec<_>>().join(", "))
    }
}
