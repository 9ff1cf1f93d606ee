//! Prints what fsck and dfsadmin would for a small cluster. `AuditTest` uses the real tools.

use std::io::Write;

/// VMs are numbered from 0, host by host and rack by rack.
#[derive(Clone, Copy)]
pub struct Cluster {
    pub racks: usize,
    pub hosts: usize,
    pub vms: usize,
}

impl Cluster {
    fn all(self) -> std::ops::Range<usize> {
        0..self.racks * self.hosts * self.vms
    }

    fn address(vm: usize) -> String {
        format!("10.0.{}.{}:9866", vm / 250, vm % 250)
    }

    fn rack(self, vm: usize) -> String {
        match self.racks {
            1 => "/default-rack".into(),
            _ => format!("/rack{}", vm / self.vms / self.hosts),
        }
    }

    pub fn host_map(self) -> String {
        self.all().map(|vm| format!("vm{vm} host{}\n", vm / self.vms)).collect()
    }

    pub fn report(self) -> String {
        let mut text =
            format!("Configured Capacity: 0 (0 B)\n\nLive datanodes ({}):\n\n", self.all().len());
        for vm in self.all() {
            text += &format!(
                "Name: {} (vm{vm}.example.com)\nHostname: vm{vm}.example.com\n",
                Self::address(vm)
            );
            if self.racks > 1 {
                text += &format!("Rack: {}\n", self.rack(vm));
            }
            text += "Decommission Status : Normal\nConfigured Capacity: 1099511627776 (1 TB)\n\
                     DFS Remaining: 1099511627776 (1 TB)\nLast contact: Mon Jan 05 10:00:00 UTC 2026\n\n";
        }
        text
    }
}

pub struct Fsck<W> {
    cluster: Cluster,
    out: W,
    files: u64,
    blocks: u64,
}

impl<W: Write> Fsck<W> {
    pub fn new(cluster: Cluster, mut out: W) -> Self {
        let start = "FSCK started by hdfs (auth:SIMPLE) from /10.0.0.1 for path / at Mon Jan 05 10:00:00 UTC 2026";
        writeln!(out, "{start}\n\n/ <dir>").unwrap();
        Self { cluster, out, files: 0, blocks: 0 }
    }

    /// `scheme` is a replication or a policy's name. A block is a list such as `0 4 8=CORRUPT`: the
    /// VM of each replica or piece, with its state unless it is live.
    pub fn file(&mut self, path: &str, scheme: &str, length: u64, blocks: &[&str]) {
        let coded = scheme.contains('-');
        let kind = if coded { "erasure-coded: policy" } else { "replicated: replication" };
        let count = blocks.len() as u64;
        let mut text =
            format!("{path} {} bytes, {kind}={scheme}, {count} block(s):  OK\n", length * count);
        for (number, block) in blocks.iter().enumerate() {
            self.blocks += 1;
            let id = if coded {
                i64::MIN + 16 * self.blocks as i64
            } else {
                (1 << 30) + self.blocks as i64
            };
            let replicas = block.split_whitespace().zip(id..).map(|(replica, id)| {
                let (vm, state) = replica.split_once('=').unwrap_or((replica, "LIVE"));
                let piece = if coded { format!("blk_{id}:") } else { String::new() };
                let vm = vm.parse().unwrap();
                format!(
                    "{piece}{}/{}({})",
                    self.cluster.rack(vm),
                    Cluster::address(vm),
                    state.replace('+', " ")
                )
            });
            // The NameNode counts a stale replica as live.
            let is_live = |replica: &&str| {
                !replica.contains('=') || replica.contains("=LIVE") || replica.contains("=STALE")
            };
            let live = block.split_whitespace().filter(is_live).count();
            text += &format!(
                "{number}. BP-1846374522-10.0.0.1-1767607200000:blk_{id}_1001 len={length} "
            );
            text += &match replicas.collect::<Vec<_>>().join(", ") {
                list if list.is_empty() => "MISSING!\n".into(),
                list => format!("Live_repl={live}  [{list}]\n"),
            };
        }
        self.files += 1;
        writeln!(self.out, "{text}").unwrap();
    }

    pub fn end(mut self) -> W {
        let (files, blocks) = (self.files, self.blocks);
        let totals = format!(" Total files:\t{files}\n Total blocks (validated):\t{blocks}");
        let end = "FSCK ended at Mon Jan 05 10:00:01 UTC 2026 in 9 milliseconds";
        writeln!(
            self.out,
            "\nStatus: HEALTHY\n{totals}\n{end}\n\n\nThe filesystem under path '/' is HEALTHY"
        )
        .unwrap();
        self.out.flush().unwrap();
        self.out
    }
}
