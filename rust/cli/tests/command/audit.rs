//! What the audit finds.

use serde_json::json;

use crate::hadoop::Cluster;
use crate::{File, Folder};

const RS: &str = "RS-6-3-1024k";
const MB: u64 = 1 << 20;
const SAFE: File = ("/safe", "3", 100, &["0 6 8"]);
const SHARED: File = ("/a/b/shared", "3", 10, &["0 6 7", "1 6 7"]);

#[test]
fn three_hosts_in_two_racks_are_safe() {
    let spread = ("/coded", RS, 6 * MB, &["0 2 4 6 8 10 12 14 16"][..]);
    Folder::with(&[SAFE, spread]).audit("").exits(0).says("SAFE: none of 2 blocks");
}

#[test]
fn each_level_counts_the_blocks_that_break_it() {
    let one_rack = ("/rack", "3", 1000, &["0 2 4"][..]);
    let facts = Folder::with(&[SAFE, SHARED, one_rack]).audit("--json").exits(1).json();
    assert_eq!(facts["breaches"][0]["level"], "host");
    assert_eq!(facts["breaches"][0]["replicated"], json!({"blocks": 2, "bytes": 20}));
    assert_eq!(facts["breaches"][1]["replicated"], json!({"blocks": 1, "bytes": 1000}));
    assert_eq!(facts["files_at_risk"], 2);
    assert_eq!(facts["repair"]["bytes"], 1020);
    assert_eq!(
        facts["single_failures"],
        json!([{"level": "rack", "name": "/rack0", "blocks": 1, "bytes": 1000}])
    );
    assert_eq!(
        facts["worst_pairs"],
        json!([{"hosts": ["host0", "host3"], "blocks": 2, "bytes": 20}])
    );
}

#[test]
fn the_rule_asks_for_no_more_than_the_cluster_has() {
    let folder = Folder::of(Cluster { racks: 1, hosts: 2, vms: 3 }, &[("/a", "3", 1, &["0 1 3"])]);
    folder.audit("").exits(0).says("/default-rack");
    let folder = Folder::of(Cluster { racks: 1, hosts: 2, vms: 3 }, &[("/a", "3", 1, &["0 1 2"])]);
    folder.audit("").exits(1).says("Lost if one host fails");
}

#[test]
fn levels_read_hosts_and_zones_from_locations() {
    let folder = Folder::with(&[SAFE, ("/east", "3", 1, &["12 14 16"])]);
    folder.edit("fsck", "/rack0/", "/a/r0/");
    folder.edit("fsck", "/rack1/", "/a/r1/");
    folder.edit("fsck", "/rack2/", "/b/r2/");
    let zones = folder.run("audit fsck --levels zone,rack --json").exits(1).json();
    assert_eq!(zones["breaches"][2]["level"], "zone");
    assert_eq!(zones["breaches"][2]["replicated"]["blocks"], 2);
    let hosts = folder.run("audit fsck --levels rack,host --json").exits(1).json();
    assert_eq!(hosts["cluster"]["hosts"], 3);
    assert_eq!(hosts["breaches"][0]["replicated"]["blocks"], 2);
    folder.run("audit fsck --levels rack,hots").refuses("rack,host");
}

#[test]
fn a_group_crowded_on_hosts_within_its_racks_is_at_risk() {
    let folder = Folder::with(&[("/coded", RS, 6 * MB, &["0 1 2 6 7 8 12 14 16"]), SHARED]);
    let facts = folder.audit("--json").exits(1).json();
    assert_eq!(facts["breaches"][0]["erasure_coded"]["blocks"], 1);
    assert_eq!(facts["breaches"][1]["erasure_coded"]["blocks"], 0);
    assert_eq!(facts["repair"]["bytes"], 20 + 2 * MB);
    folder.audit("--paths").says("They are in 2 files.");
}

#[test]
fn a_short_group_has_fewer_pieces_and_is_whole() {
    let folder =
        Folder::with(&[("/one", RS, 1, &["0 2 6 12"]), ("/two", RS, MB + 1, &["0 2 6 8 12"])]);
    folder.audit("").exits(0);
    assert_eq!(folder.audit("--stop rack0,rack1 --paths").exits(1).out, "/two\n");
}

#[test]
fn lost_and_retired_copies_put_a_block_at_risk() {
    let folder = Folder::with(&[
        ("/missing", "3", 1, &[""]),
        ("/corrupt", "1", 1, &["0=CORRUPT"]),
        ("/short", "3", 10, &["0 6"]),
        ("/retired", "3", 100, &["0 6 17=DECOMMISSIONED"]),
        ("/piece", RS, 12 * MB, &["0 2 4 6 8 10 12 14 16=CORRUPT"]),
        ("/surplus", "3", 1, &["0 6 8 7=EXCESS"]),
    ]);
    let facts = folder.audit("--json").exits(1).json();
    assert_eq!(facts["files_unreadable"], 2);
    assert_eq!(facts["files_at_risk"], 5);
    assert_eq!(facts["repair"]["bytes"], 110 + 2 * MB);
}

#[test]
fn a_snapshots_blocks_are_counted_apart() {
    let snapshot = ("/a/.snapshot/s/b/shared", SHARED.1, SHARED.2, SHARED.3);
    let facts = Folder::with(&[snapshot, SHARED]).audit("--json").exits(1).json();
    assert_eq!(facts["at_risk"]["replicated"]["blocks"], 2);
    assert_eq!(facts["repair"], json!({"copies": 2, "bytes": 20, "most_bytes_for_snapshots": 20}));
    Folder::with(&[snapshot]).audit("").exits(1).says("AT RISK: 2 of 2 blocks");
}

#[test]
fn a_block_counts_once_however_many_paths_lead_to_it() {
    let at = |path| (path, "3", 10, &["0 1 6"][..]);
    let folder = Folder::with(&[
        at("/.snapshot/1/a"),
        at("/.snapshot/2/a"),
        at("/.snapshot/2/gone"),
        at("/a"),
    ]);
    folder.edit("fsck", "blk_1073741826", "blk_1073741825");
    folder.edit("fsck", "blk_1073741828", "blk_1073741825");
    let facts = folder.audit("--json").exits(1).json();
    let one = json!({"blocks": 1, "bytes": 10});
    assert_eq!([&facts["at_risk"]["replicated"], &facts["at_risk"]["in_snapshots"]], [&one; 2]);
    assert_eq!(facts["worst_pairs"][0]["blocks"], 2);
    let stop = &folder.audit("--json --stop host0,host3").exits(1).json()["stop"];
    assert_eq!([&stop["unreadable"]["blocks"], &stop["unreadable_files"]], [2, 4]);
}

#[test]
fn a_block_that_one_host_would_lose_is_at_risk_though_the_cluster_allows_no_better() {
    let group = ("/coded", "RS-3-2-1024k", 3 * MB, &["0 1 2 3 4"][..]);
    let folder = Folder::of(Cluster { racks: 1, hosts: 2, vms: 3 }, &[group]);
    let facts = folder.audit("--json").exits(1).json();
    assert_eq!(facts["on_one_host"]["erasure_coded"]["blocks"], 1);
    assert_eq!(facts["breaches"][0]["erasure_coded"]["blocks"], 0);
}

#[test]
fn paths_lists_files_or_the_directories_that_cover_them() {
    let at = |path| (path, SHARED.1, SHARED.2, SHARED.3);
    let folder =
        Folder::with(&[at("/a/b/é 1"), at("/a/b/c/2"), at("/a/bb/two\n\nlines"), SAFE, at("/top")]);
    assert_eq!(
        folder.audit("--paths -0").exits(1).out,
        "/a/b/é 1\0/a/b/c/2\0/a/bb/two\n\nlines\0/top\0"
    );
    folder.audit("--paths").says("/a/bb/two\\n\\nlines\n/top\n").says("-0 prints them exactly");
    assert_eq!(folder.audit("--paths --dirs").out, "/a/b\n/a/bb\n/top\n");
    assert_eq!(folder.audit("--paths --dirs=1").out, "/a\n/top\n");
}

#[test]
fn unknown_hosts_are_never_passed_over_in_silence() {
    let folder = Folder::with(&[SHARED]);
    folder.run("audit fsck").exits(0).says("No hosts are known");
    folder.run("audit fsck --host-map map").refuses("--report");
    folder.edit("map", "vm7 host3\n", "");
    folder.audit("").says("vm7.example.com");
}

#[test]
fn names_stay_text_on_the_terminal_and_the_page() {
    let path = "/<script>alert(1)</script>\u{1b}[2J";
    let folder = Folder::with(&[(path, "1", 1, &["0"])]);
    folder.edit("map", "host1\n", "<b>x&y\n");
    let output = folder.audit("--stop host0 --html page").exits(1).says("\\u{1b}[2J");
    let page = folder.read("page");
    assert!(!output.out.contains('\u{1b}') && !page.contains('\u{1b}'));
    assert!(page.contains("&#60;script&#62;alert(1)") && page.contains("&#60;b&#62;x&#38;y"));
    assert!(!page.contains("<script") && !page.contains("<b>"));
    assert_eq!(
        folder.audit("--stop host0 --json").json()["stop"]["first_unreadable_files"][0],
        path
    );
}

#[test]
fn replicas_that_are_too_few_are_not_also_crowded() {
    let facts = Folder::with(&[("/short", "3", 1, &["0 6", "0 1"])]).audit("--json").json();
    assert_eq!(facts["short_of_copies"]["replicated"]["blocks"], 2);
    assert_eq!(facts["breaches"][0]["replicated"]["blocks"], 1);
    // Two replicas on one host need two more hosts.
    assert_eq!(facts["repair"]["copies"], 3);
}

#[test]
fn a_group_with_too_many_pieces_in_one_rack_is_at_risk() {
    let eight_racks = Cluster { racks: 8, hosts: 4, vms: 1 };
    let folder = Folder::of(eight_racks, &[("/coded", RS, 6 * MB, &["0 1 2 3 4 8 12 16 20"])]);
    let facts = folder.audit("--json").exits(1).json();
    assert_eq!(facts["breaches"][1]["erasure_coded"]["blocks"], 1);
    // Nine pieces on eight racks need two in one, and no more.
    assert_eq!(facts["repair"]["copies"], 2);
}

#[test]
fn upgrade_domains_come_from_the_report() {
    let folder = Folder::with(&[SAFE]);
    for (vm, domain) in [(0, "a"), (6, "b"), (8, "b")] {
        let name = format!("Hostname: vm{vm}.example.com\n");
        folder.edit("report", &name, &format!("{name}Upgrade domain: {domain}\n"));
    }
    folder.audit("").exits(1).says("Crowded in one upgrade domain");
    folder.audit("--upgrade-domain-factor 2").exits(0);
}

#[test]
fn a_set_up_that_would_judge_nothing_is_refused() {
    let folder = Folder::with(&[SAFE]);
    folder.audit("--levels rack,host").refuses("locations such as \"/rack0\" have fewer");
    folder.write("map", "other host0");
    folder.audit("").refuses("none of the DataNodes");
    folder.write("map", "");
    folder.audit("").refuses("names no host");
}

#[test]
fn an_empty_file_system_is_safe() {
    Folder::with(&[]).run("audit fsck --html page").exits(0).says("none of 0 blocks");
}
