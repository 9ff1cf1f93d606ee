//! The options that describe a cluster, as the plugin's keys do.

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};
use strew_core::{Cluster, Settings};
use strew_host_map::HostMap;

use crate::node::Node;
use crate::{input, report};

#[derive(clap::Args)]
#[command(next_help_heading = "The cluster")]
pub struct Layout {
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

impl Layout {
    pub fn rules(&self) -> Result<Rules> {
        let map = self.host_map.as_deref().map(input::host_map).transpose()?;
        let mut rules = Rules::new(&self.levels, map)?;
        if let Some(factor) = self.upgrade_domain_factor {
            rules.settings.upgrade_domains = factor;
        }
        Ok(rules)
    }

    pub fn reported(&self) -> Result<Option<Vec<Node>>> {
        self.report.as_deref().map(report::read).transpose()
    }
}

/// What the plugin would be configured with.
#[derive(Default)]
pub struct Rules {
    pub settings: Settings,
    pub map: Option<Arc<HostMap>>,
}

impl Rules {
    pub fn new(levels: &str, map: Option<HostMap>) -> Result<Self> {
        let mut settings = Settings::default();
        settings.set(Settings::LEVELS, levels).context("--levels")?;
        Ok(Self { settings, map: map.map(Arc::new) })
    }

    /// The engine's picture of these nodes.
    pub fn mirror<'n>(&self, nodes: impl IntoIterator<Item = &'n Node>) -> Cluster {
        let specs: Vec<_> = nodes.into_iter().map(Node::spec).collect();
        Cluster::new(&self.settings, &self.map.clone().unwrap_or_default(), &specs)
    }
}
