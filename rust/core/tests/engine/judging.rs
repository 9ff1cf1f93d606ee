//! Moves and trims on random clusters, against the oracle.

use itertools::Itertools;
use strew_core::StorageType::{self, Disk, Ssd};
use strew_core::{Balance, Checker, Shape, Surplus};

use crate::call::{Policy, take};
use crate::name_node::{Block, OVERDUE_MS};
use crate::oracle::{self, Pool, without};
use crate::random::{Dice, cases};
use crate::world::{World, racks, settings};

/// Whether the block lies on every domain that some storage policy of its could give it.
fn is_safe(world: &World, block: &[usize], size: usize) -> bool {
    Pool::possible(world, block).iter().any(|pool| pool.is_safe(block, size))
}

/// A block with this many copies too many, if the cluster has the nodes.
fn overgrown(dice: &mut Dice, world: &World, shape: Shape, extra: usize) -> Option<Block> {
    let (size, policy) = (dice.size(shape), dice.policy(shape));
    let copies = dice.copies(world, (0..world.nodes.len()).collect(), size + extra);
    (copies.len() == size + extra).then_some(Block { shape, size, policy, copies })
}

#[test]
fn trim_deletes_excess_types_and_never_makes_a_safe_block_unsafe() {
    cases(3000, |dice| {
        let world = dice.world();
        for shape in [Shape::RackAware, Shape::HostAware].repeat(2) {
            let extra = dice.between(1, 4);
            let Some(start) = overgrown(dice, &world, shape, extra) else { continue };
            let (mut block, replicas, size) = (start.clone(), start.replicas(&world), start.size);
            let (added, hint) = (Some(0), dice.chance(0.5).then_some(1));
            let deleted = block.trim(&world, &Surplus { added, hint, ..start.surplus(&replicas) });
            let story = || format!("{world}\n{start:?}\nhint {hint:?}, deleted {deleted:?}");

            let (_, mut excess) = start.policy.compare(size, &start.copies);
            let all_excess = start.copies.iter().map(|copy| copy.1).all_equal();
            assert!(deleted.iter().all(|copy| take(&mut excess, copy.1)), "{}", story());
            assert!(block.copies.len() >= size, "{}", story());
            // With fewer types a block may have other storage policies, that could give it more.
            let (before, after) = (start.nodes(), block.nodes());
            let pools = Pool::possible(&world, &before);
            let safe_in = pools.iter().filter(|pool| pool.is_safe(&before, size)).collect_vec();
            let stays_safe = safe_in.iter().any(|pool| pool.is_safe(&after, size));
            assert!(
                safe_in.is_empty() || stays_safe || is_safe(&world, &after, size),
                "{}",
                story()
            );
            let still_passes = start.needed(&world) > 0 || block.needed(&world) == 0;
            assert!(still_passes || !world.is_plain(), "{}", story());
            let mut subsets = start.nodes().into_iter().combinations(size);
            if all_excess && subsets.any(|subset| is_safe(&world, &subset, size)) {
                assert_eq!(block.copies.len(), size, "{}", story());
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
            let keeps_safe =
                |index: usize| is_safe(&world, &without(&nodes, nodes[index]), start.size);
            let index = nodes.iter().position(|&node| node == deleted).unwrap();
            let is_excess =
                |&other: &usize| surplus.excess.types().contains(replicas[other].storage);
            let mut rivals = (0..nodes.len()).filter(is_excess);
            let lesser = rivals.find(|other| worth(other) < worth(&index) && keeps_safe(*other));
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

        let kept = block.nodes();
        let other = [&[deleted[0].0], &kept[1..]].concat();
        let needed = |group: &[usize]| oracle::needed(&world, shape, group, start.size);
        assert!(needed(&kept) <= needed(&other) || !world.is_plain(), "{}", story());
        let pool = Pool::new(&world, &StorageType::ALL);
        let crowding = |group: &[usize]| pool.crowding(group, &group[..1], start.size);
        let is_owed = needed(&kept) < needed(&other) || !world.is_plain();
        assert!(crowding(&kept) <= crowding(&other) || is_owed, "{}", story());
    });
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
