//! Each thread's desk and buffer. They go when the thread ends.

use std::cell::RefCell;

use strew_wire::faults::{self, Stage};
use strew_wire::{Desk, Fault};

use crate::buffer::Buffer;

struct Seat {
    /// Java repeats it with each call, which proves that both sides mean the same buffer.
    seed: i64,
    panics: u64,
    desk: Desk,
    buffer: Buffer,
}

thread_local! {
    // Boxed, so that the JVM's other threads pay for a pointer only.
    static SEAT: RefCell<Option<Box<Seat>>> = const { RefCell::new(None) };
}

/// Returns the extent of the thread's buffer.
pub(crate) fn open(seed: i64) -> (*mut u8, usize) {
    faults::reach(Stage::Open);
    SEAT.with_borrow_mut(|seat| {
        let buffer = seat.take().map_or_else(Buffer::new, |seat| seat.buffer);
        let desk = Desk::new(seed as u64);
        seat.insert(Box::new(Seat { seed, panics: 0, desk, buffer })).buffer.extent()
    })
}

#[inline]
pub(crate) fn call(seed: i64, call: i64, mirror: i64) -> Result<i64, Fault> {
    SEAT.with_borrow_mut(|seat| match seat {
        Some(seat) if seat.seed == seed => seat.desk.call(call, mirror, seat.buffer.words()),
        _ => Err(Fault::Malformed("call from another thread's desk")),
    })
}

pub(crate) fn with_desk<T>(work: impl FnOnce(Option<&mut Desk>) -> T) -> T {
    SEAT.with_borrow_mut(|seat| work(seat.as_mut().map(|seat| &mut seat.desk)))
}

#[cold]
pub(crate) fn clear_desk() {
    SEAT.with_borrow_mut(|seat| {
        if let Some(seat) = seat {
            // The same seed again would repeat the draws that led to the panic.
            seat.panics += 1;
            seat.desk = Desk::new((seat.seed as u64).wrapping_add(seat.panics));
        }
    });
}
