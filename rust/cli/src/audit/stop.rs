//! `--stop`, which answers only from fsck output that hides nothing that the answer depends on.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};
use strew_audit::{Audit, Findings, ReplicaState, StopCheck, StopTargets, Topology};

use crate::fsck::{COMMAND, Coverage, File, ListedBlock};
use crate::output::words::several;

pub struct Stop {
    check: StopCheck,
    /// The paths of the check's first unreadable files.
    paths: Vec<String>,
    /// The report or a replica's state shows which nodes are in maintenance.
    saw_maintenance: bool,
}

impl Stop {
    pub fn new(topology: &Arc<Topology>, names: &[String]) -> Result<Self> {
        let targets = StopTargets::resolve(topology, names).context(
            "--stop takes hosts from --host-map or --levels, and DataNodes' names from --report",
        )?;
        let mut unmapped = targets.maybe_down.iter().map(|&node| &topology.nodes()[node]);
        let nameless = unmapped.find(|node| node.name.is_empty());
        ensure!(
            nameless.is_none(),
            "--stop cannot tell which host the DataNode {} is on: the host map lacks that \
             address, and fsck prints no names; add --report",
            nameless.map(|node| node.address()).unwrap_or_default()
        );
        Ok(Self {
            check: StopCheck::new(Arc::clone(topology), targets),
            paths: Vec::new(),
            saw_maintenance: topology.nodes().iter().any(|node| node.admin.is_maintenance()),
        })
    }

    /// Counts a block, unless it `is_repeat`, and says whether it would be unreadable.
    pub fn add(&mut self, file: &File, block: &ListedBlock, is_repeat: bool) -> Result<bool> {
        ensure!(
            !block.lacks_states,
            "--stop needs replica states, or corrupt and retired replicas would pass for live \
             ones. Hadoop prints them from 2.8 on; run: {COMMAND}"
        );
        // A node may have entered maintenance between the report and fsck.
        self.saw_maintenance |= block.replicas.iter().any(
            |replica| matches!(replica.state, ReplicaState::HiddenBy(admin) if admin.is_maintenance()),
        );
        let block = block.of(file);
        let unreadable =
            if is_repeat { self.check.add_again(&block) } else { self.check.add(&block) };
        if self.paths.len() < self.check.first_unreadable_files().len() {
            self.paths.push(String::from_utf8_lossy(&file.path).into());
        }
        Ok(unreadable)
    }

    /// Refuses output whose summary shows that it hides something that the answer depends on.
    pub fn findings(&self, audit: &Audit, coverage: &Coverage) -> Result<Findings> {
        let open = coverage.unlisted_open_files;
        ensure!(
            open == 0,
            "it leaves out {}, which --stop must see; run: {COMMAND}",
            several(open, "open file")
        );
        ensure!(
            coverage.replicas_in_maintenance == 0 || self.saw_maintenance,
            "it shows replicas in maintenance as live, which --stop must tell apart; run: {COMMAND}"
        );
        let mut findings =
            audit.findings_with_stop(coverage.files, &self.check, self.paths.clone());
        if !findings.safe {
            return Ok(findings);
        }
        ensure!(
            coverage.is_from_root(),
            "it covers only {}, and other files may be lost; run: {COMMAND}",
            coverage.roots.join(" and ")
        );
        ensure!(
            coverage.includes_snapshots != Some(false),
            "it was made without -includeSnapshots, and files in snapshots may be lost; run: {COMMAND}"
        );
        ensure!(
            coverage.unlisted_open_blocks == 0,
            "it does not say where the last block of {} lies, as Hadoop 2 never does; run fsck \
             again, or ask the NameNode with strew can-stop",
            several(coverage.unlisted_open_blocks, "open file")
        );
        if coverage.includes_snapshots.is_none() {
            let text = "The output shows no snapshot. If there are any, add -includeSnapshots.";
            findings.notes.push(text.into());
        }
        Ok(findings)
    }
}
