//! Clusters on which the obvious choice is wrong, and that few random cases reach.

use strew_core::StorageType::Disk;
use strew_core::{Balance, Level, Placer, Service, Shape, TypeSet};

use crate::call::{Call, nodes_of};
use crate::random::cases;
use crate::world::{Node, World, racks, settings};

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

#[test]
fn a_write_during_the_maintenance_of_one_rack_of_two_gives_way() {
    for (service, gives_way) in [(Service::Maintenance, true), (Service::Decommissioning, false)] {
        let mut nodes = racks(&[4, 4]);
        nodes[4..].iter_mut().for_each(|node| node.service = service);
        let world = World::new(settings("rack", Balance::Capacity), nodes);
        for shape in Shape::ALL {
            let placed = Call::new(shape, 3).place(&world, &mut Placer::new(1));
            assert!(!placed.short && placed.picks.iter().all(|&(node, _)| node < 4));
            assert_eq!(placed.gave_way, gives_way, "{service:?} {shape:?}");
        }
    }
}

#[test]
fn nodes_without_a_host_that_share_an_address_other_than_loopback_are_on_one_host() {
    for (address, host, levels, shared) in [
        ("192.0.2.1", None, "rack", true),
        ("2001:db8::1", None, "rack", true),
        ("127.0.0.1", None, "rack", false),
        ("127.1.2.3", None, "rack", false),
        ("0:0:0:0:0:0:0:1", None, "rack", false),
        ("", None, "rack", false),
        ("192.0.2.1", Some("mapped"), "rack", false),
        ("192.0.2.1", None, "rack,host", false),
    ] {
        let at = |location| Node { address: Some(address), ..Node::at(location) };
        let nodes = vec![
            Node { host: host.map(Into::into), ..at("/r/a") },
            at("/r/b"),
            Node { address: Some("192.0.2.9"), ..Node::at("/r/c") },
            Node { outside: true, ..at("/r/d") },
        ];
        let world = World::new(settings(levels, Balance::Capacity), nodes);
        let host = |node: usize| world.cluster.domain(&world.records[node], Level::Host);
        let same = [1, 2, 3].map(|node| host(node) == host(0));
        assert_eq!(same, [shared, false, shared], "{address} under {levels}");
    }
}

#[test]
fn a_node_with_no_working_storage_does_not_count_but_one_yet_to_report_does() {
    for reported in [false, true] {
        let bare = Node { reported, ..Node::at("/other").offering(&[], 0) };
        let world =
            World::new(settings("rack", Balance::Capacity), [racks(&[3]), vec![bare]].concat());
        let placed = Call::new(Shape::RackAware, 3).place(&world, &mut Placer::new(1));
        assert_eq!(placed.gave_way, !reported);
    }
}

/// The block lacks a third host, which is full, and a third upgrade domain, which it can have.
#[test]
fn a_repair_that_cannot_add_a_host_still_adds_an_upgrade_domain() {
    let places = [("a", 0), ("a", 1), ("b", 1), ("a", 2), ("b", 1), ("c", 2)];
    let node = |(host, domain): (&str, u32)| Node {
        host: Some(host.into()),
        upgrade_domain: Some(format!("u{domain}")),
        ..Node::at("/r0")
    };
    let mut world = World::new(settings("rack", Balance::Uniform), places.map(node).into());
    world.nodes[5].health.full = TypeSet::ALL;
    let call =
        Call { chosen: vec![(0, Disk), (1, Disk), (2, Disk)], ..Call::new(Shape::RackAware, 1) };
    assert_eq!(call.place(&world, &mut Placer::new(1)).picks, [(3, Disk)]);
}
