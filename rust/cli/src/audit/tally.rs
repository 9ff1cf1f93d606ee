//! Judges each block and keeps the sums. Nothing here is kept for each block or file.

use serde::Serialize;
use strew_core::{Checker, Level, Shape};

use super::pairs::Pairs;
use crate::fleet::Fleet;
use crate::fsck::{Block, File, Replica, State};
use crate::loss::Copies;
use crate::node::{Admin, Node};
use crate::output::Holdings;

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Amount {
    pub blocks: u64,
    pub bytes: u64,
}

impl Amount {
    pub fn add(&mut self, bytes: u64) {
        self.blocks += 1;
        self.bytes = self.bytes.saturating_add(bytes);
    }
}

/// Blocks by kind. A snapshot's are apart because most are also the blocks of a current file, and
/// telling which would take memory for each.
#[derive(Clone, Copy, Default, Serialize)]
pub struct Kinds {
    pub replicated: Amount,
    pub erasure_coded: Amount,
    pub in_snapshots: Amount,
}

impl Kinds {
    fn add(&mut self, file: &File, bytes: u64) {
        match (file.in_snapshot, file.scheme.is_erasure_coded()) {
            (true, _) => self.in_snapshots.add(bytes),
            (_, true) => self.erasure_coded.add(bytes),
            _ => self.replicated.add(bytes),
        }
    }

    pub fn current(&self) -> Amount {
        let (a, b) = (self.replicated, self.erasure_coded);
        Amount { blocks: a.blocks + b.blocks, bytes: a.bytes.saturating_add(b.bytes) }
    }

    pub fn blocks(&self) -> u64 {
        self.current().blocks + self.in_snapshots.blocks
    }
}

/// Counts files from their blocks, which come together.
#[derive(Default)]
pub struct Files {
    pub count: u64,
    last: u64,
}

impl Files {
    /// Whether the file is new.
    pub fn add(&mut self, file: &File) -> bool {
        let new = std::mem::replace(&mut self.last, file.number) != file.number;
        self.count += u64::from(new);
        new
    }
}

#[derive(Default)]
pub struct Sums {
    pub all: Kinds,
    pub at_risk: Kinds,
    pub breaches: [Kinds; Level::COUNT],
    pub short: Kinds,
    pub unreadable: Kinds,
    /// In copies, and their bytes.
    pub repair: Kinds,
    pub files_at_risk: Files,
    pub files_unreadable: Files,
    /// Files with a group that is unsafe and yet owes the NameNode nothing.
    pub files_to_rewrite: Files,
    pub files_beyond_repair: Files,
    pub being_written: u64,
    pub single_copies: u64,
    /// Blocks that list more replicas than are live, and do not say which.
    pub doubtful: u64,
    /// For each layer and domain, what is lost when it fails alone.
    pub lost_with: Vec<Vec<Amount>>,
    /// What is lost with two hosts and with neither alone.
    pub lost_with_pair: Pairs,
    pub holdings: Holdings,
}

pub struct Tally<'a> {
    fleet: &'a Fleet,
    pub sums: Sums,
    /// The readable copies of the last block.
    pub copies: Copies,
    /// Whether the last block can be read.
    pub readable: bool,
    placed: Vec<usize>,
    in_service: usize,
    judge: Checker,
}

/// What a replica is good for.
struct Use {
    /// A client can be sent to it now.
    readable: bool,
    /// It will stay, so it counts for the block's placement.
    placed: bool,
}

impl Use {
    fn of(replica: &Replica, node: &Node) -> Self {
        // Without -maintenance, fsck calls a replica in maintenance live. The report knows better.
        let admin = match replica.state {
            Some(State::Corrupt | State::Excess) => return Self { readable: false, placed: false },
            Some(State::Admin(admin)) if admin != Admin::InService => admin,
            _ => node.admin,
        };
        let away = matches!(admin, Admin::Decommissioned | Admin::InMaintenance);
        let leaving = matches!(admin, Admin::Decommissioned | Admin::Decommissioning);
        Self {
            readable: node.alive && !away && replica.state != Some(State::Stale),
            placed: !leaving && (node.alive || admin.is_resting()),
        }
    }
}

impl<'a> Tally<'a> {
    pub fn new(fleet: &'a Fleet) -> Self {
        let sums = Sums {
            lost_with: fleet
                .failing()
                .map(|layer| vec![Amount::default(); layer.names.len()])
                .collect(),
            lost_with_pair: Pairs::new(fleet.hosts().names.len()),
            holdings: Holdings::new(fleet),
            ..Sums::default()
        };
        let in_service = fleet.nodes.iter().filter(|node| node.in_service()).count();
        Self {
            fleet,
            sums,
            copies: Copies::default(),
            readable: true,
            placed: Vec::new(),
            in_service,
            judge: Checker::default(),
        }
    }

    /// Whether the block is at risk.
    pub fn add(&mut self, file: &File, block: &Block) -> bool {
        self.sort_replicas(file, block);
        self.sums.all.add(file, block.length);
        if self.readable {
            self.count_losses(block.length);
        }
        let at_risk = match block.live {
            _ if !self.readable => {
                self.sums.unreadable.add(file, block.length);
                self.sums.files_unreadable.add(file);
                self.sums.files_beyond_repair.add(file);
                true
            }
            Some(live) => self.judge(file, block, live),
            // The NameNode judges a block only once it is complete.
            None => {
                self.sums.being_written += 1;
                false
            }
        };
        if at_risk {
            self.sums.at_risk.add(file, block.length);
            self.sums.files_at_risk.add(file);
        }
        self.sums.holdings.add(self.fleet, &self.placed, at_risk);
        at_risk
    }

    fn sort_replicas(&mut self, file: &File, block: &Block) {
        let striped = file.scheme.is_erasure_coded();
        // An unfinished group may yet fill every data piece, and fsck does not number its pieces.
        let unfinished = block.replicas.first().is_some_and(|replica| replica.piece.is_none());
        let needed = file.scheme.needed(if unfinished { u64::MAX } else { block.length });
        self.copies.start(needed);
        self.placed.clear();
        let mut pieces = 0u16;
        for (at, replica) in block.replicas.iter().enumerate() {
            let piece = if striped { replica.piece.unwrap_or(at as u8 & 15) } else { 0 };
            let usable = Use::of(replica, &self.fleet.nodes[replica.node]);
            if usable.readable {
                self.copies.add(replica.node, piece);
            }
            if usable.placed && !(striped && pieces >> piece & 1 == 1) {
                pieces |= 1 << piece;
                self.placed.push(replica.node);
            }
        }
        // Even with states, fsck does not mark a corrupt replica on a node that is leaving.
        let corrupt = file.corrupt && block.live.is_some_and(|live| live < needed);
        self.readable = !corrupt && self.copies.readable_without(|_| false);
    }

    fn count_losses(&mut self, bytes: u64) {
        let Sums { lost_with, lost_with_pair, .. } = &mut self.sums;
        for (at, layer) in self.fleet.failing().enumerate() {
            // The first layer is the hosts.
            self.copies.fatal_sets(&layer.of, if at == 0 { 2 } else { 1 }, |set| match *set {
                [a, b] => lost_with_pair.add([a, b], bytes),
                _ => lost_with[at][set[0]].add(bytes),
            });
        }
    }

    fn judge(&mut self, file: &File, block: &Block, live: usize) -> bool {
        let sums = &mut self.sums;
        let wanted = file.scheme.wanted(block.length);
        let mut have = self.placed.len();
        if is_stateless(block) && live < have {
            sums.doubtful += 1;
            have = live;
        }
        sums.single_copies += u64::from(wanted == 1);
        let lacking = wanted.min(self.in_service).saturating_sub(have);
        if lacking > 0 {
            sums.short.add(file, block.length);
        }
        // The two shapes for replicas share one rule. Replicas that are merely too few are not
        // crowded, so those that are left are held to the rule for as many.
        let (shape, judged_as) = match file.scheme.is_erasure_coded() {
            true => (Shape::ErasureCoded, wanted),
            false => (Shape::RackAware, wanted.min(self.placed.len())),
        };
        let (cluster, sites) = (&self.fleet.cluster, || self.fleet.sites(&self.placed));
        let mut breaches = self.judge.breaches(cluster, shape, sites(), judged_as as u32);
        let verdict = self.judge.verify(cluster, shape, sites(), wanted as u32);
        // A group can keep within its caps and still owe the NameNode another rack.
        if verdict.needed as usize > lacking && !breaches.contains(&true) {
            breaches[verdict.level as usize] = true;
        }
        let broken = sums.breaches.iter_mut().zip(breaches).filter(|(_, broken)| *broken);
        broken.for_each(|(kinds, _)| kinds.add(file, block.length));
        let copies = lacking.max(verdict.needed as usize);
        for _ in 0..copies {
            sums.repair.add(file, file.scheme.copy_bytes(block.length));
        }
        let crowded = breaches.contains(&true);
        if crowded && copies == 0 {
            sums.files_to_rewrite.add(file);
            sums.files_beyond_repair.add(file);
        }
        lacking > 0 || crowded
    }
}

/// Whether the block was listed without `-replicaDetails`.
pub fn is_stateless(block: &Block) -> bool {
    block.replicas.iter().any(|replica| replica.state.is_none())
}
