//! The JSON that passes between the command and a NameNode. The command prints most of it as is.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use strew_audit::{Findings, StopOutcome};

/// A question that takes a look at the blocks.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Question {
    /// Is the cluster safe now?
    Status,
    /// Would every file stay readable without these hosts, racks, zones or DataNodes?
    CanStop {
        /// As the operator typed them.
        names: Vec<String>,
        /// Count only on DataNodes that send a heartbeat after the question is asked.
        await_heartbeats: bool,
    },
    /// Which hosts may go down together?
    Waves {
        /// Group single hosts, rather than whole racks and zones.
        split_racks: bool,
    },
}

/// The answer to a [`Question`].
#[derive(Debug, Serialize, Deserialize)]
pub struct Answer {
    /// What the blocks show.
    pub report: Report,
    /// Why the hosts or racks that Strew believes in may be wrong. If so, nothing is called safe.
    pub doubt: Option<String>,
    /// What limits the answer.
    pub notes: Vec<String>,
}

/// What the blocks show, for each kind of [`Question`].
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[allow(missing_docs)]
pub enum Report {
    Status { findings: Box<Findings>, datanodes: Vec<DataNode> },
    CanStop(StopOutcome),
    Waves(Waves),
}

/// A DataNode, and where the NameNode believes that it stands.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct DataNode {
    /// `name:port`.
    pub name: String,
    /// `ip:port`.
    pub address: String,
    /// `None` if its host is not known.
    pub host: Option<String>,
    /// Its rack's path.
    pub rack: String,
    /// Its zone's path, where the cluster has zones.
    pub zone: Option<String>,
    /// Its upgrade domain, if it has one.
    pub upgrade_domain: Option<String>,
    /// Its admin state, and whether it is dead.
    pub state: String,
}

/// The rounds in which all hosts can be stopped.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Waves {
    /// Each may go down while all other hosts are up.
    pub waves: Vec<Wave>,
    /// The hosts that are in no wave.
    pub blocked: Vec<BlockedHost>,
}

/// Hosts that may go down together.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Wave {
    /// All of them, in order.
    pub hosts: Vec<String>,
    /// The racks that have all their hosts among them.
    pub whole_racks: Vec<String>,
}

/// A host that cannot go down, even alone.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct BlockedHost {
    /// Its name.
    pub host: String,
    /// Blocks with a replication of 1 that lie on it.
    pub single_copies: u64,
    /// Other blocks that have too few readable copies elsewhere.
    pub too_few_elsewhere: u64,
    /// Blocks with a copy on it that cannot be read even now.
    pub unreadable_now: u64,
    /// The path of one file with such a block.
    pub example: String,
}

/// What one NameNode says about itself.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct NameNode {
    /// `active`, `standby` or `observer`.
    pub state: String,
    /// Whether it is in safe mode.
    pub safe_mode: bool,
    /// Strew's version.
    pub version: String,
    /// The class that places replicas.
    pub replicated_policy: String,
    /// The class that places erasure-coded pieces. `None` on Hadoop 2.
    pub erasure_coded_policy: Option<String>,
    /// Each key that Strew follows, with defaults filled in. Empty if neither policy is Strew's.
    pub settings: BTreeMap<String, String>,
    /// The SHA-256 of the host map in use.
    pub host_map_checksum: Option<String>,
    /// Why the host map's file, as it now stands, is not the map in use.
    pub host_map_refused: Option<String>,
    /// `None` until its repairer has finished a scan, as on a standby.
    pub repair: Option<RepairProgress>,
}

/// How the repair stands. Blocks are counted as of the repairer's last scan.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct RepairProgress {
    /// Blocks that crowd some domain.
    pub blocks_at_risk: u64,
    /// Those that are left alone because `strew.verify` is `racks`.
    pub blocks_held_back: u64,
    /// Those that cannot be repaired now, by what they need.
    pub unrepairable: BTreeMap<String, u64>,
    /// Copies that have been asked for and have not arrived.
    pub copies_in_flight: u64,
    /// Over about the last minute.
    pub copies_per_second: f64,
}
