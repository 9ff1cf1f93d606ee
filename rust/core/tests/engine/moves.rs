//! The Balancer's and the Mover's moves.

use itertools::Itertools;
use strew_core::StorageType::{self, Archive, Disk};
use strew_core::{Balance, Checker, Level, Shape};

use crate::oracle::{self, without};
use crate::random::{Dice, cases};
use crate::world::{Node, World, racks, settings};

fn balancer_may(world: &World, shape: Shape, listed: &[usize], from: usize, to: usize) -> bool {
    let (records, cluster) = (&world.records, &world.cluster);
    let holders = listed.iter().map(|&node| &records[node]);
    Checker::default().is_movable(cluster, shape, holders, &records[from], &records[to])
}

fn mover_may(world: &World, shape: Shape, block: &[usize], from: usize, to: usize) -> bool {
    let (records, cluster) = (&world.records, &world.cluster);
    let holders = block.iter().chain([&to]).map(|&node| &records[node]);
    let (source, target) = (&records[from], &records[to]);
    Checker::default().is_movable_to_other_type(cluster, shape, holders, source, target)
}

/// At each level, how many of the block's copies share each copy's domain, fullest first.
fn crowds(world: &World, block: &[usize]) -> [Vec<usize>; Level::COUNT] {
    world
        .tree
        .levels()
        .map(|by| block.iter().map(|&n| by.beside(n, block)).sorted().rev().collect())
}

fn offering(world: &World, storage: StorageType) -> Vec<usize> {
    let serves = |node: &Node| node.in_service() && node.offers(storage);
    world.nodes.iter().positions(serves).collect()
}

/// Moves each copy in turn to any archive node that the policy allows, as the Mover does.
fn archive(dice: &mut Dice, world: &World, shape: Shape, mut block: Vec<usize>) -> Vec<usize> {
    let archive = offering(world, Archive);
    for copy in 0..block.len() {
        // A node that has the type moves the copy between its own disks.
        if !archive.contains(&block[copy]) {
            let free = archive.iter().copied().filter(|node| !block.contains(node));
            let allowed = free.filter(|&to| mover_may(world, shape, &block, block[copy], to));
            let target = dice.some(allowed, 1).pop();
            block[copy] =
                target.unwrap_or_else(|| panic!("{world}\n{shape:?}: {block:?} is stuck"));
        }
    }
    block
}

/// Four racks of four DISK hosts, then archive nodes in the given racks and hosts.
fn with_archive(places: &[(usize, &str)]) -> World {
    let on = |rack, host: String| Node { host: Some(host), ..Node::at(format!("/r{rack}")) };
    let disks = (0..16).map(|node| on(node % 4, format!("disk{node}")));
    let archive =
        places.iter().map(|&(rack, host)| on(rack, host.into()).offering(&[Archive], 1000));
    World::new(settings("rack", Balance::Uniform), disks.chain(archive).collect())
}

#[test]
fn no_balancer_move_weakens_any_block_or_group_and_every_other_is_allowed() {
    cases(3000, |dice| {
        let world = dice.world();
        for shape in Shape::ALL {
            // The Balancer asks the replicated policy about groups too.
            let kind = dice.one_of(&Shape::ALL);
            let size = dice.size(kind);
            let listed = dice.some(0..world.nodes.len(), size + 1);
            let (&to, block) = listed.split_last().unwrap();
            for &from in block {
                let story = || format!("{world}\n{shape:?} on {block:?}, {from} to {to}");
                let allowed = oracle::is_movable(&world, shape, block, from, to);
                for listed in [&listed, block, &without(block, from)] {
                    let answer = balancer_may(&world, shape, listed, from, to);
                    assert_eq!(answer, allowed, "{}", story());
                }
                let (before, after) =
                    (crowds(&world, block), crowds(&world, &without(&listed, from)));
                for level in Level::ALL.into_iter().filter(|&level| world.tree.knows(level)) {
                    let weakens = after[level as usize] > before[level as usize];
                    assert!(!(allowed && weakens), "{level}: {}", story());
                }
            }
        }
    });
}

#[test]
fn a_piece_may_not_move_to_a_rack_that_holds_as_many() {
    let world = World::new(settings("rack", Balance::Uniform), racks(&[4, 4, 4, 4]));
    for shape in Shape::ALL {
        for group in [&[0, 1, 2, 4, 5, 6, 8, 9, 10][..], &[0, 4, 8]] {
            let allowed = [3, 7, 12].map(|to| balancer_may(&world, shape, group, 0, to));
            assert_eq!(allowed, [true, false, true], "{shape:?} on {group:?}");
        }
    }
}

#[test]
fn the_mover_finishes_wherever_the_archive_has_enough_nodes() {
    let mut moved = 0;
    cases(3000, |dice| {
        let world = dice.world();
        let size = dice.between(1, 5).min(offering(&world, Archive).len());
        let block = dice.some(offering(&world, Disk), size);
        for shape in [Shape::RackAware, Shape::HostAware] {
            moved += usize::from(archive(dice, &world, shape, block.clone()) != block);
        }
    });
    assert!(moved > 500, "only {moved} blocks had to move");
}

#[test]
fn the_mover_uses_every_host_of_a_small_archive() {
    let world = with_archive(&[(0, "a"), (0, "a"), (0, "a"), (0, "b"), (0, "b"), (0, "b")]);
    cases(200, |dice| {
        let block = archive(dice, &world, Shape::HostAware, vec![0, 1, 2]);
        assert_eq!(world.tree.host.distinct(&block), 2);
    });
}

#[test]
fn the_mover_gives_up_a_rack_rather_than_a_host() {
    let places = [(4, "a"), (4, "a"), (4, "b"), (4, "c"), (5, "d"), (5, "d"), (5, "d")];
    let world = with_archive(&places);
    cases(200, |dice| {
        for shape in [Shape::RackAware, Shape::HostAware] {
            let block = archive(dice, &world, shape, vec![0, 1, 2, 3]);
            let spread = (world.tree.host.distinct(&block), world.tree.rack.distinct(&block));
            assert_eq!(spread, (4, 2), "{block:?}");
        }
    });
}

#[test]
fn the_mover_keeps_a_group_even_over_the_racks_of_an_archive() {
    let hosts = (0..12).map(|host| format!("archive{host}")).collect_vec();
    let places = hosts.iter().enumerate().map(|(index, host)| (4 + index % 2, &**host));
    let world = with_archive(&places.collect_vec());
    cases(200, |dice| {
        let group = archive(dice, &world, Shape::HostAware, (0..8).collect());
        assert_eq!(crowds(&world, &group)[Level::Rack as usize][0], 4, "{group:?}");
    });
}
