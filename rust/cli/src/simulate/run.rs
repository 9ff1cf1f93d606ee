//! Places every block with one policy, and measures the result.

use indicatif::ProgressBar;
use rand::SeedableRng;
use rand::rngs::SmallRng;
use serde::Serialize;
use strew_audit::Domains;
use strew_core::{Checker, Level, Shape};

use super::fill::{Fill, Spread};
use super::jobs::Jobs;
use super::odds::{Chances, Odds};
use super::policy::{Engine, Policy};
use super::trial::Trial;
use crate::output::words::share;

/// How often the weights follow the free space, as the cluster goes from its start to full.
const STEPS: u64 = 100;

#[derive(Serialize)]
pub struct Measures {
    #[serde(flatten)]
    pub policy: Policy,
    pub blocks: u64,
    /// The share of blocks that break the safety rule.
    pub at_risk: f64,
    pub sharing: Sharing<f64>,
    pub cross_rack_copies: f64,
    /// The share of map tasks that read from another host, in a model. `None` without weights.
    pub remote_tasks: Option<f64>,
    pub when_first_node_fills: Spread,
    pub chance_of_loss: Chances,
    /// For each host, its copies and those of them whose block is at risk.
    #[serde(skip)]
    pub held_by_host: Vec<(u64, u64)>,
}

/// The blocks with two copies in one domain. `None` for a level that is not known.
#[derive(Default, Serialize)]
pub struct Sharing<T> {
    pub host: Option<T>,
    pub rack: T,
    pub zone: Option<T>,
}

impl Sharing<u64> {
    fn add(&mut self, domains: &Domains, nodes: &[usize]) {
        let same = |a: usize, b: usize| domains.of[a] == domains.of[b];
        let shares =
            (1..nodes.len()).any(|at| nodes[..at].iter().any(|&earlier| same(earlier, nodes[at])));
        *match domains.level {
            Level::Host => self.host.get_or_insert(0),
            Level::Rack => &mut self.rack,
            Level::Zone => self.zone.get_or_insert(0),
            Level::UpgradeDomain => return,
        } += u64::from(shares);
    }
}

pub fn place_all(trial: &Trial, policy: &Policy, bar: &ProgressBar) -> Measures {
    let (topology, blocks) = (&trial.topology, policy.blocks(trial.blocks));
    let mut engine = Engine::new(trial, policy);
    let mut fill = Fill::new(topology.nodes(), blocks * policy.copies as u64);
    let mut odds = Odds::new(topology, &mut SmallRng::seed_from_u64(!trial.seed));
    let mut checker = Checker::default();
    let mut held_by_host = vec![(0, 0); topology.hosts().names.len()];
    let (mut at_risk, mut crossings, mut sharing) = (0, 0, Sharing::default());
    // The pieces of a group are never read locally.
    let weights = trial.weights.as_deref().filter(|_| policy.shape != Shape::ErasureCoded);
    let mut jobs = weights.map(|weights| Jobs::new(topology.hosts(), weights, trial.seed));
    let mut spread = None;
    let step = blocks.div_ceil(STEPS);
    for block in 1..=blocks {
        let nodes = engine.place();
        let holders = nodes.iter().map(|&node| *topology.record(node));
        let is_at_risk = !checker.risk(topology.cluster(), policy.redundancy(), holders).is_safe();
        at_risk += u64::from(is_at_risk);
        for &node in nodes {
            let held = &mut held_by_host[topology.hosts().of[node]];
            *held = (held.0 + 1, held.1 + u64::from(is_at_risk));
        }
        for domains in topology.failure_domains() {
            sharing.add(domains, nodes);
        }
        let rack_of = &topology.racks().of;
        // A replica comes from the one before it, and every piece from the writer.
        let sender =
            |at: usize| nodes[if policy.shape == Shape::ErasureCoded { 0 } else { at - 1 }];
        crossings +=
            (1..nodes.len()).filter(|&at| rack_of[sender(at)] != rack_of[nodes[at]]).count();
        odds.add(nodes, policy.needed);
        if let Some(jobs) = &mut jobs {
            jobs.add_block(nodes);
        }

        if spread.is_none() && nodes.iter().fold(false, |full, &node| fill.add(node) | full) {
            spread = Some(fill.spread());
            // The other figures describe a cluster with room, so the remaining blocks are placed on
            // the cluster as it was at the start.
            engine.set_nodes(topology.nodes());
        }
        if block % step == 0 {
            bar.inc(step);
            if spread.is_none() && engine.follows_free_space() {
                engine.set_nodes(&fill.nodes());
            }
        }
    }
    let of_blocks = |count| share(count, blocks);
    Measures {
        policy: *policy,
        blocks,
        at_risk: share(at_risk, blocks),
        sharing: Sharing {
            host: sharing.host.filter(|_| topology.cluster().knows(Level::Host)).map(of_blocks),
            rack: of_blocks(sharing.rack),
            zone: sharing.zone.map(of_blocks),
        },
        cross_rack_copies: share(crossings as u64, blocks),
        remote_tasks: jobs.map(Jobs::remote_share),
        when_first_node_fills: spread.unwrap_or_else(|| fill.spread()),
        chance_of_loss: odds.chances(),
        held_by_host,
    }
}
