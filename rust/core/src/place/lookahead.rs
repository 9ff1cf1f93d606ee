//! The second try, for a plan that fell short of safe where an earlier pick may be to blame.
//!
//! While replicas' domains nest, the last picks can always make up for the first. That is not so
//! when domains cut across each other, nor for pieces when some racks turn out to be unusable.
//! Then the standard is worked out afresh from the nodes that are really at hand, and each pick
//! is checked for leaving a way to it.

use super::probes::mark;
use super::rank::{CallScope, GUARD_BITS};
use super::safety_target::SafetyTarget;
use super::{Pick, Placer, Shape};
use crate::NodeId;
use crate::safety::{DomainCounts, MinDomains, Search, best_goal};

#[derive(Debug, Default)]
pub(super) struct Lookahead {
    taken: bool,
    /// What the nodes at hand can reach, and by which pick. Fresh nodes are one phase, and
    /// stale ones the next.
    phase: Option<(SafetyTarget, u32)>,
    at_hand: Vec<NodeId>,
    dead_ends: Vec<NodeId>,
}

impl Lookahead {
    #[inline]
    pub fn reset(&mut self) {
        (self.taken, self.phase) = (false, None);
    }

    pub fn take(&mut self) {
        (self.taken, self.phase) = (true, None);
    }

    #[inline]
    pub fn is_on(&self) -> bool {
        self.taken
    }

    #[inline]
    pub fn phase(&self) -> Option<(&SafetyTarget, u32)> {
        self.phase.as_ref().map(|(target, end)| (target, *end))
    }
}

impl Placer {
    /// A short plan has taken every node that there is, and a single pick is the best by itself.
    #[inline]
    pub(super) fn needs_lookahead(&self) -> bool {
        (self.counts.crossed || self.request.shape == Shape::ErasureCoded)
            && !self.lookahead.taken
            && self.picks.len() == self.request.count as usize
            && self.picks.len() > 1
            && self.picks.iter().any(|pick| pick.candidate.rank & GUARD_BITS != 0)
    }

    /// The standard itself rested on a node that disappointed. To need no third try, this asks
    /// about every node.
    #[cold]
    pub(super) fn start_over(&mut self, scope: &CallScope<'_>) {
        self.lookahead.take();
        self.keep(0);
        for record in scope.eligible.records(scope.cluster) {
            let node = record.node();
            for storage in (self.cache.of(node).offers(record) & scope.eligible.types).iter() {
                self.cache.ask(node, storage);
            }
        }
        if self.probes().is_empty() {
            self.plan(scope);
        }
    }

    #[cold]
    pub(super) fn pick_with_lookahead(&mut self, scope: &CallScope<'_>) -> Option<Pick> {
        let (cluster, done) = (scope.cluster, self.picks.len() as u32);
        if self.lookahead.phase.is_none_or(|(_, end)| done >= end) {
            self.lookahead.phase = Some(self.next_phase(scope)?);
        }
        let (target, end) = self.lookahead.phase?;
        let at_hand = std::mem::take(&mut self.lookahead.at_hand);
        let records = at_hand.iter().map(|&node| cluster.record(node));
        let (mut search, left) = (Search::new(cluster, records.clone()), end - done);
        let pick = loop {
            let Some(pick) = self.pick(scope, 0) else { break None };
            let (node, counts) = (pick.candidate.node, &mut self.counts);
            let record = cluster.record(node);
            let reaches = match target {
                SafetyTarget::Replicas(goal) => {
                    counts.with(record, |counts| search.reaches(&goal, counts, left - 1))
                }
                SafetyTarget::Pieces { caps, .. } if record.split_host => {
                    let owed = target.owed_location(cluster, counts, left);
                    let once = owed.filter(|once| once.admits(counts, record));
                    let costs_no_other = |counts: &mut DomainCounts, more| {
                        let fill =
                            |counts: &mut _, picks| caps.fill(records.clone(), more, counts, picks);
                        fill(counts, left)
                            <= 1 + counts.with(record, |counts| fill(counts, left - 1))
                    };
                    // Where new locations run out, the last picks go to used ones and need hosts too.
                    let run_out =
                        once.is_some() && caps.fill(records.clone(), once, counts, left) < left;
                    costs_no_other(counts, once) && (!run_out || costs_no_other(counts, None))
                }
                SafetyTarget::Pieces { .. } => true,
            };
            if reaches || search.exhausted() || pick.marks & mark::DEAD_END != 0 {
                break Some(pick);
            }
            self.cache.edit(node).marks |= mark::DEAD_END;
            self.lookahead.dead_ends.push(node);
        };
        for node in self.lookahead.dead_ends.drain(..) {
            self.cache.edit(node).marks &= !mark::DEAD_END;
        }
        self.lookahead.at_hand = at_hand;
        pick
    }

    fn next_phase(&mut self, scope: &CallScope<'_>) -> Option<(SafetyTarget, u32)> {
        let CallScope { cluster, eligible, .. } = *scope;
        let (known, at_hand) = (|node| self.cache.of(node), &mut self.lookahead.at_hand);
        let usable = eligible.records(cluster).filter(|record| {
            known(record.node()).offers(record).meets(self.lacking.permitted())
                && !self.counts.holds(record)
        });
        at_hand.clear();
        at_hand.extend(usable.map(|record| record.node()));
        let fresh = |node: &NodeId| known(*node).marks & mark::STALE == 0;
        if at_hand.iter().any(fresh) {
            at_hand.retain(fresh);
        }

        let (done, total) = (self.picks.len() as u32, self.chosen + self.request.count);
        let picks = (self.request.count - done).min(at_hand.len() as u32);
        let (records, counts) =
            (at_hand.iter().map(|&node| cluster.record(node)), &mut self.counts);
        let target = match self.healthy {
            _ if picks == 0 => return None,
            SafetyTarget::Replicas(_) => {
                let ideal = MinDomains::ideal(cluster, eligible.zones_count, total);
                SafetyTarget::Replicas(best_goal(cluster, records, &ideal, counts, picks))
            }
            SafetyTarget::Pieces { caps, locations, repair } => {
                let once = self.healthy.owed_location(cluster, counts, picks);
                let caps = caps.loosened(records, once, counts, picks, total);
                SafetyTarget::Pieces { caps, locations, repair }
            }
        };
        Some((target, done + picks))
    }
}
