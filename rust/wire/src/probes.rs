//! Questions about a node's status, and Java's answers.

use strew_core::{Checks, NodeStatus, Probe, Screen, Unfit};

use crate::Fault;
use crate::layout::*;
use crate::words::{Header, amount, count, target, when};

/// The most probes in one reply. More would only push each other out of the processor's cache.
const BATCH: usize = 256;

/// Writes the first of these probes to the list, and returns how many.
#[inline]
pub(crate) fn write(probes: &[Probe], list: &mut [i64]) -> Result<usize, Fault> {
    let batch = probes.len().min(BATCH);
    let slots = list.as_chunks_mut::<PROBE_WORDS>().0.get_mut(..batch);
    for (slot, probe) in slots.ok_or(Fault::Malformed("buffer"))?.iter_mut().zip(probes) {
        slot[PROBE_TARGET] = target(probe.node.0, probe.storage as i64);
    }
    Ok(batch)
}

/// Writes these screens to the list.
pub(crate) fn write_screens(screens: &[Screen], list: &mut [i64]) -> Result<(), Fault> {
    let slots = list.as_chunks_mut::<SCREEN_WORDS>().0.get_mut(..screens.len());
    for (slot, screen) in slots.ok_or(Fault::Malformed("buffer"))?.iter_mut().zip(screens) {
        slot[SCREEN_TARGET] = target(screen.first.0, screen.storage as i64);
        slot[SCREEN_NODES] = screen.nodes as i64;
    }
    Ok(())
}

/// The answer to one screen.
#[inline]
pub(crate) fn unfit(answer: &[i64; SCREEN_WORDS]) -> Unfit {
    Unfit { stale: answer[SCREEN_STALE] as u64, full: answer[SCREEN_FULL] as u64 }
}

/// The limits that the answers are held to.
#[inline]
pub(crate) fn checks(header: &Header) -> Checks {
    Checks {
        block_size: amount(header[BLOCK_SIZE]),
        min_blocks: count(header[MIN_BLOCKS]),
        stale_after_ms: header[STALE_AFTER_MS].try_into().ok(),
        load_factor: f64::from_bits(header[LOAD_FACTOR] as u64),
    }
}

/// The `LEAST_FREE` word.
#[inline]
pub(crate) fn least_free(checks: &Checks) -> i64 {
    checks.least_free().try_into().unwrap_or(i64::MAX)
}

/// One answer.
#[inline]
pub(crate) fn status(answer: &[i64; PROBE_WORDS]) -> NodeStatus {
    NodeStatus {
        present: answer[PROBE_FLAGS] & PROBE_IS_PRESENT != 0,
        slow: answer[PROBE_FLAGS] & PROBE_IS_SLOW != 0,
        silent_ms: amount(answer[PROBE_SILENT_MS]),
        load: count(answer[PROBE_LOAD]),
        usual_load: f64::from_bits(answer[PROBE_USUAL_LOAD] as u64),
        volumes: count(when(answer[PROBE_FLAGS] & PROBE_HAS_VOLUMES != 0, answer[PROBE_VOLUMES])),
        usual_volume_load: f64::from_bits(answer[PROBE_USUAL_VOLUME_LOAD] as u64),
        free: answer[PROBE_FREE].try_into().ok(),
        scheduled: count(answer[PROBE_SCHEDULED]),
    }
}
