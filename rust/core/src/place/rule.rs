//! The ordered rule. Of the nodes that can take the block, each pick prefers one that is:
//!
//! 1. not stale;
//! 2. safe for the finished block;
//! 3. of a storage type that the policy wants, before its fallbacks;
//! 4. not slow;
//! 5. asked for: favored, away from a writer that says so, or the writer's own;
//! 6. not busy;
//! 7. not overused: well over its share of the recent writes, or repairs;
//! 8. on an unused host, and not in a crowded rack;
//! 9. within the share limits;
//! 10. where the policy's shape wants it.
//!
//! A later line only breaks the ties of those before it, and a draw by weight breaks the last ties.
//!
//! Take a rack-aware block on `/a/1` and `/b/1`, whose third replica should join rack `/b`:
//!
//! | Node | Stale | Unsafe | Busy | Used host | Off shape |
//! |---|---|---|---|---|---|
//! | `/b/2`, silent for a minute | **1** | 0 | 0 | 0 | 0 |
//! | `/b/3`, on the host of `/b/1` | 0 | **1** | 0 | 1 | 0 |
//! | `/b/4`, under heavy load | 0 | 0 | **1** | 0 | 0 |
//! | `/a/2` | 0 | 0 | 0 | 0 | **1** |
//!
//! Read as a binary number, each row is the node's *rank*, and the lowest wins: `/a/2`.

use super::probes::Trouble;

/// A node's penalties on all lines, each in bits of its own, the first line's highest.
pub(super) type Rank = u64;

/// How a line finds a node's penalty.
#[derive(Clone, Copy, Debug)]
pub(super) enum Test {
    /// The node is known to have this trouble.
    Has(Trouble),
    /// Its domain holds too many replicas: see `PickCriteria::limit`.
    Limit,
    /// It is outside some domain, or inside: see `PickCriteria::attract` and `repel`.
    Affinity,
    /// How far down the storage policy's fallbacks its best type is.
    Fallback,
    /// The caller did not name it.
    Unasked,
    /// It is overused: see `Usage`.
    Usage,
    /// The share limits close one of its domains.
    Share,
    /// How many tiers of the tree it shares with the replicas, summed over them.
    Nearness,
    /// Its best type's place in Hadoop's enum, so that SSD is placed before DISK.
    TypeOrder,
}

/// One line of the rule.
#[derive(Clone, Copy, Debug)]
pub(super) struct Entry {
    pub line: Line,
    pub test: Test,
    bits: u8,
    /// How to explain a pick that has a penalty here. Empty if that is no fault.
    pub fault: &'static str,
}

macro_rules! rule {
    ($($(#[$doc:meta])* $line:ident: $test:expr, $bits:literal, $fault:literal;)*) => {
        /// The name of a line of the [`RULE`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Line { $($(#[$doc])* $line),* }

        /// The lines, the weightiest first.
        pub(super) const RULE: &[Entry] =
            &[$(Entry { line: Line::$line, test: $test, bits: $bits, fault: $fault }),*];
    };
}

// Name: test, bits, fault.
rule! {
    Stale: Test::Has(Trouble::Stale), 1, "stale";
    DeadEnd: Test::Has(Trouble::DeadEnd), 1, "less safe than wanted";
    /// Safe makes four demands, in the order of `MinDomains` or of `MaxPerDomain`.
    Safe1: Test::Limit, 4, "less safe than wanted";
    Safe2: Test::Limit, 4, "less safe than wanted";
    Safe3: Test::Limit, 4, "less safe than wanted";
    Safe4: Test::Limit, 4, "less safe than wanted";
    Fallback: Test::Fallback, 3, "on a fallback storage type";
    Slow: Test::Has(Trouble::Slow), 1, "slow";
    NotFavored: Test::Unasked, 1, "";
    AvoidedRack: Test::Affinity, 1, "in the writer's rack";
    AvoidedHost: Test::Affinity, 1, "on the writer's host";
    AvoidedNode: Test::Affinity, 1, "on the writer's host";
    NotWriter: Test::Unasked, 1, "";
    Busy: Test::Has(Trouble::Busy), 1, "busy";
    /// Stands in for Safe's hosts where no host is known, but locations may end in one.
    UsedLocation: Test::Limit, 1, "in a location that has a replica";
    Overused: Test::Usage, 1, "well over its share of late";
    UsedHost: Test::Limit, 1, "on a host that has a replica";
    Crowded: Test::Limit, 1, "in a crowded rack";
    OverShare: Test::Share, 1, "in a domain that is over its share";
    Shape: Test::Affinity, 1, "not where the shape wanted it";
    /// The shape's lesser wish.
    ShapeNext: Test::Affinity, 1, "";
    Nearness: Test::Nearness, 22, "";
    TypeOrder: Test::TypeOrder, 3, "";
}

/// What follows from the table. Computing it fails the build if the lines outgrow a rank.
struct Layout {
    shifts: [u8; RULE.len()],
    limits: usize,
    affinities: usize,
    unasked: Rank,
}

const LAYOUT: Layout = {
    let mut layout = Layout { shifts: [0; RULE.len()], limits: 0, affinities: 0, unasked: 0 };
    let (mut index, mut shift) = (RULE.len(), 0);
    while index > 0 {
        index -= 1;
        layout.shifts[index] = shift;
        match RULE[index].test {
            Test::Limit => layout.limits += 1,
            Test::Affinity => layout.affinities += 1,
            Test::Unasked => layout.unasked |= 1 << shift,
            _ => {}
        }
        shift += RULE[index].bits;
    }
    assert!((shift as u32) < Rank::BITS, "the lines must leave Rank::MAX unused");
    layout
};

/// The most limits and affinities that one pick can have: one for each such line.
pub(super) const LIMITS: usize = LAYOUT.limits;
pub(super) const AFFINITIES: usize = LAYOUT.affinities;
/// The penalties of every node that the caller did not name.
pub(super) const UNASKED: Rank = LAYOUT.unasked;
pub(super) const SAFE_LINES: [Line; 4] = [Line::Safe1, Line::Safe2, Line::Safe3, Line::Safe4];
/// The bits in which a pick that misses Safe has a penalty.
pub(super) const UNSAFE: Rank = Line::Stale.penalty(1) - Line::Safe4.penalty(1);

impl Line {
    #[inline]
    pub const fn shift(self) -> u8 {
        LAYOUT.shifts[self as usize]
    }

    /// The largest penalty that the line's bits can hold.
    #[inline]
    pub const fn worst(self) -> u32 {
        (1 << RULE[self as usize].bits) - 1
    }

    /// This much on this line, as a rank. It never spills into the line above.
    #[inline]
    pub const fn penalty(self, amount: u32) -> Rank {
        (if amount < self.worst() { amount } else { self.worst() } as Rank) << self.shift()
    }

    #[inline]
    pub const fn is_in(self, rank: Rank) -> bool {
        rank & self.penalty(u32::MAX) != 0
    }

    /// A rank without its penalties on this line and those after it.
    #[inline]
    pub const fn above(self, rank: Rank) -> Rank {
        rank & !(self.penalty(u32::MAX) | (self.penalty(1) - 1))
    }
}
