//! Strew's cluster model and every placement rule.
//!
//! A [`Cluster`] is an immutable picture of the nodes. A [`Placer`] chooses targets on it, and a
//! [`Judge`] verifies, trims and allows moves. Both are workspaces that their caller reuses, and
//! the caller passes in the seed and the live facts.

#![forbid(unsafe_code)]

mod advice;
mod cluster;
pub mod host_map;
mod judge;
mod place;
mod safety;
mod settings;
mod storage;

pub use advice::{Advice, MapChange, Topic};
pub use cluster::{
    Client, Cluster, DomainId, Level, NodeId, NodeSpec, Service, Site, Space, Strangers,
};
pub use judge::{Judge, Replica, Surplus, Trimmed, Verdict};
pub use place::{
    Cause, Checks, Facts, Given, Hints, Outcome, Placer, Probe, Reason, Request, Shape, Shortage,
    Target, Writer,
};
pub use settings::{Balance, Levels, SettingError, Settings, Verify};
pub use storage::{StorageType, TypeCounts, TypeSet, Wanted};
