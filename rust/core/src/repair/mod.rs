//! Plans the moves that make a misplaced block safe, one copy at a time.
//!
//! A move copies one replica or piece to a new node, on the same storage type. The NameNode then
//! finds a surplus and asks trim what to delete. The planner tries each copy in turn: the placer
//! picks the best target as if that copy were gone, and trim says what would go afterwards. A move
//! is made only if the block's [`Risk`] is then strictly lower, so repair always ends.
//!
//! With replicas on `/r1/h1 /r1/h1 /r1/h2`, moving the third to `/r2/h3` would gain a rack and
//! leave two hosts. Moving the first there gains both, so that is the plan.

mod room;

pub use room::{Obstacle, Room};

use crate::{
    Checker, Checks, Cluster, Given, Level, NodeId, NodeRecord, Placer, Redundancy, Replica,
    Request, Risk, Shape, StorageType, Surplus, Target, TypeCounts, Wanted,
};

/// A finished block, as the repairer finds it.
#[derive(Clone, Copy, Debug)]
pub struct StoredBlock<'a> {
    /// The policy that trims it.
    pub shape: Shape,
    /// How it survives failures.
    pub redundancy: Redundancy,
    /// How many replicas or pieces it should have.
    pub expected: u32,
    /// Its live copies. `candidate` says that the node could send a copy right now.
    pub replicas: &'a [Replica],
    /// The types that its storage policy wants, one for each expected copy.
    pub wanted: TypeCounts,
    /// Other nodes that must not be targets.
    pub excluded: &'a [NodeId],
    /// The size of one copy, and Hadoop's limits on a target.
    pub checks: Checks,
}

/// What to do with a block next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plan {
    /// Nothing: it is safe, or safe as far as that is enforced.
    Leave,
    /// It has a surplus that trim would delete, if the NameNode asked again.
    Trim,
    /// Copy it to a new node.
    Copy(Move),
    /// No node that can take a copy now would make it safer.
    Stuck,
}

/// One step of a repair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Move {
    /// The index of the replica that is being replaced. Any holder can send a replica, but only
    /// this one has the piece of a group.
    pub replica: usize,
    /// The new holder.
    pub target: NodeId,
    /// The storage type, which is the replaced replica's.
    pub storage: StorageType,
}

/// A workspace for planning one block at a time.
#[derive(Debug)]
pub struct Planner {
    placer: Placer,
    checker: Checker,
}

impl Planner {
    /// A planner whose draws follow from the seed.
    pub fn new(seed: u64) -> Self {
        Self { placer: Placer::new(seed), checker: Checker::default() }
    }

    /// The next step for a block that has at least its expected copies.
    pub fn plan(&mut self, cluster: &Cluster, room: &Room, block: &StoredBlock<'_>) -> Plan {
        let replicas: Vec<_> =
            block.replicas.iter().map(|&replica| Replica { candidate: true, ..replica }).collect();
        if replicas.len() > block.expected as usize {
            // Of two copies of a piece, trim always deletes one.
            if block.shape == Shape::ErasureCoded
                || self.trimmed(cluster, block, &replicas, None, false).len() < replicas.len()
            {
                return Plan::Trim;
            }
        }
        // A surplus that trim keeps for safety's sake is needed until the rest is safe without it.
        let staying = self.trimmed(cluster, block, &replicas, None, true);
        let before = self.risk(cluster, block, &staying, &staying);
        if before.enforced(cluster).is_safe() {
            return Plan::Leave;
        }

        let mut best: Option<((Risk, bool), Move)> = None;
        for moving in &staying {
            let index = replicas.iter().position(|replica| replica.record == moving.record);
            let Some(replica) = index.filter(|_| moving.storage != StorageType::RamDisk) else {
                continue;
            };
            let Some(target) = self.target(cluster, room, block, &staying, moving) else {
                continue;
            };
            let step = Move { replica, target, storage: moving.storage };
            let Some((left, step)) = self.outcome(cluster, block, &replicas, step) else {
                continue;
            };
            let after = self.risk(cluster, block, &left, &staying);
            let key = (after, !block.replicas[step.replica].candidate);
            let safer = after < before && after.enforced(cluster) < before.enforced(cluster);
            if safer && best.is_none_or(|(best, _)| key < best) {
                best = Some((key, step));
                if after.is_safe() && !key.1 {
                    break;
                }
            }
        }
        best.map_or(Plan::Stuck, |(_, step)| Plan::Copy(step))
    }

    /// The node that a write would choose to join the other replicas.
    fn target(
        &mut self,
        cluster: &Cluster,
        room: &Room,
        block: &StoredBlock<'_>,
        staying: &[Replica],
        moving: &Replica,
    ) -> Option<NodeId> {
        let others = staying.iter().map(|replica| replica.record);
        let chosen: Vec<NodeRecord> = others.filter(|&record| record != moving.record).collect();
        let holders = block.replicas.iter().filter(|replica| !replica.record.unmirrored);
        let mut excluded: Vec<_> = holders.map(|replica| replica.record.node()).collect();
        excluded.extend(block.excluded);
        let request = Request {
            wanted: Wanted::only(moving.storage),
            checks: block.checks,
            ..Request::new(block.shape, 1)
        };
        let given = Given { chosen: &chosen, excluded: &excluded, favored: &[] };
        match self.placer.place(cluster, &request, given, |probe| room.status(probe)).pipeline {
            &[Target::New(node, _)] => Some(node),
            _ => None,
        }
    }

    /// The replicas that will stay once the copy has arrived, and the move with the replica
    /// that trim really deletes. `None` if trim would delete nothing, or the new copy.
    fn outcome(
        &mut self,
        cluster: &Cluster,
        block: &StoredBlock<'_>,
        replicas: &[Replica],
        step: Move,
    ) -> Option<(Vec<Replica>, Move)> {
        let mut grown = replicas.to_vec();
        grown.push(Replica { record: *cluster.record(step.target), ..replicas[step.replica] });
        let added = replicas.len();
        let striped = block.shape == Shape::ErasureCoded;
        if striped {
            let copies = grown.iter_mut().enumerate();
            copies.for_each(|(at, copy)| copy.candidate = at == step.replica || at == added);
        }
        // For a group, Hadoop does not say which copy is the new one.
        let left = self.trimmed(cluster, block, &grown, (!striped).then_some(added), false);
        let is_gone = |replica: &Replica| left.iter().all(|kept| kept.record != replica.record);
        let replica = replicas.iter().position(is_gone).filter(|_| !is_gone(&grown[added]))?;
        Some((self.trimmed(cluster, block, &left, None, true), Move { replica, ..step }))
    }

    /// The replicas that trim would leave.
    fn trimmed(
        &mut self,
        cluster: &Cluster,
        block: &StoredBlock<'_>,
        replicas: &[Replica],
        added: Option<usize>,
        forced: bool,
    ) -> Vec<Replica> {
        if replicas.len() <= block.expected as usize {
            return replicas.to_vec();
        }
        let mut wanted = block.wanted;
        let held = replicas.iter().map(|replica| replica.storage);
        let surplus = Surplus {
            shape: block.shape,
            replicas,
            expected: if block.shape == Shape::ErasureCoded { 1 } else { block.expected },
            excess: held.filter(|&storage| !wanted.take(storage)).collect(),
            added,
            hint: None,
            overdue_ms: u64::MAX,
        };
        let deleted = self.checker.foresee_trim(cluster, &surplus, forced);
        let kept = replicas.iter().enumerate().filter(|(index, _)| !deleted.contains(index));
        kept.map(|(_, &replica)| replica).collect()
    }

    /// The risk of some replicas, by the standard that holds for the replicas `now`.
    fn risk(
        &mut self,
        cluster: &Cluster,
        block: &StoredBlock<'_>,
        replicas: &[Replica],
        now: &[Replica],
    ) -> Risk {
        let typed = |replica: &Replica| replica.record.on(replica.storage);
        let now: Vec<_> = now.iter().map(typed).collect();
        self.checker.risk_on_types(cluster, block.redundancy, replicas.iter().map(typed), &now)
    }
}

/// What a scan finds out about one block.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Finding {
    /// Its risk, in full.
    pub risk: Risk,
    /// The narrowest level at which one failure would make a block of several copies unreadable.
    pub lost_with: Option<Level>,
    /// Why no move can make it safer now, where that is plain without planning.
    pub obstacle: Option<Obstacle>,
    /// It is worth planning for.
    pub repairable: bool,
}

impl Checker {
    /// Judges a block for the repairer's scan. The holders are as for [`risk`](Self::risk), each
    /// [`on`](NodeRecord::on) its storage type, and reading the block takes `needed` of them.
    #[inline]
    pub fn examine(
        &mut self,
        cluster: &Cluster,
        room: &Room,
        redundancy: Redundancy,
        holders: impl IntoIterator<Item = NodeRecord>,
        needed: u32,
    ) -> Finding {
        let risk = self.risk(cluster, redundancy, holders);
        let spare = (self.counts().held().len() as u32).saturating_sub(needed);
        let lost_with = if spare > 0 { self.lost_with_one(cluster, spare) } else { None };
        let enforced = risk.enforced(cluster);
        let obstacle_to =
            |risk: Risk| room.obstacle(cluster, self.counts(), risk.enforced(cluster));
        let obstacle = match enforced.is_safe() {
            true => None,
            // A move that helps by any one set of types can make that the most lenient.
            false => obstacle_to(risk).filter(|_| {
                self.risks_by_types(cluster, redundancy)
                    .all(|by| by == risk || obstacle_to(by).is_some())
            }),
        };
        Finding { risk, lost_with, obstacle, repairable: !enforced.is_safe() && obstacle.is_none() }
    }
}
