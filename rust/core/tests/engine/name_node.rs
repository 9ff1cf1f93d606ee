//! What a NameNode does with one block, by the engine's answers.

use itertools::Itertools;
use strew_core::{Checker, Placer, Replica, Shape, Surplus};

use crate::call::{Call, Copy, Policy, nodes_of};
use crate::world::World;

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

    pub fn needed(&self, world: &World) -> usize {
        world.verify(self.shape, &self.nodes(), self.size).needed as usize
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

    /// Repairs the block until the NameNode finds nothing to do. Returns how many copies it made.
    pub fn settle(&mut self, world: &World, placer: &mut Placer) -> usize {
        let (start, mut copied) = (self.clone(), 0);
        loop {
            let targets = self.targets(world, placer);
            if targets.is_empty() {
                return copied;
            }
            copied += targets.len();
            assert!(copied <= 3 * self.size, "copies for ever\n{world}\n{start:?}\n{self:?}");
            targets.into_iter().for_each(|target| self.receive(world, target));
        }
    }

    fn targets(&self, world: &World, placer: &mut Placer) -> Vec<Copy> {
        let (lacking, needed) = (self.size.saturating_sub(self.copies.len()), self.needed(world));
        let call = Call {
            policy: self.policy,
            chosen: self.copies.clone(),
            excluded: self.nodes(),
            writer: self.nodes().first().copied(),
            ..Call::new(self.shape, if lacking > 0 { lacking } else { needed })
        };
        let mut targets = call.place(world, placer).pipeline;
        if lacking == 0 {
            let with_targets = Self { copies: [&self.copies[..], &targets].concat(), ..*self };
            if with_targets.needed(world) >= needed {
                targets.clear();
            } else if self.shape == Shape::ErasureCoded {
                targets.truncate(1);
            }
        }
        targets
    }

    fn receive(&mut self, world: &World, target: Copy) {
        let nodes = self.nodes();
        self.copies.push(target);
        if self.copies.len() <= self.size {
            return;
        }
        let mut replicas = self.replicas(world);
        if self.shape == Shape::ErasureCoded {
            // The piece came from the location that holds the most.
            let crowd = |&node: &usize| world.tree.location.beside(node, &nodes);
            let source = nodes.iter().position_max_by_key(crowd);
            for (index, replica) in replicas[..nodes.len()].iter_mut().enumerate() {
                replica.candidate = Some(index) == source;
            }
        }
        self.trim(world, &self.surplus(&replicas));
    }
}
