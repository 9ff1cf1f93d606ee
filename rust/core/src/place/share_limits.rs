//! Keeps a shape from filling a small rack or zone early.
//!
//! A shape that wants "another rack" sends a small rack far more than its share. So each block
//! draws a lot, and such a rack is closed to the lots above some point: its nodes then rank below
//! all others that are as safe. The point is found by trial, with the placer itself. Blocks are
//! placed in the order of their lots, and a rack closes when it has had its share and a tenth.

use once_cell::race::OnceBox;

use super::rank::CallScope;
use super::{Given, Placer, Request, Shape};
use crate::cluster::Column;
use crate::{Balance, Cluster, DomainId, Level, NodeId, StorageType, Wanted};

/// How far over its share a domain may go.
const ALLOWANCE: f64 = 1.1;
/// Replicas placed in one trial. A rack with a twentieth of the weight is then measured to 2%.
const TRIAL: u32 = 49_152;
/// Larger blocks are rare, and have few racks to choose from.
const MAX_REPLICAS: usize = 16;

/// The rations on one storage type, by shape and replica count, worked out when first needed.
#[derive(Debug, Default)]
pub(crate) struct ShareLimits([[OnceBox<ShareLimit>; MAX_REPLICAS + 1]; Shape::ALL.len()]);

#[derive(Debug, Default)]
pub(super) struct ShareLimit {
    /// For each node, the first lot to which it is closed. Empty if none ever is.
    closed_from: Vec<u16>,
    edges: Vec<u32>,
}

static NO_LIMIT: ShareLimit = ShareLimit { closed_from: Vec::new(), edges: Vec::new() };

impl ShareLimit {
    #[inline]
    pub fn applies(&self) -> bool {
        !self.edges.is_empty()
    }

    #[inline]
    pub fn closes(&self, node: NodeId, block_draw: u16) -> bool {
        block_draw >= self.closed_from[node.index()]
    }

    /// Both ends of every domain that closes.
    pub fn edges(&self) -> &[u32] {
        &self.edges
    }
}

#[inline]
pub(super) fn find<'c>(
    cluster: &'c Cluster,
    shape: Shape,
    wanted: &Wanted,
    total: u32,
) -> &'c ShareLimit {
    let storage = wanted.commonest(cluster.types);
    let Some(storage) = storage.filter(|_| cluster.settings.balance != Balance::Uniform) else {
        return &NO_LIMIT;
    };
    match cluster.eligible(storage.into()).share_limits.0[shape as usize].get(total as usize) {
        Some(slot) => slot.get_or_init(|| Box::new(by_trial(cluster, shape, storage, total))),
        None => &NO_LIMIT,
    }
}

#[cold]
fn by_trial(cluster: &Cluster, shape: Shape, storage: StorageType, replicas: u32) -> ShareLimit {
    let (sampler, eligible) = (cluster.sampler(storage), cluster.eligible(storage.into()));
    let all = sampler.weight(&cluster.everywhere()) as f64;
    let share = |domain: DomainId| sampler.weight(&cluster.spans[domain.index()]) as f64 / all;
    let later = f64::from(replicas.saturating_sub(1));
    // Equals get equal shares. Nor can a domain gain a tenth if the replicas before shut out less.
    let skewed = |&column: &Column| {
        let shares = eligible.records(cluster).map(|record| share(record.domain(column)));
        let (least, most) = shares.fold((1.0, 0.0), |(a, b), s| (s.min(a), s.max(b)));
        most > 1.05 * least && later * most > ALLOWANCE - 1.0
    };
    let tiers = cluster.columns.column(Level::Rack).and_above().iter().copied();
    if !tiers.clone().any(|column| skewed(&column)) {
        return ShareLimit::default();
    }

    let mut share_limit =
        ShareLimit { closed_from: vec![u16::MAX; cluster.len()], edges: Vec::new() };
    let (mut counts, mut closed) =
        (vec![0.0; cluster.spans.len()], vec![false; cluster.spans.len()]);
    let mut placer = Placer::new(0);
    placer.request = Request { wanted: Wanted::only(storage), ..Request::new(shape, replicas) };
    let blocks = TRIAL / replicas;
    // The first replica is never rationed, and takes one share by itself.
    let quota = (ALLOWANCE * f64::from(replicas) - 1.0) * f64::from(blocks);
    for block in 0..blocks {
        let scope = CallScope { cluster, eligible, share_limit: &share_limit };
        placer.block_draw = (block * u32::from(u16::MAX) / blocks) as u16;
        placer.prepare(&scope, Given::default());
        placer.plan(&scope);
        for record in placer.counts.held().iter().skip(1) {
            for domain in tiers.clone().map(|column| record.domain(column)) {
                let (count, share) = (&mut counts[domain.index()], share(domain));
                *count += 1.0;
                // Four standard deviations: chance alone must not close a domain.
                let fair = later * share * f64::from(block + 1);
                let over = *count >= quota * share && *count > fair + 4.0 * fair.sqrt();
                if over && !std::mem::replace(&mut closed[domain.index()], true) {
                    let span = &cluster.spans[domain.index()];
                    let nodes =
                        &mut share_limit.closed_from[span.start as usize..span.end as usize];
                    nodes.iter_mut().for_each(|from| *from = placer.block_draw.min(*from));
                    share_limit.edges.extend([span.start, span.end]);
                }
            }
        }
    }
    share_limit
}
