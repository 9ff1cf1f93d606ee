//! A DataNode, as Hadoop's tools describe it.

use anyhow::{Context, Result};
use strew_core::{NodeSpec, Service, StorageType};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Admin {
    InService,
    Decommissioning,
    Decommissioned,
    EnteringMaintenance,
    InMaintenance,
}

impl Admin {
    /// Whether the node is away for a while, or about to be, and its replicas still count.
    pub fn is_resting(self) -> bool {
        matches!(self, Self::EnteringMaintenance | Self::InMaintenance)
    }
}

#[derive(Clone, Debug)]
pub struct Node {
    /// `ip:port`, which is all that fsck prints.
    pub address: String,
    pub ip: String,
    pub port: u16,
    /// Empty where no report gives it.
    pub name: String,
    pub location: String,
    pub upgrade_domain: Option<String>,
    pub admin: Admin,
    pub alive: bool,
    pub capacity: u64,
    pub remaining: u64,
}

impl Node {
    /// Only a node's size beside the others matters, so any will do where none is known.
    const USUAL_CAPACITY: u64 = 48 << 40;

    /// A live, empty node of the usual size.
    pub fn new(address: &str, location: &str) -> Result<Self> {
        let parts = address.rsplit_once(':').and_then(|(ip, port)| Some((ip, port.parse().ok()?)));
        let (ip, port) =
            parts.with_context(|| format!("{address:?} is not a DataNode's address:port"))?;
        Ok(Self {
            address: address.into(),
            ip: ip.into(),
            port,
            name: String::new(),
            location: location.into(),
            upgrade_domain: None,
            admin: Admin::InService,
            alive: true,
            capacity: Self::USUAL_CAPACITY,
            remaining: Self::USUAL_CAPACITY,
        })
    }

    pub fn in_service(&self) -> bool {
        self.alive && self.admin == Admin::InService
    }

    /// Neither fsck nor the report names storage types, so all its space is taken for disk.
    pub fn spec(&self) -> NodeSpec<'_> {
        let spec = NodeSpec {
            name: &self.name,
            address: &self.ip,
            port: self.port,
            location: &self.location,
            upgrade_domain: self.upgrade_domain.as_deref(),
            service: match self.admin {
                _ if self.in_service() => Service::Normal,
                admin if admin.is_resting() => Service::Maintenance,
                _ => Service::Decommissioning,
            },
            ..NodeSpec::default()
        };
        spec.with(StorageType::Disk, self.capacity, self.remaining)
    }

    /// What an operator calls it.
    pub fn label(&self) -> String {
        if self.name.is_empty() || self.name == self.ip {
            self.address.clone()
        } else {
            format!("{}:{}", self.name, self.port)
        }
    }
}
