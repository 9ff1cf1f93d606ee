//! Reads the blocks of an `ADMIN_BLOCKS` request.

use strew_audit::{Block, Replica, ReplicaState, Scheme};
use strew_core::StorageType;
use strew_live::Inquiry;

use crate::Fault;
use crate::layout::*;

const _: () = assert!(MAX_NODES <= 1 << COPY_PIECE_SHIFT);

pub(super) fn feed(mut bytes: &[u8], inquiry: &mut Inquiry) -> Result<(), Fault> {
    let nodes = inquiry.topology().nodes().len();
    let (bytes, mut replicas) = (&mut bytes, Vec::new());
    while !bytes.is_empty() {
        let file = u64::from_be_bytes(take(bytes)?);
        let length = u64::from_be_bytes(take(bytes)?);
        let cell = u32::from_be_bytes(take(bytes)?).into();
        let copies = u16::from_be_bytes(take(bytes)?).into();
        let [parity, flags] = take(bytes)?;
        let scheme = match (cell, copies, usize::from(parity)) {
            (0, ..) => Scheme::Replicated(copies),
            (_, data @ 1.., parity) if data + parity <= 16 => {
                Scheme::ErasureCoded { data, parity, cell }
            }
            _ => return Err(Fault::Malformed("erasure-coding policy")),
        };
        replicas.clear();
        for _ in 0..u32::from_be_bytes(take(bytes)?) {
            let replica = replica(u32::from_be_bytes(take(bytes)?)).filter(|it| it.node < nodes);
            replicas.push(replica.ok_or(Fault::Malformed("replica"))?);
        }
        let has = |flag| i64::from(flags) & flag != 0;
        let block = Block {
            being_written: has(BLOCK_BEING_WRITTEN),
            in_snapshot: has(BLOCK_IN_SNAPSHOT),
            ..Block::new(file, scheme, length, &replicas)
        };
        inquiry.add(&block, has(BLOCK_REPEAT));
    }
    Ok(())
}

fn replica(word: u32) -> Option<Replica> {
    Some(Replica {
        node: word as usize % (1 << COPY_PIECE_SHIFT),
        piece: (word >> COPY_PIECE_SHIFT & 15) as u8,
        storage: Some(*StorageType::ALL.get(word as usize >> COPY_TYPE_SHIFT & 15)?),
        state: match i64::from(word >> COPY_STATE_SHIFT) {
            COPY_LIVE => ReplicaState::Live,
            COPY_STALE => ReplicaState::Stale,
            COPY_CORRUPT => ReplicaState::Corrupt,
            COPY_EXCESS => ReplicaState::Excess,
            _ => return None,
        },
    })
}

fn take<const N: usize>(bytes: &mut &[u8]) -> Result<[u8; N], Fault> {
    let (first, rest) = bytes.split_first_chunk().ok_or(Fault::Malformed("block"))?;
    *bytes = rest;
    Ok(*first)
}
