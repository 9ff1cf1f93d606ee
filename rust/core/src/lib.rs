//! Strew's cluster model and every placement rule.
//!
//! A [`Cluster`] is an immutable picture of the nodes. A [`Placer`] chooses targets on it, and a
//! [`Checker`] verifies, trims and allows moves. Both are workspaces that their caller reuses, and
//! the caller passes in the seed and the live facts.

#![forbid(unsafe_code)]

mod advice;
mod check;
mod cluster;
mod place;
mod safety;
mod settings;
mod storage;

pub use advice::{Advice, MapChange, Topic};
pub use check::{Checker, Replica, Surplus, Trimmed, Verdict};
pub use cluster::{
    Client, Cluster, DomainId, Level, NodeId, NodeRecord, NodeSpec, Service, Space, UnmirroredNodes,
};
pub use place::{
    Cause, Checks, Given, Hints, NodeStatus, Outcome, Placer, Probe, Reason, Request, Shape,
    Shortage, Target, Writer,
};
pub use settings::{Balance, Levels, SettingError, Settings, Verify};
pub use storage::{StorageType, TypeCounts, TypeSet, Wanted};
