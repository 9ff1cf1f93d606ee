//! The order in which the data flows through the targets.

use super::{Placer, Shape, Writer};
use crate::cluster::Column;
use crate::{Cluster, NodeId, StorageType};

/// One stop of a pipeline.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Target {
    /// A node that was picked, and the type that it is to use.
    New(NodeId, StorageType),
    /// The replica at this index of [`Given::chosen`](super::Given::chosen).
    Chosen(u32),
}

impl Placer {
    /// Nearest to the writer first, then each nearest to the one before. Ties keep their order.
    pub(super) fn order_pipeline(&mut self, cluster: &Cluster) {
        let (held, stops) = (self.counts.held(), &mut self.pipeline);
        stops.clear();
        if self.request.with_chosen {
            stops.extend((0..self.chosen).map(Target::Chosen));
        }
        let picked = self.picks.iter().map(|pick| pick.candidate);
        stops.extend(picked.map(|candidate| Target::New(candidate.node, candidate.storage)));
        if stops.len() < 2 {
            return;
        }
        if self.request.shape == Shape::ErasureCoded && self.chosen == 0 {
            return order_group(stops);
        }

        let record = |stop: Target| match stop {
            Target::New(node, _) => cluster.record(node),
            Target::Chosen(index) => &held[index as usize],
        };
        let below_top = &cluster.columns.tiers()[1..];
        let mut last = match self.request.writer {
            Writer::Node(node) => cluster.record(node),
            Writer::Client(_) => &held[0],
        };
        for next in 0..stops.len() - 1 {
            // Most replicas are alone in the widest tier, and then all the rest are equally far.
            if self.counts.beside(last, Column::TOP) > u32::from(next > 0) {
                let (mut nearest, mut most) = (next, 0);
                for (index, &stop) in stops.iter().enumerate().skip(next) {
                    let shares =
                        |column: Column| record(stop).domain(column) == last.domain(column);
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

        // To repair a misplaced group, the NameNode copies a piece to the first target only.
        if self.request.shape == Shape::ErasureCoded && !self.request.with_chosen {
            let (location, chosen) = (cluster.columns.location, &held[..self.chosen as usize]);
            let is_new =
                |stop| chosen.iter().all(|c| c.domain(location) != record(stop).domain(location));
            if let Some(index) = stops.iter().copied().position(is_new) {
                stops[..=index].rotate_right(1);
            }
        }
    }
}

/// A new group has no pipeline: the client writes to every piece itself. But a small file uses
/// only the first data pieces and the parity pieces, which come last. Those get the first picks,
/// as these lie farthest apart.
fn order_group(picks: &mut [Target]) {
    // The policy is not told the scheme. This is right for RS-6-3, RS-10-4, RS-3-2 and XOR-2-1.
    let parity = picks.len().div_ceil(4);
    picks[1..].rotate_left(parity);
}
