//! The options that describe a cluster, as the plugin's keys do.

use std::net::IpAddr;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use strew_audit::{Node, Topology};
use strew_core::{Cluster, Settings, Topic};
use strew_host_map::HostMap;

use crate::output::words::several;
use crate::{input, report};

#[derive(clap::Args)]
#[command(next_help_heading = "The cluster")]
pub struct ClusterOptions {
    /// The output of hdfs dfsadmin -report: names, sizes and states
    #[arg(long, value_name = "FILE")]
    pub report: Option<PathBuf>,
    /// Lines of `node host [weight]`, as in strew.host-map.file
    #[arg(long, value_name = "FILE")]
    pub host_map: Option<PathBuf>,
    /// As in strew.topology.levels, such as zone,rack
    #[arg(long, default_value = "rack")]
    pub levels: String,
    /// As in dfs.namenode.upgrade.domain.factor [default: 3]
    #[arg(long, value_name = "N")]
    pub upgrade_domain_factor: Option<u32>,
}

impl ClusterOptions {
    pub fn config(&self) -> Result<PluginConfig> {
        let map = self.host_map.as_deref().map(input::host_map).transpose()?;
        let mut config = PluginConfig::new(&self.levels, map)?;
        if let Some(factor) = self.upgrade_domain_factor {
            config.settings.upgrade_domains = factor;
        }
        Ok(config)
    }

    pub fn reported(&self) -> Result<Option<Vec<Node>>> {
        self.report.as_deref().map(report::read).transpose()
    }
}

/// What the plugin would be configured with.
#[derive(Default)]
pub struct PluginConfig {
    pub settings: Settings,
    pub map: Option<Arc<HostMap>>,
}

impl PluginConfig {
    pub fn new(levels: &str, map: Option<HostMap>) -> Result<Self> {
        let mut settings = Settings::default();
        settings.set(Settings::LEVELS, levels).context("--levels")?;
        Ok(Self { settings, map: map.map(Arc::new) })
    }

    /// The placement engine's model of these nodes.
    pub fn mirror<'n>(&self, nodes: impl IntoIterator<Item = &'n Node>) -> Cluster {
        let specs: Vec<_> = nodes.into_iter().map(Node::spec).collect();
        Cluster::new(&self.settings, &self.map.clone().unwrap_or_default(), &specs)
    }

    /// Refuses locations that do not fit the levels, since every domain would be misread.
    pub fn topology(&self, nodes: Vec<Node>) -> Result<Topology> {
        let topology = Topology::new(nodes, &self.settings, &self.map.clone().unwrap_or_default());
        if topology.advice().iter().any(|advice| advice.topic == Topic::Misfit) {
            let locations = topology.nodes().iter().map(|node| &node.location);
            bail!(
                "--levels names {} parts, but locations such as {:?} have fewer",
                self.settings.levels.parts(),
                locations.min_by_key(|path| path.len()).map_or("", |path| path)
            );
        }
        Ok(topology)
    }

    /// Refuses a host map that has no effect: the answer would look as if hosts had been checked.
    pub fn require_mapped(&self, topology: &Topology) -> Result<()> {
        let Some(map) = &self.map else { return Ok(()) };
        ensure!(map.host_count() > 0, "the host map names no host");
        let Some(first) = topology.nodes().first() else { return Ok(()) };
        let fix = if first.name.is_empty() {
            "fsck prints only addresses, so add --report for the names"
        } else {
            "list them by these names or by address"
        };
        ensure!(
            topology.unmapped().count() < topology.nodes().len(),
            "the host map gives a host for none of the DataNodes, such as {:?}; {fix}",
            first.label()
        );
        Ok(())
    }

    /// Refuses a host map under which blocks that share a host could look safe.
    pub fn require_trusted(&self, topology: &Topology) -> Result<()> {
        let Some(map) = &self.map else { return Ok(()) };
        if let Some(warning) = topology.wrong_map() {
            bail!("{warning}");
        }
        let mut unmapped = topology.unmapped().map(|node| &topology.nodes()[node]);
        if let Some(node) = unmapped.find(|node| node.name.is_empty())
            && map.nodes().any(|(listed, _)| listed.parse::<IpAddr>().is_err())
        {
            bail!(
                "the host map may list the DataNode {} by name, and fsck prints only addresses; \
                 add --report",
                node.address()
            );
        }
        Ok(())
    }

    /// Notes on the rows of the host map that could not be read.
    pub fn rows_left_out(&self) -> Vec<String> {
        let (causes, count) = self.map.as_ref().map_or((&[][..], 0), |map| map.left_out());
        let mut notes = Vec::from_iter(
            causes.iter().map(|cause| format!("Left out of the host map, {cause}.")),
        );
        if count > causes.len() {
            notes.push(format!("In all, {} were left out.", several(count, "row")));
        }
        notes
    }
}
