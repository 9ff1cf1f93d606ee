//! Places every block with one policy, and measures the result.

use indicatif::ProgressBar;
use rand::SeedableRng;
use rand::rngs::SmallRng;
use serde::Serialize;
use strew_audit::Domains;
use strew_core::{Checker, Level, Shape};

use super::Trial;
use super::fill::{Fill, Spread};
use super::odds::{Chances, Odds};
use super::policy::{Engine, Policy};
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
    pub sharing: Sharing,
    pub cross_rack_copies: f64,
    pub when_first_node_fills: Spread,
    pub chance_of_loss: Chances,
    /// For each host, its copies and those of them whose block is at risk.
    #[serde(skip)]
    pub held_by_host: Vec<(u64, u64)>,
}

/// The share of blocks with two copies in one domain. `None` for a level that is not known.
#[derive(Serialize)]
pub struct Sharing {
    pub host: Option<f64>,
    pub rack: f64,
    pub zone: Option<f64>,
}

pub fn place_all(trial: &Trial, policy: &Policy, bar: &ProgressBar) -> Measures {
    let (topology, blocks) = (&trial.topology, policy.blocks(trial.blocks));
    let mut engine = Engine::new(trial, policy);
    let mut fill = Fill::new(topology.nodes(), blocks * policy.copies as u64);
    let mut odds = Odds::new(topology, &mut SmallRng::seed_from_u64(!trial.seed));
    let mut checker = Checker::default();
    let mut held_by_host = vec![(0, 0); topology.hosts().names.len()];
    let (mut at_risk, mut crossings, mut sharing) = (0, 0, [0; Level::COUNT]);
    let mut spread = None;
    let step = blocks.div_ceil(STEPS);
    for block in 1..=blocks {
        let nodes = engine.place();
        let breaches = checker.breaches(
            topology.cluster(),
            policy.shape,
            nodes.iter().map(|&node| topology.record(node)),
            policy.copies as u32,
        );
        at_risk += u64::from(breaches.contains(&true));
        for &node in nodes {
            let held = &mut held_by_host[topology.hosts().of[node]];
            *held = (held.0 + 1, held.1 + u64::from(breaches.contains(&true)));
        }
        for domains in topology.failure_domains() {
            sharing[domains.level as usize] += u64::from(shares(domains, nodes));
        }
        let rack_of = &topology.racks().of;
        // A replica comes from the one before it, and every piece from the writer.
        let sender =
            |at: usize| nodes[if policy.shape == Shape::ErasureCoded { 0 } else { at - 1 }];
        crossings +=
            (1..nodes.len()).filter(|&at| rack_of[sender(at)] != rack_of[nodes[at]]).count();
        odds.add(nodes, policy.needed);

        if spread.is_none() && nodes.iter().fold(false, |full, &node| fill.add(node) | full) {
            spread = Some(fill.spread());
            // The other measures are of a cluster with room, so the rest go to it as it began.
            engine.weigh(topology.nodes());
        }
        if block % step == 0 {
            bar.inc(step);
            if spread.is_none() && engine.minds_space() {
                engine.weigh(&fill.nodes());
            }
        }
    }
    let sharing_at = |level| share(sharing[level as usize], blocks);
    let if_known = |level| topology.cluster().knows(level).then(|| sharing_at(level));
    Measures {
        policy: *policy,
        blocks,
        at_risk: share(at_risk, blocks),
        sharing: Sharing {
            host: if_known(Level::Host),
            rack: sharing_at(Level::Rack),
            zone: if_known(Level::Zone),
        },
        cross_rack_copies: share(crossings as u64, blocks),
        when_first_node_fills: spread.unwrap_or_else(|| fill.spread()),
        chance_of_loss: odds.chances(),
        held_by_host,
    }
}

fn shares(domains: &Domains, nodes: &[usize]) -> bool {
    let same = |a: usize, b: usize| domains.of[a] == domains.of[b];
    (1..nodes.len()).any(|at| nodes[..at].iter().any(|&earlier| same(earlier, nodes[at])))
}
