//! The mirror: an immutable picture of what changes slowly in a cluster.

use std::ops::Deref;
use std::sync::Arc;

use once_cell::race::OnceBox;
use strew_host_map::HostMap;

use crate::balance::{ShareLimits, Usage};
use crate::safety::{self, EligibleNodes};
pub use crate::topology::*;
use crate::{Balance, Settings, StorageType, TypeSet};

/// A [`Topology`], whose methods it lends, and the tables that follow from it. Each table is
/// computed when first needed.
#[derive(Debug)]
pub struct Cluster {
    topology: Topology,
    /// The sets of types that a storage policy can confine a block to here.
    pub(crate) confinements: Vec<TypeSet>,
    eligible: [OnceBox<EligibleNodes>; TypeSet::COUNT],
    share_limits: [OnceBox<ShareLimits>; StorageType::COUNT],
    /// For new blocks, and for repairs. These counts are all that ever changes.
    usage: [[OnceBox<Option<Usage>>; 2]; StorageType::COUNT],
}

impl Cluster {
    /// Mirrors these nodes.
    pub fn new(settings: &Settings, map: &Arc<HostMap>, nodes: &[NodeSpec<'_>]) -> Self {
        let topology = Topology::new(settings, map, nodes);
        Self {
            confinements: safety::confinements(topology.types),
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

    /// The snapshot that follows this one. It takes over the counts of usage, and has each table
    /// ready that this one needed, so that no call waits for it.
    pub fn successor(&self, nodes: &[NodeSpec<'_>]) -> Self {
        let next = self.with_nodes(nodes);
        for old in self.eligible.iter().filter_map(OnceBox::get) {
            next.eligible(old.types).prepare_like(&next, old);
        }
        for storage in StorageType::ALL {
            if self.share_limits[storage as usize].get().is_some() {
                next.share_limits(storage);
            }
            let slots = self.usage[storage as usize].iter().zip(&next.usage[storage as usize]);
            for (old, new) in slots.filter_map(|(old, new)| Some((old.get()?.as_ref()?, new))) {
                let carried = || old.carried_over(storage, self, &next);
                new.get_or_init(|| Box::new(next.needs_usage(storage).then(carried)));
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

    /// What the nodes have lately been given, unless nothing calls for counting that.
    #[inline]
    pub(crate) fn usage(&self, storage: StorageType, is_repair: bool) -> Option<&Usage> {
        let new = || Box::new(self.needs_usage(storage).then(|| Usage::new(self.len())));
        self.usage[storage as usize][usize::from(is_repair)].get_or_init(new).as_ref()
    }

    /// On an even tree every node is placed like every other, so none gets more.
    fn needs_usage(&self, storage: StorageType) -> bool {
        self.settings.balance != Balance::Uniform
            && (self.crossed || !self.share_limits(storage).is_even())
    }
}

impl Deref for Cluster {
    type Target = Topology;

    #[inline]
    fn deref(&self) -> &Topology {
        &self.topology
    }
}
