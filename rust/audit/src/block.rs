//! A block and its replicas, as the audit takes them.

use strew_core::{Redundancy, StorageType};

use crate::node::{AdminState, Node};

/// How a file's blocks are made redundant.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Scheme {
    /// This many replicas of each block.
    Replicated(usize),
    /// Each block is a group of pieces, at most 16 in all.
    ErasureCoded {
        /// The data pieces of a full group.
        data: usize,
        /// The parity pieces of any group.
        parity: usize,
        /// The size of a cell, in bytes. Never 0.
        cell: u64,
    },
}

impl Default for Scheme {
    fn default() -> Self {
        Self::Replicated(1)
    }
}

impl Scheme {
    /// Reads a name such as `RS-6-3-1024k` or `RS-LEGACY-6-3-1024k`.
    pub fn of_policy(name: &str) -> Option<Self> {
        let mut parts = name
            .strip_suffix(['k', 'K'])?
            .rsplit('-')
            .map(|part| part.parse::<u16>().ok().filter(|&n| n > 0));
        let (cell, parity, data) = (parts.next()??, parts.next()??.into(), parts.next()??.into());
        // A block's id has four bits for its place in the group.
        (data + parity <= 16).then_some(Self::ErasureCoded {
            data,
            parity,
            cell: u64::from(cell) << 10,
        })
    }

    /// Whether its blocks are groups of pieces.
    pub fn is_erasure_coded(self) -> bool {
        matches!(self, Self::ErasureCoded { .. })
    }

    /// The scheme as the safety rule takes it.
    pub fn redundancy(self) -> Redundancy {
        match self {
            Self::Replicated(replicas) => Redundancy::Replicas(replicas as u32),
            Self::ErasureCoded { data, parity, .. } => Redundancy::Pieces((data + parity) as u32),
        }
    }

    /// How many copies it takes to read a block. A short group has fewer data pieces.
    pub fn needed(self, length: u64) -> usize {
        match self {
            Self::Replicated(_) => 1,
            Self::ErasureCoded { data, cell, .. } => {
                length.div_ceil(cell).clamp(1, data as u64) as usize
            }
        }
    }

    /// How many copies a block should have.
    pub fn wanted(self, length: u64) -> usize {
        match self {
            Self::Replicated(replicas) => replicas,
            Self::ErasureCoded { parity, .. } => self.needed(length) + parity,
        }
    }

    /// The size of a block's largest copy.
    pub fn copy_bytes(self, length: u64) -> u64 {
        match self {
            Self::Replicated(_) => length,
            Self::ErasureCoded { data, cell, .. } => {
                let stripe = cell * data as u64;
                length / stripe * cell + (length % stripe).min(cell)
            }
        }
    }
}

/// The condition of one replica. Its node's admin state, and whether the node is dead, come from
/// the [`Topology`](crate::Topology).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReplicaState {
    /// Nothing is known to be wrong with it.
    Live,
    /// Its node has missed heartbeats, and may be down.
    Stale,
    /// It is corrupt, or its disk has failed.
    Corrupt,
    /// It is about to be deleted.
    Excess,
    /// Not known: for a node that is leaving service, fsck prints the node's state instead.
    HiddenBy(AdminState),
}

/// One replica of a block, or one piece of an erasure-coded group.
#[derive(Clone, Copy, Debug)]
pub struct Replica {
    /// An index into [`Topology::nodes`](crate::Topology::nodes).
    pub node: usize,
    /// Its condition.
    pub state: ReplicaState,
    /// Its index in an erasure-coded group, below 16. Ignored for a replicated block.
    pub piece: u8,
    /// The type of storage that it lies on, if that is known.
    pub storage: Option<StorageType>,
}

impl Replica {
    /// A sound replica on a storage of unknown type.
    pub fn live(node: usize) -> Self {
        Self { node, state: ReplicaState::Live, piece: 0, storage: None }
    }

    /// Whether a client can read it now. `node` is its node.
    #[inline]
    pub(crate) fn is_readable(&self, node: &Node) -> bool {
        let sound = match self.state {
            ReplicaState::Live => true,
            ReplicaState::HiddenBy(admin) => admin.serves_reads(),
            ReplicaState::Stale | ReplicaState::Corrupt | ReplicaState::Excess => false,
        };
        sound && node.alive && node.admin.serves_reads()
    }

    /// Whether it will stay, and so counts toward the block's placement. `node` is its node.
    #[inline]
    pub(crate) fn will_stay(&self, node: &Node) -> bool {
        match self.state {
            ReplicaState::Live | ReplicaState::Stale => {
                node.in_service() || node.admin.is_maintenance()
            }
            ReplicaState::HiddenBy(admin) => admin.is_maintenance(),
            ReplicaState::Corrupt | ReplicaState::Excess => false,
        }
    }
}

/// A block, or an erasure-coded group.
#[derive(Clone, Copy, Debug)]
pub struct Block<'a> {
    /// Any number that tells its file from the others, such as the inode id. The blocks of one
    /// file need not come together.
    pub file: u64,
    /// Its file's replication or erasure-coding policy.
    pub scheme: Scheme,
    /// The bytes of data that it holds.
    pub length: u64,
    /// Its replicas; while it is being written, the expected ones.
    pub replicas: &'a [Replica],
    /// It is not complete, so its length is not final.
    pub being_written: bool,
    /// Only a snapshot refers to it.
    pub in_snapshot: bool,
    /// It cannot be read, whatever its replicas suggest.
    pub corrupt: bool,
    /// fsck's `Live_repl`, which alone shows that a replica listed as live is on a failed disk.
    /// `None` where the states can be trusted.
    pub live_count: Option<usize>,
}

impl<'a> Block<'a> {
    /// A complete block of a current file.
    pub fn new(file: u64, scheme: Scheme, length: u64, replicas: &'a [Replica]) -> Self {
        Self {
            file,
            scheme,
            length,
            replicas,
            being_written: false,
            in_snapshot: false,
            corrupt: false,
            live_count: None,
        }
    }

    /// How many replicas or pieces it takes to read it. An unfinished group may yet fill every
    /// data piece.
    #[inline]
    pub fn needed(&self) -> usize {
        self.scheme.needed(if self.being_written { u64::MAX } else { self.length })
    }

    /// How many more replicas or pieces look live than are. Nothing says which they are.
    #[inline]
    pub(crate) fn falsely_live(&self, nodes: &[Node]) -> usize {
        let Some(live) = self.live_count else { return 0 };
        let looks_live = self.replicas.iter().filter(|replica| {
            matches!(replica.state, ReplicaState::Live | ReplicaState::Stale)
                && nodes[replica.node].admin == AdminState::InService
        });
        let apparent = if self.scheme.is_erasure_coded() {
            // The NameNode counts a piece once, however many nodes hold it.
            let pieces = looks_live.fold(0u16, |all, replica| all | 1 << (replica.piece & 15));
            pieces.count_ones() as usize
        } else {
            looks_live.count()
        };
        apparent.saturating_sub(live)
    }
}
