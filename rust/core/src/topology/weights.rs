//! Each node's share of the writes.

use super::node::Space;
use crate::Balance;

/// Under `space`, the most that a node gets, as a multiple of its share by capacity. Without a
/// limit, one new node in a nearly full cluster would be in every pipeline.
const MAX_BOOST: f64 = 4.0;
/// Each round of capping moves the limit closer to where it settles; this many leave no error
/// that a draw could show.
const ROUNDS: usize = 40;

/// The weights of the nodes that offer one storage type, before the host map's.
pub(super) fn weigh(balance: Balance, spaces: &[Option<Space>]) -> Vec<f64> {
    let each = |weight: fn(Space) -> u64| -> Vec<f64> {
        spaces.iter().map(|space| space.map_or(0, weight) as f64).collect()
    };
    match balance {
        Balance::Uniform => each(|_| 1),
        Balance::Capacity => each(|space| space.capacity),
        Balance::Space => capped(each(|space| space.free), &each(|space| space.capacity)),
    }
}

fn capped(mut weights: Vec<f64>, capacities: &[f64]) -> Vec<f64> {
    let capacity: f64 = capacities.iter().sum();
    for _ in 0..ROUNDS {
        let limit = MAX_BOOST * weights.iter().sum::<f64>() / capacity;
        let mut settled = true;
        for (weight, capacity) in weights.iter_mut().zip(capacities) {
            if *weight > limit * capacity {
                (*weight, settled) = (limit * capacity, false);
            }
        }
        if settled {
            break;
        }
    }
    weights
}
