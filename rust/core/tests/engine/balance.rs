//! How writes are shared among nodes, and how full a cluster gets before its first node does.

use itertools::Itertools;
use strew_core::StorageType::{Disk, Ssd};
use strew_core::{Balance, Given, Placer, Request, Shape, Space, Target, TypeSet};

use crate::call::{Call, Policy, nodes_of};
use crate::oracle::Pool;
use crate::random::{Dice, cases};
use crate::world::{Node, World, racks, settings};

const DRAWS: usize = 20_000;

/// Each node's count must lie within 4.5 standard deviations of its share of the weights.
#[track_caller]
fn assert_draws(world: &World, call: &Call, weights: &[f64]) {
    let (mut placer, mut counts) = (Placer::new(7), vec![0.0; world.nodes.len()]);
    for _ in 0..DRAWS {
        counts[call.place(world, &mut placer).picks[0].0] += 1.0;
    }
    for (node, (count, weight)) in counts.iter().zip_eq(weights).enumerate() {
        let share = weight / weights.iter().sum::<f64>();
        let expected = share * DRAWS as f64;
        let tolerance = 4.5 * (expected * (1.0 - share)).sqrt();
        assert!((count - expected).abs() <= tolerance, "node {node}: {count}, not {expected:.0}");
    }
}

fn one_replica() -> Call {
    Call::new(Shape::RackAware, 1)
}

/// Nodes of this capacity and free space, on three racks in turn.
fn sized(spaces: &[(u64, u64)]) -> Vec<Node> {
    let node = |(index, &(capacity, free)): (usize, &(u64, u64))| {
        let mut node = Node::at(format!("/r{}", index % 3));
        node.space[Disk as usize] = Some(Space { capacity, free });
        node
    };
    spaces.iter().enumerate().map(node).collect()
}

#[test]
fn each_balance_draws_by_its_own_weight() {
    let nodes = sized(&[(100, 90), (400, 100), (200, 200), (800, 10), (100, 50)]);
    for (balance, weights) in [
        (Balance::Capacity, [100.0, 400.0, 200.0, 800.0, 100.0]),
        (Balance::Space, [90.0, 100.0, 200.0, 10.0, 50.0]),
        (Balance::Uniform, [1.0; 5]),
    ] {
        let world = World::new(settings("rack", balance), nodes.clone());
        assert_draws(&world, &one_replica(), &weights);
    }
}

#[test]
fn the_weight_is_that_of_the_wanted_type() {
    let mut nodes = sized(&[(900, 900), (100, 100), (500, 500)]);
    for (node, capacity) in nodes.iter_mut().zip([10, 30]) {
        node.space[Ssd as usize] = Some(Space { capacity, free: capacity });
    }
    let world = World::new(settings("rack", Balance::Capacity), nodes);
    assert_draws(&world, &one_replica(), &[9.0, 1.0, 5.0]);
    assert_draws(&world, &Call { policy: Policy::ALL_SSD, ..one_replica() }, &[1.0, 3.0, 0.0]);
}

#[test]
fn the_maps_weight_multiplies_the_balance() {
    let mut nodes = sized(&[(100, 50), (100, 100), (200, 100), (200, 200)]);
    for (node, weight) in nodes.iter_mut().zip([3.0, 0.0, 0.5]) {
        node.weight = Some(weight);
    }
    for (balance, weights) in
        [(Balance::Capacity, [3.0, 0.0, 1.0, 2.0]), (Balance::Space, [3.0, 0.0, 1.0, 4.0])]
    {
        let world = World::new(settings("rack", balance), nodes.clone());
        assert_draws(&world, &one_replica(), &weights);
    }
}

#[test]
fn nodes_without_weight_share_equally_what_no_other_can_take() {
    let mut nodes = sized(&[(100, 100), (400, 400), (900, 900), (100, 100)]);
    nodes[..3].iter_mut().for_each(|node| node.weight = Some(0.0));
    let world = World::new(settings("rack", Balance::Capacity), nodes);
    assert_draws(&world, &Call { excluded: vec![3], ..one_replica() }, &[1.0, 1.0, 1.0, 0.0]);
}

#[test]
fn draws_keep_their_proportions_when_many_nodes_are_full_or_busy() {
    let spaces = (0..60).map(|node| (100 + 50 * (node % 7), 100)).collect_vec();
    for (usable_every, busy) in [(2, false), (5, false), (20, false), (20, true)] {
        let mut world = World::new(settings("rack", Balance::Capacity), sized(&spaces));
        let mut weights = spaces.iter().map(|space| space.0 as f64).collect_vec();
        for node in world.members().filter(|node| node % usable_every != 0) {
            let health = &mut world.nodes[node].health;
            (health.full, health.busy) = (if busy { TypeSet::NONE } else { TypeSet::ALL }, busy);
            weights[node] = 0.0;
        }
        assert_draws(&world, &one_replica(), &weights);
    }
}

#[test]
fn a_later_replica_is_drawn_by_weight_among_the_nodes_that_suit_it() {
    let spaces = (1..=9).map(|size| (100 * size, 100)).collect_vec();
    let mut nodes = sized(&spaces);
    // The racks then weigh the same, so that none has a share limit.
    (nodes[0].weight, nodes[1].weight) = (Some(7.0), Some(2.5));
    let world = World::new(settings("rack", Balance::Capacity), nodes);
    let call = |shape| Call { chosen: vec![(0, Disk)], ..Call::new(shape, 1) };
    for shape in Shape::ALL {
        assert_draws(&world, &call(shape), &[0.0, 5.0, 3.0, 0.0, 5.0, 6.0, 0.0, 8.0, 9.0]);
    }
}

#[test]
fn under_space_an_empty_node_gets_four_times_its_share_and_no_more() {
    let spaces = [vec![(1000, 10); 18], vec![(1000, 1000); 2]].concat();
    let world = World::new(settings("rack", Balance::Space), sized(&spaces));
    let weights = [vec![0.6 / 18.0; 18], vec![0.2; 2]].concat();
    assert_draws(&world, &one_replica(), &weights);
}

/// Writes blocks of three from outside until a node is 95% full. Returns how full the cluster
/// then is, in percent. Capacities are in blocks.
fn fill(nodes: &[Node], levels: &str, balance: Balance, shape: Shape) -> f64 {
    /// How often the mirror sees the free space while the cluster fills.
    const REFRESHES: u64 = 25;
    let mut world = World::new(settings(levels, balance), nodes.to_vec());
    let capacity: u64 =
        nodes.iter().flat_map(|node| node.space).flatten().map(|s| s.capacity).sum();
    let (mut placer, request) = (Placer::new(11), Request::new(shape, 3));
    for blocks in 1.. {
        let outcome = placer.place(&world.cluster, &request, Given::default(), |p| world.facts(p));
        for &target in outcome.pipeline {
            let Target::New(id, storage) = target else { unreachable!() };
            let space =
                world.nodes[world.cluster.source(id)].space[storage as usize].as_mut().unwrap();
            space.free -= 1;
            if space.free * 20 <= space.capacity {
                return 300.0 * blocks as f64 / capacity as f64;
            }
        }
        if balance == Balance::Space && blocks % (capacity / 3 / REFRESHES) == 0 {
            world.refresh();
        }
    }
    unreachable!()
}

/// `cargo test -- --nocapture fills` shows the figures.
fn assert_fills(name: &str, nodes: &[Node], least: [(Balance, f64); 3]) {
    for (shape, (balance, least)) in Shape::ALL[..2].iter().cartesian_product(least) {
        let full = fill(nodes, "rack", balance, *shape);
        println!("{name}, {shape:?}, {balance:?}: {full:.1}%");
        assert!(full >= least, "{shape:?} under {balance:?} reached {full:.1}%");
    }
}

#[test]
fn a_cluster_of_small_and_large_nodes_fills_evenly() {
    let nodes = racks(&[10; 6]).into_iter().zip([2000, 8000].into_iter().cycle());
    let nodes = nodes.map(|(node, capacity)| node.offering(&[Disk], capacity)).collect_vec();
    let least = [(Balance::Capacity, 80.0), (Balance::Space, 90.0), (Balance::Uniform, 30.0)];
    assert_fills("sizes 1 and 4", &nodes, least);
}

#[test]
fn a_cluster_with_one_small_rack_fills_evenly() {
    let nodes = racks(&[40, 40, 4]).into_iter().map(|node| node.offering(&[Disk], 4000));
    let least = [(Balance::Capacity, 80.0), (Balance::Space, 80.0), (Balance::Uniform, 10.0)];
    assert_fills("racks of 40, 40 and 4", &nodes.collect_vec(), least);
}

/// Racks of any size, in one zone or several, with nodes that are alike within a rack or not.
fn layout(dice: &mut Dice) -> Vec<Node> {
    let (zones, alike) = (dice.one_of(&[1, 1, 2, 3]), dice.chance(0.6));
    let sizes = dice.one_of(&[[1, 1, 1], [1, 1, 2], [1, 2, 4], [1, 4, 4]]);
    let mut nodes = Vec::new();
    for rack in 0..dice.between(2, 6) {
        let (location, usual) = (format!("/z{}/r{rack}", rack % zones), dice.one_of(&sizes));
        for _ in 0..dice.one_of(&[1, 2, 4, 4, 8]) {
            let size = if alike { usual } else { dice.one_of(&sizes) };
            nodes.push(Node::at(&location).offering(&[Disk], 4000 * size));
        }
    }
    nodes
}

/// A node's count of blocks varies by about 1.6%, so the fullest node's by less than the 4% allowed.
#[test]
fn no_layout_fills_less_evenly_than_under_uniform() {
    cases(8, |dice| {
        let nodes = layout(dice);
        for shape in [Shape::RackAware, Shape::HostAware] {
            let full = |balance| fill(&nodes, "zone,rack", balance, shape);
            let uniform = full(Balance::Uniform);
            for balance in [Balance::Capacity, Balance::Space] {
                let (full, layout) =
                    (full(balance), || World::new(settings("zone,rack", balance), nodes.clone()));
                assert!(
                    full >= 0.96 * uniform,
                    "{shape:?}: {full:.1}% < {uniform:.1}%\n{}",
                    layout()
                );
            }
        }
    });
}

/// How many replicas each node got, against its share of the free space.
struct Load {
    counts: Vec<f64>,
    shares: Vec<f64>,
}

impl Load {
    fn new(world: &World) -> Self {
        let free = world.nodes.iter().map(|node| node.space[Disk as usize].unwrap().free as f64);
        let total: f64 = free.clone().sum();
        Self { counts: vec![0.0; world.nodes.len()], shares: free.map(|f| f / total).collect() }
    }

    /// The hottest node's multiple of its share, after taking this many standard deviations off.
    fn hottest(&self, deviations: f64) -> f64 {
        let total: f64 = self.counts.iter().sum();
        let each = self.counts.iter().zip(&self.shares);
        each.map(|(n, share)| (n - deviations * n.sqrt()) / (share * total)).fold(0.0, f64::max)
    }

    /// Completes a block with the least loaded nodes that `fits` allows. Says whether it could.
    fn complete(&mut self, block: &[usize], size: usize, fits: &impl Fn(&[usize]) -> bool) -> bool {
        let load = |node: usize| (self.counts[node] + 1.0) / self.shares[node];
        let free = (0..self.counts.len()).filter(|node| !block.contains(node));
        let mut coolest = free.sorted_by(|&a, &b| load(a).total_cmp(&load(b)));
        block.len() == size
            || coolest.any(|node| {
                let block = [block, &[node]].concat();
                let done = fits(&block) && self.complete(&block, size, fits);
                self.counts[node] += f64::from(done);
                done
            })
    }
}

/// Writes blocks from outside, and repairs each after the loss of a random replica.
fn written_and_repaired(world: &World, shape: Shape, size: usize) -> ([Load; 2], Vec<Vec<usize>>) {
    let ([mut writes, mut repairs], mut damaged) = ([world; 2].map(Load::new), Vec::new());
    let mut placer = Placer::new(3);
    for block in 0..DRAWS {
        let mut copies = Call::new(shape, size).place(world, &mut placer).picks;
        copies.iter().for_each(|&(node, _)| writes.counts[node] += 1.0);
        copies.remove(block % size);
        let writer = Some(copies[block / size % (size - 1)].0);
        damaged.push(nodes_of(&copies));
        let repair = Call { chosen: copies, writer, ..Call::new(shape, 1) };
        repairs.counts[repair.place(world, &mut placer).picks[0].0] += 1.0;
    }
    ([writes, repairs], damaged)
}

#[track_caller]
fn assert_no_node_is_hot(levels: &str, nodes: Vec<Node>, shape: Shape, size: usize) {
    let world = World::new(settings(levels, Balance::Capacity), nodes);
    let hottest = written_and_repaired(&world, shape, size).0.map(|load| load.hottest(3.0));
    assert!(hottest.iter().all(|&times| times <= 1.25), "writes and repairs: {hottest:?}");
}

/// Racks that each have hosts with these numbers of nodes.
fn hosts(racks: usize, sizes: &[usize]) -> Vec<Node> {
    let host = |(rack, (host, &size))| {
        let host = Some(format!("h{rack}-{host}"));
        vec![Node { host, ..Node::at(format!("/r{rack}")) }; size]
    };
    (0..racks).cartesian_product(sizes.iter().enumerate()).flat_map(host).collect()
}

#[test]
fn a_small_host_beside_a_large_one_gets_its_share_and_fills_evenly() {
    assert_no_node_is_hot("rack", hosts(10, &[12, 2]), Shape::RackAware, 3);
    let nodes = hosts(10, &[12, 2]).into_iter().map(|node| node.offering(&[Disk], 2000));
    let least = [(Balance::Capacity, 80.0), (Balance::Space, 80.0), (Balance::Uniform, 30.0)];
    assert_fills("hosts of 12 and 2", &nodes.collect_vec(), least);
}

#[test]
fn an_unmapped_node_in_a_rack_of_one_host_gets_its_share() {
    let mut nodes = hosts(5, &[40]);
    nodes[0].host = None;
    assert_no_node_is_hot("rack", nodes, Shape::RackAware, 3);
}

#[test]
fn a_node_in_a_mistyped_zone_gets_its_share_of_pieces() {
    for (zones, size) in [(2, 9), (4, 5)] {
        let location = |node: usize| format!("/z{}/r{}", node / 10 % zones, node / 10);
        let mut nodes = (0..200).map(|node| Node::at(location(node))).collect_vec();
        nodes[0].location = "/zO/r0".into();
        assert_no_node_is_hot("zone,rack", nodes, Shape::ErasureCoded, size);
    }
}

/// Six racks in three upgrade domains. The first rack has only one node of the first domain.
fn one_rare_upgrade_domain() -> Vec<Node> {
    let mut nodes = racks(&[24; 6]);
    for (index, node) in nodes.iter_mut().enumerate() {
        let domain = if (1..24).contains(&index) { 1 + index % 2 } else { index % 3 };
        node.upgrade_domain = Some(format!("u{domain}"));
    }
    nodes
}

#[test]
fn the_only_node_of_an_upgrade_domain_in_its_rack_gets_its_share() {
    let world = World::new(settings("rack", Balance::Capacity), one_rare_upgrade_domain());
    let hottest = written_and_repaired(&world, Shape::RackAware, 3).0.map(|l| l.hottest(3.0));
    assert!(hottest.iter().all(|&times| times <= 1.5), "writes and repairs: {hottest:?}");
}

/// The share limits know nothing of this, so only the counts can hold the node to its share.
#[test]
fn a_node_is_held_to_its_share_however_often_the_mirror_is_rebuilt() {
    let mut world = World::new(settings("rack", Balance::Capacity), one_rare_upgrade_domain());
    let (mut load, mut placer) = (Load::new(&world), Placer::new(1));
    for block in 0..DRAWS {
        let picks = Call::new(Shape::RackAware, 3).place(&world, &mut placer).picks;
        picks.iter().for_each(|&(node, _)| load.counts[node] += 1.0);
        if block % 40 == 0 {
            world.refresh();
        }
    }
    assert!(load.hottest(3.0) <= 1.5, "{}", load.hottest(3.0));
}

/// Safe puts three pieces in each rack and two on a host at most.
#[test]
fn nodes_that_safe_overloads_alike_still_use_every_host() {
    let on = |rack, hosts: &'static [usize]| {
        self::hosts(3, hosts).into_iter().filter(move |node| node.location == format!("/r{rack}"))
    };
    let nodes = on(0, &[12, 12]).chain(on(1, &[8, 8, 8])).chain(on(2, &[2, 2, 2])).collect();
    let (world, mut placer) =
        (World::new(settings("rack", Balance::Capacity), nodes), Placer::new(1));
    for _ in 0..5000 {
        let group = nodes_of(&Call::new(Shape::ErasureCoded, 9).place(&world, &mut placer).picks);
        assert_eq!(world.tree.host.distinct(&group), 8, "{group:?}");
    }
}

/// Zones, racks, hosts, nodes and upgrade domains, each of which may differ widely in size.
fn uneven(dice: &mut Dice) -> World {
    let (zones, domains) = (dice.one_of(&[1, 1, 2, 3]), dice.one_of(&[0, 0, 0, 2, 3, 4, 6]));
    let (mapped, mut nodes) = (dice.chance(0.7), Vec::new());
    let capacities = dice.one_of(&[[1, 1, 1], [1, 1, 2], [1, 4, 4]]);
    let balance = dice.one_of(&[Balance::Capacity, Balance::Space]);
    for rack in 0..dice.between(1, 10) {
        let location = format!("/z{}/r{rack}", dice.between(1, zones));
        for host in 0..dice.one_of(&[1, 2, 2, 3, 5]) {
            let domain = (domains > 0).then(|| dice.name("u", domains));
            for _ in 0..dice.one_of(&[1, 1, 2, 6]) {
                let capacity = 1000 * dice.one_of(&capacities);
                let used = if balance == Balance::Space { dice.one_of(&[0, 0, 500]) } else { 0 };
                let mut node = Node::at(&location);
                node.space[Disk as usize] = Some(Space { capacity, free: capacity - used });
                let host = mapped.then(|| format!("h{rack}-{host}"));
                nodes.push(Node { host, upgrade_domain: domain.clone(), ..node });
            }
        }
    }
    World::new(settings("zone,rack", balance), nodes)
}

/// What Safe forces is found by placing the same blocks on the least loaded nodes that it allows.
#[test]
fn no_node_gets_over_one_and_a_half_times_its_share_or_what_safe_forces() {
    cases(40, |dice| {
        let (world, shape) = (uneven(dice), dice.one_of(&Shape::ALL));
        let sizes: &[_] = if shape == Shape::ErasureCoded { &[5, 9, 14] } else { &[2, 3, 3, 3, 5] };
        let size = dice.one_of(sizes);
        if world.nodes.len() < size {
            return;
        }
        let pool = Pool::new(&world, &[Disk]);
        // Five replicas need no more domains than three, and are far slower to search.
        let goal = (shape != Shape::ErasureCoded).then(|| pool.goal(size.min(3)));
        let fits = |block: &[usize]| match goal {
            None => world.is_safe(shape, block, size),
            Some(goal) => {
                let has = pool.spread(block, goal);
                goal.into_iter().zip(has).all(|(goal, has)| goal - has <= size - block.len())
            }
        };
        let ([writes, repairs], mut damaged) = written_and_repaired(&world, shape, size);
        damaged.truncate(4000);
        let new = vec![Vec::new(); 4000 / size];
        for (what, load, blocks) in [("writes", writes, new), ("repairs", repairs, damaged)] {
            let hottest = load.hottest(3.0);
            if hottest > 1.5 {
                let mut best = Load::new(&world);
                assert!(blocks.iter().all(|block| best.complete(block, size, &fits)));
                let forced = best.hottest(0.0);
                assert!(
                    hottest <= 1.5 * forced,
                    "{what} of {shape:?} {size}: {hottest:.2}; forced: {forced:.2}\n{world}"
                );
            }
        }
    });
}
