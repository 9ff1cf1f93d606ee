//! The nodes of a cluster, their failure domains and their weights.

mod names;
mod node;
mod node_set;
mod record;
mod sampler;
mod tree;
mod unmirrored;
mod weights;

pub use node::{NodeSpec, Service, Space};
pub(crate) use node_set::NodeSet;
pub(crate) use record::{COLUMNS, Column};
pub use record::{DomainId, Level, NodeId, NodeRecord};
pub(crate) use sampler::WeightedSampler;
pub use tree::Topology;
pub use unmirrored::{Client, UnmirroredNodes};
