//! Every number that Java and Rust must agree on.
//!
//! The build turns each `pub const` here into a constant of `strew.internal.Wire`, so each is a
//! plain literal on one line.

#![allow(missing_docs)]

/// The most DataNodes in one mirror.
pub const MAX_NODES: usize = 100_000;
/// The length of a thread's buffer: a list of every node, and room to spare.
pub const BUFFER_WORDS: usize = 131_072;
pub const MAX_MAP_BYTES: usize = 67_108_864;
const _: () = assert!(MAX_MAP_BYTES == strew_core::host_map::HostMap::MAX_BYTES);

// Calls.
pub const CHOOSE: i64 = 1;
/// Carries the facts that the last reply asked for.
pub const RESUME: i64 = 2;
pub const VERIFY: i64 = 3;
pub const TRIM: i64 = 4;
pub const MOVE: i64 = 5;
/// Added to a call while the NameNode logs at DEBUG.
pub const EXPLAIN: i64 = 0x100;

// A call's reply is one of these two, or a count with the bits below.
pub const RETIRED: i64 = -1;
pub const FAULT: i64 = -2;
pub const REPLY_COUNT: i64 = 0xF_FFFF;
/// The list holds probes, not targets.
pub const REPLY_PROBES: i64 = 0x10_0000;
pub const REPLY_DOUBTFUL: i64 = 0x20_0000;
/// `SHORT_CAUSE` says why.
pub const REPLY_SHORT: i64 = 0x40_0000;
/// Where the bits start that say at which levels safety gave way.
pub const REPLY_GAVE_WAY_SHIFT: usize = 24;

// The words of every call.
pub const SHAPE: usize = 0;
/// New targets, or expected replicas.
pub const COUNT: usize = 1;
/// The items in the list; for `CHOOSE`, the chosen ones, which come first.
pub const LISTED: usize = 2;
/// Wanted or excess types: a count of `TYPE_BITS` for each, in the enum's order.
pub const TYPES: usize = 3;
pub const LIST: usize = 16;

pub const SHAPE_RACK_AWARE: i64 = 0;
pub const SHAPE_HOST_AWARE: i64 = 1;
pub const SHAPE_ERASURE_CODED: i64 = 2;
pub const TYPE_BITS: usize = 10;
/// In place of a node or an index. Ids from the mirror's size up are the call's strangers.
pub const NONE: i64 = -1;

// The words of `CHOOSE`.
/// Types in order, `TYPE_BITS` each from the lowest, each one more than its ordinal.
pub const FALLBACKS: usize = 4;
pub const FLAGS: usize = 5;
pub const BLOCK_SIZE: usize = 6;
pub const MIN_BLOCKS: usize = 7;
pub const STALE_AFTER_MS: usize = 8;
/// The bits of a double.
pub const LOAD_FACTOR: usize = 9;
pub const WRITER: usize = 10;
/// What `LOCATE` said of a writer that is no DataNode, or `NONE`.
pub const CLIENT: usize = 11;
pub const EXCLUDED: usize = 12;
pub const FAVORED: usize = 13;
/// In a reply with probes: a storage with less does not count.
pub const LEAST_FREE: usize = 14;
pub const SHORT_CAUSE: usize = 15;

pub const FLAG_NO_LOCAL_WRITE: i64 = 1;
pub const FLAG_NO_LOCAL_RACK: i64 = 2;
pub const FLAG_NO_LOCAL_PREFERENCE: i64 = 4;
pub const FLAG_WITH_CHOSEN: i64 = 8;

/// A probe or a target is `node << TARGET_SHIFT | type`.
pub const TARGET_SHIFT: usize = 8;
/// In place of a type: what stands for the node is an index among the chosen.
pub const TARGET_CHOSEN: i64 = 0xFF;

// The words of one probe. Rust writes the first, and Java the rest.
pub const PROBE_TARGET: usize = 0;
pub const PROBE_FLAGS: usize = 1;
/// Written only while `STALE_AFTER_MS` is not `NONE`.
pub const PROBE_SILENT_MS: usize = 2;
pub const PROBE_LOAD: usize = 3;
pub const PROBE_USUAL_LOAD: usize = 4;
pub const PROBE_VOLUMES: usize = 5;
pub const PROBE_USUAL_VOLUME_LOAD: usize = 6;
/// `NONE` if the node has no working storage of the type.
pub const PROBE_FREE: usize = 7;
pub const PROBE_SCHEDULED: usize = 8;
pub const PROBE_WORDS: usize = 9;

pub const PROBE_IS_PRESENT: i64 = 1;
pub const PROBE_IS_SLOW: i64 = 2;
/// Without it the two words about volumes are not written.
pub const PROBE_HAS_VOLUMES: i64 = 4;

// In the reply to a `VERIFY` that fails. Its count is the replicas needed.
pub const VERDICT_LEVEL: usize = 4;
pub const VERDICT_MISSING: usize = 5;
pub const VERDICT_AVAILABLE: usize = 6;

// The words of `TRIM`. Its reply lists indexes of replicas.
pub const ADDED: usize = 4;
pub const HINT: usize = 5;
pub const OVERDUE_MS: usize = 6;
/// The replicas that may be deleted, which come first.
pub const CANDIDATES: usize = 7;

pub const REPLICA_TARGET: usize = 0;
pub const REPLICA_SILENT_MS: usize = 1;
pub const REPLICA_FREE: usize = 2;
pub const REPLICA_WORDS: usize = 3;

// The words of `MOVE`. Its reply is 1 for yes.
pub const SOURCE: usize = 4;
pub const DESTINATION: usize = 5;

// Letters, with what each carries and what comes back. A number is eight bytes, big-endian; text
// is its length and then UTF-8; a list is its length and then its items. A node is: name, address,
// port, location, upgrade domain, service, the bits of its types, and each one's capacity and free.

/// Nothing either way, but for the log records that every answer starts with.
pub const FETCH_LOG: i64 = 10;
/// The upgrade domain factor, a list of keys with values, and 0, or 1 and the host map's bytes.
/// Back: the id of a mirror without nodes, and 1 if its weights follow free space.
pub const CONFIGURE: i64 = 11;
/// A list of nodes, for the settings of the named mirror. Back: the new mirror's id, its bytes,
/// its unmapped nodes, and for each node id its place in the list.
pub const BUILD: i64 = 12;
/// Frees the named mirror, once no call is using it.
pub const RETIRE: i64 = 13;
/// One node. Back: a `CLIENT` word.
pub const LOCATE: i64 = 14;
/// A list of nodes: the strangers of this thread's next call.
pub const INTRODUCE: i64 = 15;
/// Back: why this thread's last `CHOOSE` was short.
pub const SHORTAGE: i64 = 16;
/// The id of a mirror with a new host map, a list of nodes. Refused, or logs what moves.
pub const COMPARE: i64 = 17;
/// 1 if erasure coding is left to a stock policy. Back: a list of topic, log level and text.
pub const ADVISE: i64 = 18;

// An answer is a list of log records (level and text), a status, and then the reply or the cause.
pub const ANSWERED: i64 = 0;
pub const REFUSED: i64 = -3;

pub const LOG_ERROR: i64 = 1;
pub const LOG_WARN: i64 = 2;
pub const LOG_INFO: i64 = 3;

pub const SERVICE_NORMAL: i64 = 0;
pub const SERVICE_DECOMMISSIONING: i64 = 1;
pub const SERVICE_MAINTENANCE: i64 = 2;
