//! The order in which the data flows through the targets.

use super::plan::Plan;
use super::request::{Shape, Writer};
use crate::topology::Column;
use crate::{Cluster, Level, NodeId, NodeRecord, StorageType};

/// One stop of a pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// A node that was picked, and the type that it is to use.
    New(NodeId, StorageType),
    /// The replica at this index of [`Given::chosen`](crate::Given::chosen).
    Chosen(u32),
}

/// Nearest to the writer first, then each nearest to the one before. Ties keep their order.
pub(super) fn order(cluster: &Cluster, plan: &Plan, stops: &mut Vec<Target>) {
    let held = plan.counts.held();
    stops.clear();
    if plan.request.with_chosen {
        stops.extend((0..plan.chosen).map(Target::Chosen));
    }
    let picked = plan.picks.iter().map(|pick| pick.candidate);
    stops.extend(picked.map(|candidate| Target::New(candidate.node, candidate.storage)));
    if stops.len() < 2 {
        return;
    }

    let record = |stop: Target| match stop {
        Target::New(node, _) => cluster.record(node),
        Target::Chosen(index) => &held[index as usize],
    };
    if plan.request.shape == Shape::ErasureCoded && plan.chosen == 0 {
        if plan.picker.limited_shares {
            farthest_first(cluster, stops, record);
        }
        return order_group(stops);
    }
    let below_top = &cluster.columns.tiers()[1..];
    let mut last = match plan.request.writer {
        Writer::Node(node) => cluster.record(node),
        Writer::Client(_) => &held[0],
    };
    for next in 0..stops.len() - 1 {
        // Most replicas are alone in the widest tier, and then all the rest are equally far.
        if plan.counts.beside(last, Column::TOP) > u32::from(next > 0) {
            let (mut nearest, mut most) = (next, 0);
            for (index, &stop) in stops.iter().enumerate().skip(next) {
                let shares = |column: Column| record(stop).domain(column) == last.domain(column);
                if shares(Column::TOP) {
                    let tiers = below_top.iter().take_while(|&&tier| shares(tier)).count();
                    let nearness = 1 + tiers + usize::from(shares(Column::NODE));
                    if nearness > most {
                        (nearest, most) = (index, nearness);
                    }
                }
            }
            (next..nearest).rev().for_each(|index| stops.swap(index, index + 1));
        }
        last = record(stops[next]);
    }
}

/// The picks of a group come in this order by themselves, unless a share limit overruled the shape.
#[cold]
fn farthest_first<'c>(
    cluster: &Cluster,
    picks: &mut [Target],
    record: impl Fn(Target) -> &'c NodeRecord,
) {
    let columns = &cluster.columns;
    for next in 1..picks.len() {
        let nearness = |&index: &usize| {
            let beside = |column: Column| {
                let domain = record(picks[index]).domain(column);
                picks[..next].iter().filter(|&&pick| record(pick).domain(column) == domain).count()
            };
            (
                beside(columns.column(Level::Host)),
                columns.tiers().iter().map(|&t| beside(t)).sum::<usize>(),
            )
        };
        let farthest = (next..picks.len()).min_by_key(nearness).unwrap_or(next);
        picks[next..=farthest].rotate_right(1);
    }
}

/// A new group has no pipeline: the client writes to every piece itplan. But a small file uses
/// only the first data pieces and the parity pieces, which come last. Those get the first picks,
/// as these lie farthest apart.
fn order_group(picks: &mut [Target]) {
    // The policy is not told the scheme. This is right for RS-6-3, RS-10-4, RS-3-2 and XOR-2-1.
    let parity = picks.len().div_ceil(4);
    picks[1..].rotate_left(parity);
}
