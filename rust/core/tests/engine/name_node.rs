//! What a NameNode does with one block, by the engine's answers.

use itertools::Itertools;
use strew_core::{
    Checker, Plan, Planner, Redundancy, Replica, Risk, Room, Shape, StoredBlock, Surplus,
};

use crate::call::{Copy, Policy, nodes_of};
use crate::world::{CHECKS, World};

pub const OVERDUE_MS: u64 = 12_000;

#[derive(Clone, Debug)]
pub struct Block {
    pub shape: Shape,
    /// How many replicas or pieces it should have.
    pub size: usize,
    pub policy: Policy,
    pub copies: Vec<Copy>,
}

impl Block {
    pub fn nodes(&self) -> Vec<usize> {
        nodes_of(&self.copies)
    }

    pub fn redundancy(&self) -> Redundancy {
        match self.shape {
            Shape::ErasureCoded => Redundancy::Pieces(self.size as u32),
            Shape::RackAware | Shape::HostAware => Redundancy::Replicas(self.size as u32),
        }
    }

    /// Its risk, as the repairer's scan finds it.
    pub fn risk(&self, world: &World) -> Risk {
        let holders = self.copies.iter().map(|&(node, storage)| world.records[node].on(storage));
        Checker::default().risk(&world.cluster, self.redundancy(), holders)
    }

    /// The replicas that the NameNode's own verify asks for.
    pub fn owed(&self, world: &World) -> u32 {
        let holders = self.copies.iter().map(|&(node, _)| &world.records[node]);
        Checker::default().verify_for_name_node(&world.cluster, holders, self.size as u32).needed
    }

    /// Every copy as a candidate for deletion.
    pub fn replicas(&self, world: &World) -> Vec<Replica> {
        let replica = |&(node, storage): &Copy| Replica {
            record: world.records[node],
            storage,
            candidate: true,
            silent_ms: 0,
            free: world.nodes[node].space[storage as usize].map_or(0, |space| space.free),
        };
        self.copies.iter().map(replica).collect()
    }

    pub fn surplus<'a>(&self, replicas: &'a [Replica]) -> Surplus<'a> {
        Surplus {
            shape: self.shape,
            replicas,
            expected: if self.shape == Shape::ErasureCoded { 1 } else { self.size as u32 },
            excess: self.policy.compare(self.size, &self.copies).1.into_iter().collect(),
            overdue_ms: OVERDUE_MS,
            ..Surplus::default()
        }
    }

    /// Deletes what trim says to, and returns it.
    pub fn trim(&mut self, world: &World, surplus: &Surplus<'_>) -> Vec<Copy> {
        let indexes = Checker::default().trim(&world.cluster, surplus).deleted.to_vec();
        assert!(indexes.iter().all_unique());
        assert!(indexes.iter().all(|&index| surplus.replicas[index].candidate));
        let deleted = indexes.iter().map(|&index| self.copies[index]).collect_vec();
        self.copies.retain(|copy| !deleted.contains(copy));
        deleted
    }

    /// Takes a new copy of the replica at index `of`, and trims. Returns what was deleted.
    pub fn receive(&mut self, world: &World, copy: Copy, of: usize, hint: bool) -> Vec<Copy> {
        let added = self.copies.len();
        self.copies.push(copy);
        let mut replicas = self.replicas(world);
        if self.shape == Shape::ErasureCoded {
            let each = replicas.iter_mut().enumerate();
            each.for_each(|(index, replica)| replica.candidate = index == of || index == added);
            return self.trim(world, &self.surplus(&replicas));
        }
        let (added, hint) = (Some(added), hint.then_some(of));
        self.trim(world, &Surplus { added, hint, ..self.surplus(&replicas) })
    }

    /// The repairer's next step.
    pub fn plan(&self, world: &World, planner: &mut Planner) -> Plan {
        let block = StoredBlock {
            shape: self.shape,
            redundancy: self.redundancy(),
            expected: self.size as u32,
            replicas: &self.replicas(world),
            wanted: self.policy.compare(self.size, &[]).0.into_iter().collect(),
            excluded: &[],
            checks: CHECKS,
        };
        planner.plan(&world.cluster, &room(world), &block)
    }

    /// Runs the repairer until it has nothing to do. Returns its last word and its copies. Checks
    /// that trim deletes the replica that each move meant, and that the block never gets less safe.
    pub fn repair(&mut self, world: &World, planner: &mut Planner) -> (Plan, usize) {
        let start = self.clone();
        for copies in 0..=3 * self.size {
            let before = self.clone();
            let story = |step| format!("{world}\nfrom {start:?}\nat {:?}, {step:?}", before.copies);
            match self.plan(world, planner) {
                Plan::Copy(step) => {
                    let copy = (world.cluster.source(step.target), step.storage);
                    let deleted = self.receive(world, copy, step.replica, false);
                    assert!(deleted.contains(&before.copies[step.replica]), "{}", story(step));
                    assert!(self.copies.contains(&copy), "{}", story(step));
                    assert!((self.size..=before.copies.len()).contains(&self.copies.len()));
                    let (was, is) = (before.risk(world), self.risk(world));
                    let had_surplus = before.copies.len() > self.size;
                    assert!(is < was || had_surplus && is == was, "{}", story(step));
                }
                Plan::Trim => {
                    let replicas = self.replicas(world);
                    assert!(!self.trim(world, &self.surplus(&replicas)).is_empty());
                }
                last => return (last, copies),
            }
        }
        panic!("the repair never ends\n{world}\n{start:?}\n{self:?}");
    }
}

/// A reading of the nodes as they are now.
pub fn room(world: &World) -> Room {
    let answers = Room::probes(&world.cluster).map(|probe| (probe, world.facts(probe)));
    Room::new(&world.cluster, &CHECKS, answers)
}
