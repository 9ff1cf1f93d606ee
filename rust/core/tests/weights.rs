//! The host map's weights steer new blocks and both kinds of repair, so data follows computing power.

use std::sync::Arc;

use strew_core::{
    Checks, Cluster, Given, NodeId, NodeSpec, NodeStatus, Placer, Plan, Planner, Redundancy,
    Replica, Request, Room, Settings, Shape, StorageType, StoredBlock, Target,
};
use strew_host_map::HostMap;

const WEIGHTS: [u32; 3] = [1, 2, 4];
const BLOCKS: usize = 10_000;

/// Six racks of 30 hosts with two nodes each, all of one size. The hosts take the weights in turn.
fn cluster() -> Cluster {
    let names =
        Vec::from_iter((0..360).map(|node| (format!("dn{node}"), format!("/rack{}", node / 60))));
    let line = |node: usize| format!("dn{node} host{} {}\n", node / 2, WEIGHTS[node / 2 % 3]);
    let map = HostMap::parse(String::from_iter((0..360).map(line)).as_bytes()).unwrap();
    let nodes = names.iter().map(|(name, location)| {
        NodeSpec { name, address: name, location, ..NodeSpec::default() }.with(
            StorageType::Disk,
            1 << 40,
            1 << 40,
        )
    });
    Cluster::new(&Settings::default(), &Arc::new(map), &Vec::from_iter(nodes))
}

fn place(placer: &mut Placer, cluster: &Cluster, request: Request, given: Given) -> Vec<NodeId> {
    let outcome = placer.place(cluster, &request, given, |_| NodeStatus::HEALTHY);
    let new = |target: &Target| if let Target::New(node, _) = *target { Some(node) } else { None };
    outcome.pipeline.iter().filter_map(new).collect()
}

/// A host holds one replica at most, which costs the heavy ones under 0.01. Chance adds 0.02 at
/// four standard deviations.
#[track_caller]
fn assert_shared_by_weight(cluster: &Cluster, targets: &[NodeId]) {
    assert!(targets.len() >= BLOCKS);
    for (class, weight) in WEIGHTS.into_iter().enumerate() {
        let count = targets.iter().filter(|&&node| cluster.source(node) / 2 % 3 == class).count();
        let share = count as f64 / targets.len() as f64;
        assert!((share - f64::from(weight) / 7.0).abs() < 0.03, "weight {weight} got {share}");
    }
}

#[test]
fn new_blocks_and_groups_go_to_nodes_in_proportion_to_their_weights() {
    let (cluster, mut placer) = (cluster(), Placer::new(1));
    for (shape, count) in [(Shape::RackAware, 3), (Shape::HostAware, 3), (Shape::ErasureCoded, 9)] {
        let write = |_| place(&mut placer, &cluster, Request::new(shape, count), Given::default());
        assert_shared_by_weight(&cluster, &Vec::from_iter((0..BLOCKS).flat_map(write)));
    }
}

#[test]
fn so_do_the_copies_that_replace_lost_replicas() {
    let (cluster, mut placer) = (cluster(), Placer::new(2));
    for shape in [Shape::RackAware, Shape::HostAware] {
        let replace = |block: usize| {
            let mut holders =
                place(&mut placer, &cluster, Request::new(shape, 3), Given::default());
            holders.remove(block % 3);
            let chosen = Vec::from_iter(holders.iter().map(|&node| *cluster.record(node)));
            place(
                &mut placer,
                &cluster,
                Request::new(shape, 1),
                Given { chosen: &chosen, ..Given::default() },
            )
        };
        assert_shared_by_weight(&cluster, &Vec::from_iter((0..BLOCKS).flat_map(replace)));
    }
}

#[test]
fn so_do_the_replicas_that_the_repairer_moves_off_a_shared_host() {
    let (cluster, mut planner) = (cluster(), Planner::new(3));
    let checks = Checks::default();
    let room = Room::new(
        &cluster,
        &checks,
        Room::probes(&cluster).map(|probe| (probe, NodeStatus::HEALTHY)),
    );
    let repair = |block: usize| {
        // Nodes are numbered host by host, so the first two share one.
        let first = block as u32 % 180 * 2;
        let replicas = [first, first + 1, (first + 60) % 360].map(|node| Replica {
            record: *cluster.record(NodeId(node)),
            storage: StorageType::Disk,
            candidate: true,
            silent_ms: 0,
            free: 1 << 40,
        });
        let (shape, redundancy) = (Shape::RackAware, Redundancy::Replicas(3));
        let block = StoredBlock {
            shape,
            redundancy,
            expected: 3,
            replicas: &replicas,
            wanted: [StorageType::Disk; 3].into_iter().collect(),
            excluded: &[],
            checks,
        };
        match planner.plan(&cluster, &room, &block) {
            Plan::Copy(step) => step.target,
            other => panic!("{other:?}"),
        }
    };
    assert_shared_by_weight(&cluster, &Vec::from_iter((0..BLOCKS).map(repair)));
}
