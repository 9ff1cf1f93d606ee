//! Runs the `strew` binary as an operator does.

mod audit;
mod check_map;
mod hadoop;
mod reading;
mod samples;
mod simulate;
mod stop;

use std::fs;
use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::Value;
use tempfile::TempDir;

use hadoop::{Cluster, Fsck};

/// VMs 0 and 1 are on host0; VMs 0 to 5 are in rack0.
const NINE_HOSTS: Cluster = Cluster { racks: 3, hosts: 3, vms: 2 };

/// A file's path, its replication or policy, the length of each block, and its blocks.
type File<'a> = (&'a str, &'a str, u64, &'a [&'a str]);

/// A folder that holds the files `fsck`, `report` and `map`.
struct Folder(TempDir);

struct Output {
    status: i32,
    out: String,
    err: String,
}

impl Folder {
    fn of(cluster: Cluster, files: &[File]) -> Self {
        let folder = Self(TempDir::new().unwrap());
        let mut fsck = Fsck::new(cluster, Vec::new());
        files
            .iter()
            .for_each(|&(path, scheme, length, blocks)| fsck.file(path, scheme, length, blocks));
        folder.write("fsck", fsck.end());
        folder.write("report", cluster.report());
        folder.write("map", cluster.host_map());
        folder
    }

    fn with(files: &[File]) -> Self {
        Self::of(NINE_HOSTS, files)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), content).unwrap();
    }

    fn edit(&self, name: &str, from: &str, to: &str) {
        let text = self.read(name);
        assert!(text.contains(from), "{name} lacks {from:?}");
        self.write(name, text.replace(from, to));
    }

    fn audit(&self, options: &str) -> Output {
        self.run(&format!("audit fsck --report report --host-map map {options}"))
    }

    fn run(&self, arguments: &str) -> Output {
        self.pipe("", arguments)
    }

    fn pipe(&self, input: &str, arguments: &str) -> Output {
        let mut command = Command::new(env!("CARGO_BIN_EXE_strew"));
        command.args(arguments.split_whitespace()).current_dir(&self.0);
        let mut child = command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Output {
            status: output.status.code().unwrap(),
            out: text(output.stdout),
            err: text(output.stderr),
        }
    }
}

impl Output {
    #[track_caller]
    fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}{}", self.out, self.err);
        self
    }

    #[track_caller]
    fn says(self, text: &str) -> Self {
        let said = format!("{}{}", self.out, self.err);
        assert!(said.contains(text), "{text:?} is not in:\n{said}");
        self
    }

    #[track_caller]
    fn refuses(self, cause: &str) -> Self {
        assert_eq!(self.out, "");
        self.exits(2).says(cause)
    }

    #[track_caller]
    fn json(&self) -> Value {
        serde_json::from_str(&self.out).expect(&self.err)
    }
}

#[test]
fn completions_know_the_options() {
    Folder::with(&[]).run("completions bash").exits(0).says("--host-map");
}
