//! The checks on a node's live status, and what one call has learned from it.

use super::screens::{Screen, Suspects, Unfit};
use crate::safety::DomainCounts;
use crate::topology::{NodeSet, Topology};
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

    #[inline]
    pub(crate) fn has_room(&self, status: &NodeStatus) -> bool {
        let blocks = u128::from(self.min_blocks) + u128::from(status.scheduled);
        status.free.is_some_and(|free| u128::from(free) >= blocks * u128::from(self.block_size))
    }

    #[inline]
    pub(crate) fn is_stale(&self, status: &NodeStatus) -> bool {
        self.stale_after_ms.is_some_and(|limit| status.silent_ms >= limit)
    }

    /// Answers a screen from each node's whole status.
    pub fn screen(&self, screen: Screen, mut status: impl FnMut(Probe) -> NodeStatus) -> Unfit {
        screen.each().fold(Unfit::default(), |Unfit { stale, full }, (node, bit)| {
            let status = status(Probe { node, storage: screen.storage });
            let is_full = status.free.is_some() && !self.has_room(&status);
            Unfit {
                stale: stale | if self.is_stale(&status) { bit } else { 0 },
                full: full | if is_full { bit } else { 0 },
            }
        })
    }

    fn is_busy(&self, status: &NodeStatus) -> bool {
        let exceeds = |usual: f64| {
            let limit = usual * self.load_factor;
            (limit > 0.0) & (f64::from(status.load) > limit)
        };
        exceeds(status.usual_load) | exceeds(status.usual_volume_load * f64::from(status.volumes))
    }
}

/// What can count against a node, whatever the storage type.
#[derive(Clone, Copy, Debug)]
pub(super) enum Trouble {
    Excluded,
    Gone,
    Stale,
    Slow,
    Busy,
    /// Taking it now would leave the block no way to become safe.
    DeadEnd,
    /// It had a storage of a permitted type, without room.
    Full,
}

/// The cache's sets: one for each trouble, then for each storage type the nodes that have no room
/// on it, for each the nodes that have been probed for it, and for each those screened.
const NO_ROOM: usize = Trouble::Full as usize + 1;
const ASKED: usize = NO_ROOM + StorageType::COUNT;
const SCREENED: usize = ASKED + StorageType::COUNT;
const SETS: usize = SCREENED + StorageType::COUNT;

/// What is known against one node: a bit for each set that holds it. A node that has not been
/// probed is taken to be perfect, so learning can only make it look worse.
#[derive(Clone, Copy, Debug)]
pub(super) struct Known(u32);

impl Known {
    #[inline]
    pub fn is_troubled(self) -> bool {
        self.0 != 0
    }

    #[inline]
    pub fn has(self, trouble: Trouble) -> bool {
        self.0 >> trouble as u32 & 1 != 0
    }

    #[inline]
    pub fn and(self, trouble: Trouble) -> Self {
        Self(self.0 | 1 << trouble as u32)
    }

    /// Whether a pick on this type ranks as it did when `before` was known.
    #[inline]
    pub fn is_no_worse(self, before: Self, storage: StorageType) -> bool {
        let relevant = ((1 << NO_ROOM) - 1) | (1 << (NO_ROOM + storage as usize));
        self.0 & relevant & !before.and(Trouble::Full).0 == 0
    }

    /// The types on which the node might still take the block.
    #[inline]
    pub fn offers(self, record: &NodeRecord) -> TypeSet {
        if self.has(Trouble::Excluded) || self.has(Trouble::Gone) || !record.serves(TypeSet::ALL) {
            TypeSet::NONE
        } else {
            record.types.without(TypeSet::from_bits((self.0 >> NO_ROOM) as u8))
        }
    }
}

/// Everything that one call knows and wants to know. Reused from call to call.
#[derive(Debug, Default)]
pub(super) struct ProbeCache {
    pub probes: Vec<Probe>,
    pub screens: Vec<Screen>,
    pub suspects: Suspects,
    sets: [NodeSet; SETS],
    /// A bit for each set that this call has written. The others hold leftovers.
    written: u32,
    nodes: usize,
}

impl ProbeCache {
    #[inline]
    pub fn reset(&mut self, nodes: usize) {
        (self.written, self.nodes) = (0, nodes);
        self.suspects.fit(nodes);
        self.clear_questions();
    }

    #[inline]
    pub fn clear_questions(&mut self) {
        self.probes.clear();
        self.screens.clear();
    }

    #[inline]
    fn set(&self, index: usize) -> Option<&NodeSet> {
        (self.written >> index & 1 != 0).then(|| &self.sets[index])
    }

    #[inline]
    fn set_mut(&mut self, index: usize) -> &mut NodeSet {
        if self.set(index).is_none() {
            self.written |= 1 << index;
            self.sets[index].clear(self.nodes);
        }
        &mut self.sets[index]
    }

    #[inline]
    pub fn nodes_with(&self, trouble: Trouble) -> Option<&NodeSet> {
        self.set(trouble as usize)
    }

    /// The sets of nodes that are known to be poor targets on this type, for any call.
    #[inline]
    pub fn unfit_for(&self, storage: StorageType) -> impl Iterator<Item = &NodeSet> {
        let troubles = [Trouble::Gone, Trouble::Stale, Trouble::Slow, Trouble::Busy];
        let sets = troubles.into_iter().map(|trouble| trouble as usize);
        sets.chain([NO_ROOM + storage as usize]).filter_map(|index| self.set(index))
    }

    #[inline]
    pub fn edit(&mut self, trouble: Trouble) -> &mut NodeSet {
        self.set_mut(trouble as usize)
    }

    pub fn forget(&mut self, trouble: Trouble) {
        self.written &= !(1 << trouble as u32);
    }

    #[inline]
    pub fn of(&self, node: NodeId) -> Known {
        let (mut known, mut rest) = (0, self.written & ((1 << ASKED) - 1));
        while rest != 0 {
            let index = rest.trailing_zeros();
            known |= u32::from(self.sets[index as usize].contains(node)) << index;
            rest &= rest - 1;
        }
        Known(known)
    }

    /// Finds the nodes that might still take the block on one of these types.
    pub fn find_usable(
        &self,
        topology: &Topology,
        counts: &DomainCounts,
        types: TypeSet,
        usable: &mut NodeSet,
        scratch: &mut NodeSet,
    ) {
        usable.clear(self.nodes);
        for storage in (types & topology.types).iter() {
            let mut nodes = &topology.sampler(storage).nodes;
            if let Some(no_room) = self.set(NO_ROOM + storage as usize) {
                scratch.copy_from(nodes);
                scratch.remove_all(no_room);
                nodes = scratch;
            }
            usable.add_all(nodes);
        }
        let barred = [Trouble::Excluded, Trouble::Gone].map(|trouble| self.nodes_with(trouble));
        barred.into_iter().flatten().for_each(|nodes| usable.remove_all(nodes));
        for held in counts.held().iter().filter(|held| !held.unmirrored) {
            usable.remove(held.node());
        }
    }

    /// Queues a probe, unless it has been asked already. Says whether it was new.
    #[inline]
    pub fn ask(&mut self, node: NodeId, storage: StorageType) -> bool {
        let asked = self.set_mut(ASKED + storage as usize);
        let new = !asked.contains(node);
        if new {
            asked.insert(node);
            self.probes.push(Probe { node, storage });
        }
        new
    }

    pub fn ask_all(&mut self, nodes: &NodeSet, storage: StorageType) {
        for node in nodes.runs().flatten() {
            self.ask(NodeId(node), storage);
        }
    }

    /// Queues screens for those of the nodes that have had none. Says whether there were any.
    pub fn screen(&mut self, nodes: &NodeSet, storage: StorageType) -> bool {
        let queued = self.screens.len();
        self.set_mut(SCREENED + storage as usize);
        let screened = &mut self.sets[SCREENED + storage as usize];
        let new = nodes.words().iter().zip(screened.words()).map(|(nodes, done)| nodes & !done);
        let firsts = (0..).step_by(64).map(NodeId);
        let screens = firsts.zip(new).map(|(first, nodes)| Screen { first, nodes, storage });
        self.screens.extend(screens.filter(|screen| screen.nodes != 0));
        screened.add_all(nodes);
        self.screens.len() > queued
    }

    #[inline]
    pub fn learn_screened(&mut self, screen: Screen, unfit: Unfit) {
        let unfit = Unfit { stale: unfit.stale & screen.nodes, full: unfit.full & screen.nodes };
        for (set, nodes) in [
            (Trouble::Stale as usize, unfit.stale),
            (Trouble::Full as usize, unfit.full),
            (NO_ROOM + screen.storage as usize, unfit.full),
        ] {
            if nodes != 0 {
                self.set_mut(set).set_word(screen.word(), nodes, true);
            }
        }
        self.suspects.update(screen, unfit);
    }

    #[inline]
    pub fn learn(&mut self, probe: Probe, status: &NodeStatus, checks: &Checks) {
        let (room, stale) = (checks.has_room(status), checks.is_stale(status));
        let when = |condition: bool, set: usize| u32::from(condition) << set;
        let mut sets = when(!status.present, Trouble::Gone as usize)
            | when(stale, Trouble::Stale as usize)
            | when(status.slow, Trouble::Slow as usize)
            | when(checks.is_busy(status), Trouble::Busy as usize)
            | when(!room && status.free.is_some(), Trouble::Full as usize)
            | when(!room, NO_ROOM + probe.storage as usize);
        while sets != 0 {
            self.set_mut(sets.trailing_zeros() as usize).insert(probe.node);
            sets &= sets - 1;
        }
    }
}
