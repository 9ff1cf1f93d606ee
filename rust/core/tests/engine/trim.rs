//! Which surplus copy goes, on random clusters.

use itertools::Itertools;
use strew_core::StorageType::{Archive, Disk, Ssd};
use strew_core::{Balance, Shape, Surplus};

use crate::call::{Policy, take};
use crate::name_node::{Block, OVERDUE_MS};
use crate::oracle;
use crate::random::{Dice, cases};
use crate::risk::is_safe;
use crate::world::{Node, World, racks, settings};

impl Block {
    fn without(&self, index: usize) -> Self {
        let mut block = self.clone();
        block.copies.remove(index);
        block
    }
}

/// A block with this many copies too many, if the cluster has the nodes.
fn overgrown(dice: &mut Dice, world: &World, shape: Shape, extra: usize) -> Option<Block> {
    let (size, policy) = (dice.size(shape), dice.policy(shape));
    let copies = dice.copies(world, (0..world.nodes.len()).collect(), size + extra);
    (copies.len() == size + extra).then_some(Block { shape, size, policy, copies })
}

#[test]
fn trim_deletes_excess_types_and_leaves_a_block_as_safe_as_before_the_new_copy() {
    cases(3000, |dice| {
        let world = dice.world();
        for shape in [Shape::RackAware, Shape::HostAware].repeat(2) {
            let extra = dice.between(1, 4);
            let Some(start) = overgrown(dice, &world, shape, extra) else { continue };
            let (mut block, replicas, size) = (start.clone(), start.replicas(&world), start.size);
            let (added, hint) = (Some(0), dice.chance(0.5).then_some(1));
            let deleted = block.trim(&world, &Surplus { added, hint, ..start.surplus(&replicas) });
            let story = || format!("{world}\n{start:?}\nhint {hint:?}, deleted {deleted:?}");

            let (_, mut allowed) = start.policy.compare(size, &start.copies);
            allowed.extend(hint.is_none().then_some(start.copies[0].1));
            assert!(deleted.iter().all(|copy| take(&mut allowed, copy.1)), "{}", story());
            assert!(block.copies.len() >= size, "{}", story());
            // Risks compare only between blocks on the same types, unless the Mover is at work.
            if extra == 1 && (hint.is_some() || deleted.iter().all(|c| c.1 == start.copies[0].1)) {
                let no_worse = block.risk(&world) <= start.without(0).risk(&world);
                let for_a_location = start.without(0).owed(&world) > 0;
                // A copy of a new type can raise Safe by itself, though trim deletes nothing.
                assert!(no_worse || for_a_location || deleted.is_empty(), "{}", story());
            }
            // Or the NameNode would copy the block again, for ever.
            assert!(start.owed(&world) > 0 || block.owed(&world) == 0, "{}", story());

            if start.copies.iter().map(|copy| copy.1).all_equal() {
                assert_eq!(block.copies.len(), size, "{}", story());
                let mut subsets = start.copies.iter().copied().combinations(size);
                let could_be_safe = subsets.any(|copies| {
                    let subset = Block { copies, ..start.clone() };
                    is_safe(&world, &subset) && subset.owed(&world) == 0
                });
                assert!(is_safe(&world, &block) || !could_be_safe, "{}", story());
            }
        }
    });
}

#[test]
fn trim_deletes_the_replica_that_is_worth_least() {
    cases(3000, |dice| {
        let world = dice.world();
        for shape in [Shape::RackAware, Shape::HostAware].repeat(2) {
            let Some(start) = overgrown(dice, &world, shape, 1) else { continue };
            if world.tree.location.distinct(&start.nodes()) == 2 {
                // A second location outranks all else; the test above is about that.
                continue;
            }
            let (nodes, mut replicas) = (start.nodes(), start.replicas(&world));
            for replica in &mut replicas {
                replica.silent_ms = dice.one_of(&[0, 5, OVERDUE_MS, OVERDUE_MS + 1, 60_000]);
                replica.free = dice.between(0, 9) as u64;
            }
            let hint = dice.chance(0.5).then_some(1);
            let surplus = Surplus { added: Some(0), hint, ..start.surplus(&replicas) };
            let Some(&(deleted, _)) = start.clone().trim(&world, &surplus).first() else {
                continue;
            };
            let follows = oracle::is_movable(&world, shape, &nodes[1..], nodes[1], nodes[0]);
            let worth = |&index: &usize| {
                let (replica, hinted) = ((nodes[index], &replicas[index]), hint == Some(index));
                oracle::worth(&world, shape, &nodes, replica, hinted && follows)
            };
            let risk_without = |index: usize| start.without(index).risk(&world);
            if hint.is_none() && !start.copies.iter().map(|copy| copy.1).all_equal() {
                // After a repair, all choices are held to the standard of all the types.
                continue;
            }
            let index = nodes.iter().position(|&node| node == deleted).unwrap();
            let is_excess =
                |&other: &usize| surplus.excess.types().contains(replicas[other].storage);
            let mut rivals = (0..nodes.len()).filter(is_excess);
            let lesser = rivals.find(|other| {
                (risk_without(*other), worth(other)) < (risk_without(index), worth(&index))
            });
            let story = || format!("{world}\n{start:?}\nhint {hint:?}, deleted {deleted}");
            assert_eq!(lesser.map(|other| nodes[other]), None, "{}", story());
        }
    });
}

#[test]
fn of_two_copies_of_a_piece_the_one_that_leaves_the_group_safer_stays() {
    cases(3000, |dice| {
        let (world, shape) = (dice.world(), Shape::ErasureCoded);
        let Some(start) = overgrown(dice, &world, shape, 1) else { return };
        let (mut block, mut replicas) = (start.clone(), start.replicas(&world));
        replicas[2..].iter_mut().for_each(|replica| replica.candidate = false);
        let deleted = block.trim(&world, &start.surplus(&replicas));
        let story = || format!("{world}\n{start:?}\ndeleted {deleted:?}");
        assert_eq!(deleted.len(), 1, "{}", story());

        let other = start.without(usize::from(deleted[0] == start.copies[0]));
        let locations = |group: &Block| world.tree.location.distinct(&group.nodes());
        // Groups on different types are held to different standards, so only their layouts compare.
        let types_differ = start.copies[0].1 != start.copies[1].1;
        let as_spread = types_differ && locations(&block) >= locations(&other);
        assert!(block.owed(&world) <= other.owed(&world) || as_spread, "{}", story());
        let as_safe = is_safe(&world, &block) >= is_safe(&world, &other);
        assert!(as_safe || locations(&other) == 1 || types_differ, "{}", story());
    });
}

#[test]
fn the_movers_last_source_goes_when_the_archive_has_only_two_hosts() {
    let archive = ["/r1/a", "/r2/b", "/r2/b"].map(|at| Node::at(at).offering(&[Archive], 1000));
    let nodes = archive.into_iter().chain([Node::at("/r3/c")]).collect();
    let world = World::new(settings("rack,host", Balance::Uniform), nodes);
    let copies = vec![(3, Disk), (0, Archive), (1, Archive)];
    let mut block = Block { shape: Shape::RackAware, size: 3, policy: Policy::COLD, copies };
    assert_eq!(block.receive(&world, (2, Archive), 0, true), [(3, Disk)]);
}

#[test]
fn a_duplicate_piece_goes_whatever_its_type() {
    let nodes = racks(&[2, 2]).into_iter().map(|node| node.offering(&[Disk, Ssd], 1000));
    let world = World::new(settings("rack", Balance::Uniform), nodes.collect());
    let copies = vec![(0, Ssd), (2, Ssd), (1, Disk)];
    let mut block = Block { shape: Shape::ErasureCoded, size: 2, policy: Policy::HOT, copies };
    let mut replicas = block.replicas(&world);
    replicas[2].candidate = false;
    let surplus = Surplus { excess: [Disk].into_iter().collect(), ..block.surplus(&replicas) };
    assert_eq!(block.trim(&world, &surplus), [(0, Ssd)]);
}
