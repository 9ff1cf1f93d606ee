//! Writes `fsck.txt`, `report.txt` and `hosts.map` for a made-up cluster, to try or time the audit.
//!
//! Usage: `sample FOLDER RACKS BLOCKS`. A rack has ten hosts of four VMs, and a file two blocks.

#[path = "../tests/command/hadoop.rs"]
mod hadoop;

use std::fs::{self, File};
use std::io::BufWriter;
use std::path::PathBuf;

use anyhow::{Result, bail};
use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};

use hadoop::{Cluster, Fsck};

fn main() -> Result<()> {
    let [_, folder, racks, blocks] = &std::env::args().collect::<Vec<_>>()[..] else {
        bail!("usage: sample FOLDER RACKS BLOCKS");
    };
    let (folder, racks, blocks) =
        (PathBuf::from(folder), racks.parse::<usize>()?.max(2), blocks.parse::<usize>()?);
    let cluster = Cluster { racks, hosts: 10, vms: 4 };
    fs::create_dir_all(&folder)?;
    fs::write(folder.join("report.txt"), cluster.report())?;
    fs::write(folder.join("hosts.map"), cluster.host_map())?;
    let mut fsck = Fsck::new(cluster, BufWriter::new(File::create(folder.join("fsck.txt"))?));
    let mut random = SmallRng::seed_from_u64(1);
    // Hadoop's pipeline: one replica anywhere, and two in another rack.
    let mut block = || {
        let first = random.random_range(0..racks * 40);
        let rack = (first / 40 + random.random_range(1..racks)) % racks;
        let second = random.random_range(0..40);
        let third = (second + random.random_range(1..40)) % 40;
        format!("{first} {} {}", rack * 40 + second, rack * 40 + third)
    };
    for file in 0..blocks / 2 {
        let path = format!(
            "/warehouse/table{}/day={}/part-{file:07}.parquet",
            file / 100_000,
            file / 1000
        );
        fsck.file(&path, "3", 128 << 20, &[&block(), &block()]);
    }
    fsck.end();
    Ok(())
}
