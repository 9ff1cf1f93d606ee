//! Small, uneven clusters and calls, drawn from a seed.

use std::panic::{AssertUnwindSafe, catch_unwind};

use itertools::Itertools;
use rand::rngs::SmallRng;
use rand::seq::{IndexedRandom, SliceRandom};
use rand::{Rng, RngExt, SeedableRng};
use strew_core::StorageType::{Archive, Disk, Nvdimm, Provided, RamDisk, Ssd};
use strew_core::{Balance, Hints, Placer, Service, Shape, StorageType, TypeSet, Verify};

use crate::call::{Call, Copy, Policy};
use crate::world::{Health, Node, World, settings};

/// Runs `count` cases, times `STREW_CASES`. Each has a seed of its own.
pub fn cases(count: u64, mut case: impl FnMut(&mut Dice)) {
    let factor = std::env::var("STREW_CASES")
        .map_or(1, |text| text.parse().expect("STREW_CASES must be a whole number"));
    let mut fails = |&seed: &u64| {
        catch_unwind(AssertUnwindSafe(|| case(&mut Dice(SmallRng::seed_from_u64(seed))))).is_err()
    };
    let failed = (0..count * factor).filter(&mut fails).take(3).collect_vec();
    assert!(failed.is_empty(), "the first seeds that fail are {failed:?}");
}

pub struct Dice(SmallRng);

impl Dice {
    pub fn chance(&mut self, probability: f64) -> bool {
        self.0.random_bool(probability)
    }

    pub fn between(&mut self, least: usize, most: usize) -> usize {
        self.0.random_range(least..=most)
    }

    pub fn one_of<T: Clone>(&mut self, items: &[T]) -> T {
        items.choose(&mut self.0).unwrap().clone()
    }

    /// Up to `count` of the items, in any order.
    pub fn some<T>(&mut self, items: impl IntoIterator<Item = T>, count: usize) -> Vec<T> {
        let mut items = items.into_iter().collect_vec();
        items.shuffle(&mut self.0);
        items.truncate(count);
        items
    }

    pub fn placer(&mut self) -> Placer {
        Placer::new(self.0.next_u64())
    }

    /// The name of one of `count` domains, the first ones more often.
    pub fn name(&mut self, prefix: &str, count: usize) -> String {
        format!("{prefix}{}", self.between(0, count - 1).min(self.between(0, count)))
    }

    /// Up to twelve healthy nodes, then two outside the topology. Most weigh their nodes alike,
    /// since the oracle cannot check the shape where share limits may overrule it.
    pub fn world(&mut self) -> World {
        let (levels, parts) = self.one_of(&[
            ("rack", "r"),
            ("rack", "r"),
            ("rack", "rh"),
            ("rack", "zrh"),
            ("rack,host", "rh"),
            ("rack,host", "zrh"),
            ("zone,rack", "zr"),
            ("zone,rack", "zr"),
            ("zone,rack,host", "zrh"),
            ("zone,rack,host", "zrh"),
            ("zone,rack,host", "rh"),
            ("zone,rack", "r"),
        ]);
        let weighted = self.one_of(&[Balance::Capacity, Balance::Space]);
        let balance = if self.chance(0.25) { weighted } else { Balance::Uniform };
        let mut settings = settings(levels, balance);
        settings.upgrade_domains = self.one_of(&[2, 3, 3, 3, 4]);
        settings.verify = if self.chance(0.1) { Verify::Racks } else { Verify::All };

        let parts = parts.chars().map(|part| (part.to_string(), self.between(1, 4))).collect_vec();
        let (members, hosts, upgrade_domains) =
            (self.between(1, 12), self.between(1, 4), self.between(1, 5));
        let mapped = self.one_of(&[0.0, 0.0, 0.8, 1.0]);
        let split = self.one_of(&[0.0, 0.0, 0.0, 0.4]);
        let upgraded = self.one_of(&[0.0, 0.0, 0.0, 0.8, 1.0]);
        let weighed = self.one_of(&[0.0, 0.0, 0.5, 1.0]);
        let mixed = self.chance(0.4);
        let nodes = (0..members + 2).map(|index| {
            let path = parts.iter().map(|(part, count)| self.name(part, *count)).collect_vec();
            let types = if mixed { self.types() } else { &[Disk] };
            let mut node = Node::at(format!("/{}", path.join("/")))
                .offering(types, self.one_of(&[1000, 1000, 4000]));
            let prefix = if self.chance(split) { "split".into() } else { path.concat() + "m" };
            node.host = self.chance(mapped).then(|| self.name(&prefix, hosts));
            node.upgrade_domain = self.chance(upgraded).then(|| self.name("u", upgrade_domains));
            node.weight = self.chance(weighed).then(|| self.one_of(&[0.0, 0.0, 0.5, 3.0]));
            Node { outside: index >= members, ..node }
        });
        let mut nodes = nodes.collect_vec();
        let leaving = self.one_of(&[0.0, 0.0, 0.2]);
        for node in &mut nodes {
            if self.chance(leaving) {
                node.service = self.one_of(&[Service::Decommissioning, Service::Maintenance]);
            }
        }
        World::new(settings, nodes)
    }

    fn types(&mut self) -> &'static [StorageType] {
        self.one_of::<&[StorageType]>(&[
            &[Disk],
            &[Disk],
            &[Archive],
            &[Ssd],
            &[Disk, Ssd],
            &[Disk, Archive],
            &[Disk, RamDisk],
            &[Disk, Nvdimm],
            &[Disk, Provided],
        ])
    }

    /// Gives the nodes troubles that the mirror does not show.
    pub fn afflict(&mut self, world: &mut World) {
        let [full, gone, stale, slow, busy] = [(); 5].map(|()| self.one_of(&[0.0, 0.0, 0.15, 0.5]));
        for node in &mut world.nodes {
            let filled = TypeSet::ALL.iter().filter(|_| self.chance(full));
            node.health = Health {
                full: TypeSet::of(&filled.collect_vec()),
                gone: self.chance(gone / 3.0),
                stale: self.chance(stale),
                slow: self.chance(slow),
                busy: self.chance(busy),
            };
        }
    }

    /// Copies on some of these nodes, each on a type that its node has.
    pub fn copies(&mut self, world: &World, nodes: Vec<usize>, count: usize) -> Vec<Copy> {
        let nodes = self.some(nodes, count).into_iter();
        let types = |node: usize| {
            let lasting = TypeSet::ALL.without(RamDisk.into()).iter();
            lasting.filter(|&storage| world.nodes[node].offers(storage)).collect_vec()
        };
        nodes.map(|node| (node, self.one_of(&types(node)))).collect()
    }

    pub fn size(&mut self, shape: Shape) -> usize {
        match shape {
            Shape::ErasureCoded => self.one_of(&[2, 3, 4, 5, 5, 6, 7, 9, 9]),
            _ => self.one_of(&[1, 2, 2, 3, 3, 3, 3, 4, 5, 6]),
        }
    }

    pub fn policy(&mut self, shape: Shape) -> Policy {
        let policies = if shape == Shape::ErasureCoded { &Policy::ALL[..3] } else { &Policy::ALL };
        if self.chance(0.4) { Policy::HOT } else { self.one_of(policies) }
    }

    /// A new block, with any writer, flags and favored nodes.
    pub fn write(&mut self, world: &World, shape: Shape) -> Call {
        // No rule says where a client stands whose host lies in two locations.
        let is_clear = |&node: &usize| !(world.nodes[node].outside && world.tree.is_split(node));
        let favored = self.one_of(&[0, 0, 0, 1, 2, 4]);
        Call {
            policy: self.policy(shape),
            favored: self.some(world.members(), favored),
            writer: self
                .chance(0.7)
                .then(|| self.between(0, world.nodes.len() - 1))
                .filter(is_clear),
            hints: Hints {
                no_local_write: self.chance(0.15),
                no_local_rack: self.chance(0.15),
                no_local_preference: self.chance(0.15),
            },
            ..Call::new(shape, self.size(shape))
        }
    }

    /// A new block or a repair, with nodes excluded.
    pub fn call(&mut self, world: &World, shape: Shape) -> Call {
        let mut call = self.write(world, shape);
        let excluded = self.one_of(&[0, 0, 1, 3]);
        call.excluded = self.some(world.members(), excluded);
        if self.chance(0.4) {
            let held = self.between(0, call.count);
            call.chosen = self.copies(world, (0..world.nodes.len()).collect(), held);
            call.count = (call.count - held).max(1);
            call.with_chosen = self.chance(0.3);
        }
        call
    }
}
