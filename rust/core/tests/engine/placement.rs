//! Targets on random clusters, against the oracle.

use strew_core::{
    Checker, Cluster, Given, NodeSpec, NodeStatus, Placer, Request, Service, Settings, Shape,
    Target,
};

use crate::call::nodes_of;
use crate::oracle::{self, Pool};
use crate::random::cases;

fn follows_the_rule(shape: Shape) {
    cases(3000, |dice| {
        let (mut world, mut placer) = (dice.world(), dice.placer());
        for _ in 0..6 {
            let call = dice.call(&world, shape);
            let placed = call.place(&world, &mut placer);
            let story = || format!("{world}\n{call:?}\n{placed:?}");
            if let Err(fault) = oracle::check_picks(&world, &call, &placed.picks) {
                panic!("{fault}\n{}", story());
            }
            assert_eq!(placed.short, placed.picks.len() < call.count, "{}", story());
            let pipeline = oracle::pipeline(&world, &call, &placed.picks);
            assert_eq!(placed.pipeline, pipeline, "{}", story());
            dice.afflict(&mut world);
        }
    });
}

#[test]
fn rack_aware_targets_follow_the_rule() {
    follows_the_rule(Shape::RackAware);
}

#[test]
fn host_aware_targets_follow_the_rule() {
    follows_the_rule(Shape::HostAware);
}

#[test]
fn erasure_coded_targets_follow_the_rule() {
    follows_the_rule(Shape::ErasureCoded);
}

#[test]
fn a_write_gives_way_exactly_when_it_misses_safe_and_never_at_full_strength() {
    cases(3000, |dice| {
        let (mut world, mut placer) = (dice.world(), dice.placer());
        for troubled in [false, false, true, true] {
            if troubled {
                dice.afflict(&mut world);
            }
            let weakened =
                troubled || world.nodes.iter().any(|node| node.service == Service::Maintenance);
            for shape in Shape::ALL {
                let call = dice.write(&world, shape);
                let placed = call.place(&world, &mut placer);
                let story = || format!("{world}\n{call:?}\n{placed:?}");
                assert!(weakened || !placed.gave_way, "{}", story());
                if !placed.short {
                    let pool = Pool::new(&world, &[&call.wanted(), call.fallbacks()].concat());
                    let is_safe = pool.is_safe_as(shape, &nodes_of(&placed.picks));
                    assert_eq!(placed.gave_way, !is_safe, "{}", story());
                }
            }
        }
    });
}

#[test]
fn the_pieces_that_a_small_file_uses_pass_verify() {
    let schemes = [(6, 3), (10, 4), (3, 2), (2, 1)];
    for (racks, (data, parity)) in itertools::iproduct!(1..=15, schemes) {
        let names: Vec<_> = (0..racks * 14).map(|node| format!("/rack{}", node % racks)).collect();
        let spec = |location| NodeSpec { location, ..NodeSpec::default() };
        let nodes: Vec<_> = names.iter().map(|name| spec(name.as_str())).collect();
        let cluster = Cluster::new(&Settings::default(), &Default::default(), &nodes);
        let (mut placer, shape) = (Placer::new(racks), Shape::ErasureCoded);
        let request = Request::new(shape, (data + parity) as u32);
        let group =
            placer.place(&cluster, &request, Given::default(), |_| NodeStatus::HEALTHY).pipeline;
        for cells in 1..=data {
            let used = group[..cells].iter().chain(&group[data..]).map(|target| match target {
                Target::New(node, _) => cluster.record(*node),
                Target::Chosen(_) => unreachable!("the group is new"),
            });
            let verdict = Checker::default().verify(&cluster, shape, used, (cells + parity) as u32);
            assert_eq!(verdict.needed, 0, "{cells} cells of {data}+{parity} on {racks} racks");
        }
    }
}

#[test]
fn verify_asks_for_the_fewest_replicas_that_would_do() {
    cases(3000, |dice| {
        let world = dice.world();
        for shape in Shape::ALL {
            let size = dice.size(shape);
            let held = dice.between(0, size + 1);
            let holders = dice.some(0..world.nodes.len(), held);
            let needed = world.verify(shape, &holders, size).needed as usize;
            let fewest = oracle::needed(&world, shape, &holders, size);
            assert_eq!(needed, fewest, "{world}\n{shape:?}, {size} expected, on {holders:?}");
        }
    });
}
