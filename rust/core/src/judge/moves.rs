//! Whether the Balancer or the Mover may move a replica.

use super::{Judge, describe};
use crate::cluster::Column;
use crate::{Cluster, Level, Shape, Site};

impl Judge {
    /// Whether the move leaves the block as well spread. The holders may list the source and the
    /// target, or not.
    #[inline]
    pub fn is_movable<'s>(
        &mut self,
        cluster: &Cluster,
        shape: Shape,
        holders: impl IntoIterator<Item = &'s Site, IntoIter: Clone>,
        source: &'s Site,
        target: &Site,
    ) -> bool {
        let others = holders.into_iter().filter(|site| site.node() != target.node());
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
        source: &Site,
        target: &Site,
        arrived: bool,
    ) -> Option<Column> {
        let (layout, tally, extra) = (&cluster.layout, &self.tally, u32::from(arrived));
        (1..layout.width).map(Column::at).find(|&column| {
            let (from, to) = (tally.beside(source, column), tally.beside(target, column) - extra);
            if to < from || source.domain(column) == target.domain(column) {
                return false;
            }
            let named = layout.levels.contains(&column) || column == layout.location;
            let third_rack = tally.distinct(Column::NODE) - extra == 3
                && tally.distinct(column) == 3
                && column <= layout.column(Level::Rack)
                && !(column == layout.location && layout.location_may_be_host);
            match shape {
                Shape::RackAware => named,
                // Or the Mover could never reach an archive that spans two racks.
                Shape::HostAware => !third_rack,
                Shape::ErasureCoded => true,
            }
        })
    }
}
