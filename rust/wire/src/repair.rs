//! The repairer's calls: a reading of the nodes, a scan of many blocks, and a plan for one.

use strew_core::{
    Checker, Checks, Cluster, Level, NodeId, NodeRecord, NodeStatus, Obstacle, Plan, Planner,
    Probe, Redundancy, Replica, Room, Service, StoredBlock,
};

use crate::faults::{self, Stage};
use crate::layout::*;
use crate::words::{self, Header, NodeResolver, take, target, when};
use crate::{Fault, probes};

#[derive(Debug)]
pub(crate) struct RepairCalls {
    seed: u64,
    /// Only the repairer's thread has one.
    round: Option<Box<Round>>,
}

/// What lasts from one reading of the nodes to the next.
#[derive(Debug)]
struct Round {
    checks: Checks,
    probes: Vec<Probe>,
    answers: Vec<NodeStatus>,
    /// How many probes Java is answering.
    pending: usize,
    /// `None` until every probe has its answer.
    room: Option<Room>,
    planner: Planner,
    checker: Checker,
    obstacles: Vec<Obstacle>,
}

/// The fields of a block's word.
struct BlockWord {
    holders: u32,
    expected: u32,
    needed: u32,
    redundancy: Redundancy,
}

impl BlockWord {
    #[inline]
    fn read(word: i64) -> Self {
        let field = |index: usize| u32::from((word >> (index * BLOCK_FIELD_BITS)) as u16);
        let redundancy = match field(3) {
            0 => Redundancy::Replicas(field(1)),
            width => Redundancy::Pieces(width),
        };
        Self { holders: field(0), expected: field(1), needed: field(2), redundancy }
    }
}

impl RepairCalls {
    pub fn new(seed: u64) -> Self {
        Self { seed, round: None }
    }

    /// A reading belongs to one mirror.
    pub fn forget_room(&mut self) {
        self.round = None;
    }

    pub fn begin_reading(
        &mut self,
        cluster: &Cluster,
        header: &mut Header,
        list: &mut [i64],
    ) -> Result<i64, Fault> {
        faults::reach(Stage::ReadRoom);
        self.seed = self.seed.wrapping_add(1);
        let round = self.round.insert(Box::new(Round {
            checks: probes::checks(header),
            probes: Room::probes(cluster).collect(),
            answers: Vec::new(),
            pending: 0,
            room: None,
            planner: Planner::new(self.seed),
            checker: Checker::default(),
            obstacles: Vec::new(),
        }));
        header[LEAST_FREE] = probes::least_free(&round.checks);
        self.resume_reading(cluster, header, list)
    }

    pub fn resume_reading(
        &mut self,
        cluster: &Cluster,
        header: &mut Header,
        list: &mut [i64],
    ) -> Result<i64, Fault> {
        let round = self.round.as_mut().ok_or(Fault::Malformed("resumption"))?;
        let answers = take(&mut &*list, round.pending as i64, PROBE_WORDS)?;
        round.answers.extend(answers.as_chunks().0.iter().map(probes::status));
        round.pending = probes::write(&round.probes[round.answers.len()..], list)?;
        if round.pending > 0 {
            return Ok(round.pending as i64 | REPLY_PROBES);
        }
        let answers = round.probes.drain(..).zip(round.answers.drain(..));
        let room = round.room.insert(Room::new(cluster, &round.checks, answers));
        header[ROOM_CHECKSUM] = room.checksum() as i64;
        Ok(0)
    }

    pub fn scan(
        &mut self,
        resolver: NodeResolver<'_>,
        header: &Header,
        list: &mut [i64],
    ) -> Result<i64, Fault> {
        faults::reach(Stage::Scan);
        let Some(Round { room: Some(room), checker, obstacles, .. }) = self.round.as_deref_mut()
        else {
            return Err(Fault::Malformed("scan without a reading"));
        };
        obstacles.clear();
        let (mut rest, mut found, mut holders) = (&*list, Vec::new(), Vec::new());
        for index in 0..header[LISTED] {
            let block = BlockWord::read(take(&mut rest, 1, 1)?[0]);
            let listed = take(&mut rest, block.holders.into(), 1)?;
            let in_service = read_holders(resolver, &block, listed, &mut holders)?;
            let staying = holders.iter().copied();
            let finding =
                checker.examine(resolver.cluster, room, block.redundancy, staying, block.needed);
            let has_surplus = in_service > block.expected;
            let is_short = (1..block.expected as usize).contains(&holders.len());
            let is_sound = finding.risk.is_safe() && finding.lost_with != Some(Level::Host);
            if is_sound && !has_surplus && !is_short {
                continue;
            }
            let obstacle = finding.obstacle.map_or(0, |obstacle| {
                let known = obstacles.iter().position(|&known| known == obstacle);
                1 + known.unwrap_or_else(|| {
                    obstacles.push(obstacle);
                    obstacles.len() - 1
                })
            });
            let lost_with = match finding.lost_with {
                Some(Level::Host) => FOUND_ON_ONE_HOST,
                Some(_) => FOUND_IN_ONE_RACK_OR_ZONE,
                None => 0,
            };
            found.push(
                finding.risk.levels().fold(lost_with, |bits, level| bits | 1 << level as i64)
                    | when(finding.repairable || has_surplus, FOUND_REPAIRABLE)
                    | when(is_short, FOUND_SHORT)
                    | (obstacle as i64) << FOUND_OBSTACLE_SHIFT
                    | index << FOUND_INDEX_SHIFT,
            );
        }
        list[..found.len()].copy_from_slice(&found);
        Ok(found.len() as i64)
    }

    pub fn obstacles(&self, cluster: &Cluster) -> Vec<String> {
        let obstacles = self.round.iter().flat_map(|round| &round.obstacles);
        obstacles.map(|obstacle| obstacle.describe(cluster)).collect()
    }

    pub fn plan(
        &mut self,
        resolver: NodeResolver<'_>,
        header: &mut Header,
        mut list: &[i64],
    ) -> Result<i64, Fault> {
        faults::reach(Stage::Plan);
        let Some(Round { room: Some(room), planner, checks, .. }) = self.round.as_deref_mut()
        else {
            return Err(Fault::Malformed("plan without a reading"));
        };
        let (word, mut replicas) = (BlockWord::read(header[COUNT]), Vec::<Replica>::new());
        let listed = take(&mut list, header[LISTED], REPLICA_WORDS)?;
        resolver.replicas(listed, header[SENDERS], &mut replicas)?;
        let excluded = take(&mut list, header[EXCLUDED], 1)?.iter().map(|&id| resolver.node(id));
        let block = StoredBlock {
            shape: words::shape(header[SHAPE])?,
            redundancy: word.redundancy,
            expected: word.expected,
            replicas: &replicas,
            wanted: words::type_counts(header[TYPES]),
            excluded: &excluded.collect::<Result<Vec<NodeId>, _>>()?,
            checks: Checks { block_size: words::amount(header[BLOCK_SIZE]), ..*checks },
        };
        Ok(match planner.plan(resolver.cluster, room, &block) {
            Plan::Leave => PLAN_LEAVE,
            Plan::Trim => PLAN_TRIM,
            Plan::Stuck => PLAN_STUCK,
            Plan::Copy(step) => {
                room.schedule(step.target, step.storage);
                header[PLAN_REPLICA] = step.replica as i64;
                header[PLAN_TARGET] = target(step.target.0, step.storage as i64);
                PLAN_COPY
            }
        })
    }
}

/// Collects the holders that count for a block's placement: those that are not decommissioning,
/// and one for each piece of a group. Returns how many of all are in service.
#[inline]
fn read_holders(
    resolver: NodeResolver<'_>,
    block: &BlockWord,
    listed: &[i64],
    holders: &mut Vec<NodeRecord>,
) -> Result<u32, Fault> {
    holders.clear();
    let striped = matches!(block.redundancy, Redundancy::Pieces(_));
    let (mut pieces, mut in_service) = (0u64, 0);
    for &word in listed {
        let piece = 1u64 << (word >> HOLDER_PIECE_SHIFT & 63);
        let record = resolver.record((word % (1 << HOLDER_PIECE_SHIFT)) >> TARGET_SHIFT)?;
        in_service += u32::from(record.service() == Service::Normal);
        if record.service() != Service::Decommissioning && !(striped && pieces & piece != 0) {
            pieces |= piece;
            holders.push(record.on(words::storage(word % (1 << TARGET_SHIFT))?));
        }
    }
    Ok(in_service)
}
