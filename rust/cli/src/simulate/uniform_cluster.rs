//! A made-up cluster of equal VMs.

use std::fmt::Write;
use std::net::Ipv4Addr;

use anyhow::{Result, ensure};
use clap::value_parser;
use strew_audit::Node;
use strew_host_map::HostMap;

use crate::cluster_options::PluginConfig;

/// Far beyond any one NameNode; it bounds the memory.
const MOST_NODES: u64 = 100_000;

#[derive(clap::Args)]
#[command(next_help_heading = "Or a made-up cluster")]
#[group(conflicts_with_all = ["report", "host_map", "levels", "upgrade_domain_factor"])]
pub struct UniformCluster {
    /// Zones
    #[arg(long, value_name = "N", default_value_t = 1)]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    zones: u32,
    /// Racks in each zone
    #[arg(long, value_name = "N", default_value_t = 4)]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    racks: u32,
    /// Hosts in each rack
    #[arg(long, value_name = "N", default_value_t = 5)]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    hosts: u32,
    /// DataNodes on each host
    #[arg(long, value_name = "N", default_value_t = 4)]
    #[arg(value_parser = value_parser!(u32).range(1..))]
    vms: u32,
}

impl UniformCluster {
    pub fn build(&self) -> Result<(Vec<Node>, PluginConfig)> {
        let count = [self.zones, self.racks, self.hosts, self.vms]
            .into_iter()
            .fold(1, |count: u64, n| count.saturating_mul(n.into()));
        ensure!(
            count <= MOST_NODES,
            "this shape has {count} DataNodes, and the limit is {MOST_NODES}"
        );
        let mut map = String::new();
        let mut nodes = Vec::new();
        for vm in 0..count as u32 {
            let host = vm / self.vms;
            let rack = host / self.hosts;
            let zone = if self.zones > 1 {
                format!("/zone{}", rack / self.racks + 1)
            } else {
                String::new()
            };
            let address = Ipv4Addr::from((10 << 24) + vm + 1).to_string();
            let name = format!("vm{}", vm + 1);
            writeln!(map, "{name} host{}", host + 1)?;
            nodes.push(Node {
                name,
                ..Node::new(&address, 9866, &format!("{zone}/rack{}", rack + 1))
            });
        }
        let levels = if self.zones > 1 { "zone,rack" } else { "rack" };
        Ok((nodes, PluginConfig::new(levels, Some(HostMap::parse(map.as_bytes())?))?))
    }
}

#[cfg(test)]
pub fn one_rack_of(hosts: u32) -> strew_audit::Topology {
    let (nodes, config) = UniformCluster { zones: 1, racks: 1, hosts, vms: 1 }.build().unwrap();
    config.topology(nodes).unwrap()
}
