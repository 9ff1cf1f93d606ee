//! The warnings about a set-up, and what is said of a new host map.

use std::sync::Arc;

use itertools::Itertools;
use strew_core::{Balance, Cluster, MapChange, NodeSpec, Settings, Topic};
use strew_host_map::HostMap;

use crate::world::{Node, World, settings};

/// The names and addresses of two DataNodes.
const TWO: [(&str, &str); 2] = [("dn1.example.com", "10.0.0.1"), ("dn2", "10.0.0.2")];

fn specs<'a>(nodes: &[(&'a str, &'a str)]) -> Vec<NodeSpec<'a>> {
    let mut specs = vec![NodeSpec::default(); nodes.len()];
    for (spec, node) in specs.iter_mut().zip(nodes) {
        (spec.name, spec.address, spec.port, spec.location) = (node.0, node.1, 9866, "/r");
    }
    specs
}

/// One rack of these nodes, under the host map with this text.
fn cluster(map: &str, nodes: &[(&str, &str)]) -> Cluster {
    Cluster::new(
        &Settings::default(),
        &Arc::new(HostMap::parse(map.as_bytes()).unwrap()),
        &specs(nodes),
    )
}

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
fn assert_advises(world: &World, topic: Topic, words: &[&str]) {
    let all = world.cluster.warnings();
    assert_eq!(all.iter().map(|advice| advice.topic).collect_vec(), [topic]);
    let message = &all[0].message;
    assert!(
        words.iter().all(|word| message.contains(word)) && !message.contains('\n'),
        "{message}"
    );
}

#[test]
fn a_sound_set_up_gets_no_advice() {
    for world in [
        world("rack", &["/a", "/b"]),
        world("rack", &["/default-rack", "/default-rack"]),
        world("zone,rack", &["/z/a", "/z/b"]),
        world("zone,rack,host", &[]),
        world("zone,rack,host", &["/y/a/1", "/z/a/1"]),
        mapped(&[Some("h1"), Some("h2")]),
    ] {
        assert_eq!(world.cluster.warnings(), [], "{world}");
    }
}

#[test]
fn locations_with_too_few_parts_are_an_error_that_names_the_key() {
    let words = ["strew.topology.levels", "2 levels", "\"/a\""];
    assert_advises(&world("rack,host", &["/a", "/b"]), Topic::Misfit, &words);
}

#[test]
fn nodes_that_the_map_lacks_are_counted_and_the_first_twenty_named() {
    let hosts = [vec![Some("h1")], vec![None; 25]].concat();
    let words = ["25 DataNode(s)", "\"n1 (", "and 5 more"];
    assert_advises(&mapped(&hosts), Topic::Unmapped, &words);
}

#[test]
fn nodes_in_the_default_rack_of_a_cluster_with_racks_are_named() {
    let words = ["1 DataNode(s) are in /default-rack", "\"n1 "];
    assert_advises(&world("rack", &["/a", "/default-rack"]), Topic::DefaultRack, &words);
    let with_hosts = world("rack,host", &["/a/1", "/default-rack/2"]);
    assert_advises(&with_hosts, Topic::DefaultRack, &words);
}

#[test]
fn a_zone_is_too_small_below_a_fifth_of_the_capacity() {
    let zones = |large| world("zone,rack", &[vec!["/eu/a"; large], vec!["/ue\n/a"]].concat());
    assert_eq!(zones(4).cluster.warnings(), []);
    assert_advises(&zones(5), Topic::SmallZone, &[r#"("/eu", "/ue\n")"#]);
}

#[test]
fn a_map_that_puts_every_node_on_one_host_is_named() {
    let words = ["Every DataNode is on one host", "\"rack1\""];
    assert_advises(&mapped(&[Some("rack1"); 3]), Topic::OneHost, &words);
    assert_eq!(mapped(&[Some("rack1")]).cluster.warnings(), []);
}

#[test]
fn a_map_that_makes_each_node_its_own_host_is_named() {
    let topics = |map| cluster(map, &TWO).warnings().iter().map(|each| each.topic).collect_vec();
    for map in [
        "dn1 10.0.0.1\ndn2 10.0.0.2",
        "10.0.0.1 DN1\n10.0.0.2 dn2.example.com",
        "dn1 dn1.example.com\ndn2 dn2",
    ] {
        assert_eq!(topics(map), [Topic::OwnHost], "{map}");
    }
    assert_eq!(topics("dn1 dn1\ndn2 esx2"), []);
    assert_eq!(topics("dn1 esx1\ndn2 esx2"), []);
}

#[test]
fn an_empty_map_leaves_every_node_unmapped() {
    let all = cluster("", &TWO).warnings();
    assert_eq!(all.iter().map(|each| each.topic).collect_vec(), [Topic::Unmapped]);
    assert!(all[0].message.contains("2 DataNode(s)"));
}

fn change(from: &[Option<&str>], to: &[Option<&str>]) -> MapChange {
    let from = mapped(from);
    from.cluster.map_change(&mapped(to).cluster, &from.specs())
}

#[test]
fn a_new_map_names_the_nodes_that_moved() {
    let change = |from, to| cluster(from, &TWO).map_change(&cluster(to, &[]), &specs(&TWO));
    assert_eq!(change("dn1 a\ndn2 b", "dn1 a\ndn2 b\ndn3 b"), MapChange::None);
    let message = "The host map moved 2 node(s): \"dn1.example.com (10.0.0.1:9866)\" from \
                   \"a\" to \"b\", \"dn2 (10.0.0.2:9866)\" from no host to \"c\". Strew repairs \
                   any blocks that this puts at risk.";
    assert_eq!(change("dn1 a", "dn1 b\ndn2 c"), MapChange::Moved(message.into()));
}

#[test]
fn a_vm_that_moved_while_powered_off_is_named() {
    let (from, to) = (cluster("dn1 a\ndn2 b\ndn3 c", &TWO), cluster("dn1 a\ndn2 b\ndn3 a", &[]));
    let MapChange::Moved(message) = from.map_change(&to, &specs(&TWO)) else { panic!() };
    assert!(message.contains(r#"1 node(s): "dn3" (not running) from "c" to "a""#), "{message}");
}

#[test]
fn a_mistyped_third_zone_is_named() {
    let locations = [vec!["/a/r"; 20], vec!["/b/r"; 20], vec!["/bb/r"]].concat();
    assert_advises(&world("zone,rack", &locations), Topic::SmallZone, &["1 zone(s)", "\"/bb\""]);
}

#[test]
fn a_new_map_that_has_lost_most_nodes_is_refused() {
    let all = [Some("a"); 4];
    assert!(matches!(change(&all, &all[..2]), MapChange::Moved(_)));
    let message = "it has lost 3 of the 4 live DataNodes that had a host";
    assert_eq!(change(&all, &all[..1]), MapChange::Refused(message.into()));
}
