//! What could not be read if some DataNodes stopped now.

use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::block::{Block, ReplicaState};
use crate::copies::ReadableCopies;
use crate::counts::{Amount, IdSet};
use crate::targets::StopTargets;
use crate::topology::Topology;

/// What stopping the nodes would do.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct StopOutcome {
    /// What each name was taken for, such as `host esx-01`.
    pub targets: Vec<String>,
    /// How many DataNodes they have.
    pub datanodes: usize,
    /// DataNodes that count as stopped too, because their host or rack is in doubt.
    pub assumed_stopped: Vec<String>,
    /// Blocks that would be unreadable, or might be, with those that already are.
    pub unreadable: Amount,
    /// Those of them that count only because fsck does not show which replicas are sound.
    pub in_doubt: Amount,
    /// Replicated blocks that would lose a replica and have one left.
    pub last_copy: Amount,
    /// Erasure-coded groups that would lose a piece and have none to spare.
    pub no_parity_to_spare: Amount,
    /// How many files have an unreadable block.
    pub unreadable_files: u64,
    /// The paths of up to [`StopCheck::NAMED_FILES`] of them.
    pub first_unreadable_files: Vec<String>,
}

impl StopOutcome {
    /// Whether every block would stay readable.
    pub fn is_safe(&self) -> bool {
        self.unreadable.blocks == 0 && self.unreadable_files == 0
    }
}

/// Counts what stopping some nodes would do. It need see only the blocks on
/// [`stopped_nodes`](Self::stopped_nodes), each once.
#[derive(Debug)]
pub struct StopCheck {
    topology: Arc<Topology>,
    down: Vec<bool>,
    outcome: StopOutcome,
    files: IdSet,
    first_files: Vec<u64>,
    copies: ReadableCopies,
}

impl StopCheck {
    /// How many unreadable files are named. It bounds the memory.
    pub const NAMED_FILES: usize = 1000;

    /// Starts a check of `targets`, which were resolved in `topology`.
    pub fn new(topology: Arc<Topology>, targets: StopTargets) -> Self {
        let StopTargets { titles, mut down, maybe_down } = targets;
        let outcome = StopOutcome {
            targets: titles,
            datanodes: down.iter().filter(|&&down| down).count(),
            assumed_stopped: maybe_down.iter().map(|&at| topology.nodes()[at].label()).collect(),
            ..StopOutcome::default()
        };
        maybe_down.into_iter().for_each(|node| down[node] = true);
        let (files, first_files, copies) = Default::default();
        Self { topology, down, outcome, files, first_files, copies }
    }

    /// The nodes that count as stopped, as indices into [`Topology::nodes`].
    pub fn stopped_nodes(&self) -> impl Iterator<Item = usize> {
        (0..self.down.len()).filter(|&node| self.down[node])
    }

    /// Counts a block, and says whether it would be unreadable.
    pub fn add(&mut self, block: &Block) -> bool {
        let spare = self.spare_copies(block);
        let (outcome, copies) = (&mut self.outcome, &mut self.copies);
        if spare.is_none() {
            outcome.unreadable.add(block.length);
            copies.load(&self.topology, &Block { live_count: None, ..*block });
            if copies.spare_without(|node| self.down[node]).is_some() {
                outcome.in_doubt.add(block.length);
            }
        } else if spare == Some(0) && copies.spare_without(|_| false) != spare {
            match block.scheme.is_erasure_coded() {
                true => outcome.no_parity_to_spare.add(block.length),
                false => outcome.last_copy.add(block.length),
            }
        }
        spare.is_none()
    }

    /// Takes another path to a block that was added, so that only its file is counted. Says
    /// whether it would be unreadable.
    pub fn add_again(&mut self, block: &Block) -> bool {
        self.spare_copies(block).is_none()
    }

    /// How many copies that are known to be sound the block would have to spare. If it would be
    /// unreadable, this is `None` and its file is counted.
    fn spare_copies(&mut self, block: &Block) -> Option<u32> {
        self.copies.load_only(&self.topology, block, |each| each.state == ReplicaState::Live);
        let spare = self.copies.spare_without(|node| self.down[node]);
        let is_new_file = spare.is_none() && self.files.insert(block.file);
        if is_new_file && self.first_files.len() < Self::NAMED_FILES {
            self.first_files.push(block.file);
        }
        spare
    }

    /// The first [`NAMED_FILES`](Self::NAMED_FILES) files that would be unreadable, as
    /// [`Block::file`] numbers them. The list only grows.
    pub fn first_unreadable_files(&self) -> &[u64] {
        &self.first_files
    }

    /// The answer so far. `paths` are those of the
    /// [`first_unreadable_files`](Self::first_unreadable_files).
    pub fn outcome(&self, paths: Vec<String>) -> StopOutcome {
        StopOutcome {
            unreadable_files: self.files.count(),
            first_unreadable_files: paths,
            ..self.outcome.clone()
        }
    }
}
