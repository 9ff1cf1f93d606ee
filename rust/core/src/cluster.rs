//! The mirror: an immutable picture of what changes slowly in a cluster.

use std::ops::Deref;
use std::sync::Arc;

use once_cell::race::OnceBox;
use strew_host_map::HostMap;

use crate::balance::{self, ShareLimits, Traffic, Usage};
use crate::safety::{self, EligibleNodes};
pub use crate::topology::*;
use crate::{Settings, StorageType, TypeSet};

/// A [`Topology`], whose methods it lends, and the tables that follow from it. A table that
/// [`successor`](Self::successor) has not prepared is computed when first needed.
#[derive(Debug)]
pub struct Cluster {
    topology: Topology,
    /// The sets of types that a storage policy can confine a block to here.
    pub(crate) confinements: Vec<TypeSet>,
    /// The types on which some node could get more than its share.
    pub(crate) uneven: TypeSet,
    eligible: [OnceBox<EligibleNodes>; TypeSet::COUNT],
    share_limits: [OnceBox<ShareLimits>; StorageType::COUNT],
    /// By storage type and [`Traffic`]. These counts are all that ever changes.
    usage: [[OnceBox<Usage>; 2]; StorageType::COUNT],
}

impl Cluster {
    /// Mirrors these nodes.
    pub fn new(settings: &Settings, map: &Arc<HostMap>, nodes: &[NodeSpec<'_>]) -> Self {
        let topology = Topology::new(settings, map, nodes);
        Self {
            confinements: safety::confinements(topology.types),
            uneven: balance::uneven_types(&topology),
            eligible: std::array::from_fn(|_| OnceBox::new()),
            share_limits: Default::default(),
            usage: Default::default(),
            topology,
        }
    }

    /// Other nodes, under the same settings and host map.
    pub fn with_nodes(&self, nodes: &[NodeSpec<'_>]) -> Self {
        Self::new(&self.settings, &self.map, nodes)
    }

    /// The snapshot that follows this one. It takes over the counts of usage, and has its
    /// share limits ready, and each other table that this one needed, so that no call waits for it.
    pub fn successor(&self, nodes: &[NodeSpec<'_>]) -> Self {
        let next = self.with_nodes(nodes);
        for old in self.eligible.iter().filter_map(OnceBox::get) {
            next.eligible(old.types).prepare_like(&next, old);
        }
        for storage in next.uneven.iter() {
            next.share_limits(storage);
            for (old, new) in self.usage[storage as usize].iter().zip(&next.usage[storage as usize])
            {
                if let Some(old) = old.get() {
                    new.get_or_init(|| Box::new(old.carried_over(storage, self, &next)));
                }
            }
        }
        next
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

    /// What the nodes have lately been given, if the type is one of the uneven.
    #[inline]
    pub(crate) fn usage(&self, storage: StorageType, traffic: Traffic) -> Option<&Usage> {
        let slot = &self.usage[storage as usize][traffic as usize];
        self.uneven.contains(storage).then(|| slot.get_or_init(|| Box::new(Usage::new(self.len()))))
    }
}

impl Deref for Cluster {
    type Target = Topology;

    #[inline]
    fn deref(&self) -> &Topology {
        &self.topology
    }
}
