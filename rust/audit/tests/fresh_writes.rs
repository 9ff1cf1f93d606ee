//! The audit on blocks that the engine has just placed.

use std::sync::Arc;

use rand::rngs::SmallRng;
use rand::{RngExt, SeedableRng};
use strew_audit::{Audit, Block, Findings, Node, Replica, Scheme, Topology};
use strew_core::{Given, NodeId, NodeStatus, Placer, Request, Settings, Shape, Target, Writer};
use strew_host_map::HostMap;

const CELL: u64 = 1 << 20;

/// Racks of these many hosts, each of one to four VMs, dealt out among the zones.
fn nodes_and_map(
    racks: &[usize],
    zones: usize,
    random: &mut SmallRng,
) -> (Vec<Node>, Arc<HostMap>) {
    let (mut nodes, mut map) = (Vec::new(), String::new());
    for (rack, &hosts) in racks.iter().enumerate() {
        for host in 0..hosts {
            for vm in 0..random.random_range(1..=4) {
                let ip = format!("10.{rack}.{host}.{vm}");
                map += &format!("{ip} host{rack}-{host}\n");
                nodes.push(Node::new(&ip, 9866, &format!("/zone{}/rack{rack}", rack % zones)));
            }
        }
    }
    (nodes, Arc::new(HostMap::parse(map.as_bytes()).unwrap()))
}

fn topology(nodes: Vec<Node>, map: &Arc<HostMap>) -> Arc<Topology> {
    let mut settings = Settings::default();
    settings.set(Settings::LEVELS, "zone,rack").unwrap();
    Arc::new(Topology::new(nodes, &settings, map))
}

/// The pipeline of a new block, from a DataNode or from outside.
fn write(topology: &Topology, shape: Shape, count: usize, random: &mut SmallRng) -> Vec<Replica> {
    let cluster = topology.cluster();
    let mut request = Request::new(shape, count as u32);
    if random.random() {
        request.writer = Writer::Node(NodeId(random.random_range(0..cluster.len() as u32)));
    }
    let mut placer = Placer::new(random.random());
    let outcome = placer.place(cluster, &request, Given::default(), |_| NodeStatus::HEALTHY);
    let replica = |(target, piece): (&Target, u8)| match *target {
        Target::New(node, _) => Replica { piece, ..Replica::live(cluster.source(node)) },
        Target::Chosen(_) => unreachable!("a new block has no replicas"),
    };
    outcome.pipeline.iter().zip(0..).map(replica).collect()
}

#[test]
fn every_fresh_write_of_every_size_passes_on_uneven_clusters() {
    let mut checked = 0;
    for seed in 0..40 {
        let mut random = SmallRng::seed_from_u64(seed);
        let racks = match seed {
            0 => vec![6, 5, 1],
            _ => (0..random.random_range(1..=7)).map(|_| random.random_range(1..=7)).collect(),
        };
        let zones = if seed == 0 { 1 } else { random.random_range(1..=3) };
        let (nodes, map) = nodes_and_map(&racks, zones, &mut random);
        let topology = topology(nodes, &map);
        let (nodes, hosts) = (topology.nodes().len(), topology.hosts().names.len());
        let mut audit = Audit::new(Arc::clone(&topology));
        let mut check = |scheme, length, replicas: &[Replica]| {
            let at_risk = audit.add(&Block::new(0, scheme, length, replicas));
            assert!(
                !at_risk,
                "seed {seed}, racks {racks:?}: {scheme:?}, {length} bytes, {replicas:?}"
            );
            checked += 1;
        };
        // On fewer hosts than these, one host's failure may lose a block wherever it lies.
        for _ in 0..10 {
            for replicas in (1..=nodes.min(5)).filter(|_| hosts >= 2) {
                for shape in [Shape::RackAware, Shape::HostAware] {
                    check(
                        Scheme::Replicated(replicas),
                        1,
                        &write(&topology, shape, replicas, &mut random),
                    );
                }
            }
            for (data, parity) in [(2, 1), (3, 2), (6, 3), (10, 4)] {
                if hosts < data + parity {
                    continue;
                }
                let group = write(&topology, Shape::ErasureCoded, data + parity, &mut random);
                // A small file leaves the last data pieces of its group unwritten.
                for cells in 1..=data {
                    let written = [&group[..cells], &group[data..]].concat();
                    check(
                        Scheme::ErasureCoded { data, parity, cell: CELL },
                        cells as u64 * CELL,
                        &written,
                    );
                }
            }
        }
    }
    assert!(checked > 6_000, "{checked}");
}

#[test]
fn the_findings_do_not_depend_on_the_order_of_nodes_or_blocks_and_survive_json() {
    let mut random = SmallRng::seed_from_u64(1);
    let (nodes, map) = nodes_and_map(&[6, 5, 4, 3], 2, &mut random);
    let count = nodes.len();
    let blocks: Vec<[usize; 3]> = (0..500)
        .map(|_| random.random_range(0..count))
        .map(|n| [n, (n + 1) % count, (n + 5) % count])
        .collect();

    let mut forward = Audit::new(topology(nodes.clone(), &map));
    let mut backward = Audit::new(topology(nodes.into_iter().rev().collect(), &map));
    let add = |audit: &mut Audit, at: usize, holders: [usize; 3]| {
        audit.add(&Block::new(
            at as u64 % 70,
            Scheme::Replicated(3),
            9,
            &holders.map(Replica::live),
        ))
    };
    for (at, back) in (0..blocks.len()).zip((0..blocks.len()).rev()) {
        add(&mut forward, at, blocks[at]);
        add(&mut backward, back, blocks[back].map(|node| count - 1 - node));
    }

    let findings = forward.findings(70);
    assert!(findings.fatal_pairs > 0 && findings.files_at_risk == 70);
    assert_eq!(findings, backward.findings(70));
    let json = serde_json::to_string(&findings).unwrap();
    assert_eq!(serde_json::from_str::<Findings>(&json).unwrap(), findings);
}
