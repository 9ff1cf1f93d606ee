//! ChooseCall targets.
//!
//! The placer plans as if every node that it has not heard about were perfect, and then asks the
//! caller about the nodes in its plan. Bad news only ever lowers a node, so a plan whose nodes
//! all turn out well is the plan that full knowledge would have made. Otherwise it keeps the
//! picks before the first disappointment and plans on from there.

mod explain;
mod lookahead;
mod outcome;
mod picker;
mod pipeline;
mod probes;
mod rank;
mod request;
mod safety_target;
mod shapes;
mod share_limits;

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

pub use explain::Reason;
use lookahead::Lookahead;
pub use outcome::{Cause, Outcome, Shortage};
use picker::{Candidate, Picker};
pub use pipeline::Target;
pub use probes::{Checks, NodeStatus, Probe};
use probes::{ProbeCache, mark};
use rank::{CallScope, PickCriteria, Rank, bit};
pub use request::{Given, Hints, Request, Shape, Writer};
use safety_target::SafetyTarget;
use shapes::{Outline, Role};
pub(crate) use share_limits::ShareLimits;

use crate::safety::DomainCounts;
use crate::{Cluster, NodeId, Wanted};

/// A candidate that the plan has taken, or holds in reserve.
#[derive(Clone, Copy, Debug)]
struct Pick {
    candidate: Candidate,
    role: Role,
    /// What was known against the node then.
    marks: u8,
}

impl Pick {
    #[inline]
    fn of(candidate: Candidate, role: Role, cache: &ProbeCache) -> Self {
        Self { candidate, role, marks: cache.of(candidate.node).marks }
    }
}

/// A workspace for one placement at a time. It allocates only to grow.
///
/// Call [`place`](Self::place); or call [`begin`](Self::begin), and then [`learn`](Self::learn)
/// for each of the [`probes`](Self::probes) and [`resume`](Self::resume), until there are none.
/// Every call of one placement takes the same cluster.
#[derive(Debug)]
pub struct Placer {
    rng: SmallRng,
    request: Request,
    /// The favored nodes, and then the writer if it is to be preferred.
    asked: Vec<(NodeId, Role)>,
    /// How many replicas the block had. They come first in the tally, and the picks follow.
    chosen: u32,
    /// They are all on nodes that could have been picked.
    chosen_are_eligible: bool,
    /// Decides which rations are closed to this block.
    block_draw: u16,
    healthy: SafetyTarget,
    needs_recheck: bool,
    lookahead: Lookahead,
    cache: ProbeCache,
    counts: DomainCounts,
    picks: Vec<Pick>,
    /// Further draws for the last pick, in case it disappoints.
    spares: Vec<Pick>,
    lacking: Wanted,
    outline: Outline,
    picker: Picker,
    pipeline: Vec<Target>,
}

impl Placer {
    /// A placer whose draws follow from the seed. Give each thread a different one.
    pub fn new(seed: u64) -> Self {
        Self {
            rng: SmallRng::seed_from_u64(seed),
            request: Request::default(),
            asked: Vec::new(),
            chosen: 0,
            chosen_are_eligible: true,
            block_draw: 0,
            healthy: SafetyTarget::default(),
            needs_recheck: false,
            lookahead: Lookahead::default(),
            cache: ProbeCache::default(),
            counts: DomainCounts::default(),
            picks: Vec::new(),
            spares: Vec::new(),
            lacking: Wanted::default(),
            outline: Outline::default(),
            picker: Picker::default(),
            pipeline: Vec::new(),
        }
    }

    /// Runs a whole placement, with a function that answers the probes.
    pub fn place(
        &mut self,
        cluster: &Cluster,
        request: &Request,
        given: Given<'_>,
        mut facts: impl FnMut(Probe) -> NodeStatus,
    ) -> Outcome<'_> {
        self.begin(cluster, request, given);
        while !self.probes().is_empty() {
            for index in 0..self.probes().len() {
                self.learn(index, &facts(self.probes()[index]));
            }
            self.resume(cluster);
        }
        self.finish(cluster)
    }

    /// Starts a placement, and makes a first plan.
    pub fn begin(&mut self, cluster: &Cluster, request: &Request, given: Given<'_>) {
        self.request = *request;
        self.request.count = request.count.min(Request::MAX_TARGETS);
        self.chosen = given.chosen.len() as u32;
        let scope = self.scope(cluster);
        self.block_draw = (self.rng.next_u32() as u16).min(u16::MAX - 1);
        self.prepare(&scope, given);
        self.plan(&scope);
    }

    /// What the placer needs to know before it can go on. Empty when it is done.
    #[inline]
    pub fn probes(&self) -> &[Probe] {
        &self.cache.probes
    }

    /// Takes the answer to one of the probes.
    #[inline]
    pub fn learn(&mut self, index: usize, facts: &NodeStatus) {
        self.cache.learn(self.cache.probes[index], facts, &self.request.checks);
    }

    /// Goes on, once every probe has its answer.
    pub fn resume(&mut self, cluster: &Cluster) {
        self.cache.probes.clear();
        if let Some(failed) = self.picks.iter().position(|pick| !self.holds(pick)) {
            if self.lookahead.is_on() {
                return self.start_over(&self.scope(cluster));
            }
            self.keep(failed);
            if let Some(&spare) = self.spares.iter().find(|spare| self.holds(spare)) {
                self.take(cluster, spare);
            }
        }
        self.spares.clear();
        if self.picks.len() < self.request.count as usize || self.needs_lookahead() {
            self.plan(&self.scope(cluster));
        }
    }

    #[inline]
    fn scope<'c>(&self, cluster: &'c Cluster) -> CallScope<'c> {
        let Request { shape, count, ref wanted, .. } = self.request;
        CallScope {
            cluster,
            eligible: cluster.eligible(wanted.permitted()),
            share_limit: share_limits::find(
                cluster,
                shape,
                wanted,
                self.chosen.saturating_add(count),
            ),
        }
    }

    #[inline]
    fn prepare(&mut self, scope: &CallScope<'_>, given: Given<'_>) {
        let CallScope { cluster, eligible, .. } = *scope;
        (self.healthy, self.needs_recheck) =
            SafetyTarget::healthy(cluster, eligible, &self.request, self.chosen);
        self.chosen_are_eligible =
            given.chosen.iter().all(|s| !s.unmirrored && s.serves(eligible.types));
        self.counts.reset(cluster, given.chosen);
        self.cache.reset(cluster.len());
        for &node in given.excluded {
            self.cache.edit(node).marks |= mark::EXCLUDED;
        }
        self.asked.clear();
        self.asked.extend(given.favored.iter().map(|&node| (node, Role::Favored)));
        let Hints { no_local_write, no_local_preference, .. } = self.request.hints;
        if let Writer::Node(node) = self.request.writer
            && self.chosen == 0
            && !(no_local_write | no_local_preference)
        {
            self.asked.push((node, Role::Writer));
        }
        self.lookahead.reset();
        self.spares.clear();
        self.keep(0);
    }

    /// Picks until the block is complete, or until going on without answers would be wasted.
    fn plan(&mut self, scope: &CallScope<'_>) {
        // After many setbacks for each good node, one draw at a time would take too many rounds.
        let spares = match self.cache.setbacks {
            0 => 0,
            setbacks => setbacks / (self.picks.len() as u32 + 1),
        };
        loop {
            while self.picks.len() < self.request.count as usize {
                let pick = if self.lookahead.is_on() {
                    self.pick_with_lookahead(scope)
                } else {
                    self.pick(scope, spares)
                };
                let Some(pick) = pick else { break };
                self.take(scope.cluster, pick);
                self.cache.ask(pick.candidate.node, pick.candidate.storage);
                if spares > 0 && !self.probes().is_empty() && !self.lookahead.is_on() {
                    return;
                }
            }
            if !self.probes().is_empty() || !self.needs_lookahead() {
                return;
            }
            self.lookahead.take();
            self.keep(0);
        }
    }

    /// The best node for the next pick. If it is yet to be probed, also asks about spares.
    #[inline(always)]
    fn pick(&mut self, scope: &CallScope<'_>, spares: u32) -> Option<Pick> {
        let mut criteria =
            PickCriteria::new(scope, &self.counts, &self.lacking, self.chosen_are_eligible);
        let (target, end) = self.lookahead.phase().unwrap_or((&self.healthy, self.request.count));
        target.guard(&mut criteria, end - self.picks.len() as u32);
        let role = shapes::shape(&mut criteria, &self.request, self.outline, self.chosen);
        criteria.block_draw =
            Some(self.block_draw).filter(|_| self.outline.len > 0 && scope.share_limit.applies());

        let asked = self.best_asked(&criteria);
        let ceiling = asked.map_or(Rank::MAX, |pick| pick.candidate.rank);
        let Some(candidate) = self.picker.pick(&criteria, ceiling, &self.cache, &mut self.rng)
        else {
            return asked;
        };
        let pick = Pick::of(candidate, role, &self.cache);
        if spares > 0 && self.cache.ask(candidate.node, candidate.storage) {
            let (picker, cache) = (&mut self.picker, &mut self.cache);
            picker.spares(
                &criteria,
                candidate.rank,
                spares,
                cache,
                &mut self.rng,
                |spare, cache| {
                    self.spares.push(Pick::of(spare, role, cache));
                },
            );
        }
        Some(pick)
    }

    /// The best of the favored nodes and the writer; of equals, the first.
    #[inline(always)]
    fn best_asked(&self, criteria: &PickCriteria<'_>) -> Option<Pick> {
        let mut best: Option<Pick> = None;
        for &(node, role) in &self.asked {
            let Some((rank, storage)) = criteria.rank(node, &self.cache) else { continue };
            let line = if role == Role::Favored { bit::NOT_FAVORED } else { bit::NOT_WRITER };
            let rank = rank::asked(rank, line);
            if best.is_none_or(|best| rank < best.candidate.rank) {
                best = Some(Pick::of(Candidate { rank, node, storage }, role, &self.cache));
            }
        }
        best
    }

    /// Whether the answers have left the pick's rank as it was.
    #[inline]
    fn holds(&self, pick: &Pick) -> bool {
        let known = self.cache.of(pick.candidate.node);
        let asked = matches!(pick.role, Role::Favored | Role::Writer);
        let harmless = mark::FULL | if asked { mark::BUSY } else { 0 };
        known.marks & !(pick.marks | harmless) == 0
            && !known.roomless.contains(pick.candidate.storage)
    }

    #[inline(always)]
    fn take(&mut self, cluster: &Cluster, pick: Pick) {
        self.count_in(self.picks.len(), pick);
        self.counts.push(cluster.record(pick.candidate.node));
        self.picks.push(pick);
    }

    #[inline]
    fn count_in(&mut self, index: usize, pick: Pick) {
        self.lacking.settle(pick.candidate.storage);
        if pick.role != Role::Favored {
            self.outline.add(self.chosen + index as u32);
        }
    }

    /// Forgets all but the first picks.
    #[inline]
    fn keep(&mut self, picks: usize) {
        self.picks.truncate(picks);
        self.counts.truncate(self.chosen as usize + picks);
        (self.lacking, self.outline) = (self.request.wanted, Outline::of_chosen(self.chosen));
        (0..picks).for_each(|index| self.count_in(index, self.picks[index]));
    }
}
