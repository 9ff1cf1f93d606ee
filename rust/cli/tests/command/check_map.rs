//! `strew check-map`.

use serde_json::json;

use crate::Folder;

#[test]
fn a_map_that_fits_the_cluster_passes() {
    let folder = Folder::with(&[]);
    folder.run("check-map map").exits(0).says("18 nodes on 9 hosts");
    folder.run("check-map map --report report").exits(0).says("each of 18 DataNodes");
}

#[test]
fn unmapped_datanodes_and_hosts_in_two_racks_are_listed() {
    let folder = Folder::with(&[]);
    folder.edit("map", "vm3 host1\n", "");
    folder.edit("map", "vm4 host2", "vm4 <none>");
    folder.edit("map", "vm6 host3", "vm6 host0");
    let facts = folder.run("check-map map --report report --json --html page").exits(1).json();
    let unmapped = facts["unmapped"].as_array().unwrap().iter().map(|node| &node["name"]);
    assert_eq!(unmapped.collect::<Vec<_>>(), ["vm3.example.com", "vm4.example.com"]);
    assert_eq!(
        facts["hosts_spanning_racks"],
        json!([{"host": "host0", "racks": ["/rack0", "/rack1"]}])
    );
    assert_eq!(folder.read("page").matches("class=\"loss\" title=\"host0").count(), 2);
}

#[test]
fn a_malformed_empty_or_absent_map_does_not_pass() {
    let folder = Folder::with(&[]);
    folder.write("map", "vm0 a\nvm0 b\n");
    folder.run("check-map map").refuses("host map map: line 2");
    folder.write("map", "");
    folder.run("check-map map").exits(1).says("names no host");
    folder.run("check-map absent").refuses("cannot read absent");
}
