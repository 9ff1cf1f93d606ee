//! Finds the nodes of the lowest rank and draws one by weight, without looking at them all.
//!
//! No node ranks below the aim's floor, so a random node that reaches the floor is a fair draw
//! among the best. That settles nearly every pick. Failing that, the tree is cut into stretches
//! that each have a floor of their own, which are tried best first: by draws, then node by node.

use std::ops::Range;

use rand::rngs::SmallRng;

use super::probes::ProbeCache;
use super::rank::{PickCriteria, Rank, bit};
use crate::cluster::below;
use crate::{NodeId, StorageType, TypeSet};

/// Draws before a closer look. One node in three at the floor is then found 96 times in 100.
const DRAWS: usize = 8;

/// A node that a pick could take.
#[derive(Clone, Copy, Debug)]
pub(super) struct Candidate {
    pub rank: Rank,
    pub node: NodeId,
    pub storage: StorageType,
}

/// The nodes of one stretch that offer one type.
#[derive(Clone, Debug)]
struct Cell {
    floor: Rank,
    span: Range<u32>,
    storage: StorageType,
}

/// Room for a search. Reused from pick to pick.
#[derive(Debug, Default)]
pub(super) struct Picker {
    edges: Vec<u32>,
    cells: Vec<Cell>,
    /// All the best nodes, if the last search had to go node by node.
    ties: Vec<Candidate>,
}

impl Picker {
    /// One of the best nodes that rank below `ceiling`.
    #[inline(always)]
    pub fn pick(
        &mut self,
        criteria: &PickCriteria<'_>,
        ceiling: Rank,
        cache: &ProbeCache,
        rng: &mut SmallRng,
    ) -> Option<Candidate> {
        self.ties.clear();
        self.cells.clear();
        let cluster = criteria.scope.cluster;
        let (best_type, _) = criteria.by_type(cluster.types)?;
        if criteria.floor + best_type >= ceiling {
            return None;
        }
        let mut offered = cluster.types;
        while let Some((by_type, storage)) = criteria.by_type(offered) {
            let (sampler, floor) = (cluster.sampler(storage), criteria.floor + by_type);
            if by_type >> bit::FALLBACK > best_type >> bit::FALLBACK {
                break;
            }
            let tickets = sampler.tickets(&criteria.span);
            if !tickets.is_empty() {
                for _ in 0..DRAWS {
                    let ticket = tickets.start + below(rng, tickets.end - tickets.start);
                    let node = sampler.holder(ticket);
                    if criteria.rank(node, cache).is_some_and(|(rank, _)| rank == floor) {
                        return Some(Candidate { rank: floor, node, storage });
                    }
                }
            }
            if !sampler.members(&criteria.span).is_empty() {
                break;
            }
            offered = offered.without(storage.into());
        }
        self.cut(criteria);
        self.search(criteria, 0..ceiling, cache, rng)
    }

    /// Draws again among the nodes of the rank that the last pick found, and asks about each node drawn.
    #[inline(never)]
    pub fn spares(
        &mut self,
        criteria: &PickCriteria<'_>,
        rank: Rank,
        count: u32,
        cache: &mut ProbeCache,
        rng: &mut SmallRng,
        mut keep: impl FnMut(Candidate, &ProbeCache),
    ) {
        for _ in 0..count {
            if !self.ties.is_empty() {
                break;
            }
            let spare = if self.cells.is_empty() {
                self.pick(criteria, rank + 1, cache, rng)
            } else {
                self.search(criteria, rank..rank + 1, cache, rng)
            };
            if let Some(spare) = spare {
                keep(spare, cache);
                cache.ask(spare.node, spare.storage);
            }
        }
        // Good nodes are so scarce that they had to be sought one by one: settle them all.
        for tie in &self.ties {
            cache.ask(tie.node, tie.storage);
        }
    }

    /// Tries the cells whose floors are within these ranks.
    #[inline(never)]
    fn search(
        &mut self,
        criteria: &PickCriteria<'_>,
        ranks: Range<Rank>,
        cache: &ProbeCache,
        rng: &mut SmallRng,
    ) -> Option<Candidate> {
        let (mut best, first) =
            (ranks.end, self.cells.partition_point(|cell| cell.floor < ranks.start));
        for group in self.cells[first..].chunk_by(|a, b| a.floor == b.floor) {
            let (floor, storage) = (group[0].floor, group[0].storage);
            if floor > best || floor >= ranks.end {
                break;
            }
            let sampler = criteria.scope.cluster.sampler(storage);
            let runs = group.iter().map(|cell| sampler.tickets(&cell.span));
            let total: u64 = runs.clone().map(|run| run.end - run.start).sum();
            // Nodes already found at this rank must get their chance too, so no draws then.
            for _ in 0..if floor < best && total > 0 { DRAWS } else { 0 } {
                let (_, ticket) = nth_ticket(runs.clone(), below(rng, total))?;
                let node = sampler.holder(ticket);
                if criteria.rank(node, cache).is_some_and(|(rank, _)| rank == floor) {
                    self.ties.clear();
                    return Some(Candidate { rank: floor, node, storage });
                }
            }
            for &node in group.iter().flat_map(|cell| sampler.members(&cell.span)) {
                let Some((rank, given)) = criteria.rank(node, cache) else { continue };
                if given == storage && rank <= best && rank < ranks.end {
                    if rank < best {
                        self.ties.clear();
                    }
                    best = rank;
                    self.ties.push(Candidate { rank, node, storage });
                }
            }
        }
        self.draw_tie(criteria, rng)
    }

    #[inline(never)]
    fn cut(&mut self, criteria: &PickCriteria<'_>) {
        let cluster = criteria.scope.cluster;
        self.edges.clear();
        self.edges.extend([0, cluster.len() as u32]);
        criteria.edges(|edge| {
            if let Err(at) = self.edges.binary_search(&edge) {
                self.edges.insert(at, edge)
            }
        });
        let types = criteria.wanted.permitted() & cluster.types;
        for ends in self.edges.windows(2) {
            let (span, bound) = (ends[0]..ends[1], criteria.bound(cluster.record(NodeId(ends[0]))));
            let each = types.iter().filter_map(|storage| criteria.by_type(TypeSet::from(storage)));
            self.cells.extend(each.map(|(by_type, storage)| Cell {
                floor: bound + by_type,
                span: span.clone(),
                storage,
            }));
        }
        self.cells.sort_unstable_by_key(|cell| cell.floor);
    }

    fn draw_tie(&self, criteria: &PickCriteria<'_>, rng: &mut SmallRng) -> Option<Candidate> {
        let sampler = criteria.scope.cluster.sampler(self.ties.first()?.storage);
        let runs = self.ties.iter().map(|tie| sampler.tickets(&(tie.node.0..tie.node.0 + 1)));
        let index = match runs.clone().map(|run| run.end - run.start).sum() {
            0 => below(rng, self.ties.len() as u64) as usize,
            total => nth_ticket(runs, below(rng, total))?.0,
        };
        Some(self.ties[index])
    }
}

/// Counts `n` tickets through the runs. Returns which run it ended in, and on which ticket.
fn nth_ticket(runs: impl Iterator<Item = Range<u64>>, mut n: u64) -> Option<(usize, u64)> {
    runs.enumerate().find_map(|(index, run)| match n.checked_sub(run.end - run.start) {
        Some(rest) => {
            n = rest;
            None
        }
        None => Some((index, run.start + n)),
    })
}
