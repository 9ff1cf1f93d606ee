//! Each thread's call context and buffer. They go when the thread ends.

use std::cell::RefCell;

use strew_wire::faults::{self, Stage};
use strew_wire::{CallContext, Fault};

use crate::buffer::Buffer;

struct ThreadState {
    /// Java repeats it with each call, which proves that both sides mean the same buffer.
    seed: i64,
    panics: u64,
    context: CallContext,
    buffer: Buffer,
}

thread_local! {
    // Boxed, so that the JVM's other threads pay for a pointer only.
    static STATE: RefCell<Option<Box<ThreadState>>> = const { RefCell::new(None) };
}

/// Returns the extent of the thread's buffer.
pub(crate) fn open(seed: i64) -> (*mut u8, usize) {
    faults::reach(Stage::Open);
    STATE.with_borrow_mut(|state| {
        let buffer = state.take().map_or_else(Buffer::new, |state| state.buffer);
        let context = CallContext::new(seed as u64);
        state.insert(Box::new(ThreadState { seed, panics: 0, context, buffer })).buffer.extent()
    })
}

#[inline]
pub(crate) fn call(seed: i64, call: i64, snapshot: i64) -> Result<i64, Fault> {
    STATE.with_borrow_mut(|state| match state {
        Some(state) if state.seed == seed => {
            state.context.call(call, snapshot, state.buffer.words())
        }
        _ => Err(Fault::Malformed("call with another thread's seed")),
    })
}

pub(crate) fn with_context<T>(work: impl FnOnce(Option<&mut CallContext>) -> T) -> T {
    STATE.with_borrow_mut(|state| work(state.as_mut().map(|state| &mut state.context)))
}

#[cold]
pub(crate) fn reset_context() {
    STATE.with_borrow_mut(|state| {
        if let Some(state) = state {
            // The same seed again would repeat the draws that led to the panic.
            state.panics += 1;
            state.context = CallContext::new((state.seed as u64).wrapping_add(state.panics));
        }
    });
}
