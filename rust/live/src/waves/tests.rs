use std::sync::Arc;

use rand::rngs::SmallRng;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use strew_audit::{Block, Node, Replica, ReplicaState, Scheme, StopCheck, StopTargets, Topology};
use strew_core::Settings;
use strew_host_map::HostMap;

use crate::{WavePlanner, Waves};

type Stored = (Scheme, Vec<Replica>);

/// Two nodes to a host, two hosts to a rack and, if asked, two racks to a zone. The map leaves out
/// the first `unmapped` nodes.
fn cluster(racks: usize, zones: bool, unmapped: usize) -> Arc<Topology> {
    let address = |node| format!("10.0.0.{node}");
    let map: String =
        (unmapped..4 * racks).map(|node| format!("{} h{}\n", address(node), node / 2)).collect();
    let nodes = (0..4 * racks).map(|node| {
        let zone = if zones { format!("/z{}", node / 8) } else { String::new() };
        Node::new(&address(node), 9866, &format!("{zone}/r{}", node / 4))
    });
    let mut settings = Settings::default();
    settings.set(Settings::LEVELS, if zones { "zone,rack" } else { "rack" }).unwrap();
    let map = Arc::new(HostMap::parse(map.as_bytes()).unwrap());
    Arc::new(Topology::new(nodes.collect(), &settings, &map))
}

fn replicated(nodes: &[usize]) -> Stored {
    (Scheme::Replicated(nodes.len()), nodes.iter().map(|&node| Replica::live(node)).collect())
}

fn each(stored: &[Stored]) -> impl Iterator<Item = Block<'_>> {
    stored.iter().zip(0..).map(|((scheme, replicas), file)| Block::new(file, *scheme, 99, replicas))
}

fn plan(topology: &Arc<Topology>, stored: &[Stored], split_racks: bool) -> Waves {
    let mut planner = WavePlanner::new(Arc::clone(topology), split_racks);
    for _ in 0..3 {
        each(stored).for_each(|block| planner.add(&block));
        if !planner.end_pass() {
            return planner.waves(planner.files_to_name().iter().map(u64::to_string).collect());
        }
    }
    panic!("zones, racks and hosts take three passes at most");
}

fn hosts(waves: &Waves) -> Vec<String> {
    waves.waves.iter().map(|wave| wave.hosts.join(",")).collect()
}

/// What `can-stop` says, which reads only the blocks on the stopped nodes.
fn can_stop(topology: &Arc<Topology>, stored: &[Stored], hosts: &[String]) -> bool {
    let targets = StopTargets::resolve(topology, hosts).unwrap();
    let mut check = StopCheck::new(Arc::clone(topology), targets);
    let stopped = Vec::from_iter(check.stopped_nodes());
    each(stored)
        .filter(|block| block.replicas.iter().any(|replica| stopped.contains(&replica.node)))
        .all(|block| !check.add(&block))
}

#[test]
fn racks_that_share_no_block_go_down_together() {
    let waves =
        plan(&cluster(3, false, 0), &[replicated(&[0, 4, 6]), replicated(&[4, 8, 10])], false);
    assert_eq!(hosts(&waves), ["h0,h1,h4,h5", "h2,h3"]);
    assert_eq!(waves.waves[0].whole_racks, ["/r0", "/r2"]);
}

#[test]
fn a_zone_goes_down_whole_unless_it_has_all_of_a_block() {
    let (topology, spread) = (cluster(4, true, 0), replicated(&[0, 8, 12]));
    let waves = plan(&topology, std::slice::from_ref(&spread), false);
    assert_eq!(hosts(&waves), ["h0,h1,h2,h3", "h4,h5,h6,h7"]);
    let waves = plan(&topology, &[spread, replicated(&[0, 4, 6])], false);
    assert_eq!(hosts(&waves), ["h0,h1", "h2,h3,h4,h5,h6,h7"]);
}

#[test]
fn a_host_with_the_only_copy_stays_up_and_says_why() {
    let stored = [replicated(&[2, 4, 6]), replicated(&[0]), replicated(&[0, 1])];
    let waves = plan(&cluster(2, false, 0), &stored, false);
    assert_eq!(hosts(&waves), ["h1", "h2,h3"]);
    let [blocked] = &waves.blocked[..] else { panic!("{waves:?}") };
    assert_eq!((&*blocked.host, &*blocked.example), ("h0", "1"));
    assert_eq!((blocked.single_copies, blocked.too_few_elsewhere), (1, 1));
}

#[test]
fn split_racks_take_one_host_from_each_rack() {
    let pairs = (0..4).flat_map(|a| (0..4).filter(move |&b| a != b).map(move |b| (a, b)));
    let stored =
        Vec::from_iter(pairs.flat_map(|(a, b)| {
            [4 * a, 4 * a + 2].map(|first| replicated(&[first, 4 * b, 4 * b + 2]))
        }));
    assert_eq!(plan(&cluster(4, false, 0), &stored, false).waves.len(), 4);
    assert_eq!(hosts(&plan(&cluster(4, false, 0), &stored, true)), ["h0,h2,h4,h6", "h1,h3,h5,h7"]);
}

#[test]
fn each_host_is_in_one_wave_that_passes_can_stop_or_fails_it_alone() {
    let (mut waves_seen, mut blocked_seen) = (0, 0);
    for seed in 0..1500 {
        let random = &mut SmallRng::seed_from_u64(seed);
        let unmapped = usize::from(random.random_bool(0.1));
        let topology = cluster(random.random_range(3..9), random.random_bool(0.3), unmapped);
        let mut nodes = Vec::from_iter(0..topology.nodes().len());
        let stored = Vec::from_iter((0..random.random_range(1..30)).map(|_| {
            let scheme = match random.random_range(0..4) {
                0 => Scheme::ErasureCoded { data: 3, parity: random.random_range(2..6), cell: 1 },
                _ => Scheme::Replicated(random.random_range(2..7)),
            };
            nodes.shuffle(random);
            let width = scheme.wanted(99);
            let copies = (0..width + random.random_range(0..2)).map(|at| Replica {
                piece: (at % width) as u8,
                state: if random.random_bool(0.04) {
                    ReplicaState::Stale
                } else {
                    ReplicaState::Live
                },
                ..Replica::live(nodes[at])
            });
            (scheme, copies.collect())
        }));
        let plan = plan(&topology, &stored, random.random_bool(0.3));
        let mut seen = Vec::from_iter(plan.blocked.iter().map(|blocked| blocked.host.clone()));
        for host in seen.chunks(1) {
            assert!(!can_stop(&topology, &stored, host), "seed {seed}: {host:?}");
        }
        for wave in &plan.waves {
            assert!(can_stop(&topology, &stored, &wave.hosts), "seed {seed}: {wave:?}");
            seen.extend_from_slice(&wave.hosts);
        }
        seen.sort();
        assert_eq!(seen, topology.hosts().names, "seed {seed}");
        waves_seen += plan.waves.len();
        blocked_seen += plan.blocked.len();
    }
    assert!(waves_seen > 3000 && blocked_seen > 300, "{waves_seen} and {blocked_seen}");
}
