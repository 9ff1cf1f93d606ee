//! A call's buffer, and the values in its words.

use strew_core::{
    Cluster, Help, NodeId, NodeRecord, Recheck, Replica, Shape, StorageType, TypeCounts,
};

use crate::Fault;
use crate::layout::*;

/// The fixed words of a call.
pub(crate) type Header = [i64; LIST];

/// The mirror that a call names, and the given nodes that the mirror lacks.
#[derive(Clone, Copy)]
pub(crate) struct NodeResolver<'a> {
    pub cluster: &'a Cluster,
    pub unmirrored: &'a [NodeRecord],
}

impl<'a> NodeResolver<'a> {
    #[inline]
    pub fn node(self, word: i64) -> Result<NodeId, Fault> {
        let known = (0..self.cluster.len() as i64).contains(&word);
        if known { Ok(NodeId(word as u32)) } else { Err(Fault::Malformed("node")) }
    }

    #[inline]
    pub fn optional_node(self, word: i64) -> Result<Option<NodeId>, Fault> {
        (word != NONE).then(|| self.node(word)).transpose()
    }

    /// The replicas that a list describes. Those before index `candidates` are candidates.
    #[inline]
    pub fn replicas(
        self,
        listed: &[i64],
        candidates: i64,
        into: &mut Vec<Replica>,
    ) -> Result<(), Fault> {
        into.clear();
        for (index, replica) in (0..).zip(listed.as_chunks::<REPLICA_WORDS>().0) {
            into.push(Replica {
                record: *self.record(replica[REPLICA_TARGET] >> TARGET_SHIFT)?,
                storage: storage(replica[REPLICA_TARGET] % (1 << TARGET_SHIFT))?,
                candidate: index < candidates,
                silent_ms: amount(replica[REPLICA_SILENT_MS]),
                free: amount(replica[REPLICA_FREE]),
            });
        }
        Ok(())
    }

    #[inline]
    pub fn record(self, word: i64) -> Result<&'a NodeRecord, Fault> {
        match (word as usize).checked_sub(self.cluster.len()) {
            None => Ok(self.cluster.record(NodeId(word as u32))),
            Some(index) => self.unmirrored.get(index).ok_or(Fault::Malformed("node")),
        }
    }
}

/// Takes `count` items of `width` words off the front of a list.
#[inline]
pub(crate) fn take<'w>(list: &mut &'w [i64], count: i64, width: usize) -> Result<&'w [i64], Fault> {
    let length = (count as usize).saturating_mul(width);
    list.split_off(..length).ok_or(Fault::Malformed("list"))
}

#[inline]
pub(crate) fn shape(word: i64) -> Result<Shape, Fault> {
    match word {
        SHAPE_RACK_AWARE => Ok(Shape::RackAware),
        SHAPE_HOST_AWARE => Ok(Shape::HostAware),
        SHAPE_ERASURE_CODED => Ok(Shape::ErasureCoded),
        _ => Err(Fault::Malformed("shape")),
    }
}

#[inline]
pub(crate) fn storage(ordinal: i64) -> Result<StorageType, Fault> {
    StorageType::ALL.get(ordinal as usize).copied().ok_or(Fault::Malformed("storage type"))
}

/// A word's fields of `TYPE_BITS`, up to the last that is not zero.
#[inline]
pub(crate) fn fields(word: i64) -> impl Iterator<Item = i64> {
    let shifted = (0..StorageType::COUNT).map(move |field| word as u64 >> (field * TYPE_BITS));
    shifted.take_while(|&rest| rest != 0).map(|rest| (rest % (1 << TYPE_BITS)) as i64)
}

#[inline]
pub(crate) fn type_counts(word: i64) -> TypeCounts {
    let mut counts = TypeCounts::default();
    fields(word).zip(StorageType::ALL).for_each(|(count, t)| counts.add(t, count as u32));
    counts
}

/// A count. Less than none is none.
#[inline]
pub(crate) fn count(word: i64) -> u32 {
    word.clamp(0, i32::MAX.into()) as u32
}

/// An amount of bytes or time. Less than none is none.
#[inline]
pub(crate) fn amount(word: i64) -> u64 {
    word.max(0) as u64
}

#[inline]
pub(crate) fn when(condition: bool, bits: i64) -> i64 {
    i64::from(condition) * bits
}

/// The bits of a reply that ask for a recheck.
#[inline]
pub(crate) fn recheck(recheck: Option<Recheck>) -> i64 {
    recheck.map_or(0, |Recheck { types, help }| {
        REPLY_NEEDS_RECHECK
            | when(help == Help::Target, REPLY_LACKED_TARGETS)
            | when(help == Help::UpgradeDomain, REPLY_NEEDS_UPGRADE_DOMAIN)
            | (types.index() as i64) << REPLY_TYPES_SHIFT
    })
}

/// A node with a storage type, or with `TARGET_CHOSEN`.
#[inline]
pub(crate) fn target(node: u32, storage: i64) -> i64 {
    i64::from(node) << TARGET_SHIFT | storage
}
