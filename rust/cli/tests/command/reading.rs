//! Output as it really arrives: noisy, piped, joined or cut off.

use crate::{File, Folder};

const FILES: [File; 2] = [("/a b", "3", 10, &["0 6 8", "2 12 14"]), ("/c", "3", 10, &["4 6 10"])];

#[test]
fn log_lines_and_other_ways_of_saving_change_nothing() {
    let folder = Folder::with(&FILES);
    let (fsck, report) = (folder.read("fsck"), folder.read("report"));
    let clean = folder.audit("--json").exits(0).out;
    let log = "2026-01-05 10:00:00,001 WARN util.NativeCodeLoader: Unable to load native-hadoop library\n";
    type Save<'a> = &'a dyn Fn(&str) -> Vec<u8>;
    let saves: [Save; 4] = [
        &|text| {
            format!(
                "/opt/hadoop/logs does not exist\n{log}{}{log}",
                text.replace('\n', &format!("\n{log}"))
            )
            .into()
        },
        &|text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        &|text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        &|text| text.replace("\n\n", "\n").trim_end().into(),
    ];
    for save in saves {
        folder.write("fsck", save(&fsck));
        folder.write("report", save(&report));
        assert_eq!(folder.audit("--json").exits(0).out, clean);
    }
}

#[test]
fn colour_codes_and_non_breaking_spaces_are_read_in_a_report_and_named_in_fsck() {
    type Save = fn(&str) -> String;
    let saves: [(Save, &str); 2] = [
        (|text| text.lines().map(|l| format!("\x1b[32m{l}\x1b[0m\n")).collect(), "colour codes"),
        (|text| text.replace(' ', "\u{a0}"), "non-breaking spaces"),
    ];
    for (save, cause) in saves {
        let folder = Folder::with(&FILES);
        let clean = folder.audit("--json").exits(0).out;
        folder.write("report", save(&folder.read("report")));
        assert_eq!(folder.audit("--json").exits(0).out, clean);
        folder.write("fsck", save(&folder.read("fsck")));
        folder.audit("").refuses(cause);
        folder.run("audit fsck").refuses(cause);
    }
}

#[test]
fn standard_input_reads_as_a_file_does() {
    let folder = Folder::with(&FILES);
    for options in ["--json", "--json --report report"] {
        let piped = folder.pipe(&folder.read("fsck"), &format!("audit {options}")).exits(0);
        assert_eq!(piped.out, folder.run(&format!("audit fsck {options}")).out);
    }
}

#[test]
fn output_that_is_cut_anywhere_is_refused() {
    let folder = Folder::with(&FILES);
    let fsck = folder.read("fsck");
    for end in (0..fsck.trim_end().len()).rev().step_by(7) {
        folder.write("fsck", &fsck[..end]);
        folder.audit("").refuses("run: hdfs fsck / -files -blocks -racks");
    }
}

#[test]
fn output_that_lost_a_file_or_a_block_is_refused() {
    let folder = Folder::with(&FILES);
    let fsck = folder.read("fsck");
    let parts = fsck.split_inclusive('\n').filter(|line| {
        line.contains("blk_") || line.contains("block(s)") || line.contains("started")
    });
    for part in parts.chain(fsck.split("\n\n").filter(|part| part.contains("blk_"))) {
        folder.write("fsck", fsck.replace(part, ""));
        folder.audit("").refuses("run: hdfs fsck");
    }
}

#[test]
fn runs_on_several_paths_may_be_joined_if_each_is_whole() {
    let folder = Folder::with(&FILES);
    let fsck = folder.read("fsck");
    folder.write(
        "fsck",
        fsck.replace("path '/'", "path '/x'") + &fsck.replace("path '/'", "path '/y'"),
    );
    folder.audit("").exits(0).says("6 blocks").says("only the files under /x and /y");
    folder.write("fsck", format!("{}{fsck}", &fsck[..fsck.find("Status").unwrap()]));
    folder.audit("").refuses("cut off");
}

#[test]
fn without_states_the_live_count_still_shows_a_bad_replica() {
    let folder = Folder::with(&[("/a", "3", 1, &["0 6 8=CORRUPT"])]);
    folder.edit("fsck", "(LIVE)", "");
    folder.edit("fsck", "(CORRUPT)", "");
    folder.audit("").exits(1).says("pass for live ones in 1 block");
}

#[test]
fn a_report_that_does_not_fit_is_refused() {
    for (from, to, cause) in [
        ("(18)", "(19)", "cut off"),
        ("Live datanodes", "Dead datanodes", "no live DataNode"),
        ("10.0.0.6:", "10.0.9.6:", "does not list the DataNode 10.0.0.6:9866"),
        ("/rack1", "/rack9", "has moved"),
    ] {
        let folder = Folder::with(&FILES);
        folder.edit("report", from, to);
        folder.audit("").refuses(cause);
    }
    Folder::with(&FILES).run("audit report --report fsck").refuses("hdfs dfsadmin -report");
}

#[test]
fn a_listed_node_that_never_registered_is_no_rack() {
    let folder = Folder::with(&FILES);
    let clean = folder.audit("--json").out;
    let dead =
        "Dead datanodes (1):\n\nName: 10.9.9.9:9866 (new)\nHostname: new\nLast contact: 1970\n";
    folder.write("report", folder.read("report") + dead);
    assert_eq!(folder.audit("--json").out, clean);
}

#[test]
fn lines_that_end_in_cr_alone_are_named_as_the_cause() {
    let folder = Folder::with(&FILES);
    folder.edit("fsck", "\n", "\r");
    folder.audit("").refuses("CR alone");
}
