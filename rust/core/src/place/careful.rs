//! The second try, for a plan that fell short of safe where an earlier pick may be to blame.
//!
//! While replicas' domains nest, the last picks can always make up for the first. That is not so
//! when domains cut across each other, nor for pieces when some racks turn out to be unusable.
//! Then the standard is worked out afresh from the nodes that are really at hand, and each pick
//! is checked for leaving a way to it.

use super::guards::Standard;
use super::knowledge::mark;
use super::rank::{GUARD_BITS, Scene};
use super::{Pick, Placer, Shape};
use crate::NodeId;
use crate::safety::{Goal, Search, Tally, best_goal};

#[derive(Debug, Default)]
pub(super) struct Care {
    taken: bool,
    /// What the nodes at hand can reach, and by which pick. Fresh nodes are one phase, and
    /// stale ones the next.
    phase: Option<(Standard, u32)>,
    at_hand: Vec<NodeId>,
    dead_ends: Vec<NodeId>,
}

impl Care {
    #[inline]
    pub fn reset(&mut self) {
        (self.taken, self.phase) = (false, None);
    }

    pub fn take(&mut self) {
        (self.taken, self.phase) = (true, None);
    }

    #[inline]
    pub fn is_taken(&self) -> bool {
        self.taken
    }

    #[inline]
    pub fn phase(&self) -> Option<(&Standard, u32)> {
        self.phase.as_ref().map(|(standard, end)| (standard, *end))
    }
}

impl Placer {
    /// A short plan has taken every node that there is, and a single pick is the best by itself.
    #[inline]
    pub(super) fn needs_care(&self) -> bool {
        (self.tally.crossed || self.request.shape == Shape::ErasureCoded)
            && !self.care.taken
            && self.picks.len() == self.request.count as usize
            && self.picks.len() > 1
            && self.picks.iter().any(|pick| pick.candidate.rank & GUARD_BITS != 0)
    }

    /// The standard itself rested on a node that disappointed. To need no third try, this asks
    /// about every node.
    #[cold]
    pub(super) fn start_over(&mut self, scene: &Scene<'_>) {
        self.care.take();
        self.keep(0);
        for site in scene.pool.sites(scene.cluster) {
            let node = site.node();
            for storage in (self.knowledge.of(node).offers(site) & scene.pool.types).iter() {
                self.knowledge.ask(node, storage);
            }
        }
        if self.probes().is_empty() {
            self.plan(scene);
        }
    }

    #[cold]
    pub(super) fn pick_carefully(&mut self, scene: &Scene<'_>) -> Option<Pick> {
        let (cluster, done) = (scene.cluster, self.picks.len() as u32);
        if self.care.phase.is_none_or(|(_, end)| done >= end) {
            self.care.phase = Some(self.next_phase(scene)?);
        }
        let (standard, end) = self.care.phase?;
        let at_hand = std::mem::take(&mut self.care.at_hand);
        let sites = at_hand.iter().map(|&node| cluster.site(node));
        let (mut search, left) = (Search::new(cluster, sites.clone()), end - done);
        let pick = loop {
            let Some(pick) = self.pick(scene, 0) else { break None };
            let (node, tally) = (pick.candidate.node, &mut self.tally);
            let site = cluster.site(node);
            let reaches = match standard {
                Standard::Replicas(goal) => {
                    tally.with(site, |tally| search.reaches(&goal, tally, left - 1))
                }
                Standard::Pieces { caps, .. } if site.split_host => {
                    let owed = standard.owed_location(cluster, tally, left);
                    let once = owed.filter(|once| once.admits(tally, site));
                    let costs_no_other = |tally: &mut Tally, more| {
                        let fill =
                            |tally: &mut _, picks| caps.fill(sites.clone(), more, tally, picks);
                        fill(tally, left) <= 1 + tally.with(site, |tally| fill(tally, left - 1))
                    };
                    // Where new locations run out, the last picks go to used ones and need hosts too.
                    let run_out =
                        once.is_some() && caps.fill(sites.clone(), once, tally, left) < left;
                    costs_no_other(tally, once) && (!run_out || costs_no_other(tally, None))
                }
                Standard::Pieces { .. } => true,
            };
            if reaches || search.exhausted() || pick.marks & mark::DEAD_END != 0 {
                break Some(pick);
            }
            self.knowledge.edit(node).marks |= mark::DEAD_END;
            self.care.dead_ends.push(node);
        };
        for node in self.care.dead_ends.drain(..) {
            self.knowledge.edit(node).marks &= !mark::DEAD_END;
        }
        self.care.at_hand = at_hand;
        pick
    }

    fn next_phase(&mut self, scene: &Scene<'_>) -> Option<(Standard, u32)> {
        let Scene { cluster, pool, .. } = *scene;
        let (known, at_hand) = (|node| self.knowledge.of(node), &mut self.care.at_hand);
        let usable = pool.sites(cluster).filter(|site| {
            known(site.node()).offers(site).meets(self.lacking.permitted())
                && !self.tally.holds(site)
        });
        at_hand.clear();
        at_hand.extend(usable.map(|site| site.node()));
        let fresh = |node: &NodeId| known(*node).marks & mark::STALE == 0;
        if at_hand.iter().any(fresh) {
            at_hand.retain(fresh);
        }

        let (done, total) = (self.picks.len() as u32, self.chosen + self.request.count);
        let picks = (self.request.count - done).min(at_hand.len() as u32);
        let (sites, tally) = (at_hand.iter().map(|&node| cluster.site(node)), &mut self.tally);
        let standard = match self.healthy {
            _ if picks == 0 => return None,
            Standard::Replicas(_) => {
                let ideal = Goal::ideal(cluster, pool.zones_count, total);
                Standard::Replicas(best_goal(cluster, sites, &ideal, tally, picks))
            }
            Standard::Pieces { caps, locations, repair } => {
                let once = self.healthy.owed_location(cluster, tally, picks);
                let caps = caps.loosened(sites, once, tally, picks, total);
                Standard::Pieces { caps, locations, repair }
            }
        };
        Some((standard, done + picks))
    }
}
