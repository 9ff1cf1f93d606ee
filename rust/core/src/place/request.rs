//! What a caller asks of one placement.

use super::probes::Checks;
use crate::{Client, NodeId, NodeRecord, StorageType, Wanted};

/// Which of the three policies decides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Shape {
    /// Hadoop's two-rack pipeline.
    #[default]
    RackAware,
    /// Each replica as far from the others as possible.
    HostAware,
    /// Pieces spread evenly.
    ErasureCoded,
}

impl Shape {
    /// Every shape, in order.
    pub const ALL: [Self; 3] = [Self::RackAware, Self::HostAware, Self::ErasureCoded];
}

/// Where the data comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Writer {
    /// One of the cluster's DataNodes.
    Node(NodeId),
    /// Any other machine. The default client is near no DataNode.
    Client(Client),
}

impl Default for Writer {
    fn default() -> Self {
        Self::Client(Client::default())
    }
}

/// Ways to keep a block from its writer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hints {
    /// Avoid the writer's host.
    pub no_local_write: bool,
    /// Avoid the writer's rack.
    pub no_local_rack: bool,
    /// Treat the writer's node like any other in its rack.
    pub no_local_preference: bool,
}

/// What one call asks for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Request {
    /// The policy.
    pub shape: Shape,
    /// How many new targets.
    pub count: u32,
    /// Their storage types.
    pub wanted: Wanted,
    /// Who sends the data.
    pub writer: Writer,
    /// The writer's flags.
    pub hints: Hints,
    /// The limits that a node's live facts are held to.
    pub checks: Checks,
    /// The pipeline lists the chosen replicas too.
    pub with_chosen: bool,
}

impl Request {
    /// No call gets more targets than this: about twice Hadoop's default limit on replication.
    /// Ordering a pipeline takes the square of its length.
    pub const MAX_TARGETS: u32 = 1000;

    /// A new block on ordinary disks, from nowhere in particular.
    pub fn new(shape: Shape, count: u32) -> Self {
        Self { shape, count, wanted: Wanted::only(StorageType::Disk), ..Self::default() }
    }
}

/// The nodes that a call names: Hadoop's chosen, excluded and favored nodes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Given<'a> {
    /// The replicas that the block has. A block with none is new.
    pub chosen: &'a [NodeRecord],
    /// Nodes that must not be targets.
    pub excluded: &'a [NodeId],
    /// Nodes that should be, in order.
    pub favored: &'a [NodeId],
}
