//! Times the audit alone, on safe blocks of three replicas and 1,000 DataNodes.

use std::sync::Arc;
use std::time::Instant;

use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use strew_audit::{Audit, Block, Node, Replica, Scheme, Topology};
use strew_host_map::HostMap;

const BLOCKS: u32 = 1_000_000;

fn main() {
    // Four nodes to a host, and forty to a rack.
    let ip = |node: usize| format!("10.0.{}.{}", node / 40, node % 40);
    let nodes = (0..1000).map(|node| Node::new(&ip(node), 9866, &format!("/rack{}", node / 40)));
    let map = String::from_iter((0..1000).map(|node| format!("{} host{}\n", ip(node), node / 4)));
    let map = Arc::new(HostMap::parse(map.as_bytes()).expect("the map is well formed"));
    let mut audit = Audit::new(Arc::new(Topology::new(nodes.collect(), &Default::default(), &map)));

    let mut random = SmallRng::seed_from_u64(1);
    let blocks = Vec::from_iter((0..BLOCKS).map(|_| {
        let first = random.random_range(0..1000);
        let second = (first + random.random_range(40..960)) % 1000;
        [first, second, second / 40 * 40 + (second + 4) % 40].map(Replica::live)
    }));
    for _ in 0..5 {
        let start = Instant::now();
        for replicas in &blocks {
            assert!(!audit.add(&Block::new(0, Scheme::Replicated(3), 128 << 20, replicas)));
        }
        println!("{:?} a block", start.elapsed() / BLOCKS);
    }
}
