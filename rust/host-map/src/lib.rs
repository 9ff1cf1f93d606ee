//! The host map: which physical host each DataNode or client runs on.
//!
//! A map is either plain lines of `node host [weight]`, or an inventory's table under a header.
//! Nothing is guessed, since a wrong host silently puts two replicas on one machine. A plain line
//! that could mean two things refuses the file, and such a row of a table is left out.

#![forbid(unsafe_code)]

mod aligned;
mod by_hand;
mod cells;
mod columns;
mod error;
mod map;
mod names;
mod read;
mod table;
#[cfg(test)]
mod tests;

pub use error::MapError;
pub use map::{Entry, HostMap};
pub use names::{canonical, short};
