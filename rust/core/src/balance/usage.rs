//! Counts what each node has lately been given, and finds the nodes that are *overused*.
//!
//! The share limits foresee what a shape does on a tree. They cannot foresee upgrade domains that
//! cut across it, or where the blocks lie that need repair. Counting catches those cases.
//!
//! Safe may leave only nodes that are all over their share. Take racks of 40 and 4 equal nodes:
//! every block needs the small one, so its four get 3.7 times their share. So a node is overused
//! only if it is well over its share, and also well over what the other candidates get.
//!
//! All threads share the counts. They add to them without a lock, as a lost count does no harm.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;
use rand::Rng;

use crate::StorageType;
use crate::topology::{NodeId, NodeSet, Topology, WeightedSampler};

/// How far over its share a node may go. The share limits act first, so this is above theirs.
const OVER_SHARE: f32 = 1.2;
/// How far over the other candidates. The two can add up, and together stay below 1.5.
const OVER_OTHERS: f32 = 1.15;
/// Standard deviations taken off each count, so that chance alone makes no node overused.
const DEVIATIONS: f32 = 3.0;
/// A node's figures are halved at this many replicas, so that the past fades.
const MEMORY: f32 = 4096.0;
/// Multiples end here, so that nodes without weight are all alike.
const MOST: f32 = 10_000.0;
/// Draws that stand for a pick's candidates. Less used ones that they all miss weigh too little to
/// relieve the rest, and would be swamped.
const SAMPLE: usize = 8;
/// The nodes in one word of a [`NodeSet`].
const GROUP: usize = 64;

/// The counts for one storage type, of either new blocks or repairs.
#[derive(Debug)]
pub(crate) struct Usage {
    /// Each node's replicas since the last update, and their sum.
    recent: Vec<AtomicU32>,
    recent_sum: AtomicU32,
    totals: Mutex<Vec<Total>>,
    /// Each node's multiple of its share as of the last update, and the largest in each group.
    multiples: Vec<AtomicF32>,
    largest: Vec<AtomicF32>,
}

/// The replicas that a node has got, and those that its weight was due.
#[derive(Clone, Copy, Debug, Default)]
struct Total {
    got: f32,
    due: f32,
}

#[derive(Debug, Default)]
struct AtomicF32(AtomicU32);

impl AtomicF32 {
    #[inline]
    fn get(&self) -> f32 {
        f32::from_bits(self.0.load(Relaxed))
    }

    fn set(&self, value: f32) {
        self.0.store(value.to_bits(), Relaxed);
    }
}

impl Usage {
    pub fn new(nodes: usize) -> Self {
        fn zeros<T: Default>(len: usize) -> Vec<T> {
            std::iter::repeat_with(T::default).take(len).collect()
        }
        Self {
            recent: zeros(nodes),
            recent_sum: AtomicU32::new(0),
            totals: Mutex::new(zeros(nodes)),
            multiples: zeros(nodes),
            largest: zeros(nodes.div_ceil(GROUP)),
        }
    }

    /// The same counts for the next snapshot, which numbers the nodes anew.
    pub fn carried_over(&self, storage: StorageType, old: &Topology, new: &Topology) -> Self {
        let mut totals = self.totals.lock().unwrap_or_else(PoisonError::into_inner);
        self.update(old.sampler(storage), &mut totals);
        let by_label: HashMap<_, _> = old.nodes().map(|n| old.label(n)).zip(&*totals).collect();
        let total = |node| by_label.get(new.label(node)).map_or(Total::default(), |&&total| total);
        let (next, mut totals) = (Self::new(new.len()), new.nodes().map(total).collect::<Vec<_>>());
        next.update(new.sampler(storage), &mut totals);
        Self { totals: Mutex::new(totals), ..next }
    }

    /// Counts one replica. The figures are updated once for as many replicas as there are nodes.
    #[inline]
    pub fn count(&self, node: NodeId, sampler: &WeightedSampler) {
        let add_one = |count: &AtomicU32| {
            let sum = count.load(Relaxed).saturating_add(1);
            count.store(sum, Relaxed);
            sum as usize
        };
        add_one(&self.recent[node.index()]);
        if add_one(&self.recent_sum) >= self.recent.len()
            && let Ok(mut totals) = self.totals.try_lock()
        {
            self.update(sampler, &mut totals);
        }
    }

    #[cold]
    fn update(&self, sampler: &WeightedSampler, totals: &mut [Total]) {
        self.recent_sum.store(0, Relaxed);
        let mut sum = 0.0;
        for (total, recent) in totals.iter_mut().zip(&self.recent) {
            let count = recent.load(Relaxed) as f32;
            recent.store(0, Relaxed);
            (total.got, sum) = (total.got + count, sum + count);
        }
        sampler.shares().for_each(|(node, share)| totals[node.index()].due += share * sum);

        for (group, totals) in totals.chunks_mut(GROUP).enumerate() {
            let mut largest = 0.0f32;
            for (node, total) in (group * GROUP..).zip(totals) {
                if total.got.max(total.due) > MEMORY {
                    *total = Total { got: total.got / 2.0, due: total.due / 2.0 };
                }
                let beyond_chance = total.got - DEVIATIONS * total.got.sqrt();
                let multiple = (beyond_chance / total.due.max(f32::EPSILON)).min(MOST);
                self.multiples[node].set(multiple);
                largest = largest.max(multiple);
            }
            self.largest[group].set(largest);
        }
    }

    /// Whether the node is overused unless the other candidates are about as far over their share.
    #[inline]
    pub fn is_over_share(&self, node: NodeId) -> bool {
        self.largest[node.index() / GROUP].get() > OVER_SHARE
            && self.multiples[node.index()].get() > OVER_SHARE
    }

    /// Finds the overused nodes among a pick's candidates.
    pub fn find_overused(
        &self,
        candidates: &NodeSet,
        sampler: &WeightedSampler,
        rng: &mut impl Rng,
        overused: &mut NodeSet,
    ) {
        let groups_over = |limit: f32| {
            (0..self.largest.len()).filter(move |&group| self.largest[group].get() > limit)
        };
        overused.clear(self.recent.len());
        if !groups_over(OVER_SHARE).any(|group| candidates.in_word(group).next().is_some()) {
            return;
        }
        let mut limit = f32::MAX;
        for node in (0..SAMPLE).filter_map(|_| sampler.draw_from(candidates, rng)) {
            limit = limit.min(OVER_OTHERS * self.multiples[node.index()].get()).max(OVER_SHARE);
            if limit == OVER_SHARE {
                break;
            }
        }
        let suspects = groups_over(limit).flat_map(|group| candidates.in_word(group));
        let over = suspects.filter(|node| self.multiples[node.index()].get() > limit);
        over.for_each(|node| overused.insert(node));
    }
}
