//! `--stop`: what could not be read if some hosts went down now.

use anyhow::{Result, bail, ensure};
use serde::Serialize;
use strew_host_map::{canonical, short};

use super::tally::{Amount, Files, Tally, is_stateless};
use crate::fleet::Fleet;
use crate::fsck::{Block, COMMAND, Coverage, File, State};
use crate::node::Admin;
use crate::output::words;

/// Bounds the memory for names; `--paths` streams them all.
const NAMED_FILES: usize = 1000;

pub struct Stop {
    pub down: Vec<bool>,
    pub outcome: Outcome,
    /// Blocks that only nodes which are leaving service would keep readable.
    pub on_leaving_nodes: u64,
    leaving: Vec<bool>,
    files: Files,
    saw_maintenance: bool,
}

#[derive(Clone, Default, Serialize)]
pub struct Outcome {
    pub targets: Vec<String>,
    pub datanodes: usize,
    /// With the blocks that are unreadable already.
    pub unreadable: Amount,
    pub unreadable_files: u64,
    pub first_unreadable_files: Vec<String>,
}

impl Stop {
    pub fn new(fleet: &Fleet, targets: &[String]) -> Result<Self> {
        let mut down = vec![false; fleet.nodes.len()];
        let mut outcome = Outcome::default();
        let all = targets_of(fleet);
        for name in targets.iter().map(|name| name.trim()).filter(|name| !name.is_empty()) {
            let target = find(&all, name)?;
            target.nodes.iter().for_each(|&node| down[node] = true);
            outcome.targets.push(target.title.clone());
        }
        ensure!(
            !outcome.targets.is_empty(),
            "--stop names nothing; give a host, rack, zone or DataNode"
        );
        outcome.datanodes = down.iter().filter(|&&down| down).count();
        let saw_maintenance = fleet.nodes.iter().any(|node| node.admin.is_resting());
        let leaving = fleet.nodes.iter().map(|node| node.admin != Admin::InService).collect();
        Ok(Self {
            down,
            outcome,
            on_leaving_nodes: 0,
            leaving,
            files: Files::default(),
            saw_maintenance,
        })
    }

    /// Whether the block that `tally` has just taken would be unreadable.
    pub fn add(&mut self, file: &File, block: &Block, tally: &Tally) -> Result<bool> {
        ensure!(
            !is_stateless(block),
            "--stop needs replica states, or corrupt and retired replicas would pass for live \
             ones; run: {COMMAND}"
        );
        // A node may have begun to leave between the report and fsck.
        for replica in &block.replicas {
            if let Some(State::Admin(admin)) = replica.state {
                self.saw_maintenance |= admin.is_resting();
                self.leaving[replica.node] |= admin != Admin::InService;
            }
        }
        let lost = !tally.readable || !tally.copies.readable_without(|node| self.down[node]);
        if lost {
            let outcome = &mut self.outcome;
            outcome.unreadable.add(block.length);
            if self.files.add(file) && outcome.first_unreadable_files.len() < NAMED_FILES {
                outcome.first_unreadable_files.push(String::from_utf8_lossy(&file.path).into());
            }
            outcome.unreadable_files = self.files.count;
        } else if !tally.copies.readable_without(|node| self.down[node] || self.leaving[node]) {
            self.on_leaving_nodes += 1;
        }
        Ok(lost)
    }

    /// Refuses output which shows that it hides something that the answer depends on.
    pub fn require_whole(&self, coverage: &Coverage) -> Result<()> {
        let open = coverage.unlisted_open_files;
        ensure!(
            open == 0,
            "it leaves out {}, which --stop must see; run: {COMMAND}",
            words::several(open, "open file")
        );
        ensure!(
            coverage.replicas_in_maintenance == 0 || self.saw_maintenance,
            "it shows replicas in maintenance as live, which --stop must tell apart; run: {COMMAND}"
        );
        Ok(())
    }
}

/// Something that can be stopped.
struct Target {
    title: String,
    names: Vec<String>,
    nodes: Vec<usize>,
}

fn targets_of(fleet: &Fleet) -> Vec<Target> {
    let mut targets = Vec::new();
    for layer in fleet.failing() {
        let first = targets.len();
        targets.extend(layer.names.iter().map(|name| Target {
            title: format!("{} {name}", layer.level),
            names: vec![name.clone()],
            nodes: Vec::new(),
        }));
        layer
            .of
            .iter()
            .enumerate()
            .for_each(|(node, domain)| targets[first + domain].nodes.push(node));
    }
    // A machine's name or address stops every DataNode on it; with a port, only that one.
    let mut machines = foldhash::HashMap::<&str, Vec<usize>>::default();
    for (at, node) in fleet.nodes.iter().enumerate() {
        let names = vec![node.address.clone(), node.label()];
        targets.push(Target {
            title: format!("DataNode {}", node.label()),
            names,
            nodes: vec![at],
        });
        machines.entry(&node.ip).or_default().push(at);
        if !node.name.is_empty() && node.name != node.ip {
            machines.entry(&node.name).or_default().push(at);
        }
    }
    let mut machines: Vec<_> = machines.into_iter().collect();
    machines.sort();
    targets.extend(machines.into_iter().map(|(name, nodes)| Target {
        title: format!("DataNode {name}"),
        names: vec![name.into()],
        nodes,
    }));
    targets
}

fn find<'a>(targets: &'a [Target], asked: &str) -> Result<&'a Target> {
    let wanted = canonical(asked.trim_end_matches('/'));
    let loosely = |name: &str| {
        let name = canonical(name);
        let last = name.rsplit('/').next().unwrap_or_default();
        name.trim_start_matches('/') == wanted.trim_start_matches('/')
            || last == wanted
            || short(last) == Some(&wanted)
            || short(&wanted) == Some(last)
    };
    let named = |test: &dyn Fn(&str) -> bool| -> Vec<_> {
        targets.iter().filter(|target| target.names.iter().any(|name| test(name))).collect()
    };
    let mut found = named(&|name| name == asked);
    if found.is_empty() {
        found = named(&loosely);
    }
    // A host and a DataNode on it may share a name. To be safe that means the host.
    let holds = |big: &Target, small: &Target| {
        small.nodes.iter().all(|node| big.nodes.binary_search(node).is_ok())
    };
    if let Some(target) = found.iter().find(|big| found.iter().all(|small| holds(big, small))) {
        return Ok(target);
    }
    let titles: Vec<_> = found.iter().map(|target| target.title.clone()).collect();
    ensure!(
        titles.is_empty(),
        "--stop {asked:?} could be {}; write it in full",
        words::some_of(&titles)
    );
    let names = targets.iter().flat_map(|target| &target.names);
    let nearest = names.min_by_key(|name| strsim::levenshtein(name, &wanted));
    bail!(
        "--stop {asked:?} names no host, rack, zone or DataNode{}. Hosts come from --host-map or \
         --levels, and DataNodes' names from --report",
        nearest.map(|name| format!("; the nearest is {name:?}")).unwrap_or_default()
    )
}
