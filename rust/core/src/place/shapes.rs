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

use super::criteria::PickCriteria;
use super::request::{Request, Shape, Writer};
use super::rule::Line;
use crate::balance::{ShareCheck, Traffic};
use crate::topology::Column;
use crate::{Client, Level, NodeId, NodeRecord};

/// Larger blocks are rare, and a pick's share limits take the square of the block's size.
const MOST_WITH_SHARE_LIMITS: u32 = 32;

/// What a pick was for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Purpose {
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
pub(super) struct ShapedReplicas {
    pub len: u32,
    /// The indexes of the first two among the block's replicas.
    first_two: [u32; 2],
}

impl ShapedReplicas {
    /// Begins with the replicas that the block has.
    #[inline]
    pub fn of_chosen(len: u32) -> Self {
        Self { len, first_two: [0, 1] }
    }

    #[inline]
    pub fn add(&mut self, index: u32) {
        if let Some(slot) = self.first_two.get_mut(self.len as usize) {
            *slot = index;
        }
        self.len += 1;
    }
}

/// Adds every line below safety that depends on where a node is.
#[inline(always)]
pub(super) fn add_to(
    criteria: &mut PickCriteria<'_>,
    request: &Request,
    shaped: ShapedReplicas,
    chosen: u32,
) -> Purpose {
    let columns = &criteria.cluster.columns;
    if request.hints.no_local_write | request.hints.no_local_rack {
        avoid_writer(criteria, request);
    }
    criteria.limit(Line::UsedHost, columns.column(Level::Host), 1);
    let purpose = if request.shape == Shape::RackAware {
        two_racks(criteria, request, shaped, chosen)
    } else {
        if columns.location_may_be_host {
            let line = if columns.has(Level::Host) { Line::Crowded } else { Line::UsedLocation };
            criteria.limit(line, columns.location, 1);
        }
        criteria.spread();
        criteria.shares.spread_down_to(columns.last_tier);
        Purpose::Farthest
    };
    let is_uneven = criteria.cluster.uneven.meets(criteria.eligible.types);
    if shaped.len == 0
        || !is_uneven
        || chosen.saturating_add(request.count) > MOST_WITH_SHARE_LIMITS
    {
        criteria.shares = ShareCheck::default();
    }
    let purpose = if shaped.len == 0 { near_writer(criteria, request) } else { purpose };
    criteria.traffic = (is_uneven && purpose != Purpose::NearWriter).then(|| Traffic::of(chosen));
    purpose
}

#[inline(always)]
fn two_racks(
    criteria: &mut PickCriteria<'_>,
    request: &Request,
    shaped: ShapedReplicas,
    chosen: u32,
) -> Purpose {
    let (cluster, eligible, counts) = (criteria.cluster, criteria.eligible, criteria.counts);
    let column = cluster.columns.column(Level::Rack);
    let total = chosen.saturating_add(request.count);
    let limit_shares = |shares: &mut ShareCheck| {
        for tier in [column, cluster.columns.last_tier, Column::NODE] {
            shares.spread_over(tier);
        }
    };
    if counts.held().len() >= 2 {
        let cap = (total - 1) / eligible.count(column).max(1) + 2;
        criteria.limit(Line::Crowded, column, cap);
    }
    if !(1..=2).contains(&shaped.len) {
        limit_shares(&mut criteria.shares);
        return Purpose::Anywhere;
    }
    let replica = |index: u32| &counts.held()[shaped.first_two[index as usize] as usize];
    let (first, last) = (replica(0), replica(shaped.len - 1));
    if first.domain(column) == last.domain(column) {
        criteria.repel(Line::Shape, first, column);
        // Leaving the zone now lets the third replica stay in this one's rack.
        if eligible.zones_count {
            criteria.repel(Line::ShapeNext, first, cluster.columns.column(Level::Zone));
        }
        // The third replica's limits make up for what small racks get of the second.
        if shaped.len == 2 || total == 2 || eligible.in_service(column) < 2 {
            limit_shares(&mut criteria.shares);
            if eligible.zones_count {
                criteria.shares.spread_over(cluster.columns.column(Level::Zone));
            }
        }
        return Purpose::OtherRack;
    }
    let (anchor, purpose) = match request.writer {
        _ if chosen == 0 => (last, Purpose::SecondsRack),
        Writer::Node(writer) => (cluster.record(writer), Purpose::SourcesRack),
        Writer::Client(_) => (first, Purpose::SourcesRack),
    };
    let other = if anchor.domain(column) == first.domain(column) { last } else { first };
    criteria.shares.third_replica = true;
    criteria.attract(Line::Shape, anchor, column);
    criteria.attract(Line::ShapeNext, other, column);
    purpose
}

/// A node on the writer's host, and one in its rack.
#[inline]
fn neighbors<'a>(
    criteria: &PickCriteria<'a>,
    writer: Writer,
) -> (Option<&'a NodeRecord>, Option<&'a NodeRecord>) {
    let cluster = criteria.cluster;
    let Client { host, rack } = match writer {
        Writer::Node(node) => Client { host: Some(node), rack: Some(node) },
        Writer::Client(client) => client,
    };
    let record = |node: NodeId| cluster.record(node);
    (host.filter(|_| cluster.knows(Level::Host)).map(record), rack.map(record))
}

#[inline]
fn near_writer(criteria: &mut PickCriteria<'_>, request: &Request) -> Purpose {
    let (columns, hints) = (&criteria.cluster.columns, request.hints);
    let (host, Some(rack)) = neighbors(criteria, request.writer) else { return Purpose::Anywhere };
    if hints.no_local_rack {
        return Purpose::Anywhere;
    }
    let column = columns.column(Level::Rack);
    match host.filter(|_| !hints.no_local_write && !hints.no_local_preference) {
        Some(host) => {
            criteria.attract(Line::Shape, host, columns.last_tier);
            criteria.attract(Line::ShapeNext, rack, column);
        }
        None => criteria.attract(Line::Shape, rack, column),
    }
    Purpose::NearWriter
}

fn avoid_writer(criteria: &mut PickCriteria<'_>, request: &Request) {
    let cluster = criteria.cluster;
    let (host, rack) = neighbors(criteria, request.writer);
    if let Some(rack) = rack.filter(|_| request.hints.no_local_rack) {
        criteria.repel(Line::AvoidedRack, rack, cluster.columns.column(Level::Rack));
    }
    if request.hints.no_local_write {
        if let Some(host) = host {
            criteria.repel(Line::AvoidedHost, host, cluster.columns.column(Level::Host));
        }
        if let Writer::Node(node) = request.writer {
            criteria.repel(Line::AvoidedNode, cluster.record(node), Column::NODE);
        }
    }
}
