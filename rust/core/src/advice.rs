//! What an operator should hear about: a set-up that protects less than it seems to, and what a
//! new host map changes.

use std::collections::HashSet;

use strew_host_map::{canonical, short};

use crate::{Cluster, Level, NodeId, NodeSpec, Settings, TypeSet};

/// A message names this many nodes, and counts the rest.
const NAMED: usize = 20;
/// Where Hadoop puts a node that its rack mapping does not know.
const DEFAULT_RACK: &str = "/default-rack";

/// What a piece of advice is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topic {
    /// Locations have fewer parts than the named levels. This one is an error.
    Misfit,
    /// The host map lacks some DataNodes.
    Unmapped,
    /// Several DataNodes are all on one host, as when a table of racks is taken for a host map.
    OneHost,
    /// Each DataNode's host is its own name or address, as when the wrong column is taken.
    OwnHost,
    /// Some DataNodes of a cluster with racks have none.
    DefaultRack,
    /// Too little capacity lies outside the largest zone, or some zone has too little.
    SmallZone,
}

/// A weakness and its fix.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Advice {
    /// What it is about.
    pub topic: Topic,
    /// The cause and the fix, on one line.
    pub message: String,
}

/// What a new host map would do to the cluster's DataNodes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MapChange {
    /// Every node keeps its host.
    None,
    /// Some change hosts. The message names them.
    Moved(String),
    /// Most lose their line, as when a file is cut off. The message says so.
    Refused(String),
}

impl Cluster {
    /// The weaknesses of this set-up.
    pub fn warnings(&self) -> Vec<Advice> {
        let mut all = Vec::new();
        let mut advise = |topic, message| all.push(Advice { topic, message });
        let name = |node: NodeId, column| self.domain_name(self.record(node).domain(column));
        let labels = |nodes: &[NodeId]| list(nodes.iter().map(|&n| format!("{:?}", self.label(n))));

        if self.misfit {
            let locations = self.nodes().filter_map(|node| name(node, self.columns.location));
            let example =
                locations.min_by_key(|path| path.matches('/').count()).unwrap_or_default();
            let message = format!(
                "{} names {} levels, but locations such as {example:?} have fewer parts. New \
                 replicas are kept apart at every level, and only racks are verified. Make the \
                 key and the rack mapping agree.",
                Settings::LEVELS,
                self.settings.levels.parts()
            );
            advise(Topic::Misfit, message);
        }
        if !self.unmapped.is_empty() {
            let message = format!(
                "The host map gives no host for {} DataNode(s), so each counts as a host of its \
                 own unless it shares an address: {}. Add a line for each.",
                self.unmapped.len(),
                labels(&self.unmapped)
            );
            advise(Topic::Unmapped, message);
        }
        let host = self.columns.column(Level::Host);
        let hosted: Vec<_> = self.nodes().filter_map(|n| Some((n, name(n, host)?))).collect();
        let hosts = self.domains[host.index()] as usize;
        if let [(first, first_host), _, ..] = hosted[..] {
            if hosts == 1 {
                let message = format!(
                    "Every DataNode is on one host, {first_host:?}, so one failure would take \
                     every replica. Check that the host map gives each node's physical machine, \
                     and not its rack or cluster."
                );
                advise(Topic::OneHost, message);
            } else if hosts == self.len()
                && hosted.iter().all(|&(node, host)| is_named_in(self.label(node), host))
            {
                let message = format!(
                    "The host map gives each DataNode its own name or address as its host, such \
                     as {first_host:?} for {:?}, so it keeps no replicas apart. Give each node's \
                     physical machine instead. Where no two nodes share one, no map is needed.",
                    self.label(first)
                );
                advise(Topic::OwnHost, message);
            }
        }
        let rack = self.columns.column(Level::Rack);
        let is_rackless =
            |&node: &NodeId| name(node, rack).is_some_and(|n| n.ends_with(DEFAULT_RACK));
        let rackless: Vec<_> = self.nodes().filter(is_rackless).collect();
        if !rackless.is_empty() && rackless.len() < self.len() {
            let message = format!(
                "{} DataNode(s) are in {DEFAULT_RACK}, which counts as one more rack wherever they \
                 really stand: {}. Add them to the rack mapping and restart them.",
                rackless.len(),
                labels(&rackless)
            );
            advise(Topic::DefaultRack, message);
        }
        let (eligible, zone) = (self.eligible(TypeSet::ALL), self.columns.column(Level::Zone));
        if self.knows(Level::Zone) && eligible.count(zone) > 1 && !eligible.zones_count {
            let mut zones: Vec<_> = self.nodes().filter_map(|node| name(node, zone)).collect();
            zones.dedup();
            zones.sort_unstable();
            let message = format!(
                "Less than a fifth of the capacity lies outside the largest zone, so blocks are \
                 not kept in two zones. Check the zone names in the rack mapping ({}), or add \
                 capacity to the smaller zones.",
                list(zones.iter().map(|name| format!("{name:?}")))
            );
            advise(Topic::SmallZone, message);
        } else if !eligible.small_zones.is_empty() {
            let names = eligible.small_zones.iter().map(|&zone| self.domain_name(zone));
            let message = format!(
                "{} zone(s) have less than a fifth of the average zone's capacity, so \
                 erasure-coded groups are not spread over them: {}. Check the zone names in the \
                 rack mapping, or add capacity.",
                eligible.small_zones.len(),
                list(names.map(|name| format!("{:?}", name.unwrap_or_default())))
            );
            advise(Topic::SmallZone, message);
        }
        all
    }

    /// Compares this cluster's host map with another's. `nodes` are the live DataNodes. Giving up
    /// the map altogether is deliberate, and so is not refused.
    pub fn map_change(&self, next: &Self, nodes: &[NodeSpec<'_>]) -> MapChange {
        let (mut mapped, mut lost, mut moves) = (0, 0, Vec::new());
        for node in nodes {
            let host = |cluster: &Self| cluster.mapped(node)?.host.map(str::to_owned);
            let (from, to) = (host(self), host(next));
            mapped += usize::from(from.is_some());
            lost += usize::from(from.is_some() && to.is_none());
            if from != to {
                let show =
                    |host: Option<String>| host.map_or("no host".into(), |h| format!("{h:?}"));
                moves.push(format!("{:?} from {} to {}", node.label(), show(from), show(to)));
            }
        }
        moves.extend(self.moves_of_absent_nodes(next, nodes));
        if lost * 2 > mapped && next.map.is_in_use() {
            MapChange::Refused(format!(
                "it has lost {lost} of the {mapped} live DataNodes that had a host"
            ))
        } else if moves.is_empty() {
            MapChange::None
        } else {
            MapChange::Moved(format!(
                "The host map moved {} node(s): {}. Strew repairs any blocks that this puts at \
                 risk.",
                moves.len(),
                list(moves.into_iter())
            ))
        }
    }

    /// Describes each row that both maps list with different hosts, and that no live DataNode goes
    /// by. A VM that moves while it is powered off comes back with its blocks.
    fn moves_of_absent_nodes(&self, next: &Self, live: &[NodeSpec<'_>]) -> Vec<String> {
        let mut spellings = HashSet::new();
        for node in live {
            let name = canonical(node.name);
            let label = short(&name).unwrap_or(&name).to_owned();
            for spelling in [name.into_owned(), label, canonical(node.address).into_owned()] {
                spellings.extend([(spelling.clone(), Some(node.port)), (spelling, None)]);
            }
        }
        let moved = self.map.nodes().filter_map(|(name, port)| {
            let (from, to) =
                (self.map.find(name, name, port)?.host?, next.map.find(name, name, port)?.host?);
            let is_live = |name: &str| spellings.contains(&(name.to_owned(), port));
            (from != to && !is_live(name) && !short(name).is_some_and(is_live))
                .then(|| format!("{name:?} (not running) from {from:?} to {to:?}"))
        });
        let mut moved: Vec<_> = moved.collect();
        moved.sort_unstable();
        moved
    }
}

/// Whether a host is the name or the address in a node's label: `name (address:port)`, or
/// `address:port`. A short name matches a qualified one.
fn is_named_in(label: &str, host: &str) -> bool {
    let (name, endpoint) = label.rsplit_once(" (").unwrap_or(("", label));
    let address = endpoint.rsplit_once(':').map_or(endpoint, |(address, _)| address);
    let name = canonical(name);
    host == canonical(address)
        || host == name
        || short(&name) == Some(host)
        || short(host) == Some(&name)
}

fn list(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = items.len().saturating_sub(NAMED);
    let named = items.take(NAMED).collect::<Vec<_>>().join(", ");
    if more == 0 { named } else { format!("{named} and {more} more") }
}
