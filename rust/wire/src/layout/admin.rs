//! The numbers in the control requests behind `strew status`, `can-stop` and `waves`. A question's
//! requests all come from one thread, which ends with it.

pub const ADMIN_FIRST: i64 = 30;
/// A question as JSON, a list of nodes, and for each an `ADMIN_STATE_` and 1 if it is alive. They
/// are placed by the named snapshot's settings. Back: a `TRUST_`, 1 if only some nodes' blocks are
/// needed, and a list of those nodes' places in the request's list.
pub const ADMIN_BEGIN: i64 = 30;
/// Bytes that hold blocks. Each is its file's id and its length (8 bytes each), its cell size or 0
/// if it is replicated (4), its replication or data pieces (2), its parity pieces (1), `BLOCK_`
/// flags (1), the number of its replicas (4), and a word for each of them (4).
pub const ADMIN_BLOCKS: i64 = 31;
/// Back: 1 if all the blocks are needed again, and a list of files whose paths the answer needs.
pub const ADMIN_END_PASS: i64 = 32;
/// A list of those paths, and a list of notes. Back: the answer as JSON.
pub const ADMIN_ANSWER: i64 = 33;
/// The fields of a `strew_live::NameNode` but its version, in order. Back: that as JSON.
pub const ADMIN_DESCRIBE: i64 = 34;
pub const ADMIN_LAST: i64 = 34;

pub const ADMIN_STATE_NORMAL: i64 = 0;
pub const ADMIN_STATE_DECOMMISSION_INPROGRESS: i64 = 1;
pub const ADMIN_STATE_DECOMMISSIONED: i64 = 2;
pub const ADMIN_STATE_ENTERING_MAINTENANCE: i64 = 3;
pub const ADMIN_STATE_IN_MAINTENANCE: i64 = 4;

// Which nodes' replicas count as live.
/// Those that HDFS does not call stale, as in fsck.
pub const TRUST_UNLESS_STALE: i64 = 0;
/// Those that are not late with a heartbeat, and have sent a block report since they started.
pub const TRUST_UNLESS_LATE: i64 = 1;
/// Those that also send a heartbeat from now on.
pub const TRUST_AFTER_HEARTBEAT: i64 = 2;

pub const BLOCK_BEING_WRITTEN: i64 = 1;
pub const BLOCK_IN_SNAPSHOT: i64 = 2;
/// It may have been sent before.
pub const BLOCK_REPEAT: i64 = 4;

// A replica's word has its node's place in the list in the low bits, and four bits for each of these.
pub const COPY_PIECE_SHIFT: usize = 20;
pub const COPY_TYPE_SHIFT: usize = 24;
pub const COPY_STATE_SHIFT: usize = 28;
pub const COPY_LIVE: i64 = 0;
pub const COPY_STALE: i64 = 1;
pub const COPY_CORRUPT: i64 = 2;
pub const COPY_EXCESS: i64 = 3;
