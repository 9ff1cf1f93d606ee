//! `audit --stop`.

use crate::{File, Folder};

const SHARED: File = ("/shared", "3", 10, &["0 6 7"]);

#[test]
fn stop_answers_for_the_named_domains_alone() {
    let folder = Folder::with(&[SHARED, ("/spread", "3", 10, &["0 6 8"])]);
    folder
        .audit("--stop host3,rack2")
        .exits(0)
        .says("SAFE to stop host host3, rack /rack2 (8 DataNodes)");
    for targets in ["HOST0,host3.example.com", "/rack0/ --stop host3", "vm0,10.0.0.6,10.0.0.7:9866"]
    {
        assert_eq!(folder.audit(&format!("--paths --stop {targets}")).exits(1).out, "/shared\n");
    }
}

#[test]
fn only_a_replica_that_is_known_to_serve_reads_keeps_a_file_readable() {
    for (state, status) in [
        ("LIVE", 0),
        ("STALE_BLOCK_CONTENT", 0),
        ("DECOMMISSIONING", 1),
        ("ENTERING+MAINTENANCE", 1),
        ("IN+MAINTENANCE", 1),
        ("DECOMMISSIONED", 1),
        ("STALE_NODE", 1),
        ("CORRUPT", 1),
        ("EXCESS", 1),
    ] {
        let folder = Folder::with(&[("/a", "2", 1, &[&format!("0 6={state}")])]);
        assert_eq!(folder.audit("--stop host0").status, status, "{state}");
    }
}

#[test]
fn the_report_overrules_a_replica_that_only_looks_live() {
    let folder = Folder::with(&[SHARED]);
    folder.write("report", folder.read("report").replacen("Normal", "In maintenance", 1));
    folder.audit("--stop host3").exits(1);
}

#[test]
fn a_group_survives_as_many_losses_as_it_has_parity() {
    let folder =
        Folder::with(&[("/coded", "RS-LEGACY-6-3-1024k", 6 << 20, &["0 1 2 6 8 10 12 14 16"])]);
    folder.audit("--stop host0,host1").exits(0);
    folder.audit("--stop host0,host1,host3").exits(1).says("/coded");
}

#[test]
fn stop_refuses_output_that_hides_what_it_depends_on() {
    for (from, to, cause) in [
        ("(LIVE)", "", "needs replica states"),
        (" Total files:\t1", " Total files:\t1 (Files currently being written: 2)", "2 open files"),
        ("FSCK ended", " InMaintenanceReplicas:\t1\nFSCK ended", "in maintenance"),
    ] {
        let folder = Folder::with(&[SHARED]);
        folder.edit("fsck", from, to);
        folder
            .audit("--stop host8")
            .refuses(cause)
            .says("-replicaDetails -maintenance -openforwrite");
        folder.audit("").exits(1);
    }
}

#[test]
fn a_name_that_is_unknown_or_unclear_is_refused() {
    let folder = Folder::with(&[SHARED]);
    folder.audit("--stop hots3").refuses("the nearest is \"host3\"");
    folder.audit("--stop ,").refuses("names nothing");
    folder.edit("map", "host1\n", "esx.east\n");
    folder.edit("map", "host2\n", "esx.west\n");
    folder.audit("--stop esx").refuses("could be host esx.east, host esx.west");
}

#[test]
fn a_replica_on_a_leaving_node_may_be_corrupt() {
    let folder = Folder::with(&[("/a", "2", 1, &["0 6=DECOMMISSIONING"])]);
    folder.audit("--stop host0").exits(1).says("replicas that may be corrupt");
    let folder = Folder::with(&[("/a", "1", 1, &["6=DECOMMISSIONING"])]);
    folder.edit("fsck", " OK\n", "\n/a: CORRUPT blockpool BP-1 block blk_1073741825\n");
    folder.audit("--stop host0").exits(1).says("Unreadable already");
}

#[test]
fn a_node_whose_host_or_rack_is_in_doubt_counts_as_stopped() {
    let folder = Folder::with(&[("/a", "2", 1, &["0 6"])]);
    folder.edit("map", "vm6 host3\n", "");
    folder.audit("--stop host0").exits(1).says("in doubt: vm6.example.com:9866.");
    folder.audit("--stop vm0,rack2").exits(0);
    folder.write("map", folder.read("map") + "vm6 host0\n");
    folder.audit("--stop rack0").exits(1).says("in doubt: vm6.example.com:9866.");

    let folder = Folder::with(&[("/a", "2", 1, &["0 6"])]);
    folder.edit("fsck", "/rack1/", "/default-rack/");
    folder.edit("report", "Rack: /rack1\n", "");
    folder.audit("--stop rack0").exits(1).says("in doubt");
}

#[test]
fn stop_counts_the_blocks_that_would_have_nothing_to_spare() {
    let group = ("/coded", "RS-3-2-1024k", 3 << 20, &["0 6 8 12 14"][..]);
    let folder =
        Folder::with(&[group, ("/a", "3", 7, &["0 6 8", "0 8 10"]), ("/b", "1", 1, &["8"])]);
    let facts = folder.audit("--stop host0,host3 --json").exits(0).json();
    assert_eq!(facts["stop"]["last_copy"]["bytes"], 7);
    assert_eq!(facts["stop"]["no_parity_to_spare"]["blocks"], 1);
}

#[test]
fn a_name_that_two_unrelated_things_have_is_refused() {
    let folder = Folder::with(&[SHARED]);
    folder.edit("map", "host8\n", "vm0\n");
    folder.audit("--stop vm0").refuses("could be host vm0, DataNode vm0.example.com");
}
