//! What "safe" means, and what a cluster can offer.

use itertools::Itertools;
use strew_core::StorageType;
use strew_core::{Level, Shape};

use super::tree::Grouping;
use crate::world::World;

/// Four figures, the weightiest first.
pub type Score = [usize; 4];

/// The nodes, but for decommissioning ones, that offer one of some types.
pub struct Pool<'w> {
    world: &'w World,
    pub nodes: Vec<usize>,
    pub zones_count: bool,
    /// The zones with at least a fifth of the average capacity.
    large_zones: usize,
}

impl<'w> Pool<'w> {
    pub fn new(world: &'w World, types: &[StorageType]) -> Self {
        let nodes = (world.nodes.iter())
            .positions(|node| node.counts() && types.iter().any(|&t| node.offers(t)))
            .collect_vec();
        let capacity = |&node: &usize| -> u64 {
            let spaces = types.iter().unique().filter_map(|&t| world.nodes[node].space[t as usize]);
            spaces.map(|space| space.capacity).sum()
        };
        let outside = |&zone: &usize| -> u64 {
            nodes.iter().filter(|&&node| !world.tree.zone.same(node, zone)).map(capacity).sum()
        };
        let total: u64 = nodes.iter().map(capacity).sum();
        let zones_count = world.tree.knows(Level::Zone)
            && nodes.iter().map(outside).min().is_some_and(|rest| rest > 0 && rest * 5 >= total);
        let zones = world.tree.zone.distinct(&nodes) as u64;
        let large = nodes.iter().filter(|node| (total - outside(node)) * 5 * zones >= total);
        let large_zones = world.tree.zone.distinct(&large.copied().collect_vec());
        Self { world, nodes, zones_count, large_zones }
    }

    /// Every way to lay out a new block.
    pub fn layouts(&self, size: usize) -> impl Iterator<Item = Vec<usize>> {
        self.nodes.iter().copied().combinations(size.min(self.nodes.len()))
    }

    /// The hosts, racks, zones and upgrade domains for a block on a cluster with plenty of each.
    pub fn ideal(&self, size: usize) -> Score {
        let factor = self.world.cluster.settings().upgrade_domains as usize;
        let most = [3, 2, if self.zones_count { 2 } else { 0 }, factor];
        Level::ALL.map(|l| if self.world.tree.knows(l) { most[l as usize].min(size) } else { 0 })
    }

    /// How many of the goal's domains the block lies on.
    pub fn spread(&self, block: &[usize], goal: Score) -> Score {
        let levels = self.world.tree.levels();
        std::array::from_fn(|level| levels[level].distinct(block).min(goal[level]))
    }

    /// The domains that a safe block of replicas lies on.
    pub fn goal(&self, size: usize) -> Score {
        let ideal = self.ideal(size);
        self.layouts(size).map(|block| self.spread(&block, ideal)).max().unwrap()
    }

    /// Whether a new block or group is safe.
    pub fn is_safe_as(&self, shape: Shape, block: &[usize]) -> bool {
        if shape != Shape::ErasureCoded {
            return self.is_safe(block, block.len());
        }
        let caps = self.caps(block.len());
        self.crowding(block, block, block.len()).into_iter().zip(caps).all(|(has, cap)| has <= cap)
    }

    /// Whether a block of replicas is safe.
    pub fn is_safe(&self, block: &[usize], size: usize) -> bool {
        let goal = self.goal(size);
        self.spread(block, goal) == goal
    }

    /// The fullest host if it has over a third of a group, then the fullest zone, rack and host,
    /// among those of some of the block's nodes.
    pub fn crowding(&self, block: &[usize], among: &[usize], size: usize) -> Score {
        let tree = &self.world.tree;
        let fullest = |by: &Grouping| among.iter().map(|&n| by.beside(n, block)).max().unwrap_or(0);
        let zones = if self.zones_count && self.large_zones >= 3 { self.large_zones } else { 1 };
        let (host, zone) = (fullest(&tree.host), fullest(&tree.zone).max(size.div_ceil(zones)));
        [host.max(size / 3), zone, fullest(&tree.rack), host]
    }

    /// The least crowding that a group can have.
    pub fn caps(&self, size: usize) -> Score {
        self.layouts(size).map(|block| self.crowding(&block, &block, size)).min().unwrap()
    }
}
