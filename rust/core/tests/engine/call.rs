//! One request for targets, made as the NameNode makes it.

use itertools::Itertools;
use strew_core::StorageType::{self, Archive, Disk, Nvdimm, Provided, Ssd};
use strew_core::{Given, Hints, Placer, Request, Shape, Target, Wanted, Writer};

use crate::world::{CHECKS, World};

/// A node, and the type that its copy lies on.
pub type Copy = (usize, StorageType);

pub fn nodes_of(copies: &[Copy]) -> Vec<usize> {
    copies.iter().map(|&(node, _)| node).collect()
}

/// One of Hadoop's storage policies.
#[derive(Clone, Copy, Debug)]
pub struct Policy {
    first: StorageType,
    rest: StorageType,
    /// For a new block, and for a repair.
    fallbacks: [&'static [StorageType]; 2],
}

impl Policy {
    pub const HOT: Self = Self { first: Disk, rest: Disk, fallbacks: [&[], &[Archive]] };
    pub const COLD: Self = Self { first: Archive, rest: Archive, fallbacks: [&[]; 2] };
    pub const ALL_SSD: Self = Self { first: Ssd, rest: Ssd, fallbacks: [&[Disk]; 2] };
    /// The first three suit erasure coding too. To placement, `LAZY_PERSIST` is `HOT`.
    pub const ALL: [Self; 7] = [
        Self::HOT,
        Self::COLD,
        Self::ALL_SSD,
        Self { first: Disk, rest: Archive, fallbacks: [&[Disk, Archive]; 2] },
        Self { first: Ssd, rest: Disk, fallbacks: [&[Ssd, Disk]; 2] },
        Self { first: Provided, rest: Disk, fallbacks: [&[Provided, Disk]; 2] },
        Self { first: Nvdimm, rest: Nvdimm, fallbacks: [&[Disk]; 2] },
    ];

    /// The types that a block of this size lacks, and those that it has too many of.
    pub fn compare(&self, size: usize, copies: &[Copy]) -> (Vec<StorageType>, Vec<StorageType>) {
        let each = |replica| if replica == 0 { self.first } else { self.rest };
        let mut lacking = (0..size).map(each).collect_vec();
        let held = copies.iter().map(|&(_, storage)| storage);
        let excess = held.filter(|&storage| !take(&mut lacking, storage)).collect();
        (lacking, excess)
    }
}

/// Takes one of a type out, and says whether there was one.
pub fn take(types: &mut Vec<StorageType>, storage: StorageType) -> bool {
    types.iter().position(|&t| t == storage).map(|index| types.remove(index)).is_some()
}

#[derive(Clone, Debug)]
pub struct Call {
    pub shape: Shape,
    pub count: usize,
    pub policy: Policy,
    pub chosen: Vec<Copy>,
    pub excluded: Vec<usize>,
    pub favored: Vec<usize>,
    /// A node outside the topology writes as a client.
    pub writer: Option<usize>,
    pub hints: Hints,
    pub with_chosen: bool,
}

/// What the engine answered.
#[derive(Debug)]
pub struct Placed {
    /// In the order of choice.
    pub picks: Vec<Copy>,
    pub pipeline: Vec<Copy>,
    pub short: bool,
    pub gave_way: bool,
}

impl Call {
    /// A new HOT block from a writer that stands near no node.
    pub fn new(shape: Shape, count: usize) -> Self {
        Self {
            shape,
            count,
            policy: Policy::HOT,
            chosen: Vec::new(),
            excluded: Vec::new(),
            favored: Vec::new(),
            writer: None,
            hints: Hints::default(),
            with_chosen: false,
        }
    }

    /// The same call for a HOT block of this size.
    pub fn hot(self, count: usize) -> Self {
        Self { count, policy: Policy::HOT, ..self }
    }

    /// The size of the finished block.
    pub fn total(&self) -> usize {
        self.chosen.len() + self.count
    }

    pub fn wanted(&self) -> Vec<StorageType> {
        self.policy.compare(self.total(), &self.chosen).0
    }

    pub fn fallbacks(&self) -> &'static [StorageType] {
        self.policy.fallbacks[usize::from(!self.chosen.is_empty())]
    }

    pub fn request(&self, world: &World) -> Request {
        let writer = self.writer.map(|node| match world.nodes[node].outside {
            true => Writer::Client(world.cluster.locate(&world.spec(node))),
            false => Writer::Node(world.id(node)),
        });
        Request {
            shape: self.shape,
            count: self.count as u32,
            wanted: Wanted::new(self.wanted().into_iter().collect(), self.fallbacks().to_vec()),
            writer: writer.unwrap_or_default(),
            hints: self.hints,
            checks: CHECKS,
            with_chosen: self.with_chosen,
        }
    }

    pub fn place(&self, world: &World, placer: &mut Placer) -> Placed {
        let cluster = &world.cluster;
        let ids = |nodes: &[usize]| nodes.iter().map(|&node| world.id(node)).collect_vec();
        let given = Given {
            chosen: &self.chosen.iter().map(|&(node, _)| world.records[node]).collect_vec(),
            excluded: &ids(&self.excluded),
            favored: &ids(&self.favored),
        };
        let outcome = placer.place(cluster, &self.request(world), given, |p| world.facts(p));
        let stops = outcome.pipeline.iter().map(|&target| match target {
            Target::New(id, storage) => (cluster.source(id), storage),
            Target::Chosen(index) => self.chosen[index as usize],
        });
        let (pipeline, short) = (stops.collect(), outcome.short);
        let gave_way = outcome.gave_way.contains(&true);
        let picks = placer.reasons(cluster).into_iter();
        let picks = picks.map(|reason| (cluster.source(reason.node), reason.storage)).collect();
        Placed { picks, pipeline, short, gave_way }
    }
}

#[test]
fn the_tests_storage_policies_are_hadoops() {
    let table =
        include_str!("../../../../tests/support/resources/strew/support/storage-policies.txt");
    let rows =
        table.lines().filter(|row| !row.starts_with('#') && !row.starts_with("LAZY_PERSIST"));
    let list = |types: &[StorageType]| match types {
        [] => "-".into(),
        _ => types.iter().dedup().join(","),
    };
    for (row, Policy { first, rest, fallbacks }) in rows.zip_eq(Policy::ALL) {
        let ours = [&[first, rest], fallbacks[0], fallbacks[1]].map(list).join(" ");
        assert_eq!(row.split_once(' ').unwrap().1, ours);
    }
}
