//! Choosing targets.
//!
//! The placer plans as if every node that it has not heard about were perfect, and then asks the
//! caller about the nodes in its plan. Bad news only ever lowers a node, so a plan whose nodes
//! all turn out well is the plan that full knowledge would have made. Otherwise it keeps the
//! picks before the first disappointment and plans on from there.

mod careful;
mod explain;
mod guards;
mod knowledge;
mod outcome;
mod picker;
mod pipeline;
mod rank;
mod rations;
mod request;
mod shapes;

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use careful::Care;
pub use explain::Reason;
use guards::Standard;
pub use knowledge::{Checks, Facts, Probe};
use knowledge::{Knowledge, mark};
pub use outcome::{Cause, Outcome, Shortage};
use picker::{Candidate, Picker};
pub use pipeline::Target;
use rank::{Aim, Rank, Scene, bit};
pub(crate) use rations::Rations;
pub use request::{Given, Hints, Request, Shape, Writer};
use shapes::{Outline, Role};

use crate::safety::Tally;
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
    fn of(candidate: Candidate, role: Role, knowledge: &Knowledge) -> Self {
        Self { candidate, role, marks: knowledge.of(candidate.node).marks }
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
    chosen_in_pool: bool,
    /// Decides which rations are closed to this block.
    lot: u16,
    healthy: Standard,
    doubtful: bool,
    care: Care,
    knowledge: Knowledge,
    tally: Tally,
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
            chosen_in_pool: true,
            lot: 0,
            healthy: Standard::default(),
            doubtful: false,
            care: Care::default(),
            knowledge: Knowledge::default(),
            tally: Tally::default(),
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
        mut facts: impl FnMut(Probe) -> Facts,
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
        let scene = self.scene(cluster);
        self.lot = (self.rng.next_u32() as u16).min(u16::MAX - 1);
        self.prepare(&scene, given);
        self.plan(&scene);
    }

    /// What the placer needs to know before it can go on. Empty when it is done.
    #[inline]
    pub fn probes(&self) -> &[Probe] {
        &self.knowledge.probes
    }

    /// Takes the answer to one of the probes.
    #[inline]
    pub fn learn(&mut self, index: usize, facts: &Facts) {
        self.knowledge.learn(self.knowledge.probes[index], facts, &self.request.checks);
    }

    /// Goes on, once every probe has its answer.
    pub fn resume(&mut self, cluster: &Cluster) {
        self.knowledge.probes.clear();
        if let Some(failed) = self.picks.iter().position(|pick| !self.holds(pick)) {
            if self.care.is_taken() {
                return self.start_over(&self.scene(cluster));
            }
            self.keep(failed);
            if let Some(&spare) = self.spares.iter().find(|spare| self.holds(spare)) {
                self.take(cluster, spare);
            }
        }
        self.spares.clear();
        if self.picks.len() < self.request.count as usize || self.needs_care() {
            self.plan(&self.scene(cluster));
        }
    }

    #[inline]
    fn scene<'c>(&self, cluster: &'c Cluster) -> Scene<'c> {
        let Request { shape, count, ref wanted, .. } = self.request;
        Scene {
            cluster,
            pool: cluster.pool(wanted.permitted()),
            ration: rations::find(cluster, shape, wanted, self.chosen.saturating_add(count)),
        }
    }

    #[inline]
    fn prepare(&mut self, scene: &Scene<'_>, given: Given<'_>) {
        let Scene { cluster, pool, .. } = *scene;
        (self.healthy, self.doubtful) =
            Standard::healthy(cluster, pool, &self.request, self.chosen);
        self.chosen_in_pool = given.chosen.iter().all(|s| !s.stranger && s.serves(pool.types));
        self.tally.reset(cluster, given.chosen);
        self.knowledge.reset(cluster.len());
        for &node in given.excluded {
            self.knowledge.edit(node).marks |= mark::EXCLUDED;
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
        self.care.reset();
        self.spares.clear();
        self.keep(0);
    }

    /// Picks until the block is complete, or until going on without answers would be wasted.
    fn plan(&mut self, scene: &Scene<'_>) {
        // After many setbacks for each good node, one draw at a time would take too many rounds.
        let spares = match self.knowledge.setbacks {
            0 => 0,
            setbacks => setbacks / (self.picks.len() as u32 + 1),
        };
        loop {
            while self.picks.len() < self.request.count as usize {
                let pick = if self.care.is_taken() {
                    self.pick_carefully(scene)
                } else {
                    self.pick(scene, spares)
                };
                let Some(pick) = pick else { break };
                self.take(scene.cluster, pick);
                self.knowledge.ask(pick.candidate.node, pick.candidate.storage);
                if spares > 0 && !self.probes().is_empty() && !self.care.is_taken() {
                    return;
                }
            }
            if !self.probes().is_empty() || !self.needs_care() {
                return;
            }
            self.care.take();
            self.keep(0);
        }
    }

    /// The best node for the next pick. If it is yet to be probed, also asks about spares.
    #[inline(always)]
    fn pick(&mut self, scene: &Scene<'_>, spares: u32) -> Option<Pick> {
        let mut aim = Aim::new(scene, &self.tally, &self.lacking, self.chosen_in_pool);
        let (standard, end) = self.care.phase().unwrap_or((&self.healthy, self.request.count));
        standard.guard(&mut aim, end - self.picks.len() as u32);
        let role = shapes::shape(&mut aim, &self.request, self.outline, self.chosen);
        aim.lot = Some(self.lot).filter(|_| self.outline.len > 0 && scene.ration.applies());

        let asked = self.best_asked(&aim);
        let ceiling = asked.map_or(Rank::MAX, |pick| pick.candidate.rank);
        let Some(candidate) = self.picker.pick(&aim, ceiling, &self.knowledge, &mut self.rng)
        else {
            return asked;
        };
        let pick = Pick::of(candidate, role, &self.knowledge);
        if spares > 0 && self.knowledge.ask(candidate.node, candidate.storage) {
            let (picker, knowledge) = (&mut self.picker, &mut self.knowledge);
            picker.spares(
                &aim,
                candidate.rank,
                spares,
                knowledge,
                &mut self.rng,
                |spare, knowledge| {
                    self.spares.push(Pick::of(spare, role, knowledge));
                },
            );
        }
        Some(pick)
    }

    /// The best of the favored nodes and the writer; of equals, the first.
    #[inline(always)]
    fn best_asked(&self, aim: &Aim<'_>) -> Option<Pick> {
        let mut best: Option<Pick> = None;
        for &(node, role) in &self.asked {
            let Some((rank, storage)) = aim.rank(node, &self.knowledge) else { continue };
            let line = if role == Role::Favored { bit::NOT_FAVORED } else { bit::NOT_WRITER };
            let rank = rank::asked(rank, line);
            if best.is_none_or(|best| rank < best.candidate.rank) {
                best = Some(Pick::of(Candidate { rank, node, storage }, role, &self.knowledge));
            }
        }
        best
    }

    /// Whether the answers have left the pick's rank as it was.
    #[inline]
    fn holds(&self, pick: &Pick) -> bool {
        let known = self.knowledge.of(pick.candidate.node);
        let asked = matches!(pick.role, Role::Favored | Role::Writer);
        let harmless = mark::FULL | if asked { mark::BUSY } else { 0 };
        known.marks & !(pick.marks | harmless) == 0
            && !known.roomless.contains(pick.candidate.storage)
    }

    #[inline(always)]
    fn take(&mut self, cluster: &Cluster, pick: Pick) {
        self.count_in(self.picks.len(), pick);
        self.tally.push(cluster.site(pick.candidate.node));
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
        self.tally.truncate(self.chosen as usize + picks);
        (self.lacking, self.outline) = (self.request.wanted, Outline::of_chosen(self.chosen));
        (0..picks).for_each(|index| self.count_in(index, self.picks[index]));
    }
}
