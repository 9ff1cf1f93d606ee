//! What an operator is told.

use strew_core::StorageType::Archive;
use strew_core::{Balance, Cause, Checks, Given, Placer, Request, Service, Shape, TypeSet};

use crate::call::Call;
use crate::world::{CHECKS, Node, World, racks, settings};

fn world(levels: &str, locations: &[&str]) -> World {
    let nodes = locations.iter().map(|&location| Node::at(location));
    World::new(settings(levels, Balance::Capacity), nodes.collect())
}

#[test]
fn a_short_result_counts_every_node_by_its_true_cause() {
    let mut nodes = racks(&[10, 10]);
    nodes[..7].iter_mut().for_each(|node| node.health.full = TypeSet::ALL);
    nodes[7..11].iter_mut().for_each(|node| node.service = Service::Decommissioning);
    nodes[11].service = Service::Maintenance;
    nodes[12].health.gone = true;
    nodes[13..15].fill(Node::at("/r1").offering(&[Archive], 1000));
    let world = World::new(settings("rack", Balance::Capacity), nodes);
    let mut placer = Placer::new(1);
    let call = Call { excluded: vec![15, 16, 17], ..Call::new(Shape::RackAware, 3) };
    assert!(call.place(&world, &mut placer).short);
    let shortage = placer.shortage(&world.cluster);
    assert_eq!(
        shortage.to_string(),
        "Failed to place enough replicas, still in need of 1 to reach 3 for a block of 1 bytes; of \
         20 nodes: 7 full, 2 without DISK storage, 4 decommissioning, 1 in maintenance, 1 just \
         gone, 3 excluded by the client, 2 already chosen"
    );
    assert_eq!(shortage.main_cause(), Cause::Full);
}

#[test]
fn a_cluster_that_is_too_small_blames_nothing_else() {
    for size in [0, 2] {
        let (world, mut placer) = (world("rack", &vec!["/a"; size]), Placer::new(1));
        assert_eq!(Call::new(Shape::HostAware, 3).place(&world, &mut placer).picks.len(), size);
        let shortage = placer.shortage(&world.cluster);
        assert_eq!(
            (shortage.main_cause(), shortage.count(Cause::Holder)),
            (Cause::Holder, size as u32)
        );
    }
}

#[test]
fn a_block_of_the_largest_size_finds_every_node_full() {
    let (world, mut placer) = (world("rack", &["/a", "/b"]), Placer::new(1));
    let checks = Checks { block_size: i64::MAX as u64, min_blocks: 5, ..CHECKS };
    let request = Request { checks, ..Request::new(Shape::RackAware, 3) };
    let outcome = placer.place(&world.cluster, &request, Given::default(), |p| world.facts(p));
    assert_eq!(outcome.pipeline, []);
    assert_eq!(placer.shortage(&world.cluster).count(Cause::Full), 2);
}
