//! The simulation's answer: its facts, which are also the JSON, and the page that words them.

use serde::Serialize;
use strew_audit::{ClusterSize, Topology};
use strew_core::Shape;

use super::run::Measures;
use super::trial::Trial;
use super::{fill, jobs, odds};
use crate::output::words::{count, percent, several};
use crate::output::{Map, Page, Shade, Table, Tile};

/// With fewer copies than this on a node, chance alone puts the fullest a few percent ahead.
const STEADY_COPIES: u64 = 5000;

#[derive(Serialize)]
pub struct Comparison {
    cluster: ClusterSize,
    blocks: u64,
    seed: u64,
    one_percent_of_hosts: usize,
    /// The first stands for today's policy.
    policies: Vec<Measures>,
    notes: Vec<String>,
}

impl Comparison {
    pub fn new(trial: &Trial, policies: Vec<Measures>, mut notes: Vec<String>) -> Self {
        let topology = &trial.topology;
        let copies =
            trial.blocks * policies[0].policy.copies as u64 / topology.nodes().len() as u64;
        if copies < STEADY_COPIES {
            notes.push(format!(
                "With about {} on a node, chance fills the first node sooner than in a real \
                 cluster. More --blocks narrow the spread.",
                several(copies, "replica")
            ));
        }
        if trial.weights.is_some() {
            notes.push(format!(
                "Remote map tasks come from a model, not a measurement: jobs of {} a DataNode, where \
                 each takes tasks in proportion to its weight and prefers blocks on its own host. \
                 The policy that is blind to hosts ignores the weights too.",
                several(jobs::TASKS_PER_NODE, "task")
            ));
        }
        if policies.iter().any(|each| each.chance_of_loss.too_many_pairs) {
            notes.push(format!(
                "The chances for two and three hosts are left out where over {} pairs would lose data.",
                count(odds::MAX_PAIRS as u64)
            ));
        }
        Self {
            cluster: topology.size(),
            blocks: trial.blocks,
            seed: trial.seed,
            one_percent_of_hosts: odds::one_percent(topology.hosts().names.len()),
            policies,
            notes,
        }
    }

    pub fn page(&self) -> Page {
        let strew = self.policies.iter().filter(|each| !each.policy.blind_to_hosts);
        let headline = format!(
            "Blocks at risk: {} when placed blind to hosts, as today; {} with Strew.",
            percent(self.policies[0].at_risk),
            percent(strew.map(|each| each.at_risk).fold(0.0, f64::max))
        );
        let (blocks, seed) = (several(self.blocks, "block"), self.seed);
        let summary = vec![format!("Placed {blocks} on {}, with --seed {seed}.", self.cluster)];
        // Each table opens with the policy that stands for today's.
        let kinds = self.policies.chunk_by(|_, next| !next.policy.blind_to_hosts);
        let tables = kinds.map(|policies| self.table(policies)).collect();
        Page { headline, summary, tables, notes: self.notes.clone(), ..Page::default() }
    }

    fn table(&self, policies: &[Measures]) -> Table {
        let mut rows = Vec::new();
        let mut row = |label: &str, cell: &dyn Fn(&Measures) -> Option<String>| {
            let cells = std::iter::once(Some(label.into())).chain(policies.iter().map(cell));
            rows.extend(cells.collect::<Option<Vec<_>>>());
        };
        row("At risk", &|m| Some(percent(m.at_risk)));
        row("Sharing a host", &|m| m.sharing.host.map(percent));
        row("Sharing a rack", &|m| Some(percent(m.sharing.rack)));
        row("Sharing a zone", &|m| m.sharing.zone.map(percent));
        row("Cross-rack copies each", &|m| Some(format!("{:.2}", m.cross_rack_copies)));
        row("Remote map tasks (a model)", &|m| m.remote_tasks.map(percent));
        let fill = format!("Fill when one node hits {:.0}%", fill::FULL * 100.0);
        row(&fill, &|m| Some(percent(m.when_first_node_fills.cluster)));
        row("  emptiest node", &|m| Some(percent(m.when_first_node_fills.emptiest_node)));
        row("  standard deviation", &|m| Some(percent(m.when_first_node_fills.standard_deviation)));
        row("Chance of loss: 1 host down", &|m| m.chance_of_loss.one_host.map(percent));
        row("  2 hosts", &|m| m.chance_of_loss.two_hosts.map(percent));
        row("  3 hosts", &|m| m.chance_of_loss.three_hosts.map(percent));
        let few = format!("  1% of the hosts ({})", count(self.one_percent_of_hosts as u64));
        row(&few, &|m| m.chance_of_loss.one_percent_of_hosts.map(percent));
        row("  a rack", &|m| Some(percent(m.chance_of_loss.one_rack)));
        row("  a zone", &|m| m.chance_of_loss.one_zone.map(percent));

        let Measures { policy, blocks, .. } = policies[0];
        let what = match policy.shape {
            Shape::ErasureCoded => {
                let parity = policy.copies - policy.needed;
                format!("{} of {}+{parity}", several(blocks, "group"), policy.needed)
            }
            _ => format!("Blocks of {}", several(policy.copies, "replica")),
        };
        let titles = policies.iter().map(|each| each.policy.title());
        Table::new(&std::iter::once(what).chain(titles).collect::<Vec<_>>(), rows)
    }

    pub fn map(&self, topology: &Topology) -> Map {
        let caption =
            "Share of a host's replicas whose block is at risk when placed blind to hosts:";
        let hosts = topology.host_positions().map(|(host, position)| {
            let (replicas, at_risk) = self.policies[0].held_by_host[host];
            (position, Tile::by_risk(replicas, at_risk))
        });
        Map::new((caption, Shade::SCALE.to_vec()), hosts, |_| None)
    }
}
