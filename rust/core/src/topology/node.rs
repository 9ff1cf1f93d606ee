//! A DataNode as the caller describes it.

use std::net::IpAddr;

use crate::{StorageType, TypeSet};

/// Whether a node takes new replicas.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Service {
    /// It does.
    #[default]
    Normal,
    /// It is leaving for good, or has left.
    Decommissioning,
    /// It is in maintenance, or entering it.
    Maintenance,
}

/// A node's working storages of one type, in bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Space {
    /// Their size.
    pub capacity: u64,
    /// What is left of it.
    pub free: u64,
}

/// The slowly changing facts about a DataNode.
#[derive(Clone, Copy, Debug, Default)]
pub struct NodeSpec<'a> {
    /// Its host name; may be empty.
    pub name: &'a str,
    /// Its IP address.
    pub address: &'a str,
    /// Its transfer port.
    pub port: u16,
    /// Its network location, such as `/zone1/rack4`.
    pub location: &'a str,
    /// Its upgrade domain, if it has one.
    pub upgrade_domain: Option<&'a str>,
    /// Its admin state.
    pub service: Service,
    /// The space on its working storages, by type.
    pub space: [Option<Space>; StorageType::COUNT],
    /// It has reported its storages, so without any `space` it offers no type. Until then, such a
    /// node is taken to offer every type.
    pub reported: bool,
}

impl NodeSpec<'_> {
    /// The same node with this much space of one type.
    #[must_use]
    pub fn with(mut self, storage: StorageType, capacity: u64, free: u64) -> Self {
        self.space[storage as usize] = Some(Space { capacity, free });
        self
    }

    /// The name to show people: `name (address:port)`, or `address:port` if it has no other.
    pub fn label(&self) -> String {
        let Self { name, address, port, .. } = self;
        if name.is_empty() || name == address {
            format!("{address}:{port}")
        } else {
            format!("{name} ({address}:{port})")
        }
    }

    pub(crate) fn types(&self) -> TypeSet {
        let offered = TypeSet::ALL.iter().filter(|&t| self.space[t as usize].is_some());
        let otherwise = if self.reported { TypeSet::NONE } else { TypeSet::ALL };
        offered.map(TypeSet::from).reduce(|a, b| a | b).unwrap_or(otherwise)
    }

    /// Whether its address can only be one machine's. Every machine has the loopback addresses.
    pub(crate) fn has_own_address(&self) -> bool {
        let address = self.address.parse().map(|address: IpAddr| address.to_canonical());
        address.is_ok_and(|address| !address.is_loopback() && !address.is_unspecified())
    }

    pub(crate) fn parts(&self) -> impl Iterator<Item = &str> {
        self.location.split('/').filter(|part| !part.is_empty())
    }
}
