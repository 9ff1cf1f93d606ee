//! How far a block is from safe. The repairer, trim, fsck and the audit all use this one measure.
//!
//! Take three replicas on hosts `h1 h1 h2` of one rack, in a cluster that has more of both. They
//! lack one host and one rack, so their risk is `[1, 1, 0, 0]`. Risks compare from the left, as
//! the levels give way from the right: `[0, 1, 0, 0]` is safer than `[1, 0, 0, 0]`.

use super::{Checker, PossibleTypes};
use crate::safety::{DomainCounts, EligibleNodes, MaxPerDomain};
use crate::{Cluster, Level, NodeRecord, Service, StorageType, Verify};

/// How a block survives failures.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Redundancy {
    /// By this many replicas.
    Replicas(u32),
    /// By erasure coding, in a scheme of this many data and parity pieces. A small file fills
    /// fewer, but can lose as many as a full group can, so it is held to the same limits.
    Pieces(u32),
}

/// What a block lacks. The lesser of two risks is the safer, and zero is safe.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Risk {
    /// For replicas, the domains that each level lacks. For pieces, how far each of the group's
    /// limits is exceeded: every piece adds the overflow of its own domain, so it always pays to
    /// even two domains out.
    faults: [u32; 4],
    striped: bool,
}

impl Risk {
    /// Whether the block is as safe as the cluster at full strength allows.
    #[inline]
    pub fn is_safe(&self) -> bool {
        self.faults == [0; 4]
    }

    /// Whether the block is at risk at this level.
    #[inline]
    pub fn at(&self, level: Level) -> bool {
        self.lacking(level) > 0
    }

    #[inline]
    pub(super) fn lacking(&self, level: Level) -> u32 {
        self.by_level().filter(|&(at, _)| at == level).map(|(_, fault)| fault).sum()
    }

    /// The levels at which the block is at risk, hosts first.
    pub fn levels(self) -> impl Iterator<Item = Level> + Clone {
        Level::ALL.into_iter().filter(move |&level| self.at(level))
    }

    /// The part that the repairer and fsck act on: racks alone under `strew.verify` = `racks`, and
    /// also where locations do not fit the named levels, since the rest may then be misread.
    #[must_use]
    pub fn enforced(mut self, cluster: &Cluster) -> Self {
        if cluster.settings.verify == Verify::Racks || cluster.misfit {
            let levels = self.by_level().map(|(level, _)| level);
            let others = self.faults.iter_mut().zip(levels).filter(|(_, at)| *at != Level::Rack);
            others.for_each(|(fault, _)| *fault = 0);
        }
        self
    }

    fn by_level(self) -> impl Iterator<Item = (Level, u32)> {
        let levels = if self.striped { MaxPerDomain::LEVELS } else { Level::ALL };
        levels.into_iter().zip(self.faults)
    }

    /// The risk of the counted block, without `left_out` if that names one of its copies.
    #[inline]
    pub(super) fn of(
        cluster: &Cluster,
        types: PossibleTypes,
        redundancy: Redundancy,
        counts: &DomainCounts,
        left_out: Option<&NodeRecord>,
    ) -> Self {
        let among = |eligible| Self::among(cluster, eligible, redundancy, counts, left_out);
        types.most_lenient(cluster, among, Self::is_safe)
    }

    #[inline]
    fn among(
        cluster: &Cluster,
        eligible: &EligibleNodes,
        redundancy: Redundancy,
        counts: &DomainCounts,
        left_out: Option<&NodeRecord>,
    ) -> Self {
        match redundancy {
            Redundancy::Replicas(expected) => {
                // A block that is only short of replicas is not misplaced.
                let held = counts.held().len() as u32 - u32::from(left_out.is_some());
                let goal = &eligible.replicas(cluster, expected.min(held)).goal;
                let lacking = |level: Level| {
                    let column = cluster.columns.column(level);
                    let lost = left_out.is_some_and(|out| counts.beside(out, column) == 1);
                    goal.domains[level as usize]
                        .saturating_sub(counts.distinct(column) - u32::from(lost))
                };
                Self { faults: Level::ALL.map(lacking), striped: false }
            }
            Redundancy::Pieces(width) => {
                let overflow = eligible.pieces(cluster, width).caps.0.map(|cap| {
                    let excess = |piece: &NodeRecord| match left_out {
                        Some(out) if out.node() == piece.node() => 0,
                        Some(out) if out.domain(cap.column) == piece.domain(cap.column) => {
                            (counts.beside(piece, cap.column) - 1).saturating_sub(cap.pieces)
                        }
                        _ => counts.beside(piece, cap.column).saturating_sub(cap.pieces),
                    };
                    counts.held().iter().map(excess).sum()
                });
                Self { faults: overflow, striped: true }
            }
        }
    }
}

impl NodeRecord {
    /// The node's admin state.
    #[inline]
    pub fn service(&self) -> Service {
        self.service
    }

    /// The record of a replica that is known to lie on this storage type. Without it, a replica
    /// gets the benefit of every type that its node offers.
    #[inline]
    #[must_use]
    pub fn on(mut self, storage: StorageType) -> Self {
        // A replica in memory is on its way to the same node's disk.
        let lasting = if storage == StorageType::RamDisk { StorageType::Disk } else { storage };
        self.types = lasting.into();
        self
    }
}

impl Checker {
    /// Judges a block by the copies that will stay: leave out corrupt and excess ones, those on
    /// decommissioning nodes, and second copies of a piece.
    #[inline]
    pub fn risk(
        &mut self,
        cluster: &Cluster,
        redundancy: Redundancy,
        holders: impl IntoIterator<Item = NodeRecord>,
    ) -> Risk {
        self.count(cluster, holders);
        Risk::of(cluster, PossibleTypes::of(self.counts.held()), redundancy, &self.counts, None)
    }

    /// The same, held to what the storage types of `like` allow.
    pub(crate) fn risk_on_types(
        &mut self,
        cluster: &Cluster,
        redundancy: Redundancy,
        holders: impl IntoIterator<Item = NodeRecord>,
        like: &[NodeRecord],
    ) -> Risk {
        self.count(cluster, holders);
        Risk::of(cluster, PossibleTypes::of(like), redundancy, &self.counts, None)
    }

    /// The risks of the block last given to [`risk`](Self::risk), by each set of storage types that
    /// it may be confined to. Its risk is the least of them.
    pub(crate) fn risks_by_types(
        &self,
        cluster: &Cluster,
        redundancy: Redundancy,
    ) -> impl Iterator<Item = Risk> {
        let sets = PossibleTypes::of(self.counts.held()).sets(cluster);
        sets.map(move |set| {
            Risk::among(cluster, cluster.eligible(set), redundancy, &self.counts, None)
        })
    }

    /// How many copies of the block last given to [`risk`](Self::risk) have to move. This is
    /// exact where hosts, racks and zones nest, and else a lower bound for replicas and an upper
    /// one for pieces.
    pub fn moves_needed(&mut self, cluster: &Cluster, redundancy: Redundancy) -> u32 {
        let (counts, staying) = (&self.counts, &mut self.subset);
        let moves = |eligible: &EligibleNodes| {
            let risk = Risk::among(cluster, eligible, redundancy, counts, None);
            let moves = match redundancy {
                Redundancy::Replicas(_) => risk.faults.into_iter().max().unwrap_or(0),
                Redundancy::Pieces(width) => {
                    let (caps, held) = (eligible.pieces(cluster, width).caps, counts.held());
                    staying.reset(cluster, []);
                    for piece in held {
                        if caps.0.iter().all(|cap| cap.admits(staying, piece)) {
                            staying.push(piece);
                        }
                    }
                    (held.len() - staying.held().len()) as u32
                }
            };
            (risk, moves)
        };
        PossibleTypes::of(counts.held()).most_lenient(cluster, moves, |found| found.0.is_safe()).1
    }

    /// The narrowest level at which one domain holds more than `spare` copies of the block last
    /// given to [`risk`](Self::risk), so that its failure would make the block unreadable.
    #[inline]
    pub fn lost_with_one(&self, cluster: &Cluster, spare: u32) -> Option<Level> {
        let held = self.counts.held().len() as u32;
        [Level::Host, Level::Rack, Level::Zone].into_iter().find(|&level| {
            let column = cluster.columns.column(level);
            // The fullest domain holds at most what the others leave it.
            held + 1 - self.counts.distinct(column).max(1) > spare
                && self.counts.crowds(column).any(|copies| copies > spare)
        })
    }
}
