//! A quick look at many nodes, for when a whole domain is stale or full.
//!
//! Any one node of such a domain may just have come back, and would make the block safer. So each
//! call has to look at them all. A *screen* asks only which of 64 nodes are plainly stale or full,
//! which costs the caller a twentieth of what probing them would.
//!
//! The nodes that a screen has found out are *suspects* for later calls. That only decides how soon
//! those calls ask for a screen, and never stands in for an answer.

use crate::topology::NodeSet;
use crate::{NodeId, StorageType};

/// A question for the caller: which of these nodes are plainly unfit?
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Screen {
    /// The node of the lowest bit, a multiple of 64.
    pub first: NodeId,
    /// A bit for each node.
    pub nodes: u64,
    /// The type that needs room.
    pub storage: StorageType,
}

impl Screen {
    /// Each node, with its bit.
    pub fn each(self) -> impl Iterator<Item = (NodeId, u64)> {
        let all = (0..u64::BITS).map(move |bit| (NodeId(self.first.0 + bit), 1 << bit));
        all.filter(move |(_, bit)| self.nodes & bit != 0)
    }

    #[inline]
    pub(super) fn word(self) -> usize {
        self.first.index() / 64
    }
}

/// The answer to a [`Screen`], in its bits. A node that is left out is probed before it is used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Unfit {
    /// The nodes that are stale.
    pub stale: u64,
    /// Those that have working storage of the type, but no room on it.
    pub full: u64,
}

/// For each storage type, the nodes that were unfit when they were last screened.
#[derive(Debug, Default)]
pub(super) struct Suspects {
    by_type: [NodeSet; StorageType::COUNT],
    /// The size of the cluster that the ids are from.
    nodes: usize,
}

impl Suspects {
    /// Forgets them all if the cluster has another size, so that each id is some node's.
    #[inline]
    pub fn fit(&mut self, nodes: usize) {
        if std::mem::replace(&mut self.nodes, nodes) != nodes {
            self.by_type.iter_mut().for_each(|suspects| suspects.clear(nodes));
        }
    }

    #[inline]
    pub fn of(&self, storage: StorageType) -> &NodeSet {
        &self.by_type[storage as usize]
    }

    /// Takes in an answer.
    #[inline]
    pub fn update(&mut self, screen: Screen, unfit: Unfit) {
        let suspects = &mut self.by_type[screen.storage as usize];
        suspects.set_word(screen.word(), screen.nodes, false);
        suspects.set_word(screen.word(), unfit.stale | unfit.full, true);
    }
}
