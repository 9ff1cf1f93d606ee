//! Which moves are allowed, and which replica is worth least.

use std::cmp::Reverse;

use strew_core::{Level, Replica, Shape};

use super::safety::Pool;
use super::tree::Grouping;
use crate::name_node::OVERDUE_MS;
use crate::world::World;

/// The block holds the source, and not the target.
pub fn is_movable(world: &World, shape: Shape, block: &[usize], from: usize, to: usize) -> bool {
    let tree = &world.tree;
    let allows = |by: &Grouping| by.same(from, to) || by.beside(to, block) < by.beside(from, block);
    let known = |level: Level| !tree.knows(level) || allows(tree.levels()[level as usize]);
    if shape == Shape::RackAware {
        return Level::ALL.into_iter().all(known) && allows(&tree.location);
    }
    Level::ALL.into_iter().all(known) && tree.tiers.iter().all(allows)
}

/// The case for keeping one replica of a block that has one too many. The least goes.
pub fn worth(
    world: &World,
    shape: Shape,
    block: &[usize],
    (node, replica): (usize, &Replica),
    hinted: bool,
) -> impl Ord + std::fmt::Debug + use<> {
    let (tree, rest) = (&world.tree, without(block, node));
    // Of two replicas that are otherwise equal, one in a zone too small to count is still worth more.
    let mut pool = Pool::new(world, &[]);
    pool.zones_count = true;
    let distance: usize = rest.iter().map(|&other| tree.distance(node, other)).sum();
    (
        Reverse(pool.spread(&rest, pool.ideal(rest.len()))),
        !hinted,
        tree.host.beside(node, &rest) == 0,
        if shape == Shape::HostAware { distance } else { 0 },
        Reverse(Some(replica.silent_ms).filter(|&silent| silent > OVERDUE_MS)),
        replica.free,
    )
}

pub fn without(block: &[usize], node: usize) -> Vec<usize> {
    block.iter().copied().filter(|&other| other != node).collect()
}
