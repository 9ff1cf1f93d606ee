//! `strew check-map`: is a host map well formed, and does it fit the cluster?

use std::collections::BTreeSet;
use std::net::IpAddr;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;
use strew_audit::{AdminState, DEFAULT_RACK, Node, Topology};
use strew_core::{Settings, Topic};
use strew_host_map::HostMap;

use crate::cluster_options::PluginConfig;
use crate::output::words::{count, several, some_of};
use crate::output::{Formats, Map, Page, Shade, Table, Tile, Verdict};
use crate::{input, report};

#[derive(clap::Args)]
pub struct Arguments {
    /// The host map: lines of `node host [weight]`
    file: PathBuf,
    /// The output of hdfs dfsadmin -report, to compare the map with
    #[arg(long, value_name = "FILE")]
    report: Option<PathBuf>,
    /// As in strew.topology.levels, such as zone,rack
    #[arg(long, default_value = "rack")]
    levels: String,
    #[command(flatten)]
    formats: Formats,
}

#[derive(Serialize)]
struct MapFindings {
    safe: bool,
    nodes: usize,
    hosts: usize,
    /// The least and the greatest, unless all are 1.
    weights: Option<[f64; 2]>,
    nodes_of_no_weight: Vec<String>,
    /// Why the file looks like something other than a host map.
    wrong_map: Option<String>,
    #[serde(flatten)]
    fit: Option<ClusterFit>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct ClusterFit {
    datanodes: usize,
    unmapped: Vec<Unmapped>,
    hosts_spanning_racks: Vec<SpanningHost>,
}

#[derive(Serialize)]
struct Unmapped {
    name: String,
    address: String,
    location: String,
}

#[derive(Serialize)]
struct SpanningHost {
    host: String,
    racks: Vec<String>,
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    let config = PluginConfig::new(&arguments.levels, Some(input::host_map(&arguments.file)?))?;
    let host_map = config.map.clone().unwrap_or_default();
    let topology = arguments.report.as_deref().map(|path| {
        let mut nodes = report::read(path)?;
        // A dead or retired DataNode gets no new replica, and its VM may be gone.
        nodes.retain(|node| node.alive && node.admin != AdminState::Decommissioned);
        config.topology(nodes)
    });
    let topology = topology.transpose()?;
    let fit = topology.as_ref().map(ClusterFit::of);
    let fits = fit
        .as_ref()
        .is_none_or(|fit| fit.unmapped.is_empty() && fit.hosts_spanning_racks.is_empty());
    let wrong_map = match &topology {
        Some(topology) => topology.wrong_map().map(String::from),
        None => wrong_map_alone(&host_map),
    };
    // The unmapped nodes have a table of their own, and a wrong map has the headline.
    let advice = topology.iter().flat_map(Topology::advice);
    let advice = advice
        .filter(|each| each.topic != Topic::Unmapped && Some(&each.message) != wrong_map.as_ref());
    let notes = advice.map(|advice| advice.message.clone()).chain(config.rows_left_out()).collect();
    let (weights, nodes_of_no_weight) = weights(&host_map);
    let (nodes, hosts) = (host_map.len(), host_map.host_count());
    let safe = fits && hosts > 0 && wrong_map.is_none();
    let findings =
        MapFindings { safe, nodes, hosts, weights, nodes_of_no_weight, wrong_map, fit, notes };
    let page = findings.page();
    arguments.formats.save(&page, || topology.as_ref().map(map))?;
    arguments.formats.print(&page, &findings)
}

/// The range of the weights unless all are 1, and the nodes that weigh 0.
fn weights(map: &HostMap) -> (Option<[f64; 2]>, Vec<String>) {
    let (mut least, mut greatest, mut weightless) = (f64::INFINITY, 0.0, Vec::new());
    for (name, port) in map.nodes() {
        let weight = map.find(name, name, port).map_or(1.0, |entry| entry.weight);
        (least, greatest) = (weight.min(least), weight.max(greatest));
        if weight == 0.0 {
            weightless.push(port.map_or(name.into(), |port| format!("{name}:{port}")));
        }
    }
    weightless.sort();
    let range = [least, greatest];
    ((!map.is_empty() && range != [1.0; 2]).then_some(range), weightless)
}

/// Why the map looks wrong, going by its own nodes. Without a report they stand for the DataNodes.
fn wrong_map_alone(map: &Arc<HostMap>) -> Option<String> {
    /// Enough to show a fault of the whole map.
    const SAMPLE: usize = 10_000;
    let is_address = |text: &str| text.parse::<IpAddr>().is_ok();
    let mut listed = Vec::from_iter(map.nodes());
    // A row may give a node's name and its address, which are not two nodes.
    let names = listed.iter().filter(|(node, _)| !is_address(node)).count();
    let by_address = names * 2 < listed.len();
    listed.retain(|(node, _)| is_address(node) == by_address);
    let each_alone = listed.len() > 1 && listed.len() == map.host_count();
    listed.sort_unstable();
    listed.truncate(SAMPLE);
    let node = |&(name, port): &(&str, Option<u16>)| Node {
        name: name.into(),
        ..Node::new(if by_address { name } else { "" }, port.unwrap_or_default(), DEFAULT_RACK)
    };
    let topology = Topology::new(listed.iter().map(node).collect(), &Settings::default(), map);
    let may_be_own = each_alone && topology.hosts().names.iter().all(|host| is_address(host));
    let doubt = "Each node is alone on a host that is an address, which may be the node's own. Add \
                 --report to tell.";
    topology.wrong_map().or(may_be_own.then_some(doubt)).map(String::from)
}

fn racks_of_hosts(topology: &Topology) -> Vec<BTreeSet<&str>> {
    let mut racks = vec![BTreeSet::new(); topology.hosts().names.len()];
    for (&host, &rack) in topology.hosts().of.iter().zip(&topology.racks().of) {
        racks[host].insert(&*topology.racks().names[rack]);
    }
    racks
}

impl ClusterFit {
    fn of(topology: &Topology) -> Self {
        let unmapped = topology.unmapped().map(|at| &topology.nodes()[at]);
        let spans = topology
            .hosts()
            .names
            .iter()
            .zip(racks_of_hosts(topology))
            .filter(|(_, racks)| racks.len() > 1);
        Self {
            datanodes: topology.nodes().len(),
            unmapped: unmapped
                .map(|node| Unmapped {
                    name: node.name.clone(),
                    address: node.address(),
                    location: node.location.clone(),
                })
                .collect(),
            hosts_spanning_racks: spans
                .map(|(host, racks)| SpanningHost {
                    host: host.clone(),
                    racks: racks.into_iter().map(String::from).collect(),
                })
                .collect(),
        }
    }
}

impl MapFindings {
    fn page(&self) -> Page {
        let mut page = self.fit_page();
        if let Some(cause) = &self.wrong_map {
            page.headline = format!("AT RISK: this does not look like a host map. {cause}");
        }
        if let Some([least, greatest]) = self.weights {
            page.summary.push(format!("Its weights run from {least} to {greatest}."));
        }
        if !self.nodes_of_no_weight.is_empty() {
            let nodes = some_of(&self.nodes_of_no_weight);
            page.summary.push(format!(
                "These weigh 0, and get new replicas only as a last resort: {nodes}."
            ));
        }
        page
    }

    fn fit_page(&self) -> Page {
        let listed = format!("{} on {}", several(self.nodes, "node"), several(self.hosts, "host"));
        let mut page =
            Page { verdict: Verdict::of(self.safe), notes: self.notes.clone(), ..Page::default() };
        let Some(fit) = self.fit.as_ref().filter(|_| self.hosts > 0) else {
            page.headline = if self.safe {
                format!("OK: the map lists {listed}.")
            } else {
                "AT RISK: the map names no host.".into()
            };
            return page;
        };
        let (unmapped, spans) = (fit.unmapped.len() as u64, fit.hosts_spanning_racks.len() as u64);
        let datanodes = several(fit.datanodes, "DataNode");
        page.headline = if self.safe {
            format!("OK: the map gives a host for each of {datanodes}, and no host spans racks.")
        } else {
            format!(
                "AT RISK: no host for {} of {datanodes}; {} in more than one rack.",
                count(unmapped),
                several(spans, "host")
            )
        };
        page.summary.push(format!("The map lists {listed}."));
        let nodes = fit
            .unmapped
            .iter()
            .map(|node| vec![node.name.clone(), node.address.clone(), node.location.clone()]);
        let hosts = fit
            .hosts_spanning_racks
            .iter()
            .map(|span| vec![span.host.clone(), span.racks.join(", ")]);
        page.tables = vec![
            Table::new(&["Unmapped DataNode", "Address", "Location"], nodes)
                .all_words()
                .first_of(unmapped, 20),
            Table::new(&["Host that spans racks", "Racks"], hosts).all_words().first_of(spans, 20),
        ];
        page
    }
}

fn map(topology: &Topology) -> Map {
    let racks = racks_of_hosts(topology);
    let unmapped: BTreeSet<_> = topology.unmapped().map(|node| topology.hosts().of[node]).collect();
    let legend = vec![
        (Shade::Clear, "mapped"),
        (Shade::Medium, "not in the map"),
        (Shade::Loss, "spans racks"),
    ];
    let tile = |host: usize| {
        let (shade, detail) =
            legend[if racks[host].len() > 1 { 2 } else { usize::from(unmapped.contains(&host)) }];
        Tile { shade, detail: detail.into() }
    };
    let hosts = topology.host_positions().map(|(host, position)| (position, tile(host)));
    Map::new(("Hosts:", legend.clone()), hosts, |_| None)
}
