//! Every number that Java and Rust must agree on.
//!
//! The build turns each `pub const` of this module into a constant of `strew.internal.bridge.Wire`, so each is a
//! plain literal on one line.

#![allow(missing_docs)]

mod calls;
mod control;

pub use calls::*;
pub use control::*;

/// The most DataNodes in one mirror.
pub const MAX_NODES: usize = 100_000;
/// The length of a thread's buffer: a list of every node, and room to spare.
pub const BUFFER_WORDS: usize = 131_072;
pub const MAX_MAP_BYTES: usize = 67_108_864;
const _: () = assert!(MAX_MAP_BYTES == strew_host_map::HostMap::MAX_BYTES);
