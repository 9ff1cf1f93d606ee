//! The mirror: an immutable picture of what changes slowly in a cluster.

use std::ops::Deref;
use std::sync::Arc;

use once_cell::race::OnceBox;
use strew_host_map::HostMap;

use crate::balance::ShareLimits;
use crate::safety::{self, EligibleNodes};
pub use crate::topology::*;
use crate::{Settings, StorageType, TypeSet};

/// A [`Topology`], whose methods it lends, and the tables that follow from it. Each table is
/// computed when first needed.
#[derive(Debug)]
pub struct Cluster {
    topology: Topology,
    /// The sets of types that a storage policy can confine a block to here.
    pub(crate) confinements: Vec<TypeSet>,
    eligible: [OnceBox<EligibleNodes>; TypeSet::COUNT],
    share_limits: [OnceBox<ShareLimits>; StorageType::COUNT],
}

impl Cluster {
    /// Mirrors these nodes.
    pub fn new(settings: &Settings, map: &Arc<HostMap>, nodes: &[NodeSpec<'_>]) -> Self {
        let topology = Topology::new(settings, map, nodes);
        Self {
            confinements: safety::confinements(topology.types),
            eligible: std::array::from_fn(|_| OnceBox::new()),
            share_limits: Default::default(),
            topology,
        }
    }

    /// Other nodes, under the same settings and host map.
    pub fn with_nodes(&self, nodes: &[NodeSpec<'_>]) -> Self {
        Self::new(&self.settings, &self.map, nodes)
    }

    /// The nodes that count towards Safe for a block on these types.
    #[inline]
    pub(crate) fn eligible(&self, types: TypeSet) -> &EligibleNodes {
        let types = types & self.types;
        self.eligible[types.index()].get_or_init(|| Box::new(EligibleNodes::new(self, types)))
    }

    #[inline]
    pub(crate) fn share_limits(&self, storage: StorageType) -> &ShareLimits {
        self.share_limits[storage as usize].get_or_init(|| {
            Box::new(ShareLimits::new(self, storage, self.eligible(storage.into()).zones_count))
        })
    }
}

impl Deref for Cluster {
    type Target = Topology;

    #[inline]
    fn deref(&self) -> &Topology {
        &self.topology
    }
}
