//! The checks on a node's live facts, and what one call has learned from them.

use crate::{NodeId, NodeRecord, StorageType, TypeSet};

/// A question for the caller: how is this node doing, and its storage of this type?
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Probe {
    /// The node.
    pub node: NodeId,
    /// The type.
    pub storage: StorageType,
}

/// The answer to a [`Probe`]: what changes with each heartbeat.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NodeStatus {
    /// The node is in the topology, where the mirror has it, and in service.
    pub present: bool,
    /// Its peers call it slow, and Hadoop's keys say to mind that.
    pub slow: bool,
    /// Milliseconds since its last heartbeat.
    pub silent_ms: u64,
    /// Its transfer threads.
    pub load: u32,
    /// The average for nodes like it.
    pub usual_load: f64,
    /// Its working volumes.
    pub volumes: u32,
    /// The average load of a volume; zero if that is not to count.
    pub usual_volume_load: f64,
    /// The free bytes on those of its working storages of the type that each have
    /// [`Checks::least_free`]. `None` if it has no working storage of the type.
    pub free: Option<u64>,
    /// Blocks on their way to storage of the type.
    pub scheduled: u32,
}

impl NodeStatus {
    /// An idle node with room for anything.
    pub const HEALTHY: Self = Self {
        present: true,
        slow: false,
        silent_ms: 0,
        load: 0,
        usual_load: 0.0,
        volumes: 1,
        usual_volume_load: 0.0,
        free: Some(u64::MAX),
        scheduled: 0,
    };
}

/// Hadoop's keys for judging a node, and the block's size.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Checks {
    /// In bytes.
    pub block_size: u64,
    /// How many such blocks a storage needs room for.
    pub min_blocks: u32,
    /// A node this silent is stale. `None` while staleness is not to count.
    pub stale_after_ms: Option<u64>,
    /// A node with this multiple of the usual load is busy. Zero if load is not to count.
    pub load_factor: f64,
}

impl Checks {
    /// A storage with less than this does not count towards a node's room.
    pub fn least_free(&self) -> u64 {
        self.block_size.saturating_mul(self.min_blocks.into())
    }

    pub(crate) fn has_room(&self, free: u64, scheduled: u32) -> bool {
        let blocks = u128::from(self.min_blocks) + u128::from(scheduled);
        u128::from(free) >= blocks * u128::from(self.block_size)
    }

    fn is_busy(&self, facts: &NodeStatus) -> bool {
        let exceeds = |usual: f64| {
            let limit = usual * self.load_factor;
            (limit > 0.0) & (f64::from(facts.load) > limit)
        };
        exceeds(facts.usual_load) | exceeds(facts.usual_volume_load * f64::from(facts.volumes))
    }
}

/// What counts against a node, whatever the storage type.
pub(super) mod mark {
    pub const EXCLUDED: u8 = 1;
    pub const GONE: u8 = 1 << 1;
    pub const STALE: u8 = 1 << 2;
    pub const SLOW: u8 = 1 << 3;
    pub const BUSY: u8 = 1 << 4;
    /// Taking it now would leave the block no way to become safe.
    pub const DEAD_END: u8 = 1 << 5;
    /// It had a storage of a permitted type, without room.
    pub const FULL: u8 = 1 << 6;
}

/// What is known of one node. A node that has not been probed is taken to be perfect, so
/// learning can only make it look worse.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(align(4))]
pub(super) struct Known {
    pub marks: u8,
    pub asked: TypeSet,
    pub roomless: TypeSet,
}

impl Known {
    /// The types on which the node might still take the block.
    #[inline]
    pub fn offers(self, record: &NodeRecord) -> TypeSet {
        let barred = self.marks & (mark::EXCLUDED | mark::GONE) != 0;
        if barred || !record.serves(TypeSet::ALL) {
            TypeSet::NONE
        } else {
            record.types.without(self.roomless)
        }
    }
}

/// Everything that one call knows and wants to know. Reused from call to call.
#[derive(Debug, Default)]
pub(super) struct ProbeCache {
    nodes: Vec<Known>,
    touched: Vec<NodeId>,
    pub probes: Vec<Probe>,
    /// Answers that counted against their node.
    pub setbacks: u32,
}

impl ProbeCache {
    #[inline]
    pub fn reset(&mut self, nodes: usize) {
        for node in self.touched.drain(..) {
            self.nodes[node.index()] = Known::default();
        }
        if self.nodes.len() < nodes {
            self.nodes.resize(nodes, Known::default());
        }
        self.probes.clear();
        self.setbacks = 0;
    }

    #[inline]
    pub fn of(&self, node: NodeId) -> Known {
        self.nodes[node.index()]
    }

    #[inline]
    pub fn edit(&mut self, node: NodeId) -> &mut Known {
        let known = &mut self.nodes[node.index()];
        if *known == Known::default() {
            self.touched.push(node);
        }
        known
    }

    /// Queues a probe, unless it has been asked already. Says whether it was new.
    #[inline]
    pub fn ask(&mut self, node: NodeId, storage: StorageType) -> bool {
        let known = self.edit(node);
        let new = !known.asked.contains(storage);
        known.asked = known.asked | storage.into();
        if new {
            self.probes.push(Probe { node, storage });
        }
        new
    }

    #[inline]
    pub fn learn(&mut self, probe: Probe, facts: &NodeStatus, checks: &Checks) {
        let room = facts.free.is_some_and(|free| checks.has_room(free, facts.scheduled));
        let stale = checks.stale_after_ms.is_some_and(|limit| facts.silent_ms >= limit);
        let when = |condition: bool, mark: u8| u8::from(condition) * mark;
        let marks = when(!facts.present, mark::GONE)
            | when(stale, mark::STALE)
            | when(facts.slow, mark::SLOW)
            | when(checks.is_busy(facts), mark::BUSY)
            | when(!room && facts.free.is_some(), mark::FULL);
        if marks != 0 || !room {
            self.setbacks += 1;
            let known = self.edit(probe.node);
            known.marks |= marks;
            if !room {
                known.roomless = known.roomless | probe.storage.into();
            }
        }
    }
}
