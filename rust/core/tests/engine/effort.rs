//! What a call costs, counted in allocations and probes.

use itertools::Itertools;
use strew_core::StorageType::Disk;
use strew_core::{Balance, Checker, Given, Placer, Redundancy, Request, Shape, TypeSet, Writer};

use crate::call::{Call, Policy};
use crate::name_node::Block;
use crate::world::{Node, World, settings};

/// Three zones, racks of twenty nodes, four nodes to a mapped host.
fn cluster(size: usize, upgrade_domains: bool) -> World {
    let node = |index: usize| Node {
        host: Some(format!("h{}", index / 4)),
        upgrade_domain: upgrade_domains.then(|| format!("u{}", index % 10)),
        ..Node::at(format!("/z{}/r{}", index / 20 % 3, index / 20))
    };
    World::new(settings("zone,rack", Balance::Capacity), (0..size).map(node).collect())
}

const BLOCKS: [(Shape, usize); 3] =
    [(Shape::RackAware, 3), (Shape::HostAware, 3), (Shape::ErasureCoded, 9)];

/// The allocations of a thousand calls, once many others have grown the workspaces.
fn allocations(mut call: impl FnMut()) -> u64 {
    let mut thousand = || (0..1000).for_each(|_| call());
    (0..20).for_each(|_| thousand());
    allocation_counter::measure(thousand).count_total
}

#[test]
fn an_ordinary_write_or_repair_allocates_nothing() {
    for (upgrade_domains, (shape, size)) in [false, true].into_iter().cartesian_product(BLOCKS) {
        let (world, mut placer) = (cluster(300, upgrade_domains), Placer::new(1));
        let written = Call::new(shape, size).place(&world, &mut placer).picks;
        let chosen = written[1..].iter().map(|copy| world.records[copy.0]).collect_vec();
        let (excluded, favored) = ([world.id(7)], [world.id(50)]);
        let write = Request::new(shape, size as u32);
        for (request, given) in [
            (write, Given::default()),
            (Request { writer: Writer::Node(world.id(3)), ..write }, Given::default()),
            (write, Given { excluded: &excluded, favored: &favored, ..Given::default() }),
            (Request::new(shape, 1), Given { chosen: &chosen, ..Given::default() }),
        ] {
            let place = || {
                assert!(!placer.place(&world.cluster, &request, given, |p| world.facts(p)).short);
            };
            assert_eq!(allocations(place), 0, "{request:?}\n{given:?}");
        }
    }
}

#[test]
fn an_ordinary_verify_trim_or_move_allocates_nothing() {
    for (upgrade_domains, (shape, size)) in [false, true].into_iter().cartesian_product(BLOCKS) {
        let (world, mut checker) = (cluster(300, upgrade_domains), Checker::default());
        let copies = Call::new(shape, size + 1).place(&world, &mut Placer::new(1)).picks;
        let block = Block { shape, size, policy: Policy::HOT, copies };
        let mut replicas = block.replicas(&world);
        replicas[2..].iter_mut().for_each(|r| r.candidate = shape != Shape::ErasureCoded);
        let (surplus, cluster) = (block.surplus(&replicas), &world.cluster);
        let crowded = &world.records[..size];
        let written = Call::new(shape, size).place(&world, &mut Placer::new(1)).picks;
        let written = written.iter().map(|copy| world.records[copy.0]).collect_vec();
        let redundancy = match shape {
            Shape::ErasureCoded => Redundancy::Pieces(size as u32),
            _ => Redundancy::Replicas(size as u32),
        };
        let judge_all = || {
            assert!(checker.risk(cluster, redundancy, written.iter().copied()).is_safe());
            assert!(!checker.risk(cluster, redundancy, crowded.iter().copied()).is_safe());
            assert_eq!(checker.verify_for_name_node(cluster, crowded, size as u32).needed, 1);
            assert_eq!(checker.trim(cluster, &surplus).deleted.len(), 1);
            assert!(checker.is_movable(cluster, shape, crowded, &crowded[0], &world.records[299]));
        };
        assert_eq!(allocations(judge_all), 0, "{shape:?}");
    }
}

/// The mean number of probes in a new block's placement, and of rounds that ask them.
fn probes(world: &World, shape: Shape, size: usize, calls: usize) -> (f64, f64) {
    let (mut placer, request) = (Placer::new(1), Call::new(shape, size).request(world));
    let (mut probes, mut rounds) = (0, 0);
    for _ in 0..calls {
        placer.begin(&world.cluster, &request, Given::default());
        while !placer.probes().is_empty() {
            (probes, rounds) = (probes + placer.probes().len(), rounds + 1);
            for index in 0..placer.probes().len() {
                placer.learn(index, &world.facts(placer.probes()[index]));
            }
            placer.resume(&world.cluster);
        }
    }
    (probes as f64 / calls as f64, f64::from(rounds) / calls as f64)
}

#[test]
fn a_healthy_cluster_is_asked_once_about_each_target() {
    for (nodes, upgrade_domains) in [120, 6000].into_iter().cartesian_product([false, true]) {
        let world = cluster(nodes, upgrade_domains);
        for (shape, size) in Shape::ALL.into_iter().cartesian_product([1, 3, 9, 14]) {
            assert_eq!(probes(&world, shape, size, 200), (size as f64, 1.0), "{shape:?} of {size}");
        }
    }
}

#[test]
fn probes_grow_with_the_block_and_not_the_cluster_while_usable_nodes_are_common() {
    for (nodes, upgrade_domains) in [300, 6000].into_iter().cartesian_product([false, true]) {
        let mut world = cluster(nodes, upgrade_domains);
        for (index, node) in world.nodes.iter_mut().enumerate() {
            node.health.full = if index % 9 == 0 { Disk.into() } else { TypeSet::NONE };
            (node.health.stale, node.health.busy) = (index % 9 == 3, index % 9 == 6);
        }
        for (shape, size) in BLOCKS {
            let (probes, _) = probes(&world, shape, size, 300);
            assert!(probes <= 4.5 * size as f64, "{shape:?} on {nodes} nodes: {probes} probes");
        }
    }
}

#[test]
fn a_cluster_without_room_costs_one_pass_in_few_rounds() {
    for (nodes, upgrade_domains) in [300, 6000].into_iter().cartesian_product([false, true]) {
        let mut world = cluster(nodes, upgrade_domains);
        world.nodes.iter_mut().for_each(|node| node.health.full = TypeSet::ALL);
        for (shape, size) in BLOCKS {
            let (probes, rounds) = probes(&world, shape, size, 5);
            assert_eq!(probes, nodes as f64, "{shape:?}");
            assert!(rounds <= 2.0 * (nodes as f64).log2(), "{shape:?} on {nodes}: {rounds} rounds");
        }
    }
}

#[test]
fn a_busy_zone_is_found_out_by_a_sample() {
    let mut world = cluster(6000, false);
    for node in &mut world.nodes {
        node.health.busy = node.location.starts_with("/z0/");
    }
    let (probes, rounds) = probes(&world, Shape::ErasureCoded, 9, 100);
    assert!(probes < 100.0 && rounds < 12.0, "{probes} probes in {rounds} rounds");
    let placed = Call::new(Shape::HostAware, 3).place(&world, &mut Placer::new(1));
    assert!(placed.picks.iter().all(|&(node, _)| !world.nodes[node].health.busy));
}

#[test]
fn a_stale_domain_that_safe_needs_is_probed_and_little_else() {
    let mut nodes = cluster(3000, false).nodes;
    for (index, node) in nodes.iter_mut().enumerate() {
        node.upgrade_domain = Some(format!("u{}", index / 4 % 3));
        node.health.stale = index / 4 % 3 == 0;
    }
    let mut world = World::new(settings("zone,rack", Balance::Capacity), nodes);
    let (probes, rounds) = probes(&world, Shape::RackAware, 3, 100);
    assert!(probes < 1100.0 && rounds < 25.0, "{probes} probes in {rounds} rounds");

    world.nodes[1200].health.stale = false;
    let placed = Call::new(Shape::RackAware, 3).place(&world, &mut Placer::new(1));
    assert!(placed.picks.contains(&(1200, Disk)) && !placed.gave_way);
}
