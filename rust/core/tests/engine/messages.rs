//! What an operator is told.

use itertools::Itertools;
use strew_core::StorageType::Archive;
use strew_core::{
    Balance, Cause, Checks, Given, MapChange, Placer, Request, Service, Shape, Topic, TypeSet,
};

use crate::call::Call;
use crate::world::{CHECKS, Node, World, racks, settings};

fn world(levels: &str, locations: &[&str]) -> World {
    let nodes = locations.iter().map(|&location| Node::at(location));
    World::new(settings(levels, Balance::Capacity), nodes.collect())
}

/// One rack of nodes with these lines in the host map.
fn mapped(hosts: &[Option<&str>]) -> World {
    let nodes = hosts.iter().map(|host| Node { host: host.map(Into::into), ..Node::at("/r") });
    World::new(settings("rack", Balance::Capacity), nodes.collect())
}

#[track_caller]
fn assert_advises(world: &World, stock_erasure_coding: bool, topic: Topic, words: &[&str]) {
    let all = world.cluster.advice(stock_erasure_coding);
    assert_eq!(all.iter().map(|advice| advice.topic).collect_vec(), [topic]);
    let message = &all[0].message;
    assert!(
        words.iter().all(|word| message.contains(word)) && !message.contains('\n'),
        "{message}"
    );
}

#[test]
fn a_sound_set_up_gets_no_advice() {
    for (world, stock_erasure_coding) in [
        (world("rack", &["/a", "/b"]), true),
        (world("rack", &["/default-rack", "/default-rack"]), true),
        (world("zone,rack", &["/z/a", "/z/b"]), true),
        (world("zone,rack,host", &[]), true),
        (world("zone,rack,host", &["/y/a/1", "/z/a/1"]), false),
        (mapped(&[Some("h1"), Some("h2")]), false),
    ] {
        assert_eq!(world.cluster.advice(stock_erasure_coding), [], "{world}");
    }
}

#[test]
fn locations_with_too_few_parts_are_an_error_that_names_the_key() {
    let words = ["strew.topology.levels", "2 levels", "\"/a\""];
    assert_advises(&world("rack,host", &["/a", "/b"]), false, Topic::Misfit, &words);
}

#[test]
fn nodes_that_the_map_lacks_are_counted_and_the_first_twenty_named() {
    let hosts = [vec![Some("h1")], vec![None; 25]].concat();
    let words = ["25 DataNode(s)", "\"n1 (192.0.2.1:9866)\"", "and 5 more"];
    assert_advises(&mapped(&hosts), false, Topic::Unmapped, &words);
}

#[test]
fn nodes_in_the_default_rack_of_a_cluster_with_racks_are_named() {
    let words = ["1 DataNode(s) are in /default-rack", "\"n1 "];
    assert_advises(&world("rack", &["/a", "/default-rack"]), false, Topic::DefaultRack, &words);
    let with_hosts = world("rack,host", &["/a/1", "/default-rack/2"]);
    assert_advises(&with_hosts, false, Topic::DefaultRack, &words);
}

#[test]
fn a_zone_is_too_small_below_a_fifth_of_the_capacity() {
    let zones = |large| world("zone,rack", &[vec!["/eu/a"; large], vec!["/ue\n/a"]].concat());
    assert_eq!(zones(4).cluster.advice(false), []);
    assert_advises(&zones(5), false, Topic::SmallZone, &[r#"("/eu", "/ue\n")"#]);
}

#[test]
fn known_hosts_call_for_the_erasure_coded_policy() {
    let words = ["dfs.block.placement.ec.classname", "strew.ErasureCodedPolicy"];
    for world in [world("rack,host", &["/a/1", "/a/2"]), mapped(&[Some("h1"), Some("h1")])] {
        assert_advises(&world, true, Topic::StockErasureCoding, &words);
    }
}

fn change(from: &[Option<&str>], to: &[Option<&str>]) -> MapChange {
    let from = mapped(from);
    from.cluster.map_change(&mapped(to).cluster, &from.specs())
}

#[test]
fn a_new_map_names_the_nodes_that_moved_and_the_repair() {
    let (a, b) = (Some("a"), Some("b"));
    assert_eq!(change(&[a, b], &[a, b, b]), MapChange::None);
    let message = "The host map moved 2 DataNode(s): \"n1 (192.0.2.1:9866)\" from \"a\" to \"b\", \
                   \"n2 (192.0.2.1:9866)\" from no host to \"b\". To repair their blocks, run: \
                   hdfs fsck / -replicate";
    assert_eq!(change(&[a, a, None], &[a, b, b]), MapChange::Moved(message.into()));
}

#[test]
fn a_new_map_that_has_lost_most_nodes_is_refused() {
    let all = [Some("a"); 4];
    assert!(matches!(change(&all, &all[..2]), MapChange::Moved(_)));
    let message = "it has lost 3 of the 4 live DataNodes that had a host";
    assert_eq!(change(&all, &all[..1]), MapChange::Refused(message.into()));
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
