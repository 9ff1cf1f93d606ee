//! What a node that the mirror lacks, or has wrong, would need in order to improve a result.

use crate::TypeSet;

/// Asks the caller to look for such a node before it trusts the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Recheck {
    /// The node would have to offer one of these.
    pub types: TypeSet,
    /// How it would help.
    pub help: Help,
}

/// The ways in which one more node can help, from the one that fewest nodes could.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Help {
    /// By adding an upgrade domain that no mirrored node has.
    UpgradeDomain,
    /// By counting towards Safe, and so raising it.
    Counts,
    /// By taking a replica.
    Target,
}
