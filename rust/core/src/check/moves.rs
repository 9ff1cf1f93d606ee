//! Whether the Balancer or the Mover may move a replica.
//!
//! Both ask the replicated policy about erasure-coded groups too, and do not say which kind of block
//! they mean. So one rule serves both kinds: a move may not take a replica to a domain that would
//! then hold more of the block than the source's domain does now.
//!
//! The Mover has one more need. It must reach its storage type however few hosts or racks have it,
//! so it may crowd a domain where every other node of that type would do as much harm. Take a block
//! on three DISK hosts, and an archive of hosts A and B. The first replica may go to either, the
//! second only to the other, and the third to either. Were there a host C, only there.

use super::{Checker, describe};
use crate::cluster::Column;
use crate::{Cluster, Level, NodeRecord, Shape, StorageType};

/// How much more crowded a move leaves the block, with the level that matters most first.
type Harm = [u32; 6];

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

    /// The same for the Mover, which also gets the least harmful of the moves to its storage type.
    /// The cluster's nodes must offer just the types on which they have room.
    pub fn is_movable_to_other_type<'s>(
        &mut self,
        cluster: &Cluster,
        shape: Shape,
        holders: impl IntoIterator<Item = &'s NodeRecord, IntoIter: Clone>,
        source: &'s NodeRecord,
        target: &NodeRecord,
    ) -> bool {
        if self.is_movable(cluster, shape, holders, source, target) {
            return true;
        }
        // The Mover does not say which type it wants, but it would have stayed on the source's
        // node if that had room on it.
        let wanted = target.types.iter().filter(|&storage| !source.types.contains(storage));
        let mut reachable = wanted.filter(|&storage| {
            let harm = |node| self.harm(cluster, shape, storage, source, node);
            let (done, nodes) = (harm(target), cluster.eligible(storage.into()).records(cluster));
            let mut free =
                nodes.filter(|node| node.serves(storage.into()) && !self.counts.holds(node));
            free.all(|node| harm(node) >= done)
        });
        let storage = reachable.next();
        if let Some(storage) = storage {
            log::debug!("That move is allowed after all, as no {storage} node would do less harm.");
        }
        storage.is_some()
    }

    /// The column that forbids a move. The counts hold the block with the source, and with the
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
        (1..cluster.columns.width).map(Column::at).find(|&column| {
            self.crowding(column, source, target, arrived) > 0 && watches(cluster, shape, column)
        })
    }

    /// How many more replicas the target's domain would hold than the source's domain does now.
    #[inline]
    fn crowding(
        &self,
        column: Column,
        source: &NodeRecord,
        target: &NodeRecord,
        arrived: bool,
    ) -> u32 {
        if source.domain(column) == target.domain(column) {
            return 0;
        }
        let after = self.counts.beside(target, column) + u32::from(!arrived);
        after.saturating_sub(self.counts.beside(source, column))
    }

    /// Ranks the levels as a fresh erasure-coded write does: no host takes more than a third of the
    /// block while another could, and then zones, racks and hosts stay even. For a block of up to
    /// five replicas that puts hosts first, as a fresh write of replicas does.
    fn harm(
        &self,
        cluster: &Cluster,
        shape: Shape,
        storage: StorageType,
        source: &NodeRecord,
        target: &NodeRecord,
    ) -> Harm {
        let columns = &cluster.columns;
        let crowding = |column| self.crowding(column, source, target, false);
        let at = |level| crowding(columns.column(level));
        let third = (self.counts.distinct(Column::NODE) / 3).max(1);
        let on_host = self.counts.beside(target, columns.column(Level::Host)) + 1;
        let unnamed = columns
            .tiers()
            .iter()
            .filter(|&&tier| !columns.levels.contains(&tier) && watches(cluster, shape, tier));
        [
            at(Level::Host).min(on_host.saturating_sub(third)),
            if cluster.eligible(storage.into()).zones_count { at(Level::Zone) } else { 0 },
            at(Level::Rack),
            at(Level::Host),
            at(Level::UpgradeDomain),
            unnamed.map(|&tier| crowding(tier)).sum(),
        ]
    }
}

/// Whether a policy keeps replicas apart in a column. The rack-aware one ignores the parts of a
/// location that no level names.
#[inline]
fn watches(cluster: &Cluster, shape: Shape, column: Column) -> bool {
    let columns = &cluster.columns;
    shape != Shape::RackAware || columns.levels.contains(&column) || column == columns.location
}
