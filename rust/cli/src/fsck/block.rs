//! A block's line: `0. BP-1:blk_7_1001 len=12 Live_repl=2  [/r1/10.0.0.1:9866(LIVE), ...]`.

use anyhow::{Context, Result, bail};
use foldhash::HashMap;
use memchr::{memchr, memchr_iter};
use strew_audit::{AdminState, Block, Node, Replica, ReplicaState, Scheme};
use strew_core::StorageType;

use super::file::File;
use super::text::{COMMAND, NODE_WITH_STORAGE, number};
use crate::input;

/// Takes what fsck lists.
pub trait Visitor {
    /// Numbers a DataNode, when it is first named. Its location is empty if the output was
    /// made with `-locations`, and `storage` is then the type of one of its storages.
    fn node(&mut self, node: Node, storage: Option<StorageType>) -> Result<usize>;

    fn block(&mut self, file: &File, block: &ListedBlock) -> Result<()>;
}

/// What a block's line says.
#[derive(Default)]
pub struct ListedBlock {
    /// Tells it from other blocks. Blocks that were made one after another have neighbouring ids.
    pub id: u64,
    pub length: u64,
    /// The NameNode's count of live replicas; `None` for a block that is being written.
    pub live: Option<usize>,
    pub replicas: Vec<Replica>,
    /// The output was made without `-replicaDetails`, so every replica is taken for live.
    pub lacks_states: bool,
}

impl ListedBlock {
    /// The block as the audit takes it.
    pub fn of(&self, file: &File) -> Block<'_> {
        // Hadoop 2 names the replication only of a file that has too few replicas.
        let scheme = file.scheme.unwrap_or(Scheme::Replicated(self.live.unwrap_or(1).max(1)));
        let too_few = |live| live < scheme.needed(self.length);
        Block {
            being_written: self.live.is_none(),
            in_snapshot: file.in_snapshot,
            // Even with states, fsck does not mark a corrupt replica on a node that is leaving.
            corrupt: file.corrupt && self.live.is_some_and(too_few),
            live_count: self.live,
            ..Block::new(file.number, scheme, self.length, &self.replicas)
        }
    }
}

pub(super) fn is_numbered(line: &[u8]) -> bool {
    number(line).is_some_and(|(_, rest)| rest.starts_with(b". "))
}

#[derive(Default)]
pub(super) struct Parser {
    block: ListedBlock,
    /// By their whole text, so that each node and state is taken apart once.
    known: HashMap<Box<[u8]>, Replica>,
}

impl Parser {
    /// Reads the line from `blk_` on.
    pub fn parse(
        &mut self,
        line: &[u8],
        file: &File,
        visitor: &mut impl Visitor,
    ) -> Result<&ListedBlock> {
        let damaged = || format!("this block's line is cut off or damaged; run: {COMMAND}");
        let (missing, list) = self.counts(line).with_context(damaged)?;
        self.block.replicas.clear();
        if list.is_empty() && (missing || self.block.live == Some(0)) {
            return Ok(&self.block);
        }
        if list.is_empty() {
            bail!(
                "this block lists no DataNodes, so the output was made without -racks or \
                 -locations, or was cut off; run: {COMMAND}"
            );
        }
        let list = list
            .strip_prefix(b"[")
            .and_then(|list| list.strip_suffix(b"]"))
            .with_context(damaged)?;
        let starts_replica = |rest: &[u8]| {
            let starts = ["/", "blk_", NODE_WITH_STORAGE];
            rest.strip_prefix(b", ")
                .is_some_and(|rest| starts.iter().any(|start| rest.starts_with(start.as_bytes())))
        };
        let ends = memchr_iter(b',', list).filter(|&at| starts_replica(&list[at..]));
        let mut start = 0;
        for end in ends.chain((!list.is_empty()).then_some(list.len())) {
            let mut text = &list[start..end];
            start = end + 2;
            // fsck does not number the pieces of an unfinished group, and lists each once.
            let mut piece = self.block.replicas.len() as u8 & 15;
            if file.scheme.is_some_and(Scheme::is_erasure_coded)
                && let Some(id) = text.strip_prefix(b"blk_-")
            {
                let (id, rest) = number(id).with_context(damaged)?;
                piece = (id.wrapping_neg() & 15) as u8;
                text = rest.strip_prefix(b":").with_context(damaged)?;
            }
            let replica = match self.known.get(text) {
                Some(replica) => *replica,
                None => {
                    let (replica, has_state) =
                        first_sight(&String::from_utf8_lossy(text), visitor)?;
                    self.block.lacks_states |= !has_state;
                    self.known.insert(text.into(), replica);
                    replica
                }
            };
            self.block.replicas.push(Replica { piece, ..replica });
        }
        Ok(&self.block)
    }

    /// Reads up to the list of replicas. Gives whether the block is missing, and the list.
    fn counts<'a>(&mut self, line: &'a [u8]) -> Option<(bool, &'a [u8])> {
        let id = line.strip_prefix(b"blk_")?;
        self.block.id = match id.strip_prefix(b"-") {
            // The ids of groups are negative and 16 apart.
            Some(id) => !(number(id)?.0 / 16),
            None => number(id)?.0,
        };
        let (length, rest) = number(line[memchr(b' ', line)?..].strip_prefix(b" len=")?)?;
        self.block.length = length;
        let (missing, rest) =
            rest.strip_prefix(b" MISSING!").map_or((false, rest), |rest| (true, rest));
        let (live, list) = if let Some(rest) =
            rest.strip_prefix(b" Live_repl=").or_else(|| rest.strip_prefix(b" repl="))
        {
            number(rest).map(|(live, list)| (Some(live as usize), list))?
        } else if missing {
            (Some(0), rest)
        } else {
            (None, number(rest.strip_prefix(b" Expected_repl=")?)?.1)
        };
        self.block.live = live;
        Some((missing, list.trim_ascii()))
    }
}

/// Reads `/rack/10.0.0.1:9866(ud=4)(LIVE)`, where both brackets are optional. Also says
/// whether the state was there.
fn first_sight(text: &str, visitor: &mut impl Visitor) -> Result<(Replica, bool)> {
    let last = text.strip_suffix(')').and_then(|text| text.rsplit_once('('));
    let (text, state) = match last {
        Some((rest, word))
            if word.bytes().all(|b| b.is_ascii_uppercase() || b"_ ".contains(&b)) =>
        {
            (rest, Some(state(word)?))
        }
        _ => (text, None),
    };
    let (path, upgrade_domain) =
        match text.strip_suffix(')').and_then(|text| text.rsplit_once("(ud=")) {
            Some((path, domain)) => (path, (domain != "undefined").then(|| domain.to_owned())),
            None => (text, None),
        };
    let (node, storage) = node_and_storage(path)?;
    let mut node = Node { upgrade_domain, ..node };
    if let Some(ReplicaState::HiddenBy(admin)) = state {
        node.admin = admin;
    }
    let live = Replica { storage, ..Replica::live(visitor.node(node, storage)?) };
    Ok((Replica { state: state.unwrap_or(live.state), ..live }, state.is_some()))
}

/// Reads `/rack/10.0.0.1:9866` or `DatanodeInfoWithStorage[10.0.0.1:9866,DS-1f2e,DISK]`.
fn node_and_storage(text: &str) -> Result<(Node, Option<StorageType>)> {
    let damaged = || format!("{text:?} is not a replica as fsck lists it; run: {COMMAND}");
    let Some(rest) = text.strip_prefix(NODE_WITH_STORAGE) else {
        let (location, address) = text.rsplit_once('/').with_context(damaged)?;
        return Ok((input::node_at(address, location)?, None));
    };
    let (address, rest) = rest.split_once(',').with_context(damaged)?;
    let (_, name) =
        rest.strip_suffix(']').and_then(|rest| rest.rsplit_once(',')).with_context(damaged)?;
    let storage = StorageType::ALL.into_iter().find(|storage| storage.to_string() == name);
    Ok((input::node_at(address, "")?, storage))
}

fn state(word: &str) -> Result<ReplicaState> {
    Ok(match word {
        // After a failover every storage is "stale" until its next block report, and serves reads.
        "LIVE" | "STALE_BLOCK_CONTENT" => ReplicaState::Live,
        "DECOMMISSIONING" => ReplicaState::HiddenBy(AdminState::Decommissioning),
        "DECOMMISSIONED" => ReplicaState::HiddenBy(AdminState::Decommissioned),
        "ENTERING MAINTENANCE" => ReplicaState::HiddenBy(AdminState::EnteringMaintenance),
        "IN MAINTENANCE" => ReplicaState::HiddenBy(AdminState::InMaintenance),
        "STALE_NODE" => ReplicaState::Stale,
        "CORRUPT" => ReplicaState::Corrupt,
        "EXCESS" => ReplicaState::Excess,
        _ => bail!("{word:?} is not a replica state that Hadoop 2.8 to 3.5 prints"),
    })
}
