//! A block's risk and the two verdicts, against the oracle.

use itertools::Itertools;
use strew_core::{Balance, Checker, Level, Plan, Planner, Redundancy, Shape, StorageType, Verify};

use crate::call::{Call, Policy};
use crate::name_node::Block;
use crate::oracle::Pool;
use crate::random::cases;
use crate::world::{Node, World, racks, settings};

/// The nodes of each storage policy that could have put the block on the types that it lies on.
pub fn pools<'w>(world: &'w World, block: &Block) -> Vec<Pool<'w>> {
    let offered = |&t: &StorageType| world.nodes.iter().any(|n| n.counts() && n.offers(t));
    let sets = Policy::ALL.map(|policy| {
        let write = Call { policy, ..Call::new(Shape::RackAware, 3) };
        let types = write.wanted().into_iter().chain(write.fallbacks().iter().copied());
        types.filter(offered).sorted().dedup().collect_vec()
    });
    let fits = |types: &&Vec<_>| block.copies.iter().all(|copy| types.contains(&copy.1));
    let pools = sets.iter().unique().filter(fits).map(|t| Pool::new(world, t)).collect_vec();
    if pools.is_empty() { vec![Pool::new(world, &StorageType::ALL)] } else { pools }
}

/// The oracle's verdict on a block that has as many copies as it should, or fewer replicas.
pub fn is_safe(world: &World, block: &Block) -> bool {
    pools(world, block).iter().any(|pool| pool.is_safe_as(block.shape, &block.nodes()))
}

#[test]
fn a_block_is_safe_when_no_layout_on_its_storage_types_would_be_safer() {
    cases(3000, |dice| {
        let world = dice.world();
        for shape in Shape::ALL {
            let size = dice.size(shape);
            let held = if shape == Shape::ErasureCoded { size } else { dice.between(1, size) };
            let staying = world.members().filter(|&node| world.nodes[node].counts()).collect();
            let copies = dice.copies(&world, staying, held);
            let block = Block { shape, size, policy: Policy::HOT, copies };
            if block.copies.len() == held {
                let safe = block.risk(&world).is_safe();
                assert_eq!(safe, is_safe(&world, &block), "{world}\n{block:?}");
            }
        }
    });
}

#[test]
fn the_name_node_is_never_told_to_demand_more_than_stock_does() {
    cases(3000, |dice| {
        let (world, size) = (dice.world(), dice.between(1, 9));
        let held = dice.between(0, size + 1);
        let copies = dice.copies(&world, (0..world.nodes.len()).collect(), held);
        let block = Block { shape: Shape::RackAware, size, policy: Policy::HOT, copies };

        let staying = world.members().filter(|&node| world.nodes[node].counts()).collect_vec();
        let locations = |nodes: &[usize]| world.tree.location.distinct(nodes);
        let required = if locations(&staying) > 1 { size.min(2) } else { 0 };
        let stock = required.saturating_sub(locations(&block.nodes()));
        let owed = block.owed(&world) as usize;
        assert!(owed == stock || owed == 0 && !world.is_plain(), "{world}\n{block:?}");
    });
}

#[test]
fn a_fresh_write_of_any_size_is_safe_and_the_repairer_leaves_it_alone() {
    cases(3000, |dice| {
        let (world, mut placer) = (dice.world(), dice.placer());
        for shape in Shape::ALL {
            let call = dice.write(&world, shape);
            let placed = call.place(&world, &mut placer);
            if placed.short || world.members().any(|node| !world.nodes[node].in_service()) {
                continue;
            }
            let block =
                Block { shape, size: call.count, policy: call.policy, copies: placed.picks };
            let story = || format!("{world}\n{block:?}");
            assert_eq!(block.plan(&world, &mut Planner::new(0)), Plan::Leave, "{}", story());
            // A small file fills only some of a group's pieces.
            let used = if shape == Shape::ErasureCoded { dice.between(1, call.count) } else { 9 };
            let small = Block { copies: dice.some(block.copies.clone(), used), ..block.clone() };
            let same_types = small.copies.iter().map(|copy| copy.1).all_equal();
            assert!(small.risk(&world).is_safe() || !same_types, "{}\n{small:?}", story());
        }
    });
}

#[test]
fn fsck_names_the_rack_first_and_follows_strew_verify() {
    let nodes = ["/r1/a", "/r1/a", "/r1/b", "/r2/c", "/r2/d"].map(Node::at).to_vec();
    let verdicts = |verify| {
        let mut settings = settings("rack,host", Balance::Uniform);
        settings.verify = verify;
        let world = World::new(settings, nodes.clone());
        [[0, 1, 2], [0, 1, 3], [0, 2, 3]].map(|block| {
            let holders = block.iter().map(|&node| &world.records[node]);
            let verdict = Checker::default().verify_for_fsck(
                &world.cluster,
                Redundancy::Replicas(3),
                holders,
            );
            (verdict.needed > 0).then_some(verdict.level)
        })
    };
    assert_eq!(verdicts(Verify::All), [Some(Level::Rack), Some(Level::Host), None]);
    assert_eq!(verdicts(Verify::Racks), [Some(Level::Rack), None, None]);
}

#[test]
fn fsck_takes_a_count_of_pieces_that_no_scheme_has_for_a_small_file() {
    let enabled = 1 << 5 | 1 << 9;
    let widths = [4, 5, 7, 9, 14].map(|pieces| Redundancy::of_group(pieces, enabled));
    assert_eq!(widths, [9, 5, 9, 9, 14].map(Redundancy::Pieces));
}

#[test]
fn a_group_is_lost_with_a_rack_that_holds_more_than_its_parity() {
    let world = World::new(settings("rack", Balance::Uniform), racks(&[4, 4, 4]));
    let lost_with = |group: [usize; 9]| {
        let mut checker = Checker::default();
        checker.risk(&world.cluster, Redundancy::Pieces(9), group.map(|node| world.records[node]));
        (
            checker.lost_with_one(&world.cluster, 3),
            checker.moves_needed(&world.cluster, Redundancy::Pieces(9)),
        )
    };
    assert_eq!(lost_with([0, 1, 2, 4, 5, 6, 8, 9, 10]), (None, 0));
    assert_eq!(lost_with([0, 1, 2, 3, 4, 5, 6, 7, 8]), (Some(Level::Rack), 2));
}
