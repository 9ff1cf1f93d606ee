//! A cluster's DataNodes, with the failure domains that the engine finds for them.

use std::fmt;

use anyhow::{Result, bail, ensure};
use foldhash::HashMap;
use serde::Serialize;
use strew_core::{Advice, Cluster, Level, NodeRecord, Topic};

use crate::layout::Rules;
use crate::node::Node;
use crate::output::words::several;

/// The domains of one level, numbered from 0.
pub struct Layer {
    pub level: Level,
    pub names: Vec<String>,
    /// Each node's domain.
    pub of: Vec<usize>,
}

pub struct Fleet {
    pub nodes: Vec<Node>,
    /// Hosts and racks; then zones and upgrade domains, where the cluster has them.
    pub layers: Vec<Layer>,
    pub cluster: Cluster,
    /// Each node's place in `cluster`.
    sites: Vec<NodeRecord>,
    advice: Vec<Advice>,
}

impl Fleet {
    pub fn new(nodes: Vec<Node>, rules: &Rules) -> Result<Self> {
        // As in the NameNode, which has no dead node in its topology.
        let advice = rules.mirror(nodes.iter().filter(|node| node.alive)).advice(false);
        if advice.iter().any(|advice| advice.topic == Topic::Misfit) {
            let shortest = nodes.iter().map(|node| &node.location).min_by_key(|path| path.len());
            bail!(
                "--levels names {} parts, but locations such as {:?} have fewer",
                rules.settings.levels.parts(),
                shortest.map_or("", |path| path)
            );
        }
        let cluster = rules.mirror(&nodes);
        let mut sites = vec![NodeRecord::default(); nodes.len()];
        cluster.nodes().for_each(|id| sites[cluster.source(id)] = *cluster.record(id));
        let layer = |level| {
            let (mut numbers, mut names) = (HashMap::default(), Vec::new());
            let number = |(site, node): (&NodeRecord, &Node)| {
                let domain = cluster.domain(site, level);
                *numbers.entry(domain).or_insert_with(|| {
                    let name = cluster.domain_name(domain);
                    names.push(name.map_or_else(|| node.label(), String::from));
                    names.len() - 1
                })
            };
            let of = sites.iter().zip(&nodes).map(number).collect();
            Layer { level, names, of }
        };
        let levels = Level::ALL.into_iter();
        let layers = levels.filter(|&l| l <= Level::Rack || cluster.knows(l)).map(layer).collect();
        Ok(Self { nodes, layers, cluster, sites, advice })
    }

    /// Refuses a host map that has no effect: the answer would look as if hosts had been judged.
    pub fn require_mapped(&self, rules: &Rules) -> Result<()> {
        let Some(map) = &rules.map else { return Ok(()) };
        ensure!(map.host_count() > 0, "the host map names no host");
        let Some(first) = self.nodes.first() else { return Ok(()) };
        let fix = if first.name.is_empty() {
            "fsck prints only addresses, so add --report for the names"
        } else {
            "list them by these names or by address"
        };
        ensure!(
            self.cluster.unmapped().len() < self.nodes.len(),
            "the host map gives a host for none of the DataNodes, such as {:?}; {fix}",
            first.label()
        );
        Ok(())
    }

    pub fn hosts(&self) -> &Layer {
        &self.layers[0]
    }

    pub fn racks(&self) -> &Layer {
        &self.layers[1]
    }

    pub fn zones(&self) -> Option<&Layer> {
        self.layers.iter().find(|layer| layer.level == Level::Zone)
    }

    /// The layers whose domains fail by accident, hosts first.
    pub fn failing(&self) -> impl Iterator<Item = &Layer> {
        self.layers.iter().filter(|layer| layer.level != Level::UpgradeDomain)
    }

    pub fn sites<'a>(&'a self, nodes: &'a [usize]) -> impl Iterator<Item = &'a NodeRecord> + Clone {
        nodes.iter().map(|&node| &self.sites[node])
    }

    /// The nodes to which the host map gives no host.
    pub fn unmapped(&self) -> impl Iterator<Item = usize> + Clone {
        self.cluster.unmapped().iter().map(|&id| self.cluster.source(id))
    }

    /// The warnings that the plugin would log.
    pub fn advice(&self) -> &[Advice] {
        &self.advice
    }

    /// What limits any answer about this cluster.
    pub fn notes(&self) -> Vec<String> {
        let blind = "No hosts are known, so each DataNode counts as a host of its own. \
                     If they are virtual machines, add --host-map or --levels.";
        let blind = (!self.cluster.knows(Level::Host)).then(|| blind.into());
        blind.into_iter().chain(self.advice.iter().map(|advice| advice.message.clone())).collect()
    }

    pub fn census(&self) -> Census {
        Census {
            datanodes: self.nodes.len(),
            hosts: self.cluster.knows(Level::Host).then(|| self.hosts().names.len()),
            racks: self.racks().names.len(),
            zones: self.zones().map(|zones| zones.names.len()),
        }
    }
}

/// How many domains there are, at the levels that are known.
#[derive(Serialize)]
pub struct Census {
    datanodes: usize,
    hosts: Option<usize>,
    racks: usize,
    pub zones: Option<usize>,
}

impl fmt::Display for Census {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&several(self.datanodes, "DataNode"))?;
        let levels = [(self.hosts, "host"), (Some(self.racks), "rack"), (self.zones, "zone")];
        let known = levels.into_iter().filter_map(|(count, noun)| Some(several(count?, noun)));
        write!(f, " ({})", known.collect::<Vec<_>>().join(", "))
    }
}
