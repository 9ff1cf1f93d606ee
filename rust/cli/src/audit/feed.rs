//! Passes each block that fsck lists to the audit.

use std::sync::Arc;

use anyhow::{Result, bail, ensure};
use foldhash::HashMap;
use strew_audit::{Audit, Findings, IdSet, Node, Topology};
use strew_core::StorageType;

use super::paths::Paths;
use super::stop::Stop;
use crate::fsck::{Coverage, File, ListedBlock, Visitor};
use crate::output::words::several;

/// The memory for remembering blocks in snapshots: at least 900,000, and 64 times as many
/// where few blocks were ever deleted.
const SNAPSHOT_BYTES: usize = 16 << 20;

pub struct Feed {
    by_address: HashMap<String, usize>,
    audit: Audit,
    stop: Option<Stop>,
    pub paths: Option<Paths>,
    /// fsck lists a block once for each path to it, and a directory's snapshots before its files.
    /// These are the blocks that were first listed in a snapshot.
    in_snapshots: IdSet,
    /// Those of them that a current file turned out to have too.
    also_current: IdSet,
}

impl Feed {
    pub fn new(topology: Arc<Topology>, stop: Option<Stop>, paths: Option<Paths>) -> Self {
        Self {
            by_address: topology.nodes().iter().map(Node::address).zip(0..).collect(),
            audit: Audit::new(topology),
            stop,
            paths,
            in_snapshots: IdSet::default(),
            also_current: IdSet::default(),
        }
    }

    /// The audit's findings, with notes on what fsck's output leaves out.
    pub fn findings(&self, coverage: &Coverage) -> Result<Findings> {
        let mut findings = match &self.stop {
            Some(stop) => stop.findings(&self.audit, coverage)?,
            None => self.audit.findings(coverage.files),
        };
        let notes = &mut findings.notes;
        if !coverage.is_from_root() {
            notes.push(format!(
                "This covers only the files under {}.",
                coverage.roots.join(" and ")
            ));
        }
        if coverage.unlisted_open_files > 0 {
            let files = several(coverage.unlisted_open_files, "open file");
            notes.push(format!("fsck left out {files}; add -openforwrite."));
        }
        if coverage.unlisted_open_blocks > 0 {
            let files = several(coverage.unlisted_open_blocks, "open file");
            notes.push(format!("fsck does not say where the last block of {files} lies."));
        }
        if self.remembers_no_more() {
            let text =
                "Snapshots hold too many blocks to remember, so some count once for each path.";
            notes.push(text.into());
        }
        Ok(findings)
    }

    fn remembers_no_more(&self) -> bool {
        self.in_snapshots.heap_bytes() > SNAPSHOT_BYTES
    }

    /// Whether the block has been counted, as being in a snapshot, under another path.
    fn is_repeat(&mut self, file: &File, id: u64) -> bool {
        if self.in_snapshots.contains(id) {
            return file.in_snapshot || self.also_current.insert(id);
        }
        if file.in_snapshot && !self.remembers_no_more() {
            self.in_snapshots.insert(id);
        }
        false
    }
}

impl Visitor for Feed {
    fn node(&mut self, node: Node, _: Option<StorageType>) -> Result<usize> {
        let address = node.address();
        let Some(&at) = self.by_address.get(&address) else {
            bail!(
                "the report does not list the DataNode {address}; save the output of fsck and of \
                 hdfs dfsadmin -report again, one after the other"
            );
        };
        let known = &self.audit.topology().nodes()[at].location;
        ensure!(
            node.location.is_empty() || *known == node.location,
            "the DataNode {address} is in {:?} here and in {known:?} in the report or an earlier \
             line; save the output again now that it has moved",
            node.location
        );
        Ok(at)
    }

    fn block(&mut self, file: &File, listed: &ListedBlock) -> Result<()> {
        let (block, is_repeat) = (listed.of(file), self.is_repeat(file, listed.id));
        let mut is_wanted =
            if is_repeat { self.audit.add_again(&block) } else { self.audit.add(&block) };
        if let Some(stop) = &mut self.stop {
            is_wanted = stop.add(file, listed, is_repeat)?;
        }
        match &mut self.paths {
            Some(paths) if is_wanted => paths.add(&file.path),
            _ => Ok(()),
        }
    }
}
