//! Finds the nodes of the lowest rank and draws one by weight, without ranking them all.
//!
//! No node ranks below the criteria's floor, so a random node that reaches the floor is a fair draw
//! among the best. That settles nearly every pick. Failing that, the picker starts from the set of
//! all usable nodes and narrows it by each line of the rule in turn, 64 nodes at a time.

use rand::rngs::SmallRng;

use super::criteria::PickCriteria;
use super::probes::ProbeCache;
use super::rule::{Line, RULE, Rank, Test};
use crate::topology::{Column, NodeSet};
use crate::{NodeId, NodeRecord, StorageType, TypeSet};

/// Draws before narrowing. One node in three at the floor is then found 96 times in 100.
const DRAWS: usize = 8;

/// A node that a pick could take.
#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate {
    pub rank: Rank,
    pub node: NodeId,
    pub storage: StorageType,
}

/// Room for narrowing. Reused from pick to pick.
#[derive(Debug, Default)]
pub(super) struct Picker {
    /// The best nodes, as of the last narrowing.
    pub best: NodeSet,
    /// The share limits had a say in some narrowing since this was last cleared.
    pub limited_shares: bool,
    /// The widest set of candidates in the last narrowing that held only suspects; or none.
    pub suspected: NodeSet,
    scratch: [NodeSet; 2],
}

impl Picker {
    /// One of the best nodes, if they rank below `ceiling`.
    #[inline(always)]
    pub fn pick(
        &mut self,
        criteria: &PickCriteria<'_>,
        ceiling: Rank,
        cache: &ProbeCache,
        rng: &mut SmallRng,
    ) -> Option<Candidate> {
        let mut offered = criteria.cluster.types;
        let (best_type, _) = criteria.by_type(offered)?;
        if criteria.floor | best_type >= ceiling {
            return None;
        }
        while let Some((by_type, storage)) = criteria.by_type(offered) {
            let (sampler, floor) = (criteria.cluster.sampler(storage), criteria.floor | by_type);
            if Line::TypeOrder.above(by_type) > Line::TypeOrder.above(best_type) {
                break;
            }
            let interval = sampler.interval(&criteria.span);
            for _ in 0..if interval.is_empty() { 0 } else { DRAWS } {
                let node = sampler.draw(&interval, rng);
                if criteria.rank(node, cache).is_some_and(|(rank, _)| rank == floor)
                    && !criteria.may_be_overused(node, storage)
                    && !criteria.is_over_share(node, storage)
                {
                    return Some(Candidate { rank: floor, node, storage });
                }
            }
            if sampler.has_any(&criteria.span) {
                break;
            }
            offered = offered.without(storage.into());
        }
        let storage = self.narrow(criteria, cache, None, rng)?;
        self.draws(criteria, storage, cache, rng).next().filter(|drawn| drawn.rank < ceiling)
    }

    /// Draws among the nodes that the last narrowing left.
    pub fn draws(
        &self,
        criteria: &PickCriteria<'_>,
        storage: StorageType,
        cache: &ProbeCache,
        rng: &mut SmallRng,
    ) -> impl Iterator<Item = Candidate> {
        let nodes = criteria.cluster.sampler(storage).draws_from(&self.best, rng);
        nodes.map_while(|node| candidate(criteria, node, cache))
    }

    /// Finds all the best nodes, and the type that they would get. `None` if no node is usable.
    /// Given `suspects`, it also fills in [`suspected`](Self::suspected).
    #[inline(never)]
    pub fn narrow(
        &mut self,
        criteria: &PickCriteria<'_>,
        cache: &ProbeCache,
        mut suspects: Option<&NodeSet>,
        rng: &mut SmallRng,
    ) -> Option<StorageType> {
        let PickCriteria { cluster, counts, wanted, .. } = *criteria;
        let mut types = wanted.permitted() & cluster.types;
        cache.find_usable(cluster, counts, types, &mut self.best, &mut self.scratch[0]);
        self.best.next(0)?;
        let mut shape_counts = true;
        self.suspected.clear(0);
        for entry in RULE {
            if suspects.take_if(|suspects| !self.best.has_outside(suspects)).is_some() {
                self.suspected.copy_from(&self.best);
            }
            match entry.test {
                Test::Has(trouble) => {
                    cache.nodes_with(trouble).map(|nodes| self.best.prefer_outside(nodes));
                }
                Test::Limit => {
                    if let Some(limit) = criteria.limits.iter().find(|l| l.line == entry.line) {
                        let excess = |held: &_| limit.excess(counts.beside(held, limit.column));
                        self.prefer_least(criteria, |held, allowed| {
                            Some((excess(held), limit.column)).filter(|&(over, _)| over > allowed)
                        });
                    }
                }
                Test::Affinity if shape_counts => self.prefer_domain(criteria, entry.line),
                Test::Fallback => {
                    types = self.prefer_types(
                        criteria,
                        cache,
                        types,
                        Line::TypeOrder.penalty(u32::MAX),
                    );
                }
                Test::Usage => {
                    let storage = self.first_offered(criteria, types)?;
                    if let Some(usage) = criteria.usage(storage) {
                        let (sampler, overused) = (cluster.sampler(storage), &mut self.scratch[0]);
                        usage.find_overused(&self.best, sampler, rng, overused);
                        self.best.prefer_outside(overused);
                    }
                }
                Test::Share if criteria.shares.applies() => {
                    let limits = cluster.share_limits(self.first_offered(criteria, types)?);
                    let Self { best, scratch, .. } = self;
                    shape_counts = limits.narrow(cluster, counts, &criteria.shares, best, scratch);
                    self.limited_shares = true;
                }
                // A node is as near as the narrowest domain that it shares with a replica makes it.
                Test::Nearness if shape_counts => self.prefer_least(criteria, |held, allowed| {
                    let mut nearness = 0;
                    criteria.tiers.iter().find_map(|&tier| {
                        nearness += counts.beside(held, tier);
                        (nearness > allowed).then_some((nearness, tier))
                    })
                }),
                Test::TypeOrder => {
                    types = self.prefer_types(criteria, cache, types, 0);
                }
                Test::Unasked | Test::Affinity | Test::Share | Test::Nearness => {}
            }
        }
        types.first()
    }

    /// The first of these types that one of the best nodes offers.
    fn first_offered(&self, criteria: &PickCriteria<'_>, types: TypeSet) -> Option<StorageType> {
        types.iter().find(|&storage| self.best.meets(&criteria.cluster.sampler(storage).nodes))
    }

    /// Keeps the nodes with the least penalty, where a penalty comes from sharing a domain with a
    /// replica. `above` gives a replica's widest domain whose penalty exceeds the one allowed.
    #[inline]
    fn prefer_least(
        &mut self,
        criteria: &PickCriteria<'_>,
        above: impl Fn(&NodeRecord, u32) -> Option<(u32, Column)>,
    ) {
        let (worse, mut allowed) = (&mut self.scratch[0], 0);
        loop {
            let over = criteria.counts.held().iter().filter_map(|h| Some((h, above(h, allowed)?)));
            let Some(next) = over.clone().map(|(_, (penalty, _))| penalty).min() else { return };
            worse.clear(criteria.cluster.len());
            for (held, (_, column)) in over {
                criteria.cluster.set_domain(worse, held.domain(column), column, true);
            }
            if self.best.prefer_outside(worse) {
                return;
            }
            allowed = next;
        }
    }

    fn prefer_domain(&mut self, criteria: &PickCriteria<'_>, line: Line) {
        if let Some(affinity) = criteria.affinities.iter().find(|affinity| affinity.line == line) {
            let inside = &mut self.scratch[0];
            inside.clear(criteria.cluster.len());
            criteria.cluster.set_domain(inside, affinity.domain, affinity.column, true);
            if affinity.attracts {
                self.best.prefer_inside(inside);
            } else {
                self.best.prefer_outside(inside);
            }
        }
    }

    /// Keeps the nodes with room on the best of these types, and returns the best. Types that
    /// differ only in the bits of `ignored` are equal.
    fn prefer_types(
        &mut self,
        criteria: &PickCriteria<'_>,
        cache: &ProbeCache,
        mut types: TypeSet,
        ignored: Rank,
    ) -> TypeSet {
        let rank = |types: TypeSet| criteria.by_type(types).map(|(rank, _)| rank & !ignored);
        loop {
            let equals = types.iter().filter(|&storage| rank(storage.into()) == rank(types));
            let equals = equals.fold(TypeSet::NONE, |all, storage| all | storage.into());
            if equals == types {
                return types;
            }
            let [usable, scratch] = &mut self.scratch;
            cache.find_usable(criteria.cluster, criteria.counts, equals, usable, scratch);
            if self.best.prefer_inside(usable) {
                return equals;
            }
            types = types.without(equals);
        }
    }
}

/// A node with its whole rank.
#[inline(never)]
fn candidate(criteria: &PickCriteria<'_>, node: NodeId, cache: &ProbeCache) -> Option<Candidate> {
    let (rank, storage) = criteria.rank(node, cache)?;
    let over_share = Line::OverShare.penalty(criteria.is_over_share(node, storage).into());
    let overused = Line::Overused.penalty(criteria.may_be_overused(node, storage).into());
    Some(Candidate { rank: rank | overused | over_share, node, storage })
}
