//! Which nodes fail together, and how far apart they are.

use std::collections::HashMap;

use itertools::Itertools;
use strew_core::{Level, Settings};

use crate::world::Node;

/// Sorts the nodes into domains.
pub struct Grouping(Vec<usize>);

impl Grouping {
    /// A node without a name is a domain of its own.
    fn by(nodes: &[Node], name: impl Fn(&Node) -> Option<String>) -> Self {
        let mut firsts = HashMap::new();
        let first = |(index, node)| name(node).map_or(index, |n| *firsts.entry(n).or_insert(index));
        Self(nodes.iter().enumerate().map(first).collect())
    }

    pub fn same(&self, a: usize, b: usize) -> bool {
        self.0[a] == self.0[b]
    }

    /// How many of the block's nodes share this node's domain.
    pub fn beside(&self, node: usize, block: &[usize]) -> usize {
        block.iter().filter(|&&other| self.same(node, other)).count()
    }

    pub fn distinct(&self, block: &[usize]) -> usize {
        (0..block.len()).filter(|&at| self.beside(block[at], &block[..at]) == 0).count()
    }
}

pub struct Tree {
    pub host: Grouping,
    pub rack: Grouping,
    pub zone: Grouping,
    pub upgrade_domain: Grouping,
    pub location: Grouping,
    /// Each part of the location, then the mapped host.
    pub tiers: Vec<Grouping>,
    /// How many parts a location has, or should have.
    pub depth: usize,
    /// Locations have too few parts. Their first stands in for those that are missing.
    pub misfit: bool,
    members: usize,
    known: [bool; Level::COUNT],
}

impl Tree {
    pub fn new(settings: Settings, nodes: &[Node]) -> Self {
        let levels = settings.levels;
        let parts = nodes.first().map_or(1, |node| node.location.matches('/').count());
        let depth = parts.max(levels.parts());
        let prefix = |tier: usize| {
            let parts = (tier + parts).saturating_sub(depth);
            Grouping::by(nodes, |n| Some(n.location.split('/').take(1 + parts.max(1)).join("/")))
        };
        let any = |has: fn(&Node) -> bool| nodes.iter().any(|node| !node.outside && has(node));
        let mapped = any(|node| node.host.is_some());
        let host = |node: &Node| {
            let named = levels.host.then(|| node.location.clone());
            node.host.clone().filter(|_| mapped).or(named)
        };
        let mut tiers = (1..=depth).map(prefix).collect_vec();
        if mapped {
            tiers.push(Grouping::by(nodes, |n| Some(format!("{} {}", n.location, host(n)?))));
        }
        let rack = depth - usize::from(levels.host);
        Self {
            host: Grouping::by(nodes, host),
            rack: prefix(rack),
            zone: prefix(rack.saturating_sub(1)),
            upgrade_domain: Grouping::by(nodes, |node| node.upgrade_domain.clone()),
            location: prefix(depth),
            tiers,
            depth,
            misfit: parts < depth,
            members: nodes.partition_point(|node| !node.outside),
            known: [mapped || levels.host, true, levels.zone, any(|n| n.upgrade_domain.is_some())],
        }
    }

    /// In the order in which they hold.
    pub fn levels(&self) -> [&Grouping; Level::COUNT] {
        [&self.host, &self.rack, &self.zone, &self.upgrade_domain]
    }

    pub fn knows(&self, level: Level) -> bool {
        self.known[level as usize]
    }

    /// The number of edges between two nodes.
    pub fn distance(&self, a: usize, b: usize) -> usize {
        2 * (usize::from(a != b) + self.tiers.iter().filter(|tier| !tier.same(a, b)).count())
    }

    /// Whether a node of the cluster shares this node's host from another location.
    pub fn is_split(&self, node: usize) -> bool {
        (0..self.members).any(|n| self.host.same(node, n) && !self.location.same(node, n))
    }
}
