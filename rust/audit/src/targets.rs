//! Finds the DataNodes that an operator means by the name of a host, rack, zone or node.

use foldhash::HashSet;
use strew_core::Level;
use strew_host_map::{canonical, short};

use crate::node::DEFAULT_RACK;
use crate::topology::Topology;
use crate::words::some_of;

/// Why the names cannot be resolved.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs)]
pub enum TargetError {
    #[error("the list names nothing; give a host, rack, zone or DataNode")]
    Empty,
    #[error("{name:?} names no host, rack, zone or DataNode{}",
        .nearest.as_ref().map(|name| format!("; the nearest is {name:?}")).unwrap_or_default())]
    Unknown { name: String, nearest: Option<String> },
    #[error("{name:?} could be {}; write one of these, in quotes", some_of(.meanings))]
    Ambiguous { name: String, meanings: Vec<String> },
}

/// The DataNodes to be stopped.
#[derive(Clone, Debug)]
pub struct StopTargets {
    /// What each name was taken for, such as `host esx-01`.
    pub titles: Vec<String>,
    /// For each of the topology's nodes, whether it is to be stopped.
    pub down: Vec<bool>,
    /// Other nodes that may stop too, and so count as stopped. With a host, they are those that the
    /// host map lacks. With a rack or zone, they are those that the rack mapping lacks, and those
    /// that share a host with one of its nodes.
    pub maybe_down: Vec<usize>,
}

impl StopTargets {
    /// Resolves names as people type them: in any letter case, and short where only one thing
    /// has that short name.
    pub fn resolve(topology: &Topology, names: &[String]) -> Result<Self, TargetError> {
        let all = targets_of(topology);
        let (mut titles, mut down) = (Vec::new(), vec![false; topology.nodes().len()]);
        let mut maybe_down = Vec::new();
        for name in names.iter().map(|name| name.trim()).filter(|name| !name.is_empty()) {
            let target = find(&all, name)?;
            target.nodes.iter().for_each(|&node| down[node] = true);
            titles.push(target.title.clone());
            maybe_down.extend(target.may_include(topology));
        }
        if titles.is_empty() {
            return Err(TargetError::Empty);
        }
        maybe_down.retain(|&node| !down[node] && topology.nodes()[node].alive);
        maybe_down.sort_unstable();
        maybe_down.dedup();
        Ok(Self { titles, down, maybe_down })
    }
}

/// Something that can be stopped.
struct Target {
    title: String,
    names: Vec<String>,
    /// In ascending order.
    nodes: Vec<usize>,
    /// `None` for DataNodes that are named as such.
    level: Option<Level>,
}

impl Target {
    /// The nodes that may stand in this domain, whatever the topology says.
    fn may_include(&self, topology: &Topology) -> Vec<usize> {
        match self.level {
            None | Some(Level::UpgradeDomain) => Vec::new(),
            Some(Level::Host) => topology.unmapped().collect(),
            Some(Level::Rack | Level::Zone) => {
                let (hosts, racks) = (topology.hosts(), topology.racks());
                let own_hosts = HashSet::from_iter(self.nodes.iter().map(|&node| hosts.of[node]));
                let may_be_here = |&node: &usize| {
                    own_hosts.contains(&hosts.of[node])
                        || racks.name_of(node).ends_with(DEFAULT_RACK)
                };
                (0..topology.nodes().len()).filter(may_be_here).collect()
            }
        }
    }
}

fn targets_of(topology: &Topology) -> Vec<Target> {
    let mut targets = Vec::new();
    for domains in topology.failure_domains() {
        let first = targets.len();
        targets.extend(domains.names.iter().map(|name| Target {
            title: format!("{} {name}", domains.level),
            names: vec![name.clone()],
            nodes: Vec::new(),
            level: Some(domains.level),
        }));
        domains
            .of
            .iter()
            .enumerate()
            .for_each(|(node, domain)| targets[first + domain].nodes.push(node));
    }
    // A machine's name or address stops every DataNode on it; with a port, only that one.
    let mut machines = foldhash::HashMap::<&str, Vec<usize>>::default();
    for (at, node) in topology.nodes().iter().enumerate() {
        let names = vec![node.address(), node.label()];
        targets.push(Target {
            title: format!("DataNode {}", node.label()),
            names,
            nodes: vec![at],
            level: None,
        });
        machines.entry(&node.ip).or_default().push(at);
        if !node.name.is_empty() && node.name != node.ip {
            machines.entry(&node.name).or_default().push(at);
        }
    }
    let mut machines: Vec<_> = machines.into_iter().collect();
    machines.sort();
    targets.extend(machines.into_iter().map(|(name, nodes)| Target {
        title: format!("DataNode {name}"),
        names: vec![name.into()],
        nodes,
        level: None,
    }));
    targets
}

fn find<'a>(targets: &'a [Target], asked: &str) -> Result<&'a Target, TargetError> {
    let wanted = canonical(asked.trim_end_matches('/'));
    let matches = |name: &String| {
        let name = canonical(name);
        let last = name.rsplit('/').next().unwrap_or_default();
        name == wanted
            || name.trim_start_matches('/') == wanted
            || last == wanted
            || short(last) == Some(&wanted)
            || short(&wanted) == Some(last)
    };
    // An exact match does not settle it: `dn1` may be a DataNode, and short for its host too.
    let found: Vec<_> = (targets.iter())
        .filter(|target| target.title == asked || target.names.iter().any(matches))
        .collect();
    // Where one meaning includes all the others, an answer for it holds for each of them.
    let includes = |big: &Target, small: &Target| {
        small.nodes.iter().all(|node| big.nodes.binary_search(node).is_ok())
    };
    if let Some(target) = found.iter().find(|big| found.iter().all(|small| includes(big, small))) {
        return Ok(target);
    }
    let name = asked.to_owned();
    if found.is_empty() {
        let names = targets.iter().flat_map(|target| &target.names);
        let nearest = names.min_by_key(|name| strsim::levenshtein(name, &wanted)).cloned();
        return Err(TargetError::Unknown { name, nearest });
    }
    let meanings = found.iter().map(|target| target.title.clone()).collect();
    Err(TargetError::Ambiguous { name, meanings })
}
