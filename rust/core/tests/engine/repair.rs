//! The repairer's plans, carried out as a NameNode would.

use itertools::Itertools;
use strew_core::StorageType::{self, Archive, Disk, Ssd};
use strew_core::{Balance, Checker, Level, Plan, Planner, Service, Shape, TypeSet, Verify};

use crate::call::{Call, Policy};
use crate::name_node::{Block, room};
use crate::random::{Dice, cases};
use crate::risk::{is_safe, pools};
use crate::world::{Node, World, racks, settings};

/// A whole block anywhere at all, on any types, if the cluster has the nodes.
fn anywhere(dice: &mut Dice, world: &World, shape: Shape) -> Option<Block> {
    let (size, policy) = (dice.size(shape), dice.policy(shape));
    let in_service = world.members().filter(|&node| world.nodes[node].in_service()).collect();
    let copies = dice.copies(world, in_service, size);
    (copies.len() == size).then_some(Block { shape, size, policy, copies })
}

/// Whether every level lies within the next, so that no move can shut another out.
fn nests(world: &World) -> bool {
    !world.tree.knows(Level::UpgradeDomain) && !world.members().any(|n| world.tree.is_split(n))
}

fn is_fully_enforced(world: &World) -> bool {
    world.cluster.settings().verify == Verify::All && !world.tree.misfit
}

/// What the scan says stands in a block's way.
fn obstacle(world: &World, block: &Block) -> Option<String> {
    let holders = block.copies.iter().map(|&(node, storage)| world.records[node].on(storage));
    let (cluster, room) = (&world.cluster, room(world));
    let finding = Checker::default().examine(cluster, &room, block.redundancy(), holders, 1);
    finding.obstacle.map(|obstacle| obstacle.describe(cluster))
}

#[test]
fn repair_ends_from_any_placement_whatever_the_types_and_troubles() {
    cases(3000, |dice| {
        let (mut world, mut planner) = (dice.world(), Planner::new(1));
        for shape in Shape::ALL.repeat(2) {
            let Some(start) = anywhere(dice, &world, shape) else { continue };
            let mut block = start.clone();
            let (last, copies) = block.repair(&world, &mut planner);
            let story = || format!("{world}\nfrom {start:?}\nto {:?}", block.copies);
            let types =
                |block: &Block| block.copies.iter().map(|copy| copy.1).sorted().collect_vec();
            assert_eq!(block.copies.len(), start.size, "{}", story());
            assert!(copies == 0 || !is_safe(&world, &start), "{}", story());
            if start.policy.compare(start.size, &start.copies).0.is_empty() {
                assert_eq!(types(&block), types(&start), "{}", story());
            }
            let said_safe = last == Plan::Leave && is_fully_enforced(&world);
            assert!(!said_safe || is_safe(&world, &block), "{}", story());
            // The scan's shortcut must only save work.
            let helped = copies > 0 && types(&block) == types(&start);
            assert!(!helped || obstacle(&world, &start).is_none(), "{}", story());
            dice.afflict(&mut world);
        }
    });
}

#[test]
fn on_a_healthy_tree_repair_ends_safe_with_the_fewest_copies() {
    cases(6000, |dice| {
        let (world, mut planner) = (dice.world(), Planner::new(1));
        let healthy = world.members().all(|node| world.nodes[node].service != Service::Maintenance);
        if !(healthy && world.is_plain() && nests(&world) && is_fully_enforced(&world)) {
            return;
        }
        for shape in Shape::ALL.repeat(2) {
            let Some(start) = anywhere(dice, &world, shape) else { continue };
            let start = Block { policy: Policy::HOT, ..start };
            if start.copies.iter().any(|copy| copy.1 != Disk) {
                continue;
            }
            let (pools, held) = (pools(&world, &start), start.nodes());
            let (pool, size) = (&pools[0], start.size);
            let (goal, caps) = (pool.goal(size), pool.caps(size));
            let safe = pool.layouts(size).filter(|layout| match shape {
                Shape::ErasureCoded => pool.crowding(layout, layout, size) == caps,
                Shape::RackAware | Shape::HostAware => pool.spread(layout, goal) == goal,
            });
            let fewest =
                safe.map(|layout| layout.iter().filter(|n| !held.contains(n)).count()).min();

            let mut block = start.clone();
            let repaired = block.repair(&world, &mut planner);
            let story = || format!("{world}\nfrom {start:?}\nto {:?}", block.copies);
            assert_eq!(repaired, (Plan::Leave, fewest.unwrap()), "{}", story());

            let (mut checker, redundancy) = (Checker::default(), start.redundancy());
            checker.risk(&world.cluster, redundancy, held.iter().map(|&n| world.records[n]));
            let foreseen = checker.moves_needed(&world.cluster, redundancy) as usize;
            assert_eq!(foreseen, repaired.1, "{}", story());
        }
    });
}

#[test]
fn the_name_nodes_own_repair_ends_too() {
    cases(3000, |dice| {
        let (mut world, mut placer) = (dice.world(), dice.placer());
        for shape in Shape::ALL.repeat(2) {
            let Some(start) = anywhere(dice, &world, shape) else { continue };
            if start.owed(&world) > 0 {
                let (chosen, excluded) = (start.copies.clone(), start.nodes());
                let call = Call { policy: start.policy, chosen, excluded, ..Call::new(shape, 1) };
                let target = call.place(&world, &mut placer).picks.pop();
                let copies = start.copies.iter().copied().chain(target).collect();
                // The NameNode makes a copy only if the block then passes.
                if (Block { copies, ..start.clone() }).owed(&world) == 0 {
                    let mut block = start.clone();
                    block.receive(&world, target.unwrap(), 0, false);
                    assert_eq!(block.owed(&world), 0, "{world}\n{start:?}\n{block:?}");
                }
            }
            dice.afflict(&mut world);
        }
    });
}

#[test]
fn a_move_that_never_asked_the_policy_ends_without_a_surplus_that_could_go() {
    cases(3000, |dice| {
        let (world, mut planner) = (dice.world(), Planner::new(1));
        for shape in [Shape::RackAware, Shape::HostAware] {
            let Some(start) = anywhere(dice, &world, shape) else { continue };
            let is_free = |&n: &usize| world.nodes[n].in_service() && !start.nodes().contains(&n);
            let free = world.members().filter(is_free).collect();
            let Some(copy) = dice.copies(&world, free, 1).pop() else { continue };
            let mut block = start.clone();
            block.receive(&world, copy, 0, true);
            let (last, _) = block.repair(&world, &mut planner);
            let done = last == Plan::Leave && is_fully_enforced(&world);
            let kept_for_a_location = world.tree.location.distinct(&block.nodes()) == 2;
            assert!(
                !done || block.copies.len() == block.size || kept_for_a_location,
                "{world}\n{start:?}\n{block:?}"
            );
        }
    });
}

fn with_hosts(nodes: &[(&str, StorageType)]) -> World {
    let nodes = nodes.iter().map(|&(at, storage)| Node::at(at).offering(&[storage], 1000));
    World::new(settings("rack,host", Balance::Uniform), nodes.collect())
}

fn block(shape: Shape, policy: Policy, copies: &[(usize, StorageType)]) -> Block {
    Block { shape, size: copies.len(), policy, copies: copies.to_vec() }
}

#[test]
fn a_surplus_stays_until_the_archive_has_a_third_host() {
    let archive = ["/r1/a", "/r2/b", "/r2/b", "/r2/c"].map(|at| (at, Archive));
    let world = with_hosts(&[&archive[..], &[("/r1/d", Disk)]].concat());
    let mut block = block(Shape::RackAware, Policy::COLD, &[(4, Disk), (0, Archive), (1, Archive)]);
    assert_eq!(block.receive(&world, (2, Archive), 0, true), []);
    assert_eq!(block.repair(&world, &mut Planner::new(1)), (Plan::Leave, 1));
    assert_eq!(world.tree.host.distinct(&block.nodes()), 3);
    assert!(block.copies.iter().all(|copy| copy.1 == Archive) && block.copies.len() == 3);
}

#[test]
fn a_block_that_waits_for_the_mover_is_repaired_on_the_types_that_it_has() {
    let world =
        with_hosts(&[("/r1/a", Archive), ("/r2/b", Disk), ("/r2/b", Disk), ("/r2/c", Disk)]);
    let mut block = block(Shape::RackAware, Policy::HOT, &[(0, Archive), (1, Disk), (2, Disk)]);
    assert_eq!(block.repair(&world, &mut Planner::new(1)), (Plan::Leave, 1));
    assert!(block.copies.contains(&(0, Archive)) && block.copies.contains(&(3, Disk)));
}

#[test]
fn a_cold_group_takes_a_new_archive_rack_once_and_rests() {
    let archive = ["/a/r1", "/a/r1", "/b/r1", "/b/r2", "/b/r3", "/b/r4"].map(|at| (at, Archive));
    let nodes = archive.into_iter().chain([("/c/r1", Ssd)]);
    let nodes = nodes.map(|(at, storage)| Node::at(at).offering(&[storage], 1000));
    let world = World::new(settings("zone,rack", Balance::Capacity), nodes.collect());
    let mut group =
        block(Shape::ErasureCoded, Policy::COLD, &[0, 1, 2, 3, 4].map(|n| (n, Archive)));
    assert_eq!(group.repair(&world, &mut Planner::new(1)), (Plan::Leave, 1));
    assert_eq!(world.tree.rack.distinct(&group.nodes()), 5);
}

#[test]
fn the_scan_names_what_stands_in_a_blocks_way() {
    let mut world = with_hosts(&["/r1/a", "/r1/a", "/r2/b", "/r2/c"].map(|at| (at, Disk)));
    let mut block = block(Shape::RackAware, Policy::HOT, &[(0, Disk), (1, Disk), (2, Disk)]);
    let mut cause = |world: &World| {
        assert_eq!(block.repair(world, &mut Planner::new(1)), (Plan::Stuck, 0));
        obstacle(world, &block).unwrap()
    };
    world.nodes[3].health.full = Disk.into();
    assert_eq!(cause(&world), r#"another host with room; "/r2/c" is full"#);
    world.nodes[3].health.full = TypeSet::NONE;
    world.nodes[3].health.stale = true;
    assert_eq!(cause(&world), r#"another host; "/r2/c" is not sending heartbeats"#);
    world.nodes[3].health.stale = false;
    world.nodes[3].service = Service::Maintenance;
    world.refresh();
    assert_eq!(cause(&world), r#"another host; "/r2/c" is in maintenance"#);
}

/// With the archive, the second zone is too small to count, and a second upgrade domain is lacking
/// instead. No disk is in that domain, but a move to the second zone is all that disks allow.
#[test]
fn the_scan_does_not_give_up_on_a_block_that_its_own_types_can_make_safe() {
    let node = |at: &str, storage, size, domain: &str| Node {
        upgrade_domain: Some(domain.into()),
        ..Node::at(at).offering(&[storage], size)
    };
    let nodes = vec![
        node("/z0/r0", Disk, 1000, "u0"),
        node("/z0/r1", Disk, 1000, "u0"),
        node("/z1/r0", Disk, 1000, "u0"),
        node("/z0/r1", Archive, 1_000_000, "u1"),
    ];
    let world = World::new(settings("zone,rack", Balance::Capacity), nodes);
    let mut block = block(Shape::RackAware, Policy::HOT, &[(0, Disk), (1, Disk)]);
    assert!(block.risk(&world).at(Level::UpgradeDomain));
    assert_eq!(obstacle(&world, &block), None);
    assert_eq!(block.repair(&world, &mut Planner::new(1)), (Plan::Leave, 1));
}

#[test]
fn under_verify_racks_only_a_missing_rack_is_repaired() {
    let nodes = ["/r1/a", "/r1/a", "/r1/b", "/r2/c", "/r2/d"].map(Node::at).to_vec();
    let mut settings = settings("rack,host", Balance::Uniform);
    settings.verify = Verify::Racks;
    let world = World::new(settings, nodes);
    let copies = |nodes: [usize; 3]| {
        let mut block = block(Shape::RackAware, Policy::HOT, &nodes.map(|node| (node, Disk)));
        block.repair(&world, &mut Planner::new(1)).1
    };
    assert_eq!((copies([0, 1, 3]), copies([0, 1, 2])), (0, 1));
}

#[test]
fn a_block_whose_upgrade_domains_cross_its_hosts_keeps_no_fourth_replica() {
    let nodes = [("/r1/a", "u"), ("/r1/a", "v"), ("/r2/b", "w"), ("/r2/c", "w"), ("/r2/c", "v")];
    let node =
        |(at, domain): (&str, &str)| Node { upgrade_domain: Some(domain.into()), ..Node::at(at) };
    let world = World::new(settings("rack,host", Balance::Uniform), nodes.map(node).to_vec());
    let mut block = block(Shape::RackAware, Policy::HOT, &[(0, Disk), (1, Disk), (2, Disk)]);
    // These four have three hosts and three domains, but no three of them do.
    assert_eq!(block.receive(&world, (3, Disk), 0, false).len(), 1);
    assert_eq!(world.tree.host.distinct(&block.nodes()), 3);
}

#[test]
fn rs_6_3_on_two_racks_spreads_over_a_third_with_three_copies() {
    let world = World::new(settings("rack", Balance::Capacity), racks(&[5, 5, 5]));
    let pieces = (0..9).map(|node| (node, Disk)).collect_vec();
    let mut group = block(Shape::ErasureCoded, Policy::HOT, &pieces);
    assert_eq!(group.repair(&world, &mut Planner::new(1)), (Plan::Leave, 3));
}
