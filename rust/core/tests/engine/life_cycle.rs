//! Verify, add and trim, over and over, as the NameNode does them.

use itertools::Itertools;
use strew_core::StorageType::{Archive, Disk};
use strew_core::{Balance, Shape};

use crate::call::{Call, Policy, nodes_of};
use crate::name_node::Block;
use crate::oracle;
use crate::random::{Dice, cases};
use crate::world::{Node, World, racks, settings};

const REPLICATED: [Shape; 2] = [Shape::RackAware, Shape::HostAware];

/// A block anywhere on the types that its policy allows, with up to all of its copies.
fn misplaced(dice: &mut Dice, world: &World, shape: Shape, size: usize, policy: Policy) -> Block {
    let call = Call { policy, ..Call::new(shape, size) };
    let types = [&call.wanted(), call.fallbacks()].concat();
    let usable = world.members().filter(|&node| world.nodes[node].in_service());
    let copies = usable.filter_map(|node| {
        let offered = types.iter().copied().filter(|&storage| world.nodes[node].offers(storage));
        dice.some(offered, 1).pop().map(|storage| (node, storage))
    });
    let copies = copies.collect_vec();
    let held = if dice.chance(0.7) { size } else { dice.between(1, size) };
    Block { shape, size, policy, copies: dice.some(copies, held) }
}

#[test]
fn any_placement_settles_on_a_safe_one() {
    cases(3000, |dice| {
        let (world, mut placer) = (dice.world(), dice.placer());
        for shape in Shape::ALL.repeat(2) {
            let (size, policy) = (dice.size(shape), dice.policy(shape));
            let start = misplaced(dice, &world, shape, size, policy);
            if start.copies.is_empty() {
                continue;
            }
            let mut block = start.clone();
            let copied = block.settle(&world, &mut placer);
            let story = || format!("{world}\nfrom {start:?}\nto {:?}", block.copies);
            assert_eq!(oracle::needed(&world, shape, &block.nodes(), size), 0, "{}", story());
            let was_safe = start.copies.len() == size && start.needed(&world) == 0;
            assert!(!was_safe || copied == 0, "{}", story());
        }
    });
}

#[test]
fn repair_stops_whatever_the_types_and_troubles() {
    cases(3000, |dice| {
        let (mut world, mut placer) = (dice.world(), dice.placer());
        for shape in Shape::ALL.repeat(2) {
            let (size, policy) = (dice.size(shape), dice.policy(shape));
            let copies = dice.copies(&world, world.members().collect(), size);
            let start = Block { shape, size, policy, copies };
            let mut block = start.clone();
            block.settle(&world, &mut placer);
            let story = || format!("{world}\nfrom {start:?}\nto {:?}", block.copies);
            assert!(block.copies.len() >= start.copies.len(), "{}", story());
            assert!(start.needed(&world) > 0 || block.needed(&world) == 0, "{}", story());
            dice.afflict(&mut world);
        }
    });
}

/// Settles many blocks, written and misplaced, and shows where each ends up.
fn settled(world: &World, shapes: &[Shape], size: usize, policy: Policy, check: impl Fn(&[usize])) {
    cases(100, |dice| {
        let mut placer = dice.placer();
        for &shape in shapes {
            let mut block = misplaced(dice, world, shape, size, policy);
            block.settle(world, &mut placer);
            assert_eq!((block.copies.len(), block.needed(world)), (size, 0), "{block:?}");
            check(&block.nodes());

            block.copies =
                Call { policy, ..Call::new(shape, size) }.place(world, &mut placer).picks;
            assert_eq!(block.settle(world, &mut placer), 0, "{block:?}");
            check(&block.nodes());
        }
    });
}

/// Three DataNodes on each of these hosts.
fn virtual_machines(hosts: &[&str]) -> Vec<Node> {
    hosts.iter().flat_map(|&host| vec![Node::at(host); 3]).collect()
}

fn with_hosts(nodes: Vec<Node>) -> World {
    World::new(settings("rack,host", Balance::Capacity), nodes)
}

#[test]
fn with_too_few_hosts_a_block_settles_on_all_of_them() {
    let world = with_hosts(virtual_machines(&["/r1/a", "/r1/b"]));
    for (shapes, size) in [(&REPLICATED[..], 3), (&[Shape::ErasureCoded], 5)] {
        settled(&world, shapes, size, Policy::HOT, |nodes| {
            assert_eq!(world.tree.host.distinct(nodes), 2);
        });
    }
}

#[test]
fn a_rack_of_one_host_takes_one_replica() {
    let world = with_hosts(virtual_machines(&["/r1/a", "/r1/b", "/r1/c", "/r2/d"]));
    settled(&world, &REPLICATED, 3, Policy::HOT, |nodes| {
        assert_eq!((world.tree.host.distinct(nodes), world.tree.rack.distinct(nodes)), (3, 2));
    });
}

#[test]
fn an_archive_on_two_hosts_is_asked_for_no_third() {
    let archive = virtual_machines(&["/r1/a", "/r2/b"]).into_iter();
    let archive = archive.map(|node| node.offering(&[Archive], 1000));
    let disks = virtual_machines(&["/r1/a", "/r1/c", "/r2/d", "/r3/e"]);
    let world = with_hosts(archive.chain(disks).collect());
    settled(&world, &REPLICATED, 3, Policy::COLD, |nodes| {
        assert!(nodes.iter().all(|&node| !world.nodes[node].offers(Disk)));
        assert_eq!(world.tree.host.distinct(nodes), 2);
    });
    settled(&world, &REPLICATED, 3, Policy::HOT, |nodes| {
        assert_eq!(world.tree.host.distinct(nodes), 3);
    });
}

/// Zones of this many racks, each of four nodes.
fn zones(sizes: &[usize]) -> World {
    let zone = |(zone, &size): (usize, &usize)| {
        let nodes = racks(&vec![4; size]).into_iter();
        nodes.map(move |node| Node::at(format!("/z{zone}{}", node.location)))
    };
    let nodes = sizes.iter().enumerate().flat_map(zone).collect();
    World::new(settings("zone,rack", Balance::Capacity), nodes)
}

#[test]
fn rs_6_3_on_zones_of_2_2_and_8_racks_survives_a_zone_and_owes_seven_racks() {
    let (world, shape) = (zones(&[2, 2, 8]), Shape::ErasureCoded);
    settled(&world, &[shape], 9, Policy::HOT, |nodes| {
        assert!(world.tree.rack.distinct(nodes) >= 7);
    });
    cases(100, |dice| {
        let placed = dice.write(&world, shape).hot(9).place(&world, &mut dice.placer());
        let nodes = nodes_of(&placed.picks);
        assert!(nodes.iter().all(|&node| world.tree.zone.beside(node, &nodes) == 3));
        assert_eq!(world.tree.rack.distinct(&nodes), 7);
    });
}

#[test]
fn a_wholly_stale_zone_gets_nothing_until_it_is_back() {
    let mut world = zones(&[2, 2]);
    cases(100, |dice| {
        let mut placer = dice.placer();
        for shape in REPLICATED {
            world.nodes[8..].iter_mut().for_each(|node| node.health.stale = true);
            let placed = dice.write(&world, shape).hot(3).place(&world, &mut placer);
            assert!(placed.gave_way && !placed.short);
            let mut block = Block { shape, size: 3, policy: Policy::HOT, copies: placed.picks };
            assert!(block.nodes().iter().all(|&node| node < 8), "{block:?}");
            assert_eq!(world.tree.rack.distinct(&block.nodes()), 2);
            assert_eq!((block.needed(&world), block.settle(&world, &mut placer)), (1, 0));

            world.nodes.iter_mut().for_each(|node| node.health.stale = false);
            assert_eq!(block.settle(&world, &mut placer), 1);
            assert_eq!((block.copies.len(), world.tree.zone.distinct(&block.nodes())), (3, 2));
        }
    });
}
