//! The ordered rule, pick by pick, and the order of a pipeline.

use std::cmp::Reverse;

use itertools::Itertools;
use strew_core::{Balance, Level, Levels, Shape, StorageType};

use super::safety::{Pool, Score};
use super::tree::Grouping;
use crate::call::{Call, Copy, nodes_of, take};
use crate::world::World;

/// What counts against a node below safety, the weightiest first.
#[derive(Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Faults {
    fallback: usize,
    slow: bool,
    place_among_favored: usize,
    in_avoided_rack: bool,
    on_avoided_host: bool,
    is_avoided_writer: bool,
    not_writer: bool,
    busy: bool,
    on_used_host: bool,
    crowded: bool,
    off_shape: [bool; 2],
    distance: Reverse<usize>,
}

/// A placement in progress.
struct Replay<'a> {
    world: &'a World,
    call: &'a Call,
    pool: Pool<'a>,
    block: Vec<usize>,
    /// The replicas that make up the shape: all but the favored ones.
    shaped: Vec<usize>,
    lacking: Vec<StorageType>,
}

/// Finds the first pick that breaks the rule, or a node that a short result left out.
pub fn check_picks(world: &World, call: &Call, picks: &[Copy]) -> Result<(), String> {
    // A block that falls short at one level may outdo a healthy cluster at a later one.
    replay(world, call, picks, false)
        .or_else(|fault| replay(world, call, picks, true).or(Err(fault)))
}

fn replay(world: &World, call: &Call, picks: &[Copy], outdo: bool) -> Result<(), String> {
    let (block, lacking) = (nodes_of(&call.chosen), call.wanted());
    let pool = Pool::new(world, &[&lacking, call.fallbacks()].concat());
    let mut replay = Replay { world, call, pool, shaped: block.clone(), block, lacking };
    let (safest, is_safe) = replay.safest(outdo);
    if picks.len() != safest[0].len() {
        return Err(format!("there should be {} targets", safest[0].len()));
    }
    for (done, &(node, storage)) in picks.iter().enumerate() {
        if replay.offer(node).map(|(_, storage)| storage) != Some(storage) {
            return Err(format!("{node} may not take the block on {storage}"));
        }
        let earlier = nodes_of(&picks[..done]);
        let open = safest.iter().filter(|set| earlier.iter().all(|node| set.contains(node)));
        let rivals = open.flatten().copied().filter(|n| !earlier.contains(n)).unique();
        let rivals = rivals.min_set_by_key(|&rival| world.nodes[rival].health.stale);
        if !rivals.contains(&node) {
            return Err(format!("{node} is staler or less safe than {rivals:?}"));
        }
        let faults = replay.faults(node);
        for rival in rivals {
            let theirs = replay.faults(rival);
            if theirs < faults && !replay.may_go_first(node, rival, is_safe) {
                return Err(format!("{node} has {faults:?}\nbut {rival} has {theirs:?}"));
            }
        }
        replay.add(node, storage);
    }
    Ok(())
}

impl Replay<'_> {
    /// How far down the fallbacks a node's best type is, and the type. `None` for a node on the
    /// "never" list.
    fn offer(&self, index: usize) -> Option<(usize, StorageType)> {
        let node = &self.world.nodes[index];
        let barred = self.call.excluded.contains(&index) || self.block.contains(&index);
        let wanted = self.lacking.iter().map(|&storage| (0, storage));
        let types = wanted.chain((1..).zip(self.call.fallbacks().iter().copied()));
        let best = types.filter(|&(_, storage)| node.has_room(storage)).min();
        best.filter(|_| !barred && node.in_service() && !node.health.gone)
    }

    fn add(&mut self, node: usize, storage: StorageType) {
        if !take(&mut self.lacking, storage) {
            let replaced = *self.lacking.iter().min().unwrap();
            take(&mut self.lacking, replaced);
        }
        self.block.push(node);
        self.shaped.extend(Some(node).filter(|node| !self.call.favored.contains(node)));
    }

    /// The largest sets of targets that are least stale and then safest, and whether they are
    /// as safe as a healthy cluster would be.
    fn safest(&self, outdo: bool) -> (Vec<Vec<usize>>, bool) {
        let Self { world, call, pool, .. } = self;
        let usable = world.members().filter(|&node| self.offer(node).is_some()).collect_vec();
        let sets = usable.iter().copied().combinations(call.count.min(usable.len()));
        let sets = sets.min_set_by_key(|set| self.stale(set).len());
        let healthy = usable.len() >= call.count && self.stale(&sets[0]).is_empty();
        let (best, is_safe) = if call.shape == Shape::ErasureCoded {
            self.least_crowded(sets)
        } else {
            let goal = pool.goal(call.total());
            let spread = |set: &[usize], goal| pool.spread(&self.with(set), goal);
            let is_safe = sets.iter().any(|set| spread(set, goal) == goal);
            let aim = if outdo && !(healthy && is_safe) { pool.ideal(call.total()) } else { goal };
            (sets.into_iter().max_set_by_key(|set| spread(set, aim)), is_safe)
        };
        (best, healthy && is_safe)
    }

    fn least_crowded(&self, sets: Vec<Vec<usize>>) -> (Vec<Vec<usize>>, bool) {
        let Self { call, pool, .. } = self;
        let caps = pool.caps(call.total());
        let over = |set: &Vec<usize>| -> Score {
            // If stale nodes are needed, every other node is taken: only they are a choice.
            let stale = self.stale(set);
            let among = if stale.is_empty() { set } else { &stale };
            let crowding = pool.crowding(&self.with(set), among, call.total());
            std::array::from_fn(|level| crowding[level].saturating_sub(caps[level]))
        };
        let best = sets.into_iter().min_set_by_key(over);
        let is_safe = best.iter().all(|set| over(set) == [0; 4]);
        (best, is_safe)
    }

    fn with(&self, set: &[usize]) -> Vec<usize> {
        [&self.block, set].concat()
    }

    fn stale(&self, set: &[usize]) -> Vec<usize> {
        set.iter().copied().filter(|&node| self.world.nodes[node].health.stale).collect()
    }

    /// Where a block cannot be made safe, the picks that help it most may come first.
    fn may_go_first(&self, node: usize, rival: usize, is_safe: bool) -> bool {
        let (tree, block) = (&self.world.tree, &self.block);
        let emptier = |by: &Grouping| by.beside(node, block) < by.beside(rival, block);
        !is_safe && tree.levels().into_iter().any(emptier)
    }

    fn faults(&self, node: usize) -> Faults {
        let Self { world, call, block, .. } = self;
        let (tree, hints, health) = (&world.tree, call.hints, world.nodes[node].health);
        let favored = call.favored.iter().position(|&favored| favored == node);
        let asked = Faults {
            fallback: self.offer(node).unwrap().0,
            slow: health.slow,
            place_among_favored: favored.unwrap_or(call.favored.len()),
            ..Faults::default()
        };
        if favored.is_some() {
            return asked;
        }
        let local = call.chosen.is_empty() && !hints.no_local_write && !hints.no_local_preference;
        let mut faults = Faults {
            in_avoided_rack: hints.no_local_rack && self.in_writers_rack(node),
            on_avoided_host: hints.no_local_write && self.shares(&tree.host, node),
            is_avoided_writer: hints.no_local_write && call.writer == Some(node),
            not_writer: !(local && call.writer == Some(node)),
            busy: health.busy,
            on_used_host: tree.host.beside(node, block) > 0,
            ..asked
        };
        let settings = world.cluster.settings();
        faults.crowded = if call.shape == Shape::RackAware {
            let most = (call.total() - 1) / tree.rack.distinct(&self.pool.nodes) + 2;
            tree.rack.beside(node, block) >= most
        } else {
            let may_be_host = tree.depth > 1 && settings.levels == Levels::default();
            may_be_host && tree.location.beside(node, block) > 0
        };
        // Under any other balance a shape may give way to keep a small rack from filling.
        if settings.balance == Balance::Uniform || self.shaped.is_empty() {
            faults.off_shape = self.off_shape(node);
            if call.shape != Shape::RackAware {
                faults.distance = Reverse(block.iter().map(|&n| tree.distance(node, n)).sum());
            }
        }
        faults
    }

    fn shares(&self, by: &Grouping, node: usize) -> bool {
        self.call.writer.is_some_and(|writer| by.same(writer, node))
    }

    /// A client whose rack has no DataNode stands in the rack of its host.
    fn in_writers_rack(&self, node: usize) -> bool {
        let (tree, members) = (&self.world.tree, self.world.members());
        let first = |by| members.clone().find(|&member| self.shares(by, member));
        first(&tree.rack).or(first(&tree.host)).is_some_and(|near| tree.rack.same(near, node))
    }

    fn off_shape(&self, node: usize) -> [bool; 2] {
        let Self { world, call, .. } = self;
        let (tree, hints) = (&world.tree, call.hints);
        let in_rack_of = |other| tree.rack.same(node, other);
        match self.shaped[..] {
            [] if hints.no_local_rack => [false; 2],
            [] => {
                let local = !hints.no_local_write && !hints.no_local_preference;
                let near = local && tree.knows(Level::Host) && self.shares(&tree.host, node);
                // The parts of a host that lies in two locations are not near each other.
                let is_split = call.writer.is_some_and(|writer| tree.is_split(writer));
                let near = near && (!is_split || self.shares(&tree.location, node));
                [!near, !self.in_writers_rack(node)]
            }
            _ if call.shape != Shape::RackAware => [false; 2],
            [first] => [in_rack_of(first), self.pool.zones_count && tree.zone.same(node, first)],
            [first, second] if tree.rack.same(first, second) => [in_rack_of(first), false],
            [_, second] if call.chosen.is_empty() => [!in_rack_of(second), false],
            [first, _] => {
                let writer = call.writer.filter(|&writer| !world.nodes[writer].outside);
                [!in_rack_of(writer.unwrap_or(first)), false]
            }
            _ => [false; 2],
        }
    }
}

/// The order in which the data should flow through these picks.
pub fn pipeline(world: &World, call: &Call, picks: &[Copy]) -> Vec<Copy> {
    if call.shape == Shape::ErasureCoded && call.chosen.is_empty() && picks.len() > 1 {
        // The first data piece, the other data pieces, and the parity pieces.
        let data = 1 + picks.len().div_ceil(4);
        return [&picks[..1], &picks[data..], &picks[1..data]].concat();
    }
    let (tree, all) = (&world.tree, [&call.chosen, picks].concat());
    let mut rest = if call.with_chosen { all.clone() } else { picks.to_vec() };
    let writer = call.writer.filter(|&writer| !world.nodes[writer].outside);
    let mut stops: Vec<Copy> = Vec::new();
    while !rest.is_empty() {
        let last = stops.last().map_or(writer.unwrap_or(all[0].0), |stop| stop.0);
        let nearest = rest.iter().position_min_by_key(|stop| tree.distance(last, stop.0));
        stops.push(rest.remove(nearest.unwrap()));
    }
    stops
}
