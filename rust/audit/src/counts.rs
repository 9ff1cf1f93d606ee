//! Counters of blocks and files.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use crate::block::Block;

/// Some blocks and their size.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Amount {
    /// How many blocks, or erasure-coded groups.
    pub blocks: u64,
    /// The data that they hold.
    pub bytes: u64,
}

impl Amount {
    /// Counts one more block.
    #[inline]
    pub fn add(&mut self, bytes: u64) {
        *self = self.plus(Self { blocks: 1, bytes });
    }

    /// Takes back a block that was added.
    pub(crate) fn remove(&mut self, bytes: u64) {
        self.blocks = self.blocks.saturating_sub(1);
        self.bytes = if self.blocks == 0 { 0 } else { self.bytes.saturating_sub(bytes) };
    }

    #[inline]
    fn plus(self, other: Self) -> Self {
        Self { blocks: self.blocks + other.blocks, bytes: self.bytes.saturating_add(other.bytes) }
    }
}

/// Blocks by kind. Each is of one kind.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ByKind {
    /// Replicated blocks of current files.
    pub replicated: Amount,
    /// Erasure-coded groups of current files.
    pub erasure_coded: Amount,
    /// Blocks and groups that only snapshots refer to.
    pub in_snapshots: Amount,
}

impl ByKind {
    /// The counter for blocks such as this one.
    #[inline]
    pub(crate) fn of(&mut self, block: &Block) -> &mut Amount {
        match (block.in_snapshot, block.scheme.is_erasure_coded()) {
            (true, _) => &mut self.in_snapshots,
            (false, true) => &mut self.erasure_coded,
            (false, false) => &mut self.replicated,
        }
    }

    /// Those of current files.
    pub fn current(&self) -> Amount {
        self.replicated.plus(self.erasure_coded)
    }

    /// All kinds together.
    pub fn all(&self) -> Amount {
        self.current().plus(self.in_snapshots)
    }
}

/// A set of file or block ids. HDFS gives them out in order, so neighbours share a word of bits.
#[derive(Debug, Default)]
pub struct IdSet {
    words: HashMap<u64, u64>,
    count: u64,
}

impl IdSet {
    /// Adds an id, and says whether it is new.
    pub fn insert(&mut self, id: u64) -> bool {
        let (word, bit) = (self.words.entry(id / 64).or_default(), 1 << (id % 64));
        let new = *word & bit == 0;
        *word |= bit;
        self.count += u64::from(new);
        new
    }

    /// Whether it has this id.
    pub fn contains(&self, id: u64) -> bool {
        self.words.get(&(id / 64)).is_some_and(|word| word >> (id % 64) & 1 != 0)
    }

    /// How many ids it has.
    pub fn count(&self) -> u64 {
        self.count
    }

    /// About how much memory it holds.
    pub fn heap_bytes(&self) -> usize {
        self.words.capacity() * size_of::<(u64, u64)>()
    }
}
