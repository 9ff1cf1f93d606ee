//! Clusters on which the obvious choice is wrong, and that few random cases reach.

use strew_core::StorageType::{self, Disk, Ssd};
use strew_core::{Balance, Placer, Shape, TypeSet};

use crate::call::{Call, Policy, nodes_of};
use crate::name_node::Block;
use crate::random::cases;
use crate::world::{Node, World, settings};

#[test]
fn pieces_keep_to_their_caps_when_most_hosts_lie_in_two_racks() {
    cases(300, |dice| {
        // Host n has a node in rack n, so nine pieces fit on nine hosts in nine racks.
        let places = (0..9).flat_map(|host| [(host, host), (dice.between(0, 8), host)]);
        let node =
            |(rack, host)| Node { host: Some(format!("h{host}")), ..Node::at(format!("/r{rack}")) };
        let nodes: Vec<_> = places.map(node).collect();
        let world = World::new(settings("rack", Balance::Uniform), dice.some(nodes, 18));
        let call = dice.write(&world, Shape::ErasureCoded).hot(9);
        let nodes = nodes_of(&call.place(&world, &mut dice.placer()).picks);
        assert_eq!((world.tree.host.distinct(&nodes), world.tree.rack.distinct(&nodes)), (9, 9));
    });
}

/// Nodes at these locations, on these mapped hosts.
fn hosted(nodes: &[(&str, &str)]) -> Vec<Node> {
    let node = |&(at, host): &(&str, &str)| Node { host: Some(host.into()), ..Node::at(at) };
    nodes.iter().map(node).collect()
}

#[test]
fn verify_counts_a_dead_holders_host_in_another_rack() {
    let mut nodes = hosted(&[("/a", "h1"), ("/a", "h2"), ("/b", "h3"), ("/a", "h3")]);
    nodes[3].outside = true;
    let world = World::new(settings("rack", Balance::Uniform), nodes);
    assert_eq!(world.verify(Shape::RackAware, &[3], 3).needed, 3);
}

#[test]
fn a_repair_that_must_overfill_a_zone_still_takes_a_new_rack() {
    let locations = ["/x/a/1", "/x/a/2", "/x/b/1", "/x/c/1", "/y/a/1", "/y/a/1", "/z/a/1"];
    let mut nodes = hosted(&locations.map(|at| (at, at)));
    nodes[5].host = Some("other".into());
    let world = World::new(settings("zone,rack,host", Balance::Uniform), nodes);
    let call = Call {
        chosen: vec![(0, Disk)],
        excluded: vec![6],
        favored: vec![2, 1],
        ..Call::new(Shape::ErasureCoded, 3)
    };
    let nodes = nodes_of(&call.place(&world, &mut Placer::new(1)).picks);
    assert!(nodes.contains(&2) && nodes.contains(&3), "{nodes:?}");
}

/// Nodes at these locations and in these upgrade domains, with these types.
fn upgradable(levels: &str, nodes: &[(&str, &str, StorageType)]) -> World {
    let node = |&(location, domain, storage): &(&str, &str, StorageType)| Node {
        upgrade_domain: Some(domain.into()),
        ..Node::at(location).offering(&[storage], 1000)
    };
    World::new(settings(levels, Balance::Uniform), nodes.iter().map(node).collect())
}

#[test]
fn a_block_of_two_reaches_an_upgrade_domain_that_only_its_own_host_has() {
    let nodes =
        [("/r/a", "u", Disk), ("/r/b", "u", Disk), ("/r/c", "u", Disk), ("/r/a", "v", Disk)];
    let (mut world, mut placer) = (upgradable("rack,host", &nodes), Placer::new(1));
    let copies = vec![(0, Disk), (1, Disk)];
    let mut block = Block { shape: Shape::RackAware, size: 2, policy: Policy::HOT, copies };
    world.nodes[3].health.full = Disk.into();
    assert_eq!(block.settle(&world, &mut placer), 0);
    world.nodes[3].health.full = TypeSet::NONE;
    block.settle(&world, &mut placer);
    assert_eq!((block.copies.len(), block.needed(&world)), (2, 0));
}

#[test]
fn a_repair_onto_a_type_that_widens_the_cluster_is_still_progress() {
    let nodes = [("/a", "u", Disk), ("/b", "u", Disk), ("/b", "u", Disk), ("/b", "v", Disk)];
    let world = upgradable("rack", &[&nodes[..], &[("/a", "w", Ssd)]].concat());
    let copies = vec![(0, Disk), (1, Disk), (2, Disk)];
    let mut block = Block { shape: Shape::RackAware, size: 3, policy: Policy::ALL_SSD, copies };
    block.settle(&world, &mut Placer::new(1));
    assert_eq!((block.copies.len(), block.needed(&world)), (3, 0));
}
