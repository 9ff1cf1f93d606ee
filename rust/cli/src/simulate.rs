//! `strew simulate`: what each policy would do on a cluster.

mod comparison;
mod explain;
mod fill;
mod jobs;
mod odds;
mod policy;
mod run;
mod trial;
mod triples;
mod uniform_cluster;

use std::hash::{BuildHasher, RandomState};
use std::panic::resume_unwind;
use std::thread;

use anyhow::{Context, Result, ensure};
use clap::value_parser;
use strew_audit::{Node, Scheme, Topology};
use strew_core::Settings;

use crate::cluster_options::ClusterOptions;
use crate::input;
use crate::output::words::{percent, several};
use crate::output::{Formats, Verdict};
use comparison::Comparison;
use explain::Explanation;
use policy::Policy;
use trial::Trial;

#[derive(clap::Args)]
pub struct Arguments {
    /// How many blocks each policy places, up to ten million
    #[arg(long, value_name = "N", default_value_t = 1_000_000)]
    #[arg(value_parser = value_parser!(u64).range(1..=10_000_000))]
    blocks: u64,
    /// Replicas of each block, up to 16
    #[arg(long, value_name = "N", default_value_t = 3)]
    #[arg(value_parser = value_parser!(u8).range(1..=16))]
    replication: u8,
    /// The erasure coding to compare
    #[arg(long, value_name = "POLICY", default_value = "RS-6-3", value_parser = erasure_coding)]
    ec: Scheme,
    /// As in strew.balance: capacity, space or uniform
    #[arg(long, default_value = "capacity")]
    balance: String,
    /// Write each block from a random DataNode, and not from outside the cluster
    #[arg(long)]
    local_writers: bool,
    /// Makes the run repeatable [default: a random one, which is printed]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Place one block with each policy, and say why each DataNode won
    #[arg(long, conflicts_with = "blocks")]
    explain: bool,
    #[command(flatten)]
    cluster: ClusterOptions,
    #[command(flatten)]
    made_up: uniform_cluster::UniformCluster,
    #[command(flatten)]
    formats: Formats,
}

fn erasure_coding(name: &str) -> Result<Scheme> {
    let scheme = Scheme::of_policy(name).or_else(|| Scheme::of_policy(&format!("{name}-1024k")));
    scheme.context("write a policy such as RS-6-3, of at most 16 pieces")
}

pub fn run(arguments: &Arguments) -> Result<Verdict> {
    let trial = arguments.trial()?;
    let (policies, mut notes) = policies(arguments, &trial.topology)?;
    notes.extend(trial.config.rows_left_out());
    let formats = &arguments.formats;
    if arguments.explain {
        let explanation = Explanation::new(&trial, &policies, notes);
        let page = explanation.page();
        formats.save(&page, || None)?;
        return formats.print(&page, &explanation);
    }
    let work = policies.iter().map(|policy| policy.blocks(trial.blocks)).sum();
    let bar = input::progress(Some(work), "Placing blocks {wide_bar} {eta} left");
    let results = thread::scope(|scope| {
        let (trial, bar) = (&trial, &bar);
        let start = |policy| scope.spawn(move || run::place_all(trial, policy, bar));
        let threads: Vec<_> = policies.iter().map(start).collect();
        let results = threads.into_iter().map(|thread| thread.join());
        results.collect::<Result<Vec<_>, _>>().unwrap_or_else(|panic| resume_unwind(panic))
    });
    drop(bar);
    let comparison = Comparison::new(&trial, results, notes);
    let page = comparison.page();
    formats.save(&page, || Some(comparison.map(&trial.topology)))?;
    formats.print(&page, &comparison)
}

impl Arguments {
    fn trial(&self) -> Result<Trial> {
        let (mut nodes, mut config) = match self.cluster.reported()? {
            Some(nodes) => (nodes, self.cluster.config()?),
            None => {
                ensure!(self.cluster.host_map.is_none(), "--host-map needs --report");
                ensure!(self.cluster.levels == "rack", "--levels needs --report");
                self.made_up.build()?
            }
        };
        config.settings.set(Settings::BALANCE, &self.balance).context("--balance")?;
        nodes.retain(Node::in_service);
        let topology = config.topology(nodes)?;
        config.require_mapped(&topology)?;
        // Short enough to type again.
        let seed = self.seed.unwrap_or_else(|| RandomState::new().hash_one(()) % 1_000_000);
        Ok(Trial {
            weights: trial::weights(&topology, &config),
            topology,
            config,
            seed,
            blocks: self.blocks,
            local_writers: self.local_writers,
        })
    }
}

/// The policies that the cluster has enough nodes for, and notes on what was left out.
fn policies(arguments: &Arguments, topology: &Topology) -> Result<(Vec<Policy>, Vec<String>)> {
    let open = topology.nodes().iter().filter(|node| !fill::is_full(node)).count();
    let have = format!("the cluster has {} in service with room", several(open, "DataNode"));
    let replicas = arguments.replication.into();
    ensure!(open >= replicas, "--replication is {replicas}, and {have}");
    let mut policies = Vec::from(Policy::replicated(replicas));
    let mut notes = topology.notes();
    let coded = Policy::erasure_coded(arguments.ec);
    if open >= coded[0].copies {
        policies.extend(coded);
    } else {
        notes.push(format!(
            "Erasure coding is left out: it has {} pieces, and {have}.",
            coded[0].copies
        ));
    }
    if open < topology.nodes().len() {
        let full = several(topology.nodes().len() - open, "DataNode");
        notes.push(format!("No block goes to the {full} at least {} full.", percent(fill::FULL)));
    }
    Ok((policies, notes))
}
