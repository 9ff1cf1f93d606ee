//! Machines that the mirror does not hold: clients, and DataNodes that have left or just joined.

use super::names::Names;
use super::node::NodeSpec;
use super::record::{Column, Level, NodeId, NodeRecord};
use super::tree::Topology;

/// The DataNodes that a client stands near.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Client {
    /// Some node on its host.
    pub host: Option<NodeId>,
    /// Some node in its rack.
    pub rack: Option<NodeId>,
}

/// Gives records to DataNodes outside a cluster, so that they are judged by their own locations.
/// Use one for all such nodes of a call: two of them may share a rack that the cluster lacks.
#[derive(Debug)]
pub struct UnmirroredNodes {
    names: Names,
}

impl UnmirroredNodes {
    /// The record of one such node. The topology is the one that this set came from.
    pub fn record(&mut self, topology: &Topology, spec: &NodeSpec<'_>) -> NodeRecord {
        let host_at = |address| topology.names.find(topology.columns.column(Level::Host), address);
        let by_address = || Some(spec.address).filter(|&address| host_at(Some(address)).is_some());
        let host = topology.mapped(spec).and_then(|entry| entry.host).or_else(by_address);
        let mut record = topology.columns.record(spec, host, &mut String::new(), |column, name| {
            let known = topology.names.find(column, name);
            known.unwrap_or_else(|| self.names.find_or_add(column, name))
        });
        record.domains[0] = self.names.find_or_add(Column::NODE, Some(&spec.label()));
        record.unmirrored = true;
        record
    }
}

impl Topology {
    /// Starts a set of nodes that are not this cluster's.
    pub fn unmirrored(&self) -> UnmirroredNodes {
        UnmirroredNodes { names: Names::starting_at(self.names.end()) }
    }

    /// Finds a client's host in the host map or its location, and its rack.
    pub fn locate(&self, client: &NodeSpec<'_>) -> Client {
        let record = self.unmirrored().record(self, client);
        let node_in = |level| {
            let span = self.spans.get(record.domain(self.columns.column(level)).index())?;
            Some(NodeId(span.start))
        };
        let host = node_in(Level::Host);
        Client { host, rack: node_in(Level::Rack).or(host) }
    }
}
