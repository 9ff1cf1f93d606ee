//! The memory that one thread's Java and Rust halves share.

use std::ptr::NonNull;

use crossbeam_queue::SegQueue;
use strew_wire::layout::BUFFER_WORDS;

type Words = [i64; BUFFER_WORDS];

/// The buffers of threads that have ended. None is ever freed, so no Java object can point at
/// freed memory; and there are only as many as there have been threads at one time.
static SPARE: SegQueue<&'static mut Words> = SegQueue::new();

/// A pointer rather than a reference, as Java writes to it between calls.
#[derive(Debug)]
pub(crate) struct Buffer(NonNull<Words>);

impl Buffer {
    pub fn new() -> Self {
        // The system hands out zeroed pages only when they are touched, and few ever are.
        let fresh = || NonNull::from(vec![0i64; BUFFER_WORDS].leak()).cast();
        Self(SPARE.pop().map_or_else(fresh, NonNull::from))
    }

    /// Its first byte, and its length in bytes.
    pub fn extent(&self) -> (*mut u8, usize) {
        (self.0.as_ptr().cast(), size_of::<Words>())
    }

    #[inline]
    pub fn words(&mut self) -> &mut [i64] {
        // SAFETY: the memory is never freed. Only this buffer's thread has it, and that thread's
        // Java code cannot run before the borrow ends.
        unsafe { self.0.as_mut() }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: the memory is never freed, and the thread that had it has run its last Java code.
        SPARE.push(unsafe { self.0.as_mut() });
    }
}
