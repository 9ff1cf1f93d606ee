//! Strew's cluster model and every placement rule.
//!
//! A [`Cluster`] is an immutable picture of the nodes. A [`Placer`] chooses targets on it, a
//! [`Checker`] verifies, trims and allows moves, and a [`Planner`] plans repairs. All three are
//! workspaces that their caller reuses, and the caller passes in the seed and each node's status.

#![forbid(unsafe_code)]

mod advice;
mod balance;
mod check;
mod cluster;
mod place;
mod repair;
mod safety;
mod settings;
mod storage;
mod topology;

pub use advice::*;
pub use check::*;
pub use cluster::*;
pub use place::*;
pub use repair::*;
pub use safety::{Help, Recheck};
pub use settings::*;
pub use storage::*;
