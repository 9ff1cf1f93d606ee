//! Where a node stands: one failure domain in each column of a small table.
//!
//! Column 0 is the node itself. The tiers of the tree follow, widest first: each part of the
//! location, then the mapped host within that location. Last come two groupings that may cut
//! across the tree: the mapped host as a whole, and the upgrade domain. A cluster has only the
//! columns that it needs, so a plain one has two.
//!
//! A node at `/z1/r4`, on the mapped host `h7` and in upgrade domain `u2`, has the row
//! `node, /z1, /z1/r4, /z1/r4//h7, h7, u2`.

use std::fmt;

use super::node::{NodeSpec, Service};
use crate::{Levels, TypeSet};

/// Locations deeper than this have their first parts read as one.
const MAX_DEPTH: usize = 6;
pub(crate) const COLUMNS: usize = MAX_DEPTH + 4;

/// A node's place in its cluster, in tree order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub u32);

impl NodeId {
    /// The id as an index.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Anything that can fail as one: a node, host, rack, zone or upgrade domain.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DomainId(pub(crate) u32);

impl DomainId {
    /// A small number, unique among all of a cluster's domains.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A kind of failure domain, in order of priority: where they conflict, the last gives way first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Level {
    /// A physical machine.
    Host,
    /// A rack.
    Rack,
    /// A group of racks.
    Zone,
    /// Nodes that restart together.
    UpgradeDomain,
}

impl Level {
    /// How many levels there are.
    pub const COUNT: usize = 4;
    /// Every level, in order.
    pub const ALL: [Self; Self::COUNT] = [Self::Host, Self::Rack, Self::Zone, Self::UpgradeDomain];
}

impl fmt::Display for Level {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Host => "host",
            Self::Rack => "rack",
            Self::Zone => "zone",
            Self::UpgradeDomain => "upgrade domain",
        })
    }
}

/// An index into a record's domains. It is an enum rather than a number,
/// so that the compiler knows that it is in range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[rustfmt::skip]
pub(crate) enum Column { #[default] C0, C1, C2, C3, C4, C5, C6, C7, C8, C9 }

impl Column {
    pub const NODE: Self = Self::C0;
    /// The widest tier of the tree.
    pub const TOP: Self = Self::C1;
    const ALL: &[Self; COLUMNS] = {
        use Column::*;
        &[C0, C1, C2, C3, C4, C5, C6, C7, C8, C9]
    };

    pub fn at(index: usize) -> Self {
        Self::ALL[index]
    }

    #[inline]
    pub fn index(self) -> usize {
        self as usize
    }

    /// The columns from the widest tier to this one.
    #[inline]
    pub fn and_above(self) -> &'static [Self] {
        &Self::ALL[1..=self.index()]
    }
}

/// A node's failure domains and storage types, as one cluster numbers them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NodeRecord {
    pub(crate) domains: [DomainId; COLUMNS],
    pub(crate) types: TypeSet,
    pub(crate) service: Service,
    /// It is not one of the cluster's nodes.
    pub(crate) unmirrored: bool,
    /// Its host has nodes in another location too.
    pub(crate) split_host: bool,
}

impl NodeRecord {
    #[inline]
    pub(crate) fn domain(&self, column: Column) -> DomainId {
        self.domains[column.index()]
    }

    #[inline]
    pub(crate) fn node(&self) -> NodeId {
        NodeId(self.domains[0].0)
    }

    /// Whether it could take a replica on one of these types, room allowing.
    #[inline]
    pub(crate) fn serves(&self, types: TypeSet) -> bool {
        self.service == Service::Normal && self.types.meets(types)
    }

    /// Whether it could at full strength, when nodes in maintenance are back.
    #[inline]
    pub(crate) fn counts_for(&self, types: TypeSet) -> bool {
        self.service != Service::Decommissioning && self.types.meets(types)
    }
}

/// What each column means in one cluster.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Columns {
    /// Columns in use.
    pub width: usize,
    /// The whole network location: Hadoop's "rack".
    pub location: Column,
    /// The narrowest tier of the tree.
    pub last_tier: Column,
    /// Each level's column. `NODE` where every node is its own domain or the level is not named.
    pub levels: [Column; Level::COUNT],
    /// Locations have several parts and the last is not known to be a rack: it may be a host.
    pub location_may_be_host: bool,
    named_hosts: bool,
}

impl Columns {
    pub fn new(levels: Levels, parts: usize, mapped_hosts: bool, upgrade_domains: bool) -> Self {
        let depth = parts.clamp(levels.parts(), MAX_DEPTH);
        let rack = depth - usize::from(levels.host);
        let mut width = depth + 1;
        let mut next_if = |present: bool| {
            width += usize::from(present);
            if present { Column::at(width - 1) } else { Column::NODE }
        };
        let last_tier = next_if(mapped_hosts).max(Column::at(depth));
        let named_host = if levels.host { Column::at(depth) } else { Column::NODE };
        let host = next_if(mapped_hosts).max(named_host);
        let upgrade_domain = next_if(upgrade_domains);
        let zone = if levels.zone { Column::at(rack - 1) } else { Column::NODE };
        Self {
            width,
            location: Column::at(depth),
            last_tier,
            levels: Level::ALL.map(|level| match level {
                Level::Host => host,
                Level::Rack => Column::at(rack),
                Level::Zone => zone,
                Level::UpgradeDomain => upgrade_domain,
            }),
            location_may_be_host: depth > 1 && levels == Levels::default(),
            named_hosts: levels.host,
        }
    }

    #[inline]
    pub fn column(&self, level: Level) -> Column {
        self.levels[level as usize]
    }

    #[inline]
    pub fn has(&self, level: Level) -> bool {
        self.column(level) != Column::NODE
    }

    /// The tree's tiers, widest first.
    #[inline]
    pub fn tiers(&self) -> &'static [Column] {
        self.last_tier.and_above()
    }

    /// Fills every column but the node's own. `domain` numbers a name within a column; a domain
    /// without a name is one that no other node shares.
    ///
    /// A location that is too short lends its first part to the tiers above it, so that nodes
    /// are kept apart whatever the operator meant.
    pub fn record(
        &self,
        spec: &NodeSpec<'_>,
        mapped_host: Option<&str>,
        path: &mut String,
        mut domain: impl FnMut(Column, Option<&str>) -> DomainId,
    ) -> NodeRecord {
        let mut record =
            NodeRecord { types: spec.types(), service: spec.service, ..NodeRecord::default() };
        let mut fill = |column: Column, name: Option<&str>| {
            record.domains[column.index()] = domain(column, name);
        };
        let depth = self.location.index();
        let (mut parts, total, mut taken) = (spec.parts(), spec.parts().count(), 0);
        path.clear();
        for tier in 1..=depth {
            let wanted = (total + tier).saturating_sub(depth).max(1);
            parts.by_ref().take(wanted - taken).for_each(|part| path.extend(["/", part]));
            taken = wanted;
            fill(Column::at(tier), Some(path));
        }
        if self.last_tier > self.location {
            let known = mapped_host.is_some() || self.named_hosts;
            fill(self.column(Level::Host), known.then(|| mapped_host.unwrap_or(path)));
            path.extend(["//", mapped_host.unwrap_or_default()]);
            fill(self.last_tier, known.then_some(path));
        }
        if self.has(Level::UpgradeDomain) {
            fill(self.column(Level::UpgradeDomain), spec.upgrade_domain);
        }
        record
    }
}
