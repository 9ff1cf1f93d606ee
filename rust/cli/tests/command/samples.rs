//! Files as Hadoop's releases and inventory tools print them, from `tests/samples`.
//!
//! All describe dn1 to dn6, two to a host, with one of two blocks crowded on a host.

use std::fs;

use crate::{Folder, Output};

fn samples() -> Folder {
    let folder = Folder::with(&[]);
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples")).unwrap() {
        let entry = entry.unwrap();
        folder.write(entry.file_name().to_str().unwrap(), fs::read(entry.path()).unwrap());
    }
    folder
}

fn audit(folder: &Folder, fsck: &str, report: &str, map: &str) -> Output {
    folder.run(&format!("audit {fsck}.txt --report {report}.txt --host-map {map}.map"))
}

const TRUE_ANSWER: &str = "AT RISK: 1 of 2 blocks";

#[test]
fn every_inventory_gives_the_true_answer() {
    let folder = samples();
    let truth =
        audit(&folder, "fsck", "report", "hosts").exits(1).says(TRUE_ANSWER).says("3 hosts");
    for map in [
        "rvtools",
        "rvtools-multiline",
        "rvtools-odd-name",
        "rvtools-display-names",
        "powershell-three-columns",
        "kubevirt-wide",
        "nova-fields",
        "proxmox",
        "hyperv",
    ] {
        assert_eq!(audit(&folder, "fsck", "report", map).exits(1).out, truth.out, "{map}");
        folder.run(&format!("check-map {map}.map")).exits(0).says("on 3 hosts");
    }
}

#[test]
fn an_inventory_that_cannot_be_read_is_refused_with_its_cause() {
    let folder = samples();
    audit(&folder, "fsck", "report", "openstack-json").refuses("JSON").says("-f csv");
    audit(&folder, "fsck", "report", "openstack-wrapped").refuses("wrapped");
    audit(&folder, "fsck", "report", "powershell-truncated").refuses("cut short");
    audit(&folder, "fsck", "report", "ansible-no-group").refuses("key=value");
}

#[test]
fn a_table_of_something_else_is_never_safe() {
    let folder = samples();
    folder.write(
        "own-name.map",
        String::from_iter((1..7).map(|n| format!("dn{n} dn{n}.example.com\n"))),
    );
    audit(&folder, "fsck", "report", "topology-data")
        .exits(1)
        .says("AT RISK: 2 of 2")
        .says("on one host");
    for (map, cause) in
        [("topology-data", "on one host"), ("aws-name-ip-partition", "own"), ("own-name", "own")]
    {
        folder.run(&format!("check-map {map}.map")).exits(1).says(cause);
        folder.run(&format!("check-map {map}.map --report report.txt")).exits(1).says(cause);
        folder
            .run(&format!(
                "audit fsck-states.txt --report report.txt --host-map {map}.map --stop dn6"
            ))
            .refuses(cause);
    }
    audit(&folder, "fsck", "report", "aws-name-ip-partition").refuses("own name or address");
}

#[test]
fn check_map_shows_the_weights_and_the_rows_that_it_left_out() {
    let folder = samples();
    folder.run("check-map azure-fault-update.map").says("from 0 to 4").says("resort: dn1, dn6.");
    folder.edit("rvtools.map", "dn3/dn3.vmx", "dn3,dn3.vmx");
    folder.run("check-map rvtools.map").exits(0).says("line 4: found 15 fields");
    folder.run("check-map rvtools.map --report report.txt").exits(1).says("no host for 1 of 6");
}

#[test]
fn old_releases_and_other_flags_give_the_true_answer() {
    let folder = samples();
    let truth = audit(&folder, "fsck", "report", "hosts").out;
    assert_eq!(audit(&folder, "fsck-hadoop27", "report", "hosts").out, truth);
    assert_eq!(audit(&folder, "fsck-locations", "report", "hosts").out, truth);
    assert_eq!(audit(&folder, "fsck", "report-old-heading", "hosts").out, truth);
    let piped = folder
        .pipe(&folder.read("fsck-locations.txt"), "audit --report report.txt --host-map hosts.map");
    assert_eq!(piped.out, truth);
    audit(&folder, "fsck-snapshot-colon", "report", "hosts").exits(1).says(TRUE_ANSWER);
}

#[test]
fn a_refusal_of_hadoops_output_names_the_real_cause() {
    let folder = samples();
    audit(&folder, "fsck", "report-denied", "hosts").refuses("as the HDFS superuser");
    folder.run("audit fsck-locations.txt").refuses("add --report");
    folder.edit("report-old-heading.txt", "(6 total", "(7 total");
    audit(&folder, "fsck", "report-old-heading", "hosts").refuses("promises 7 DataNodes");
    let old = folder.read("fsck-hadoop27.txt");
    let (start, summary) =
        (&old[..old.find("/ <dir>").unwrap()], &old[old.find("Status").unwrap()..]);
    folder.write("dots", format!("{start}..{summary}"));
    folder.run("audit dots").refuses("without -files");
    folder.write(
        "denied",
        format!("{start}FSCK ended at 10:00 in 1 ms\nPermission denied: user=bob\n"),
    );
    folder.run("audit denied").refuses("Permission denied: user=bob");
}

#[test]
fn hadoop_2_names_the_replication_only_where_it_falls_short() {
    let folder = samples();
    let complaint = "Under replicated BP-1:blk_1_1. Target Replicas is 4 but found 3 replica(s).";
    folder.edit(
        "fsck-hadoop27.txt",
        "/apart 100 bytes, 1 block(s):  OK",
        &format!("/apart 100 bytes, 1 block(s):  {complaint}"),
    );
    let facts = folder.run("audit fsck-hadoop27.txt --json").exits(1).json();
    assert_eq!(facts["short_of_copies"]["replicated"]["blocks"], 1);
}

#[test]
fn stop_is_never_safe_in_doubt() {
    let folder = samples();
    let stop = |fsck: &str, rest: &str| folder.run(&format!("audit {fsck}.txt {rest}"));
    let esx_03 = "--report report.txt --host-map hosts.map --stop esx-03";
    stop("fsck-states", esx_03).exits(0);
    stop("fsck-failed-disk", esx_03).exits(1).says("/apart").says("failed disks");
    stop(
        "fsck-states",
        "--report report-short-name.txt --host-map host-named-as-node.map --stop dn1",
    )
    .exits(1)
    .says("host dn1.hv.example.com (3 DataNodes)");
    stop("fsck-states", "--host-map mixed.map --stop esx-01").refuses("add --report");
    stop("fsck", "--host-map mixed.map").refuses("add --report");

    let whole = folder.read("fsck-states.txt");
    for (from, to, cause) in [
        ("path '/' is", "path '/x' is", "covers only /x"),
        ("&blocks=1", "&blocks=1&replicadetails=1", "without -includeSnapshots"),
    ] {
        folder.write("changed.txt", whole.replace(from, to));
        stop("changed", esx_03).refuses(cause);
    }
    // Hadoop 2 counts the unfinished block of an open file, and does not list it.
    let open = "/log 1 bytes, 1 block(s), OPENFORWRITE:  OK\n\nStatus";
    let counted =
        whole.replace("files:\t2", "files:\t3").replace("(validated):\t2", "(validated):\t3");
    folder.write("changed.txt", counted.replace("Status", open));
    stop("changed", esx_03).refuses("last block of 1 open file");
}

#[test]
fn locations_show_that_an_archive_has_few_hosts() {
    // The crowded block is on dn1, dn2 and dn3. Only dn5 could give its archive a third host.
    let folder = samples();
    let listed = |types: [&str; 4]| {
        let fsck = folder.read("fsck-locations.txt");
        let retype =
            |fsck: String, (n, name)| fsck.replace(&format!("{n},DISK"), &format!("{n},{name}"));
        [1, 2, 3, 5].into_iter().zip(types).fold(fsck, retype)
    };
    folder.write("cold.txt", listed(["ARCHIVE", "ARCHIVE", "ARCHIVE", "DISK"]));
    audit(&folder, "cold", "report", "hosts").exits(0);
    folder.write("cold.txt", listed(["ARCHIVE"; 4]));
    audit(&folder, "cold", "report", "hosts").exits(1).says(TRUE_ANSWER);
}
