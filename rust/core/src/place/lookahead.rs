//! The second try, for a plan that missed Safe where an earlier pick may be to blame.
//!
//! While replicas' domains nest, the last picks can always make up for the first. That is not so
//! when domains cut across each other. Take nodes in racks and upgrade domains `a-u1`, `a-u2`,
//! `a-u3` and `b-u1`: a block that starts on `a-u1` cannot reach both racks and all three upgrade
//! domains, so that node is a *dead end*. Nor is it so for pieces when some racks are unusable.
//!
//! So the target is computed again, from the nodes that are not known to be unusable, and each
//! pick is checked for leaving a way to it.

use super::criteria::CallScope;
use super::plan::{Pick, Plan};
use super::probes::Trouble;
use super::request::Shape;
use super::rule::{Line, UNSAFE};
use super::safety_target::SafetyTarget;
use crate::safety::{DomainCounts, MinDomains, Search, best_goal};
use crate::topology::{NodeSet, Topology};
use crate::{Level, NodeRecord};

/// After this many rounds of bad news, it is quicker to ask about every node.
const MAX_FAILURES: u32 = 24;

#[derive(Debug, Default)]
pub(super) struct Lookahead {
    on: bool,
    /// What the usable nodes can reach, and how many picks there will be by then. The fresh nodes
    /// are one phase, and the stale ones the next.
    phase: Option<(SafetyTarget, u32)>,
    /// How many picks have turned out worse since the target counted on them.
    failures: u32,
    usable: NodeSet,
    scratch: NodeSet,
}

impl Lookahead {
    #[inline]
    pub fn reset(&mut self) {
        self.on = false;
    }

    #[inline]
    pub fn is_on(&self) -> bool {
        self.on
    }

    /// A short plan has taken every node that there is, and a single pick is the best by itself.
    #[inline]
    pub fn could_help(plan: &Plan) -> bool {
        (plan.counts.crossed || plan.request.shape == Shape::ErasureCoded)
            && plan.left() == 0
            && plan.picks.len() > 1
            && plan.faults() & UNSAFE != 0
    }

    /// Forgets a pick that turned out worse, and those after it.
    pub fn drop_from(&mut self, plan: &mut Plan, failed: usize) {
        // With stale picks there were two phases, and the first one's target is gone.
        self.failures += if Line::Stale.is_in(plan.faults()) { MAX_FAILURES } else { 1 };
        plan.keep(failed);
    }

    /// Picks until the plan is complete, or needs answers.
    #[cold]
    pub fn advance(&mut self, plan: &mut Plan, scope: CallScope<'_>, safe: &SafetyTarget) {
        if !self.on {
            if self.is_at_its_best(plan, scope) {
                return;
            }
            self.start(plan);
        }
        loop {
            while plan.left() > 0 && self.failures < MAX_FAILURES {
                let Some(pick) = self.pick(plan, scope, safe) else { break };
                plan.take(scope.cluster, pick);
                plan.cache.ask(pick.candidate.node, pick.candidate.storage);
            }
            let faults = plan.faults();
            let reached = plan.left() == 0 && faults & UNSAFE == 0 && !Line::Stale.is_in(faults);
            if reached || self.failures == 0 {
                return;
            }
            // The target counted on nodes that are unusable. So that no further try is needed, it
            // is computed once more when all nodes have been probed.
            self.start(plan);
            for storage in scope.eligible.types.iter() {
                let Self { usable, scratch, .. } = self;
                plan.cache.find_usable(
                    scope.cluster,
                    &plan.counts,
                    storage.into(),
                    usable,
                    scratch,
                );
                plan.cache.ask_all(usable, storage);
            }
            if !plan.cache.probes.is_empty() {
                return;
            }
        }
    }

    /// Whether the first plan of replicas lies on every domain that has a fresh, usable node, at
    /// each level where it falls short. That is usual, as a whole domain is usually what is lacking.
    fn is_at_its_best(&mut self, plan: &Plan, scope: CallScope<'_>) -> bool {
        if plan.request.shape == Shape::ErasureCoded || Line::Stale.is_in(plan.faults()) {
            return false;
        }
        let (Self { usable, scratch: others, .. }, cluster) = (self, scope.cluster);
        plan.cache.find_usable(cluster, &plan.counts, scope.eligible.types, usable, others);
        if let Some(stale) = plan.cache.nodes_with(Trouble::Stale) {
            usable.remove_all(stale);
        }
        let ideal = MinDomains::ideal(cluster, scope.eligible.zones_count, plan.total());
        let levels = ideal.missing(&plan.counts).into_iter().zip(ideal.columns);
        levels.filter(|&(missing, _)| missing > 0).all(|(_, column)| {
            others.copy_from(usable);
            for held in plan.counts.held() {
                cluster.set_domain(others, held.domain(column), column, false);
            }
            others.next(0).is_none()
        })
    }

    fn start(&mut self, plan: &mut Plan) {
        (self.on, self.phase, self.failures) = (true, None, 0);
        plan.keep(0);
    }

    fn pick(&mut self, plan: &mut Plan, scope: CallScope<'_>, safe: &SafetyTarget) -> Option<Pick> {
        let (cluster, done) = (scope.cluster, plan.picks.len() as u32);
        let Self { usable, scratch, .. } = self;
        plan.cache.find_usable(cluster, &plan.counts, plan.lacking.permitted(), usable, scratch);
        plan.cache.nodes_with(Trouble::Stale).map(|stale| usable.prefer_outside(stale));
        if self.phase.is_none_or(|(_, end)| done >= end) {
            let picks = Some(plan.left().min(usable.len())).filter(|&picks| picks > 0)?;
            let (total, counts) = (plan.total(), &mut plan.counts);
            let target = match safe {
                SafetyTarget::Replicas(_) => {
                    let ideal = MinDomains::ideal(cluster, scope.eligible.zones_count, total);
                    SafetyTarget::Replicas(best_goal(cluster, &*usable, &ideal, counts, picks))
                }
                SafetyTarget::Pieces(caps) => {
                    SafetyTarget::Pieces(caps.loosened(cluster, usable, counts, picks, total))
                }
            };
            self.phase = Some((target, done + picks));
        }
        let (target, end) = self.phase?;
        let (mut search, left) = (Search::new(cluster, &*usable), end - done);
        let pick = loop {
            let Some(pick) = plan.pick(scope, &target, left, 0) else { break None };
            if pick.candidate.rank & UNSAFE != 0 {
                break Some(pick);
            }
            let (record, counts) = (cluster.record(pick.candidate.node), &mut plan.counts);
            match target {
                SafetyTarget::Replicas(goal) => {
                    let mut reaches =
                        |goal: &_| counts.with(record, |c| search.reaches(goal, c, left - 1));
                    if reaches(&goal) {
                        break Some(pick);
                    }
                    // The fewer levels it takes to explain the dead end, the more nodes share it.
                    let lesser = [2, 1].map(|levels| goal.without_first(levels));
                    let goal = lesser.into_iter().find(|goal| !reaches(goal)).unwrap_or(goal);
                    if search.exhausted() {
                        break Some(pick);
                    }
                    let dead_ends = plan.cache.edit(Trouble::DeadEnd);
                    dead_ends.add_all(&alike(cluster, usable, &goal, record));
                    dead_ends.insert(record.node());
                }
                // Where domains nest, any piece that fits leaves room for as many others.
                SafetyTarget::Pieces(caps) => {
                    let fill = |counts: &mut DomainCounts, n| caps.fill(cluster, usable, counts, n);
                    if !record.split_host
                        || fill(counts, left) <= 1 + counts.with(record, |c| fill(c, left - 1))
                    {
                        break Some(pick);
                    }
                    plan.cache.edit(Trouble::DeadEnd).insert(record.node());
                }
            }
        };
        plan.cache.forget(Trouble::DeadEnd);
        pick
    }
}

/// The nodes that share this one's domain at every level for which the goal asks.
fn alike(topology: &Topology, nodes: &NodeSet, goal: &MinDomains, record: &NodeRecord) -> NodeSet {
    let mut alike = nodes.clone();
    for level in Level::ALL.into_iter().filter(|&level| goal.domains[level as usize] > 0) {
        let (mut others, column) = (alike.clone(), topology.columns.column(level));
        topology.set_domain(&mut others, record.domain(column), column, false);
        alike.remove_all(&others);
    }
    alike
}
