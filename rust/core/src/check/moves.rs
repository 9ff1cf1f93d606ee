//! Whether the Balancer or the Mover may move a replica.

use super::{Checker, describe};
use crate::cluster::Column;
use crate::{Cluster, Level, NodeRecord, Shape};

impl Checker {
    /// Whether the move leaves the block as well spread. The holders may list the source and the
    /// target, or not.
    #[inline]
    pub fn is_movable<'s>(
        &mut self,
        cluster: &Cluster,
        shape: Shape,
        holders: impl IntoIterator<Item = &'s NodeRecord, IntoIter: Clone>,
        source: &'s NodeRecord,
        target: &NodeRecord,
    ) -> bool {
        let others = holders.into_iter().filter(|record| record.node() != target.node());
        self.count(cluster, others.clone().chain([source]));
        let objection = self.objection(cluster, shape, source, target, false);
        if log::log_enabled!(log::Level::Debug) {
            let answer = objection.map_or("allowed".into(), |column| {
                let name = cluster.domain_name(target.domain(column)).unwrap_or("its domain");
                format!("refused, as {name:?} holds as many as the source's domain does")
            });
            log::debug!(
                "Move of {} to {}, for a block on {}: {answer}.",
                cluster.describe(source),
                cluster.describe(target),
                describe(cluster, others)
            );
        }
        objection.is_none()
    }

    /// The column that forbids a move. The tally holds the block, with the source, and with the
    /// target too if the copy has `arrived`.
    #[inline]
    pub(super) fn objection(
        &self,
        cluster: &Cluster,
        shape: Shape,
        source: &NodeRecord,
        target: &NodeRecord,
        arrived: bool,
    ) -> Option<Column> {
        let (columns, counts, extra) = (&cluster.columns, &self.counts, u32::from(arrived));
        (1..columns.width).map(Column::at).find(|&column| {
            let (from, to) = (counts.beside(source, column), counts.beside(target, column) - extra);
            if to < from || source.domain(column) == target.domain(column) {
                return false;
            }
            let named = columns.levels.contains(&column) || column == columns.location;
            let third_rack = counts.distinct(Column::NODE) - extra == 3
                && counts.distinct(column) == 3
                && column <= columns.column(Level::Rack)
                && !(column == columns.location && columns.location_may_be_host);
            match shape {
                Shape::RackAware => named,
                // Or the Mover could never reach an archive that spans two racks.
                Shape::HostAware => !third_rack,
                Shape::ErasureCoded => true,
            }
        })
    }
}
