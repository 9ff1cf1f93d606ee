//! `strew check-map`: is a host map well formed, and does it fit the cluster?

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use serde::Serialize;
use strew_audit::{AdminState, Topology};
use strew_core::Topic;

use crate::cluster_options::PluginConfig;
use crate::output::words::{count, several};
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
struct Findings {
    safe: bool,
    nodes: usize,
    hosts: usize,
    #[serde(flatten)]
    fit: Option<Fit>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Fit {
    datanodes: usize,
    unmapped: Vec<Unmapped>,
    hosts_spanning_racks: Vec<Span>,
}

#[derive(Serialize)]
struct Unmapped {
    name: String,
    address: String,
    location: String,
}

#[derive(Serialize)]
struct Span {
    host: String,
    racks: Vec<String>,
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    let host_map = input::host_map(&arguments.file)?;
    let (nodes, hosts) = (host_map.len(), host_map.host_count());
    let config = PluginConfig::new(&arguments.levels, Some(host_map))?;
    let topology = arguments.report.as_deref().map(|path| {
        let mut nodes = report::read(path)?;
        // A dead or retired DataNode gets no new replica, and its VM may be gone.
        nodes.retain(|node| node.alive && node.admin != AdminState::Decommissioned);
        config.topology(nodes)
    });
    let topology = topology.transpose()?;
    let fit = topology.as_ref().map(Fit::of);
    let fits = fit
        .as_ref()
        .is_none_or(|fit| fit.unmapped.is_empty() && fit.hosts_spanning_racks.is_empty());
    // The unmapped nodes have a table of their own.
    let advice =
        topology.iter().flat_map(Topology::advice).filter(|each| each.topic != Topic::Unmapped);
    let notes = advice.map(|advice| advice.message.clone()).collect();
    let findings = Findings { safe: fits && hosts > 0, nodes, hosts, fit, notes };
    let page = findings.page();
    arguments.formats.save(&page, || topology.as_ref().map(map))?;
    arguments.formats.print(&page, &findings)
}

fn racks_of_hosts(topology: &Topology) -> Vec<BTreeSet<&str>> {
    let mut racks = vec![BTreeSet::new(); topology.hosts().names.len()];
    for (&host, &rack) in topology.hosts().of.iter().zip(&topology.racks().of) {
        racks[host].insert(&*topology.racks().names[rack]);
    }
    racks
}

impl Fit {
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
                .map(|(host, racks)| Span {
                    host: host.clone(),
                    racks: racks.into_iter().map(String::from).collect(),
                })
                .collect(),
        }
    }
}

impl Findings {
    fn page(&self) -> Page {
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
