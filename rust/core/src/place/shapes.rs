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

use super::rank::{Aim, Limit, bit};
use super::{Request, Shape, Writer};
use crate::cluster::Column;
use crate::{Client, Level, NodeId, Site};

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
pub(super) fn shape(aim: &mut Aim<'_>, request: &Request, outline: Outline, chosen: u32) -> Role {
    let layout = &aim.scene.cluster.layout;
    if request.hints.no_local_write | request.hints.no_local_rack {
        avoid_writer(aim, request);
    }
    aim.limit(Limit::unused(layout.column(Level::Host), bit::USED_HOST));
    let role = if request.shape == Shape::RackAware {
        two_racks(aim, request, outline, chosen)
    } else {
        if layout.location_may_be_host {
            aim.limit(Limit::unused(layout.location, bit::CROWDED));
        }
        aim.spread();
        Role::Farthest
    };
    if outline.len == 0 { near_writer(aim, request) } else { role }
}

#[inline(always)]
fn two_racks(aim: &mut Aim<'_>, request: &Request, outline: Outline, chosen: u32) -> Role {
    let (cluster, pool, tally) = (aim.scene.cluster, aim.scene.pool, aim.tally);
    let column = cluster.layout.column(Level::Rack);
    if tally.held().len() >= 2 {
        let others = chosen.saturating_add(request.count) - 1;
        let cap = others / pool.count(column).max(1) + 2;
        aim.limit(Limit { column, bit: bit::CROWDED, worst: 1, cap });
    }
    if !(1..=2).contains(&outline.len) {
        return Role::Anywhere;
    }
    let leader = |index: u32| &tally.held()[outline.leaders[index as usize] as usize];
    let (first, last) = (leader(0), leader(outline.len - 1));
    if first.domain(column) == last.domain(column) {
        aim.repel(first, column, bit::SHAPE);
        // Leaving the zone now lets the third replica stay in this one's rack.
        if pool.zones_count {
            aim.repel(first, cluster.layout.column(Level::Zone), bit::SHAPE_NEXT);
        }
        return Role::OtherRack;
    }
    let (anchor, role) = match request.writer {
        _ if chosen == 0 => (last, Role::SecondsRack),
        Writer::Node(writer) => (cluster.site(writer), Role::SourcesRack),
        Writer::Client(_) => (first, Role::SourcesRack),
    };
    let other = if anchor.domain(column) == first.domain(column) { last } else { first };
    aim.attract(anchor, column, bit::SHAPE);
    aim.attract(other, column, bit::SHAPE_NEXT);
    role
}

/// A node on the writer's host, and one in its rack.
#[inline]
fn neighbors<'a>(aim: &Aim<'a>, writer: Writer) -> (Option<&'a Site>, Option<&'a Site>) {
    let cluster = aim.scene.cluster;
    let Client { host, rack } = match writer {
        Writer::Node(node) => Client { host: Some(node), rack: Some(node) },
        Writer::Client(client) => client,
    };
    let site = |node: NodeId| cluster.site(node);
    (host.filter(|_| cluster.knows(Level::Host)).map(site), rack.map(site))
}

#[inline]
fn near_writer(aim: &mut Aim<'_>, request: &Request) -> Role {
    let (layout, hints) = (&aim.scene.cluster.layout, request.hints);
    let (host, Some(rack)) = neighbors(aim, request.writer) else { return Role::Anywhere };
    if hints.no_local_rack {
        return Role::Anywhere;
    }
    let column = layout.column(Level::Rack);
    match host.filter(|_| !hints.no_local_write && !hints.no_local_preference) {
        Some(host) => {
            aim.attract(host, layout.last_tier, bit::SHAPE);
            aim.attract(rack, column, bit::SHAPE_NEXT);
        }
        None => aim.attract(rack, column, bit::SHAPE),
    }
    Role::NearWriter
}

fn avoid_writer(aim: &mut Aim<'_>, request: &Request) {
    let cluster = aim.scene.cluster;
    let (host, rack) = neighbors(aim, request.writer);
    if let Some(rack) = rack.filter(|_| request.hints.no_local_rack) {
        aim.repel(rack, cluster.layout.column(Level::Rack), bit::AVOIDED_RACK);
    }
    if request.hints.no_local_write {
        if let Some(host) = host {
            aim.repel(host, cluster.layout.column(Level::Host), bit::AVOIDED_HOST);
        }
        if let Writer::Node(node) = request.writer {
            aim.repel(cluster.site(node), Column::NODE, bit::AVOIDED_NODE);
        }
    }
}
