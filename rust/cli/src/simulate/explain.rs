//! `--explain`: one placement by each policy, in the engine's own words.

use serde::Serialize;
use strew_audit::ClusterSize;

use super::policy::{Engine, Policy};
use super::trial::Trial;
use crate::output::{Page, Table};

#[derive(Serialize)]
pub struct Explanation {
    cluster: ClusterSize,
    seed: u64,
    policies: Vec<Placement>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct Placement {
    #[serde(flatten)]
    policy: Policy,
    picks: Vec<Pick>,
}

#[derive(Serialize)]
struct Pick {
    datanode: String,
    host: String,
    rack: String,
    why: String,
}

impl Explanation {
    pub fn new(trial: &Trial, policies: &[Policy], notes: Vec<String>) -> Self {
        let topology = &trial.topology;
        let placement = |policy: &Policy| {
            let mut engine = Engine::new(trial, policy);
            engine.place();
            let picks = engine.reasons().map(|(node, reason)| Pick {
                datanode: topology.nodes()[node].label(),
                host: topology.hosts().name_of(node).into(),
                rack: topology.racks().name_of(node).into(),
                why: reason.to_string(),
            });
            Placement { policy: *policy, picks: picks.collect() }
        };
        let policies = policies.iter().map(placement).collect();
        Self { cluster: topology.size(), seed: trial.seed, policies, notes }
    }

    pub fn page(&self) -> Page {
        let table = |Placement { policy, picks }: &Placement| {
            let rows = picks.iter().zip(1..).map(|(Pick { datanode, host, rack, why }, number)| {
                vec![format!("{number}. {datanode}"), host.clone(), rack.clone(), why.clone()]
            });
            Table::new(&[&*policy.title(), "Host", "Rack", "Why it won"], rows).all_words()
        };
        Page {
            headline: "One block placed by each policy, in the order of choice.".into(),
            summary: vec![format!("On {}, with --seed {}.", self.cluster, self.seed)],
            tables: self.policies.iter().map(table).collect(),
            notes: self.notes.clone(),
            ..Page::default()
        }
    }
}
