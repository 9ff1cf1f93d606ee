//! Keeps a shape from filling a small rack or zone early.
//!
//! A shape that wants "another rack" sends a small rack far more than its share. So each block
//! draws a lot, and such a rack is closed to the lots above some point: its nodes then rank below
//! all others that are as safe. The point is found by trial, with the placer itself. Blocks are
//! placed in the order of their lots, and a rack closes when it has had its share and a tenth.

use once_cell::race::OnceBox;

use super::rank::Scene;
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
pub(crate) struct Rations([[OnceBox<Ration>; MAX_REPLICAS + 1]; Shape::ALL.len()]);

#[derive(Debug, Default)]
pub(super) struct Ration {
    /// For each node, the first lot to which it is closed. Empty if none ever is.
    closed_from: Vec<u16>,
    edges: Vec<u32>,
}

static UNRATIONED: Ration = Ration { closed_from: Vec::new(), edges: Vec::new() };

impl Ration {
    #[inline]
    pub fn applies(&self) -> bool {
        !self.edges.is_empty()
    }

    #[inline]
    pub fn closes(&self, node: NodeId, lot: u16) -> bool {
        lot >= self.closed_from[node.index()]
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
) -> &'c Ration {
    let storage = wanted.commonest(cluster.types);
    let Some(storage) = storage.filter(|_| cluster.settings.balance != Balance::Uniform) else {
        return &UNRATIONED;
    };
    match cluster.pool(storage.into()).rations.0[shape as usize].get(total as usize) {
        Some(slot) => slot.get_or_init(|| Box::new(by_trial(cluster, shape, storage, total))),
        None => &UNRATIONED,
    }
}

#[cold]
fn by_trial(cluster: &Cluster, shape: Shape, storage: StorageType, replicas: u32) -> Ration {
    let (lottery, pool) = (cluster.lottery(storage), cluster.pool(storage.into()));
    let all = lottery.weight(&cluster.everywhere()) as f64;
    let share = |domain: DomainId| lottery.weight(&cluster.spans[domain.index()]) as f64 / all;
    let later = f64::from(replicas.saturating_sub(1));
    // Equals get equal shares. Nor can a domain gain a tenth if the replicas before shut out less.
    let skewed = |&column: &Column| {
        let shares = pool.sites(cluster).map(|site| share(site.domain(column)));
        let (least, most) = shares.fold((1.0, 0.0), |(a, b), s| (s.min(a), s.max(b)));
        most > 1.05 * least && later * most > ALLOWANCE - 1.0
    };
    let tiers = cluster.layout.column(Level::Rack).and_above().iter().copied();
    if !tiers.clone().any(|column| skewed(&column)) {
        return Ration::default();
    }

    let mut ration = Ration { closed_from: vec![u16::MAX; cluster.len()], edges: Vec::new() };
    let (mut counts, mut closed) =
        (vec![0.0; cluster.spans.len()], vec![false; cluster.spans.len()]);
    let mut placer = Placer::new(0);
    placer.request = Request { wanted: Wanted::only(storage), ..Request::new(shape, replicas) };
    let blocks = TRIAL / replicas;
    // The first replica is never rationed, and takes one share by itself.
    let quota = (ALLOWANCE * f64::from(replicas) - 1.0) * f64::from(blocks);
    for block in 0..blocks {
        let scene = Scene { cluster, pool, ration: &ration };
        placer.lot = (block * u32::from(u16::MAX) / blocks) as u16;
        placer.prepare(&scene, Given::default());
        placer.plan(&scene);
        for site in placer.tally.held().iter().skip(1) {
            for domain in tiers.clone().map(|column| site.domain(column)) {
                let (count, share) = (&mut counts[domain.index()], share(domain));
                *count += 1.0;
                // Four standard deviations: chance alone must not close a domain.
                let fair = later * share * f64::from(block + 1);
                let over = *count >= quota * share && *count > fair + 4.0 * fair.sqrt();
                if over && !std::mem::replace(&mut closed[domain.index()], true) {
                    let span = &cluster.spans[domain.index()];
                    let nodes = &mut ration.closed_from[span.start as usize..span.end as usize];
                    nodes.iter_mut().for_each(|from| *from = placer.lot.min(*from));
                    ration.edges.extend([span.start, span.end]);
                }
            }
        }
    }
    ration
}
