//! Runs a placement from its request to its result.
//!
//! The placer plans as if every node that it has not heard about were perfect, and then asks the
//! caller about the nodes in its plan. Bad news only ever lowers a node, so a plan whose nodes all
//! turn out well is the plan that full knowledge would have made. Otherwise it keeps the picks
//! before the first that turned out worse, and plans on from there.

use super::criteria::CallScope;
use super::explain::{self, Reason};
use super::lookahead::Lookahead;
use super::outcome::{Outcome, Shortage};
use super::picker::Candidate;
use super::pipeline::{self, Target};
use super::plan::Plan;
use super::probes::{NodeStatus, Probe, Trouble};
use super::request::{Given, Request};
use super::rule::{Line, UNSAFE};
use super::safety_target::SafetyTarget;
use super::screens::{Screen, Unfit};
use crate::{Cluster, Help, Level, Recheck};

/// Placements in a row that lack targets, after which the next is expected to.
const STREAK: u32 = 4;

/// A workspace for one placement at a time. An ordinary one allocates only to grow.
///
/// Call [`place`](Self::place); or call [`begin`](Self::begin), and then [`learn`](Self::learn)
/// for each of the [`probes`](Self::probes) and [`resume`](Self::resume), until there are none.
/// Some rounds have [`screens`](Self::screens) too, whose answers save later probes.
/// Every call of one placement takes the same cluster.
#[derive(Debug)]
pub struct Placer {
    plan: Plan,
    /// Safe, on the cluster at full strength.
    target: SafetyTarget,
    /// How nodes that the mirror lacks could raise the target.
    target_help: Option<Help>,
    lookahead: Lookahead,
    /// Grows with each round of probes that finds no good node. From 2 on, a pick is probed with
    /// spares, four times as many each round, so that scarce good nodes take few rounds.
    failures: u32,
    /// How many placements in a row have lacked targets.
    lacking_streak: u32,
    pipeline: Vec<Target>,
}

impl Placer {
    /// A placer whose draws follow from the seed. Give each thread a different one.
    pub fn new(seed: u64) -> Self {
        Self {
            plan: Plan::new(seed),
            target: SafetyTarget::default(),
            target_help: None,
            lookahead: Lookahead::default(),
            failures: 0,
            lacking_streak: 0,
            pipeline: Vec::new(),
        }
    }

    /// Runs a whole placement, with a function that answers the probes.
    pub fn place(
        &mut self,
        cluster: &Cluster,
        request: &Request,
        given: Given<'_>,
        mut status: impl FnMut(Probe) -> NodeStatus,
    ) -> Outcome<'_> {
        self.begin(cluster, request, given);
        while !self.probes().is_empty() {
            for index in 0..self.probes().len() {
                self.learn(index, &status(self.probes()[index]));
            }
            for index in 0..self.screens().len() {
                let unfit = request.checks.screen(self.screens()[index], &mut status);
                self.learn_screened(index, unfit);
            }
            self.resume(cluster);
        }
        self.finish(cluster)
    }

    /// Starts a placement, and makes a first plan.
    pub fn begin(&mut self, cluster: &Cluster, request: &Request, given: Given<'_>) {
        self.plan.reset(cluster, request, given);
        let scope = self.scope(cluster);
        (self.target, self.target_help) =
            SafetyTarget::at_full_strength(scope, request.shape, self.plan.total());
        self.lookahead.reset();
        self.failures = 0;
        self.advance(scope);
        // A placement that lacks targets ends up screening the suspects. To start with that saves
        // the rounds of probes before it.
        if self.lacking_streak >= STREAK {
            self.plan.screen_suspects();
        }
    }

    /// What the placer needs to know before it can go on. Empty when it is done.
    #[inline]
    pub fn probes(&self) -> &[Probe] {
        &self.plan.cache.probes
    }

    /// Takes the answer to one of the probes.
    #[inline]
    pub fn learn(&mut self, index: usize, status: &NodeStatus) {
        let Plan { cache, request, .. } = &mut self.plan;
        cache.learn(cache.probes[index], status, &request.checks);
    }

    /// What else it would like to know in this round.
    #[inline]
    pub fn screens(&self) -> &[Screen] {
        &self.plan.cache.screens
    }

    /// Takes the answer to one of the screens.
    #[inline]
    pub fn learn_screened(&mut self, index: usize, unfit: Unfit) {
        self.plan.cache.learn_screened(self.plan.cache.screens[index], unfit);
    }

    /// Goes on, once every probe has its answer.
    pub fn resume(&mut self, cluster: &Cluster) {
        let plan = &mut self.plan;
        plan.cache.clear_questions();
        match plan.picks.iter().position(|pick| !plan.stands(pick)) {
            Some(failed) if self.lookahead.is_on() => self.lookahead.drop_from(plan, failed),
            Some(failed) => {
                let Candidate { node, storage, .. } = plan.picks[failed].candidate;
                let known = plan.cache.of(node);
                plan.screens_help = known.has(Trouble::Stale) || known.has(Trouble::Full);
                let suspected = plan.cache.suspects.of(storage).contains(node);
                plan.keep(failed);
                self.failures = match plan.take_spare(cluster) {
                    Some(true) => self.failures - 1,
                    Some(false) => self.failures + 1,
                    // Past 2, all of the best nodes are now known, and the next best may be fine.
                    None if self.failures >= 2 => 1,
                    None if suspected => 2,
                    // A busy domain usually stays so, and it takes the 16 spares of 3 to show it.
                    None if plan.sample_was_busy && known.has(Trouble::Busy) => 3,
                    None => self.failures + 1,
                };
            }
            None => self.failures = self.failures.saturating_sub(1),
        }
        plan.drop_spares();
        if plan.left() > 0 || plan.faults() & UNSAFE != 0 || self.lookahead.is_on() {
            self.advance(self.scope(cluster));
        }
    }

    /// Ends a placement that has no more probes.
    pub fn finish(&mut self, cluster: &Cluster) -> Outcome<'_> {
        let plan = &self.plan;
        pipeline::order(cluster, plan, &mut self.pipeline);
        plan.count_usage(cluster);
        if log::log_enabled!(log::Level::Debug) {
            explain::log(cluster, plan);
        }
        let (short, faults) = (plan.left() > 0, plan.faults());
        let gave_way = if short || faults & UNSAFE != 0 || self.lookahead.is_on() {
            self.target.missed(&plan.counts, plan.chosen as usize)
        } else {
            [false; Level::COUNT]
        };
        let lacked_targets = short || Line::Stale.is_in(faults) || gave_way.contains(&true);
        self.lacking_streak = if lacked_targets { STREAK.min(self.lacking_streak + 1) } else { 0 };
        let help = if lacked_targets { Some(Help::Target) } else { self.target_help };
        let recheck = help.map(|help| Recheck { types: plan.request.wanted.permitted(), help });
        Outcome { pipeline: &self.pipeline, short, gave_way, recheck }
    }

    /// Why the last placement was short.
    pub fn shortage(&self, cluster: &Cluster) -> Shortage {
        Shortage::of(cluster, &self.plan)
    }

    /// The last placement's picks, in the order of choice.
    pub fn reasons(&self, cluster: &Cluster) -> Vec<Reason> {
        explain::reasons(cluster, &self.plan)
    }

    #[inline]
    fn scope<'c>(&self, cluster: &'c Cluster) -> CallScope<'c> {
        CallScope { cluster, eligible: cluster.eligible(self.plan.request.wanted.permitted()) }
    }

    /// Picks until the block is complete, or until going on without answers would be wasted.
    fn advance(&mut self, scope: CallScope<'_>) {
        let plan = &mut self.plan;
        let spares = if self.failures < 2 { 0 } else { 4u32.pow(self.failures.min(12) - 1) };
        while plan.left() > 0 && !self.lookahead.is_on() {
            let Some(pick) = plan.pick(scope, &self.target, plan.left(), spares) else { break };
            plan.take(scope.cluster, pick);
            plan.cache.ask(pick.candidate.node, pick.candidate.storage);
            if spares > 0 && !plan.cache.probes.is_empty() {
                return;
            }
        }
        if plan.cache.probes.is_empty() && (self.lookahead.is_on() || Lookahead::could_help(plan)) {
            self.lookahead.advance(plan, scope, &self.target);
        }
    }
}
