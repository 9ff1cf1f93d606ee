//! Every number that Java and Rust must agree on.
//!
//! The build turns each `pub const` of this module into a constant of Java's `Wire` class, so each
//! is a plain literal on one line.

#![allow(missing_docs)]

mod admin;
mod calls;
mod control;

pub use admin::*;
pub use calls::*;
pub use control::*;

/// The most DataNodes in one mirror.
pub const MAX_NODES: usize = 100_000;
/// The length of a thread's buffer: a list of every node, and room to spare.
pub const BUFFER_WORDS: usize = 131_072;
pub const MAX_MAP_BYTES: usize = 67_108_864;
const _: () = assert!(MAX_MAP_BYTES == strew_host_map::HostMap::MAX_BYTES);

// Rust sends levels and causes as their enums' discriminants, and Java reads them by these names.
const _: () = {
    use strew_core::{Cause, Level, StorageType};
    assert!(Level::COUNT == 4);
    assert!(Level::Host as i64 == LEVEL_HOST);
    assert!(Level::Rack as i64 == LEVEL_RACK);
    assert!(Level::Zone as i64 == LEVEL_ZONE);
    assert!(Level::UpgradeDomain as i64 == LEVEL_UPGRADE_DOMAIN);
    assert!(Cause::Full as i64 == CAUSE_FULL);
    assert!(Cause::NoStorage as i64 == CAUSE_NO_STORAGE);
    assert!(Cause::Decommissioning as i64 == CAUSE_DECOMMISSIONING);
    assert!(Cause::Maintenance as i64 == CAUSE_MAINTENANCE);
    assert!(Cause::Gone as i64 == CAUSE_GONE);
    assert!(Cause::Excluded as i64 == CAUSE_EXCLUDED);
    assert!(Cause::Holder as i64 == CAUSE_TOO_FEW_NODES);
    assert!(REPLY_TYPES == (1 << StorageType::COUNT) - 1);
    assert!(StorageType::COUNT * TYPE_BITS < i64::BITS as usize);
};
