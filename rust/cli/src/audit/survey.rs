//! Finds the cluster's DataNodes. The safety rule depends on what the cluster has, so every node
//! must be known before the first block is checked.

use anyhow::{Result, ensure};
use foldhash::HashMap;
use strew_audit::{AdminState, Node};
use strew_core::{Space, StorageType, TypeSet};

use crate::fsck::{self, File, ListedBlock, NODE_WITH_STORAGE, Visitor};
use crate::input::Source;

/// The nodes of the report or, without one, those that hold a block. Where the report does not
/// say enough, this reads all of `source` and leaves it ready to be read again.
pub fn nodes(source: &mut Source, reported: Option<Vec<Node>>) -> Result<Vec<Node>> {
    let mut survey = Survey { has_report: reported.is_some(), ..Survey::default() };
    if reported.is_none() || source.mentions_early(NODE_WITH_STORAGE)? {
        source.preview("Finding DataNodes", |lines| fsck::read(lines, &mut survey))?;
    }
    let Some(mut nodes) = reported else { return Ok(survey.nodes) };
    for node in &mut nodes {
        if let Some(&at) = survey.by_address.get(&node.address()) {
            offer(node, survey.storage_types[at]);
        }
    }
    Ok(nodes)
}

/// The report gives only a node's whole space, so it is shared evenly among the types.
fn offer(node: &mut Node, types: TypeSet) {
    let (whole, parts) = (node.total_space(), types.iter().count() as u64);
    if let (Some(capacity), Some(free)) =
        (whole.capacity.checked_div(parts), whole.free.checked_div(parts))
    {
        let part = Space { capacity, free };
        node.space = StorageType::ALL.map(|storage| types.contains(storage).then_some(part));
    }
}

#[derive(Default)]
struct Survey {
    has_report: bool,
    nodes: Vec<Node>,
    /// For each node, the types of storage on which it holds a replica.
    storage_types: Vec<TypeSet>,
    by_address: HashMap<String, usize>,
}

impl Visitor for Survey {
    fn node(&mut self, node: Node, storage: Option<StorageType>) -> Result<usize> {
        ensure!(
            self.has_report || !node.location.is_empty(),
            "-locations names no racks; add --report, or run: {}",
            fsck::COMMAND
        );
        let at = *self.by_address.entry(node.address()).or_insert(self.nodes.len());
        match self.nodes.get_mut(at) {
            Some(known) if node.admin != AdminState::InService => known.admin = node.admin,
            Some(_) => {}
            None => {
                self.nodes.push(node);
                self.storage_types.push(TypeSet::NONE);
            }
        }
        self.storage_types[at] =
            self.storage_types[at] | storage.map_or(TypeSet::NONE, TypeSet::from);
        Ok(at)
    }

    fn block(&mut self, _: &File, _: &ListedBlock) -> Result<()> {
        Ok(())
    }
}
