//! Counts the blocks at risk in a cluster. The `strew` command feeds it from fsck's output, and the
//! NameNode from its block map, so both give the same answer. It does no I/O.
//!
//! Build a [`Topology`] from the DataNodes, and then pass each [`Block`] to one or both of:
//!
//! - an [`Audit`], which asks whether the blocks are safe now and gives [`Findings`];
//! - a [`StopCheck`], which asks what stopping some nodes would do and gives a [`StopOutcome`].
//!
//! Both own their data, so they can be kept between calls. Both results can be sent as JSON.
//!
//! ```
//! use std::sync::Arc;
//! use strew_audit::{Audit, Block, Node, Replica, Scheme, Topology};
//! use strew_host_map::HostMap;
//!
//! let map = HostMap::parse(b"10.0.0.1 esx1\n10.0.0.2 esx1\n10.0.0.3 esx2")?;
//! let nodes = (1..=3).map(|n| Node::new(&format!("10.0.0.{n}"), 9866, "/rack")).collect();
//! let topology = Topology::new(nodes, &Default::default(), &Arc::new(map));
//!
//! let mut audit = Audit::new(Arc::new(topology));
//! let both_on_esx1 = [Replica::live(0), Replica::live(1)];
//! audit.add(&Block::new(1, Scheme::Replicated(2), 1024, &both_on_esx1));
//! assert_eq!(audit.findings(1).at_risk.replicated.blocks, 1);
//! # Ok::<(), strew_host_map::MapError>(())
//! ```

#![forbid(unsafe_code)]

mod audit;
mod block;
mod copies;
mod counts;
mod findings;
mod node;
mod pairs;
mod stop;
mod targets;
mod topology;
pub mod words;

pub use audit::Audit;
pub use block::{Block, Replica, ReplicaState, Scheme};
pub use copies::ReadableCopies;
pub use counts::{Amount, ByKind, IdSet};
pub use findings::{Breach, FatalPair, Findings, HostFindings, RepairWork, SingleFailure};
pub use node::{AdminState, DEFAULT_RACK, Node};
pub use stop::{StopCheck, StopOutcome};
pub use targets::{StopTargets, TargetError};
pub use topology::{ClusterSize, Domains, HostPosition, Topology};
