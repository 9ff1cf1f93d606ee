//! A DataNode, as the NameNode or Hadoop's tools describe it.

use strew_core::{NodeSpec, Service, Space, StorageType};

/// Where Hadoop puts a node that its rack mapping does not know.
pub const DEFAULT_RACK: &str = "/default-rack";

/// Hadoop's `AdminStates`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AdminState {
    /// `NORMAL`.
    InService,
    /// Its replicas are being copied elsewhere. It still serves reads.
    Decommissioning,
    /// It serves no reads, and its replicas do not count.
    Decommissioned,
    /// It still serves reads, and its replicas count.
    EnteringMaintenance,
    /// It serves no reads, but its replicas count, since it will be back.
    InMaintenance,
}

impl AdminState {
    /// Whether the node is in maintenance, or entering it.
    pub fn is_maintenance(self) -> bool {
        matches!(self, Self::EnteringMaintenance | Self::InMaintenance)
    }

    /// Whether a live node in this state serves reads.
    pub fn serves_reads(self) -> bool {
        !matches!(self, Self::Decommissioned | Self::InMaintenance)
    }
}

/// A DataNode.
#[derive(Clone, Debug)]
pub struct Node {
    /// Its IP address.
    pub ip: String,
    /// Its transfer port.
    pub port: u16,
    /// Its host name; empty if that is not known.
    pub name: String,
    /// Its network location, such as `/zone1/rack4`.
    pub location: String,
    /// Its upgrade domain, if it has one.
    pub upgrade_domain: Option<String>,
    /// Its admin state.
    pub admin: AdminState,
    /// False once the NameNode has declared it dead.
    pub alive: bool,
    /// Its space, indexed by [`StorageType`].
    pub space: [Option<Space>; StorageType::COUNT],
}

impl Node {
    /// Only a node's size beside the others matters, so any will do where none is known.
    const DEFAULT_CAPACITY: u64 = 48 << 40;

    /// A live node in service, with empty disks and no other type of storage.
    pub fn new(ip: &str, port: u16, location: &str) -> Self {
        let mut node = Self {
            ip: ip.into(),
            port,
            name: String::new(),
            location: location.into(),
            upgrade_domain: None,
            admin: AdminState::InService,
            alive: true,
            space: Default::default(),
        };
        *node.disk_mut() = Space { capacity: Self::DEFAULT_CAPACITY, free: Self::DEFAULT_CAPACITY };
        node
    }

    /// Its space of type `DISK`.
    pub fn disk_mut(&mut self) -> &mut Space {
        self.space[StorageType::Disk as usize].get_or_insert_default()
    }

    /// Its space of all types together.
    pub fn total_space(&self) -> Space {
        self.space.iter().flatten().fold(Space::default(), |total, space| Space {
            capacity: total.capacity.saturating_add(space.capacity),
            free: total.free.saturating_add(space.free),
        })
    }

    /// Whether it is alive, and neither decommissioning nor in maintenance.
    pub fn in_service(&self) -> bool {
        self.alive && self.admin == AdminState::InService
    }

    /// The node as the placement engine takes it.
    pub fn spec(&self) -> NodeSpec<'_> {
        let mut spec = NodeSpec::default();
        (spec.name, spec.address, spec.port) = (&self.name, &self.ip, self.port);
        (spec.location, spec.upgrade_domain) = (&self.location, self.upgrade_domain.as_deref());
        spec.space = self.space;
        spec.service = match self.admin {
            _ if self.in_service() => Service::Normal,
            admin if admin.is_maintenance() => Service::Maintenance,
            _ => Service::Decommissioning,
        };
        spec
    }

    /// `ip:port`, which is all that fsck prints.
    pub fn address(&self) -> String {
        format!("{}:{}", self.ip, self.port)
    }

    /// `name:port`, or its address if it has no name.
    pub fn label(&self) -> String {
        if self.name.is_empty() { self.address() } else { format!("{}:{}", self.name, self.port) }
    }
}
