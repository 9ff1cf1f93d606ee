//! Strew's cluster model and every placement rule.

#![forbid(unsafe_code)]

pub mod host_map;
