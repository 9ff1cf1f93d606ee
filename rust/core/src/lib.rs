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

pub use advice::*;
pub use check::*;
pub use cluster::*;
pub use place::*;
pub use settings::*;
pub use storage::*;
