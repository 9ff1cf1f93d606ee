//! The three shapes, and the writer's flags. All of them give way to safety.
//!
//! In every shape the first replica wants the writer's node, else its host, else its rack.
//!
//! *Rack-aware* wants few copies between racks, and then two racks. The second replica leaves
//! the first's rack. The third joins the second (the writer, in a repair), unless the first two
//! share a rack. The rest go anywhere that is not crowded. From `/a/1`: `/a/1 /b/4 /b/7`.
//!
//! *Host-aware* and *erasure-coded* want the largest total distance to the replicas so far, in
//! the tree of every part of the location, then the host. From `/a/1`: `/a/1 /b/4 /c/2`.

use super::rank::{Limit, PickCriteria, bit};
use super::{Request, Shape, Writer};
use crate::cluster::Column;
use crate::{Client, Level, NodeId, NodeRecord};

/// What a pick was for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Favored,
    Writer,
    NearWriter,
    OtherRack,
    SecondsRack,
    SourcesRack,
    Farthest,
    Anywhere,
}

/// The replicas that make up the shape so far. Favored nodes are not among them.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Outline {
    pub len: u32,
    /// Where the first two stand in the tally.
    leaders: [u32; 2],
}

impl Outline {
    /// Begins with the replicas that the block has.
    #[inline]
    pub fn of_chosen(len: u32) -> Self {
        Self { len, leaders: [0, 1] }
    }

    #[inline]
    pub fn add(&mut self, index: u32) {
        if let Some(leader) = self.leaders.get_mut(self.len as usize) {
            *leader = index;
        }
        self.len += 1;
    }
}

/// Adds every line below safety that depends on where a node is.
#[inline(always)]
pub(super) fn shape(
    criteria: &mut PickCriteria<'_>,
    request: &Request,
    outline: Outline,
    chosen: u32,
) -> Role {
    let columns = &criteria.scope.cluster.columns;
    if request.hints.no_local_write | request.hints.no_local_rack {
        avoid_writer(criteria, request);
    }
    criteria.limit(Limit::unused(columns.column(Level::Host), bit::USED_HOST));
    let role = if request.shape == Shape::RackAware {
        two_racks(criteria, request, outline, chosen)
    } else {
        if columns.location_may_be_host {
            criteria.limit(Limit::unused(columns.location, bit::CROWDED));
        }
        criteria.spread();
        Role::Farthest
    };
    if outline.len == 0 { near_writer(criteria, request) } else { role }
}

#[inline(always)]
fn two_racks(
    criteria: &mut PickCriteria<'_>,
    request: &Request,
    outline: Outline,
    chosen: u32,
) -> Role {
    let (cluster, eligible, counts) =
        (criteria.scope.cluster, criteria.scope.eligible, criteria.counts);
    let column = cluster.columns.column(Level::Rack);
    if counts.held().len() >= 2 {
        let others = chosen.saturating_add(request.count) - 1;
        let cap = others / eligible.count(column).max(1) + 2;
        criteria.limit(Limit { column, bit: bit::CROWDED, worst: 1, cap });
    }
    if !(1..=2).contains(&outline.len) {
        return Role::Anywhere;
    }
    let leader = |index: u32| &counts.held()[outline.leaders[index as usize] as usize];
    let (first, last) = (leader(0), leader(outline.len - 1));
    if first.domain(column) == last.domain(column) {
        criteria.repel(first, column, bit::SHAPE);
        // Leaving the zone now lets the third replica stay in this one's rack.
        if eligible.zones_count {
            criteria.repel(first, cluster.columns.column(Level::Zone), bit::SHAPE_NEXT);
        }
        return Role::OtherRack;
    }
    let (anchor, role) = match request.writer {
        _ if chosen == 0 => (last, Role::SecondsRack),
        Writer::Node(writer) => (cluster.record(writer), Role::SourcesRack),
        Writer::Client(_) => (first, Role::SourcesRack),
    };
    let other = if anchor.domain(column) == first.domain(column) { last } else { first };
    criteria.attract(anchor, column, bit::SHAPE);
    criteria.attract(other, column, bit::SHAPE_NEXT);
    role
}

/// A node on the writer's host, and one in its rack.
#[inline]
fn neighbors<'a>(
    criteria: &PickCriteria<'a>,
    writer: Writer,
) -> (Option<&'a NodeRecord>, Option<&'a NodeRecord>) {
    let cluster = criteria.scope.cluster;
    let Client { host, rack } = match writer {
        Writer::Node(node) => Client { host: Some(node), rack: Some(node) },
        Writer::Client(client) => client,
    };
    let record = |node: NodeId| cluster.record(node);
    (host.filter(|_| cluster.knows(Level::Host)).map(record), rack.map(record))
}

#[inline]
fn near_writer(criteria: &mut PickCriteria<'_>, request: &Request) -> Role {
    let (columns, hints) = (&criteria.scope.cluster.columns, request.hints);
    let (host, Some(rack)) = neighbors(criteria, request.writer) else { return Role::Anywhere };
    if hints.no_local_rack {
        return Role::Anywhere;
    }
    let column = columns.column(Level::Rack);
    match host.filter(|_| !hints.no_local_write && !hints.no_local_preference) {
        Some(host) => {
            criteria.attract(host, columns.last_tier, bit::SHAPE);
            criteria.attract(rack, column, bit::SHAPE_NEXT);
        }
        None => criteria.attract(rack, column, bit::SHAPE),
    }
    Role::NearWriter
}

fn avoid_writer(criteria: &mut PickCriteria<'_>, request: &Request) {
    let cluster = criteria.scope.cluster;
    let (host, rack) = neighbors(criteria, request.writer);
    if let Some(rack) = rack.filter(|_| request.hints.no_local_rack) {
        criteria.repel(rack, cluster.columns.column(Level::Rack), bit::AVOIDED_RACK);
    }
    if request.hints.no_local_write {
        if let Some(host) = host {
            criteria.repel(host, cluster.columns.column(Level::Host), bit::AVOIDED_HOST);
        }
        if let Writer::Node(node) = request.writer {
            criteria.repel(cluster.record(node), Column::NODE, bit::AVOIDED_NODE);
        }
    }
}
