//! One block's picks so far, and how to make the next.

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::criteria::{CallScope, PickCriteria};
use super::picker::{Candidate, Picker};
use super::probes::{Known, Probe, ProbeCache, Trouble};
use super::request::{Given, Hints, Request, Writer};
use super::rule::{Line, Rank};
use super::safety_target::SafetyTarget;
use super::shapes::{self, Purpose, ShapedReplicas};
use crate::balance::Traffic;
use crate::safety::DomainCounts;
use crate::{Cluster, NodeId, Wanted};

/// A pick is usually redrawn when its node is busy. But once this many spares are busy too, so are
/// nearly all nodes like them, and to find the few others would only swamp those.
const BUSY_SAMPLE: usize = 16;
const MOST_SPARES: u32 = 64;
/// About how many nodes can be screened in the time that it takes to draw and probe a spare.
const SCREENED_FOR_A_SPARE: u32 = 32;

/// A candidate that the plan has taken, or holds as a spare.
#[derive(Clone, Copy, Debug)]
pub(super) struct Pick {
    pub candidate: Candidate,
    pub purpose: Purpose,
    /// What was known against the node then.
    known: Known,
}

impl Pick {
    #[inline]
    fn new(candidate: Candidate, purpose: Purpose, cache: &ProbeCache) -> Self {
        Self { candidate, purpose, known: cache.of(candidate.node) }
    }
}

#[derive(Debug)]
pub(super) struct Plan {
    pub request: Request,
    /// How many replicas the block had. They come first in `counts`, and the picks follow.
    pub chosen: u32,
    pub counts: DomainCounts,
    pub picks: Vec<Pick>,
    /// The storage types that the remaining picks should get.
    pub lacking: Wanted,
    pub cache: ProbeCache,
    pub picker: Picker,
    /// Further draws for the last pick, in case its probe brings bad news.
    spares: Vec<Pick>,
    /// The last pick that turned out worse was stale or full, which is what screens find.
    pub screens_help: bool,
    /// The last spares, of this block or an earlier one, showed that all like them were busy.
    pub sample_was_busy: bool,
    /// The favored nodes, and then the writer if it is to be preferred.
    asked: Vec<(NodeId, Purpose)>,
    /// The chosen replicas are all on nodes that could have been picked.
    chosen_are_eligible: bool,
    shaped: ShapedReplicas,
    rng: SmallRng,
}

impl Plan {
    pub fn new(seed: u64) -> Self {
        Self {
            request: Request::default(),
            chosen: 0,
            counts: DomainCounts::default(),
            picks: Vec::new(),
            lacking: Wanted::default(),
            cache: ProbeCache::default(),
            picker: Picker::default(),
            spares: Vec::new(),
            screens_help: false,
            sample_was_busy: false,
            asked: Vec::new(),
            chosen_are_eligible: true,
            shaped: ShapedReplicas::default(),
            rng: SmallRng::seed_from_u64(seed),
        }
    }

    /// Starts on another block.
    #[inline]
    pub fn reset(&mut self, cluster: &Cluster, request: &Request, given: Given<'_>) {
        self.request = *request;
        self.request.count = request.count.min(Request::MAX_TARGETS);
        self.chosen = given.chosen.len() as u32;
        let types = request.wanted.permitted();
        self.chosen_are_eligible = given.chosen.iter().all(|r| !r.unmirrored && r.serves(types));
        self.counts.reset(cluster, given.chosen);
        self.cache.reset(cluster.len());
        // HDFS excludes the holders too. Leaving them out keeps an ordinary repair's cache empty.
        for &node in given.excluded.iter().filter(|&&n| !self.counts.holds(cluster.record(n))) {
            self.cache.edit(Trouble::Excluded).insert(node);
        }
        self.asked.clear();
        self.asked.extend(given.favored.iter().map(|&node| (node, Purpose::Favored)));
        let Hints { no_local_write, no_local_preference, .. } = request.hints;
        if let Writer::Node(node) = request.writer
            && self.chosen == 0
            && !(no_local_write | no_local_preference)
        {
            self.asked.push((node, Purpose::Writer));
        }
        self.picker.limited_shares = false;
        self.spares.clear();
        self.keep(0);
    }

    /// The size of the finished block.
    #[inline]
    pub fn total(&self) -> u32 {
        self.chosen.saturating_add(self.request.count)
    }

    /// How many picks are still to be made.
    #[inline]
    pub fn left(&self) -> u32 {
        self.request.count - self.picks.len() as u32
    }

    /// Every penalty that some pick has.
    #[inline]
    pub fn faults(&self) -> Rank {
        self.picks.iter().fold(0, |all, pick| all | pick.candidate.rank)
    }

    /// The best node for the next pick, if `left` picks are to reach the target. If the node is yet
    /// to be probed, also asks about `spares` of the same rank, or about them all.
    #[inline(always)]
    pub fn pick(
        &mut self,
        scope: CallScope<'_>,
        target: &SafetyTarget,
        left: u32,
        spares: u32,
    ) -> Option<Pick> {
        let mut criteria =
            PickCriteria::new(scope, &self.counts, &self.lacking, self.chosen_are_eligible);
        target.add_to(&mut criteria, left);
        let purpose = shapes::add_to(&mut criteria, &self.request, self.shaped, self.chosen);
        if criteria.shares.applies() {
            criteria.shares.draw = (self.rng.next_u32() >> 8) as f32 / (1 << 24) as f32;
        }

        let asked = self.best_asked(&criteria);
        let ceiling = asked.map_or(Rank::MAX, |pick| pick.candidate.rank);
        let Self { picker, cache, rng, .. } = self;
        let Some(candidate) = picker.pick(&criteria, ceiling, cache, rng) else { return asked };
        let pick = Pick::new(candidate, purpose, cache);
        if spares > 0 && cache.ask(candidate.node, candidate.storage) {
            let suspects = self.screens_help.then(|| cache.suspects.of(candidate.storage));
            let storage = picker.narrow(&criteria, cache, suspects, rng)?;
            let within = |factor: u32| spares > MOST_SPARES || picker.best.len() <= factor * spares;
            if self.screens_help
                && (cache.screen(&picker.suspected, candidate.storage)
                    || within(SCREENED_FOR_A_SPARE) && cache.screen(&picker.best, storage))
            {
                return Some(pick);
            }
            if within(4) {
                // So few are left, or so few are good, that it is quicker to ask about them all.
                cache.ask_all(&picker.best, storage);
            } else {
                let drawn = picker.draws(&criteria, storage, cache, rng).take(spares as usize);
                self.spares.extend(drawn.map(|spare| Pick::new(spare, purpose, cache)));
                for spare in &self.spares {
                    cache.ask(spare.candidate.node, storage);
                }
            }
        }
        Some(pick)
    }

    /// The best of the favored nodes and the writer; of equals, the first.
    #[inline(always)]
    fn best_asked(&self, criteria: &PickCriteria<'_>) -> Option<Pick> {
        let mut best: Option<Pick> = None;
        for &(node, purpose) in &self.asked {
            let Some((rank, storage)) = criteria.rank(node, &self.cache) else { continue };
            // Once a node is asked for, the later lines no longer matter.
            let rank = match purpose {
                Purpose::Favored => Line::NotFavored.above(rank),
                _ => Line::NotWriter.above(rank),
            };
            if best.is_none_or(|best| rank < best.candidate.rank) {
                best = Some(Pick::new(Candidate { rank, node, storage }, purpose, &self.cache));
            }
        }
        best
    }

    /// Screens the suspects of the first pick's type, along with the probes of this round.
    #[cold]
    pub fn screen_suspects(&mut self) {
        if let Some(&Probe { storage, .. }) = self.cache.probes.first() {
            self.picker.suspected.copy_from(self.cache.suspects.of(storage));
            self.cache.screen(&self.picker.suspected, storage);
        }
    }

    /// Whether the probes have left the pick's rank as it was.
    #[inline]
    pub fn stands(&self, pick: &Pick) -> bool {
        let asked = matches!(pick.purpose, Purpose::Favored | Purpose::Writer);
        let harmless = if asked { pick.known.and(Trouble::Busy) } else { pick.known };
        self.cache.of(pick.candidate.node).is_no_worse(harmless, pick.candidate.storage)
    }

    /// Adds the picks to the counts of usage, and tells them of the nodes that were found unfit.
    #[inline]
    pub fn count_usage(&self, cluster: &Cluster) {
        for storage in (self.request.wanted.permitted() & cluster.uneven).iter() {
            let Some(usage) = cluster.usage(storage, Traffic::of(self.chosen)) else { continue };
            self.cache.unfit_for(storage).for_each(|nodes| usage.mark_unfit(nodes));
            let picked = self.picks.iter().map(|pick| pick.candidate);
            let nodes = picked.filter(|pick| pick.storage == storage).map(|pick| pick.node);
            usage.count(nodes, cluster.sampler(storage));
        }
    }

    /// Replaces a dropped pick by a spare that stands, if there is one. Says whether there was, or
    /// `None` if there were no spares or they showed that all like them are busy.
    pub fn take_spare(&mut self, cluster: &Cluster) -> Option<bool> {
        if let Some(&spare) = self.spares.iter().find(|spare| self.stands(spare)) {
            self.take(cluster, spare);
            self.sample_was_busy = false;
            return Some(true);
        }
        let turned_busy = |spare: &Pick| {
            !spare.known.has(Trouble::Busy)
                && self.cache.of(spare.candidate.node).has(Trouble::Busy)
        };
        if self.spares.len() >= BUSY_SAMPLE && self.spares.iter().all(turned_busy) {
            self.cache.edit(Trouble::Busy).add_all(&self.picker.best);
            self.sample_was_busy = true;
            return None;
        }
        (!self.spares.is_empty()).then_some(false)
    }

    #[inline]
    pub fn drop_spares(&mut self) {
        self.spares.clear();
    }

    #[inline(always)]
    pub fn take(&mut self, cluster: &Cluster, pick: Pick) {
        self.count_in(self.picks.len(), pick);
        self.counts.push(cluster.record(pick.candidate.node));
        self.picks.push(pick);
    }

    #[inline]
    fn count_in(&mut self, index: usize, pick: Pick) {
        self.lacking.settle(pick.candidate.storage);
        if pick.purpose != Purpose::Favored {
            self.shaped.add(self.chosen + index as u32);
        }
    }

    /// Forgets all but the first picks.
    #[inline]
    pub fn keep(&mut self, picks: usize) {
        self.picks.truncate(picks);
        self.counts.truncate(self.chosen as usize + picks);
        (self.lacking, self.shaped) = (self.request.wanted, ShapedReplicas::of_chosen(self.chosen));
        (0..picks).for_each(|index| self.count_in(index, self.picks[index]));
    }
}
