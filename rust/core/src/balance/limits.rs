//! Which domains are closed to a pick.
//!
//! Most picks want the domain that holds fewest replicas, and their limit is a formula:
//! [`Siblings::is_closed`]. A rack-aware block's third replica is the exception, and has a table.

use super::ALLOWANCE;
use super::third_replica::ThirdReplica;
use crate::safety::DomainCounts;
use crate::topology::{COLUMNS, Column, Level, NodeRecord, NodeSet, Topology};
use crate::{Balance, StorageType, TypeSet};

/// The limits that apply to one pick. By default there are none.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ShareCheck {
    /// A bit for each tier of the tree that the pick spreads over, by its column.
    tiers: u16,
    /// The pick wants an unused upgrade domain, and there are some to spare.
    pub upgrade_domains: bool,
    /// The pick wants the rack of an earlier replica.
    pub third_replica: bool,
    pub draw: f32,
}

impl ShareCheck {
    /// The pick spreads over this tier. `Column::NODE` is the narrowest.
    #[inline]
    pub fn spread_over(&mut self, tier: Column) {
        self.tiers |= 1 << tier.index();
    }

    /// The pick spreads over every tier down to this one, and over nodes.
    #[inline]
    pub fn spread_down_to(&mut self, tier: Column) {
        self.tiers = (2 << tier.index()) - 1;
    }

    #[inline]
    pub fn applies(&self) -> bool {
        self.tiers != 0 || self.upgrade_domains || self.third_replica
    }

    /// Each tier, widest first, with the one before it.
    #[inline]
    fn tiers(&self) -> impl Iterator<Item = (Option<Column>, Column)> {
        let (mut rest, mut parent) = (self.tiers.rotate_right(1), None);
        std::iter::from_fn(move || {
            let column =
                (rest != 0).then(|| Column::at((rest.trailing_zeros() as usize + 1) % 16))?;
            rest &= rest - 1;
            Some((parent.replace(column), column))
        })
    }
}

/// The weights of one storage type, as the limits need them.
#[derive(Debug)]
pub(crate) struct ShareLimits {
    /// Each domain's part of the whole weight.
    shares: Vec<f32>,
    /// The columns whose domains differ in weight by enough for one to close.
    uneven: [bool; COLUMNS],
    third_replica: ThirdReplica,
}

/// The types for which shares have to be watched. On an even tree every node is placed like every
/// other, so none gets more.
pub(crate) fn uneven_types(topology: &Topology) -> TypeSet {
    let is_uneven = |&storage: &StorageType| {
        topology.settings.balance != Balance::Uniform
            && (topology.crossed
                || uneven_columns(topology, &shares(topology, storage)).contains(&true))
    };
    topology.types.iter().filter(is_uneven).fold(TypeSet::NONE, |all, storage| all | storage.into())
}

fn shares(topology: &Topology, storage: StorageType) -> Vec<f32> {
    let (sampler, mut weights) = (topology.sampler(storage), vec![0; topology.spans.len()]);
    for (node, weight) in sampler.weights() {
        let domains = &topology.record(node).domains[..topology.columns.width];
        domains.iter().for_each(|domain| weights[domain.index()] += weight);
    }
    let total = sampler.weight(&topology.everywhere()).max(1) as f32;
    weights.into_iter().map(|weight| weight as f32 / total).collect()
}

fn uneven_columns(topology: &Topology, shares: &[f32]) -> [bool; COLUMNS] {
    std::array::from_fn(|column| {
        let records = topology.records.iter().take_while(|_| column < topology.columns.width);
        let each = records.map(|record| shares[record.domains[column].index()]);
        let (least, most) = each.fold((1.0, 0.0), |(least, most), s| (s.min(least), s.max(most)));
        most > ALLOWANCE * least
    })
}

impl ShareLimits {
    #[cold]
    pub fn new(topology: &Topology, storage: StorageType, zones_count: bool) -> Self {
        let shares = shares(topology, storage);
        let third_replica = ThirdReplica::new(topology, &shares, zones_count);
        Self { uneven: uneven_columns(topology, &shares), third_replica, shares }
    }

    /// Whether one of the node's domains is closed to the pick.
    #[inline]
    pub fn closes(
        &self,
        topology: &Topology,
        counts: &DomainCounts,
        check: &ShareCheck,
        record: &NodeRecord,
    ) -> bool {
        let closed_in = |parent, column: Column| {
            self.siblings(counts, parent, column, record).is_some_and(|siblings| {
                siblings.is_closed(record, siblings.part_for(record), check.draw)
            })
        };
        check.tiers().any(|(parent, column)| closed_in(parent, column))
            || (check.upgrade_domains
                && closed_in(None, topology.columns.column(Level::UpgradeDomain)))
            || (check.third_replica
                && self.third_replica.closed(check.draw).is_some_and(|s| s.contains(record.node())))
    }

    /// Takes the closed domains out of the best nodes, but never all of the nodes.
    ///
    /// Returns false where Safe has left only closed parts of the tree. The excess should then be
    /// shared by weight, since the shape would send it all to the smallest of them.
    pub fn narrow(
        &self,
        topology: &Topology,
        counts: &DomainCounts,
        check: &ShareCheck,
        best: &mut NodeSet,
        [closed, all_closed]: &mut [NodeSet; 2],
    ) -> bool {
        if check.upgrade_domains {
            let column = topology.columns.column(Level::UpgradeDomain);
            closed.clear(topology.len());
            if let Some(siblings) = self.siblings(counts, None, column, &topology.records[0]) {
                siblings.add_closed(topology, check.draw, closed);
            }
            best.prefer_outside(closed);
        }
        if check.third_replica {
            return self
                .third_replica
                .closed(check.draw)
                .is_none_or(|set| best.prefer_outside(set));
        }
        let mut some_open = true;
        all_closed.clear(topology.len());
        for (parent, column) in check.tiers().filter(|(_, column)| self.uneven[column.index()]) {
            closed.clear(topology.len());
            let held = counts.held();
            for (index, record) in held.iter().enumerate() {
                if !held[..index].iter().any(|earlier| share_parent(parent, earlier, record))
                    && let Some(siblings) = self.siblings(counts, parent, column, record)
                {
                    siblings.add_closed(topology, check.draw, closed);
                }
            }
            // Where Safe forces a closed zone, the racks inside it still keep to their limits.
            if best.has_outside(closed) {
                all_closed.add_all(closed);
            } else {
                some_open = false;
            }
        }
        best.prefer_outside(all_closed) && some_open
    }

    /// The domains of one column within a node's parent domain, if any of them can be closed.
    #[inline]
    fn siblings<'a>(
        &'a self,
        counts: &'a DomainCounts,
        parent: Option<Column>,
        column: Column,
        member: &'a NodeRecord,
    ) -> Option<Siblings<'a>> {
        if !self.uneven[column.index()] {
            return None;
        }
        let (held, share) = match parent {
            None => (counts.held().len() as u32, 1.0),
            Some(parent) => (counts.beside(member, parent), self.share(member, parent)),
        };
        let siblings = Siblings { limits: self, counts, parent, column, member, held, share };
        (held > 0 && share > 0.0).then_some(siblings)
    }

    #[inline]
    fn share(&self, record: &NodeRecord, column: Column) -> f32 {
        self.shares.get(record.domain(column).index()).copied().unwrap_or(0.0)
    }
}

#[inline]
fn share_parent(parent: Option<Column>, a: &NodeRecord, b: &NodeRecord) -> bool {
    parent.is_none_or(|parent| a.domain(parent) == b.domain(parent))
}

/// The domains of one column within one parent, such as the racks of a zone.
struct Siblings<'a> {
    limits: &'a ShareLimits,
    counts: &'a DomainCounts,
    /// The parent's column, or `None` for the whole cluster.
    parent: Option<Column>,
    column: Column,
    /// Any node in the parent.
    member: &'a NodeRecord,
    /// The parent's replicas, and its part of the whole weight.
    held: u32,
    share: f32,
}

impl Siblings<'_> {
    #[inline]
    fn holders(&self) -> impl Iterator<Item = &NodeRecord> {
        self.counts.held().iter().filter(|held| share_parent(self.parent, held, self.member))
    }

    /// The part of the parent's weight in domains that hold no more replicas than `most`.
    #[inline]
    fn part_holding(&self, most: u32) -> f32 {
        let fuller = self.holders().map(|held| match self.counts.beside(held, self.column) {
            count if count > most => self.limits.share(held, self.column) / count as f32,
            _ => 0.0,
        });
        1.0 - fuller.sum::<f32>() / self.share
    }

    /// The part of the parent's weight that competes with this node's domain.
    #[inline]
    fn part_for(&self, record: &NodeRecord) -> f32 {
        self.part_holding(self.counts.beside(record, self.column))
    }

    /// With `n` replicas in the parent, a domain of weight `w` should hold `n * w` on average, and
    /// after this pick `(n + 1) * w`. That fixes the chance with which it may take one more, given
    /// how many it has. While open, it is picked with a chance of `w / competing`. So it may be
    /// open to the draws below the ratio of the two chances.
    #[inline]
    fn is_closed(&self, record: &NodeRecord, competing: f32, draw: f32) -> bool {
        let weight = self.limits.share(record, self.column) / self.share;
        let has = self.counts.beside(record, self.column) as f32;
        let due = |replicas: u32| ALLOWANCE * weight * replicas as f32;
        let (before, after) = (due(self.held).max(has), due(self.held + 1));
        after < has + 1.0
            && draw * weight * (has + 1.0 - before) >= (after - before) * competing.max(weight)
    }

    fn add_closed(&self, topology: &Topology, draw: f32, closed: &mut NodeSet) {
        let mut close_if = |record: &NodeRecord, competing| {
            if self.is_closed(record, competing, draw) {
                topology.set_domain(closed, record.domain(self.column), self.column, true);
            }
        };
        self.holders().for_each(|held| close_if(held, self.part_for(held)));
        let competing = self.part_holding(0);
        // Below this draw the formula closes no empty domain, whatever its weight.
        if draw >= ALLOWANCE * competing {
            let span = match self.parent {
                None => topology.everywhere(),
                Some(parent) => topology.span(self.member, parent).clone(),
            };
            let empty = topology.domains_in(span, self.column);
            let empty = empty.filter(|record| self.counts.beside(record, self.column) == 0);
            empty.for_each(|record| close_if(record, competing));
        }
    }
}
