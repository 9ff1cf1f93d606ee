//! Share limits: they keep a policy's shape from filling a small domain early.
//!
//! A shape that wants "another rack" or "another host in this rack" sends a small one far more
//! than its share. So each pick takes a random number between 0 and 1, its *draw*, and such a
//! domain is *closed* to draws above some limit. Its nodes then rank below all that are as safe.
//!
//! Take racks of 40, 40 and 4 equal nodes, with a replica in each large one. The small rack is the
//! farthest for every such block, but its share is 4/84. So it is open to about one draw in 17,
//! and the other blocks put their third replica in a large rack.
//!
//! What these limits do not foresee, `usage` finds by counting.

mod limits;
mod third_replica;
mod usage;

pub(crate) use limits::{ShareCheck, ShareLimits, uneven_types};
pub(crate) use usage::{Traffic, Usage};

/// How far over its share a domain may go. It lets nearly equal domains keep the shape always.
const ALLOWANCE: f32 = 1.1;
