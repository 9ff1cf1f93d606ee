//! The audit's answer. These types are its JSON, and hold all that its tables and page show.

use serde::{Deserialize, Serialize};

use crate::counts::{Amount, ByKind};
use crate::stop::StopOutcome;
use crate::topology::{ClusterSize, HostPosition};

/// What an [`Audit`](crate::Audit) found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Findings {
    /// No block is at risk; or, with [`stop`](Self::stop), every block would stay readable.
    pub safe: bool,
    /// The cluster.
    pub cluster: ClusterSize,
    /// How many files were looked at.
    pub files: u64,
    /// Every block.
    pub total: ByKind,
    /// The blocks that are in any of the next four.
    pub at_risk: ByKind,
    /// For each level, the blocks that have too many copies in one of its domains.
    pub breaches: Vec<Breach>,
    /// Blocks that should have several copies, and that one host's failure would make unreadable.
    pub on_one_host: ByKind,
    /// Blocks with fewer replicas or pieces than they should have.
    pub short_of_copies: ByKind,
    /// Blocks that cannot be read now.
    pub unreadable: ByKind,
    /// Files with a block at risk.
    pub files_at_risk: u64,
    /// Files with an unreadable block.
    pub files_unreadable: u64,
    /// What it would take to make the blocks safe.
    pub repair: RepairWork,
    /// Each host, rack and zone that would lose data by failing alone: by level, worst first.
    pub single_failures: Vec<SingleFailure>,
    /// How many pairs of hosts would lose data that neither would alone.
    pub fatal_pairs: u64,
    /// The worst hundred of them.
    pub worst_pairs: Vec<FatalPair>,
    /// Every host, for the page's map. One that spans racks comes once for each.
    pub hosts: Vec<HostFindings>,
    /// What stopping some nodes would do, if that was asked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stop: Option<StopOutcome>,
    /// What limits the answer.
    pub notes: Vec<String>,
}

/// The blocks that break the safety rule at one level.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Breach {
    /// `host`, `rack`, `zone` or `upgrade domain`.
    pub level: String,
    /// The blocks.
    #[serde(flatten)]
    pub blocks: ByKind,
}

/// The least copying that would make the blocks safe.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RepairWork {
    /// Replicas and pieces of current files.
    pub copies: u64,
    /// Their size.
    pub bytes: u64,
    /// The size of those for blocks that only snapshots refer to.
    pub most_bytes_for_snapshots: u64,
}

/// A domain that would lose data by failing alone.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SingleFailure {
    /// `host`, `rack` or `zone`.
    pub level: String,
    /// The domain's name.
    pub name: String,
    /// What it would lose.
    #[serde(flatten)]
    pub lost: Amount,
}

/// Two hosts that would lose data by failing together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FatalPair {
    /// Their names, in order.
    pub hosts: [String; 2],
    /// What they would lose.
    #[serde(flatten)]
    pub lost: Amount,
}

/// What one host holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct HostFindings {
    /// Its name, and where it stands.
    #[serde(flatten)]
    pub position: HostPosition,
    /// Its replicas and pieces.
    pub replicas: u64,
    /// Those of them whose block is at risk.
    pub replicas_at_risk: u64,
    /// One of its DataNodes is among those to be stopped.
    pub stopped: bool,
}
