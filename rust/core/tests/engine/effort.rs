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

/// The means over some placements of a new block.
#[derive(Debug, Default, PartialEq)]
struct Effort {
    probes: f64,
    screened: f64,
    rounds: f64,
}

fn effort(world: &World, shape: Shape, size: usize, calls: usize) -> Effort {
    let (mut placer, request) = (Placer::new(1), Call::new(shape, size).request(world));
    let (mut probes, mut screened, mut rounds) = (0, 0, 0);
    for _ in 0..calls {
        placer.begin(&world.cluster, &request, Given::default());
        while !placer.probes().is_empty() {
            (probes, rounds) = (probes + placer.probes().len(), rounds + 1);
            for index in 0..placer.probes().len() {
                placer.learn(index, &world.facts(placer.probes()[index]));
            }
            for (index, screen) in placer.screens().to_vec().into_iter().enumerate() {
                screened += screen.each().count();
                placer.learn_screened(index, request.checks.screen(screen, |p| world.facts(p)));
            }
            placer.resume(&world.cluster);
        }
        placer.finish(&world.cluster);
    }
    let mean = |sum: usize| sum as f64 / calls as f64;
    Effort { probes: mean(probes), screened: mean(screened), rounds: mean(rounds) }
}

#[test]
fn a_healthy_cluster_is_asked_once_about_each_target() {
    for (nodes, upgrade_domains) in [120, 6000].into_iter().cartesian_product([false, true]) {
        let world = cluster(nodes, upgrade_domains);
        for (shape, size) in Shape::ALL.into_iter().cartesian_product([1, 3, 9, 14]) {
            let least = Effort { probes: size as f64, screened: 0.0, rounds: 1.0 };
            assert_eq!(effort(&world, shape, size, 200), least, "{shape:?} of {size}");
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
            let effort = effort(&world, shape, size, 3000);
            let cost = effort.probes + effort.screened / 20.0;
            assert!(cost <= 4.5 * size as f64, "{shape:?} on {nodes} nodes: {effort:?}");
        }
    }
}

/// The other nodes get twice their share of the cluster, which must not make the full ones look
/// like the better choice.
#[test]
fn full_nodes_are_not_tried_first_for_having_got_nothing() {
    let mut world = cluster(300, true);
    world.nodes.iter_mut().step_by(2).for_each(|node| node.health.full = TypeSet::ALL);
    let early = effort(&world, Shape::HostAware, 3, 300);
    effort(&world, Shape::HostAware, 3, 30_000);
    let late = effort(&world, Shape::HostAware, 3, 300);
    assert!(
        late.probes + late.screened < 1.2 * (early.probes + early.screened),
        "{early:?} {late:?}"
    );
}

#[test]
fn a_cluster_without_room_costs_one_pass_in_few_rounds() {
    for (nodes, upgrade_domains) in [300, 6000].into_iter().cartesian_product([false, true]) {
        let mut world = cluster(nodes, upgrade_domains);
        world.nodes.iter_mut().for_each(|node| node.health.full = TypeSet::ALL);
        for (shape, size) in BLOCKS {
            let effort = effort(&world, shape, size, 100);
            let one_pass = effort.screened <= nodes as f64 && effort.probes < 3.0 * size as f64;
            assert!(one_pass && effort.rounds < 3.0, "{shape:?} on {nodes}: {effort:?}");
        }
    }
}

#[test]
fn a_busy_zone_is_found_out_by_a_sample() {
    let mut world = cluster(6000, false);
    for node in &mut world.nodes {
        node.health.busy = node.location.starts_with("/z0/");
    }
    let effort = effort(&world, Shape::ErasureCoded, 9, 100);
    assert!(effort.probes < 100.0 && effort.screened == 0.0 && effort.rounds < 6.0, "{effort:?}");
    let placed = Call::new(Shape::HostAware, 3).place(&world, &mut Placer::new(1));
    assert!(placed.picks.iter().all(|&(node, _)| !world.nodes[node].health.busy));
}

#[test]
fn a_busy_zone_that_safe_needs_is_sampled_without_smaller_tries_first() {
    let mut nodes = cluster(3000, false).nodes;
    for node in &mut nodes {
        node.location = node.location.replace("/z2/", "/z1/");
        node.health.busy = node.location.starts_with("/z0/");
    }
    let world = World::new(settings("zone,rack", Balance::Uniform), nodes);
    let effort = effort(&world, Shape::RackAware, 3, 1000);
    assert!(effort.probes < 35.0 && effort.rounds < 4.0, "{effort:?}");
}

#[test]
fn a_stale_domain_that_safe_needs_is_screened_and_little_else() {
    let mut nodes = cluster(3000, false).nodes;
    for (index, node) in nodes.iter_mut().enumerate() {
        node.upgrade_domain = Some(format!("u{}", index / 4 % 3));
        node.health.stale = index / 4 % 3 == 0;
    }
    let mut world = World::new(settings("zone,rack", Balance::Capacity), nodes);
    let effort = effort(&world, Shape::RackAware, 3, 1000);
    assert!(effort.screened < 1050.0 && effort.probes < 10.0 && effort.rounds < 4.0, "{effort:?}");

    // A placer that has found the whole domain stale sees at once that one node is back.
    let (call, mut placer) = (Call::new(Shape::RackAware, 3), Placer::new(1));
    assert!((0..10).all(|_| call.place(&world, &mut placer).gave_way));
    world.nodes[1200].health.stale = false;
    let placed = call.place(&world, &mut placer);
    assert!(placed.picks.contains(&(1200, Disk)) && !placed.gave_way);
}
