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

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed};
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

/// New blocks and repairs are counted apart, so that a node gets its share of each.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Traffic {
    Writes,
    Repairs,
}

impl Traffic {
    /// That of a block with this many replicas so far.
    #[inline]
    pub fn of(chosen: u32) -> Self {
        if chosen == 0 { Self::Writes } else { Self::Repairs }
    }
}

/// The counts for one storage type and one kind of traffic.
#[derive(Debug)]
pub(crate) struct Usage {
    /// Each node's replicas since the last update, and their sum.
    recent: Vec<AtomicU32>,
    recent_sum: AtomicU32,
    totals: Mutex<Vec<Total>>,
    /// Each node's multiple of its share, as of the last update.
    multiples: Vec<AtomicF32>,
    groups: Vec<Group>,
}

/// The replicas that a node has got, and those that its weight was due.
#[derive(Clone, Copy, Debug, Default)]
struct Total {
    got: f32,
    due: f32,
}

impl Total {
    /// How many times its due it has got beyond what chance explains; zero if not even once.
    #[inline]
    fn multiple(self) -> f32 {
        let Self { got, due } = self;
        // Most nodes are within their due, and this finds that without a square root.
        if (got - due) * (got - due).abs() <= DEVIATIONS * DEVIATIONS * got {
            return 0.0;
        }
        ((got - DEVIATIONS * got.sqrt()) / due).min(MOST)
    }
}

/// What is known of 64 nodes, most of it with a bit for each.
#[derive(Debug, Default)]
struct Group {
    /// Those that were found full, stale or busy, and have got nothing since. They are due nothing.
    /// If they were, they would look underused, and every call would try them first.
    unfit: AtomicU64,
    /// Those whose multiple is above [`OVER_SHARE`], and the largest multiple.
    over_share: AtomicU64,
    largest: AtomicF32,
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
            groups: zeros(nodes.div_ceil(GROUP)),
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

    /// Counts some replicas. The figures are updated once for as many replicas as there are nodes.
    #[inline]
    pub fn count(&self, nodes: impl Iterator<Item = NodeId>, sampler: &WeightedSampler) {
        let add = |count: &AtomicU32, more: usize| {
            let sum = count.load(Relaxed).saturating_add(more as u32);
            count.store(sum, Relaxed);
            sum as usize
        };
        let mut counted = 0;
        for node in nodes {
            add(&self.recent[node.index()], 1);
            counted += 1;
        }
        if add(&self.recent_sum, counted) >= self.recent.len()
            && let Ok(mut totals) = self.totals.try_lock()
        {
            self.update(sampler, &mut totals);
        }
    }

    #[inline(never)]
    pub fn mark_unfit(&self, nodes: &NodeSet) {
        for (Group { unfit, .. }, &bits) in self.groups.iter().zip(nodes.words()) {
            if bits & !unfit.load(Relaxed) != 0 {
                unfit.fetch_or(bits, Relaxed);
            }
        }
    }

    #[inline]
    fn is_fit(&self, node: NodeId) -> bool {
        !has_bit(&self.groups[node.index() / GROUP].unfit, node)
    }

    #[cold]
    fn update(&self, sampler: &WeightedSampler, totals: &mut [Total]) {
        self.recent_sum.store(0, Relaxed);
        let mut sum = 0;
        let groups = totals.chunks_mut(GROUP).zip(self.recent.chunks(GROUP));
        for ((totals, recent), group) in groups.zip(&self.groups) {
            let mut used = 0;
            for (bit, (total, recent)) in totals.iter_mut().zip(recent).enumerate() {
                let count = recent.load(Relaxed);
                recent.store(0, Relaxed);
                (total.got, sum) = (total.got + count as f32, sum + u64::from(count));
                used |= u64::from(count > 0) << bit;
            }
            group.unfit.fetch_and(!used, Relaxed);
        }
        let fit = || sampler.weights().filter(|&(node, _)| self.is_fit(node));
        let unit = sum as f32 / fit().map(|(_, weight)| weight).sum::<u64>().max(1) as f32;
        fit().for_each(|(node, weight)| totals[node.index()].due += weight as f32 * unit);

        let groups = totals.chunks_mut(GROUP).zip(self.multiples.chunks(GROUP));
        for ((totals, multiples), group) in groups.zip(&self.groups) {
            let (mut over_share, mut largest) = (0, 0.0f32);
            for (bit, (total, slot)) in totals.iter_mut().zip(multiples).enumerate() {
                if total.got.max(total.due) > MEMORY {
                    *total = Total { got: total.got / 2.0, due: total.due / 2.0 };
                }
                let multiple = total.multiple();
                slot.set(multiple);
                over_share |= u64::from(multiple > OVER_SHARE) << bit;
                largest = largest.max(multiple);
            }
            group.over_share.store(over_share, Relaxed);
            group.largest.set(largest);
        }
    }

    /// Whether the node is overused unless the other candidates are about as far over their share.
    #[inline]
    pub fn is_over_share(&self, node: NodeId) -> bool {
        has_bit(&self.groups[node.index() / GROUP].over_share, node)
    }

    /// Finds the overused nodes among a pick's candidates.
    pub fn find_overused(
        &self,
        candidates: &NodeSet,
        sampler: &WeightedSampler,
        rng: &mut impl Rng,
        overused: &mut NodeSet,
    ) {
        let groups = self.groups.iter().zip(candidates.words());
        // Only fit candidates can relieve others, and a busy domain has none.
        if groups.clone().all(|(group, nodes)| nodes & !group.unfit.load(Relaxed) == 0) {
            overused.clear(self.recent.len());
            return;
        }
        overused.set_words(groups.map(|(group, nodes)| group.over_share.load(Relaxed) & nodes));
        if overused.next(0).is_none() {
            return;
        }
        let mut limit = f32::MAX;
        let draws = sampler.draws_from(candidates, rng).take(SAMPLE);
        for node in draws.filter(|&node| self.is_fit(node)) {
            limit = limit.min(OVER_OTHERS * self.multiples[node.index()].get());
            if limit <= OVER_SHARE {
                return;
            }
        }
        for (index, group) in self.groups.iter().enumerate() {
            let mut within = u64::MAX;
            if overused.words()[index] != 0 && group.largest.get() > limit {
                let multiples = self.multiples[index * GROUP..].iter().take(GROUP).rev();
                within = multiples.fold(0, |bits, each| bits << 1 | u64::from(each.get() <= limit));
            }
            overused.set_word(index, within, false);
        }
    }
}

#[inline]
fn has_bit(word: &AtomicU64, node: NodeId) -> bool {
    word.load(Relaxed) >> (node.index() % GROUP) & 1 != 0
}
