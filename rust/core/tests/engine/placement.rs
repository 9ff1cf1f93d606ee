//! Targets on random clusters, against the oracle.

use itertools::Itertools;
use strew_core::{Balance, Placer, Service, Shape};

use crate::call::{Call, nodes_of};
use crate::oracle::{self, Pool};
use crate::random::cases;
use crate::world::{World, racks, settings};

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
            let (mut ours, mut theirs) =
                (placed.pipeline.clone(), oracle::pipeline(&world, &call, &placed.picks));
            // Share limits may reorder a group, which the test of small files covers.
            if shape == Shape::ErasureCoded && world.cluster.settings().balance != Balance::Uniform
            {
                ours.sort();
                theirs.sort();
            }
            assert_eq!(ours, theirs, "{}", story());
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

/// Racks of 14 nodes, or of very different sizes, so that share limits overrule the shape.
#[test]
fn the_pieces_that_a_small_file_uses_are_the_most_evenly_spread_of_the_group() {
    let schemes = [(6, 3), (10, 4), (3, 2), (2, 1)];
    for (count, (data, parity), even) in itertools::iproduct!(1..=15, schemes, [true, false]) {
        let sizes = (0..count).map(|rack| if even { 14 } else { 40 >> (rack % 4) }).collect_vec();
        let world = World::new(settings("rack", Balance::Capacity), racks(&sizes));
        let (mut placer, rack) = (Placer::new(1), &world.tree.rack);
        for _ in 0..20 {
            let call = Call::new(Shape::ErasureCoded, data + parity);
            let group = nodes_of(&call.place(&world, &mut placer).pipeline);
            for cells in 1..=data {
                let used = [&group[..cells], &group[data..]].concat();
                let most = rack.distinct(&group).min(used.len());
                assert_eq!(rack.distinct(&used), most, "{cells} cells of {group:?} on {sizes:?}");
            }
        }
    }
}
