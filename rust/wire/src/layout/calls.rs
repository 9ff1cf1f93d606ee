//! The words in a thread's buffer, for each kind of call.

// Calls.
pub const CHOOSE: i64 = 1;
/// Carries the status of the nodes that the last reply asked for.
pub const RESUME: i64 = 2;
pub const VERIFY: i64 = 3;
pub const TRIM: i64 = 4;
pub const MOVE: i64 = 5;
pub const VERIFY_FOR_FSCK: i64 = 6;
/// Starts a reading of every node's status, which `SCAN` and `PLAN` go by. It takes the limits of
/// `CHOOSE`, and replies with probes until it has them all.
pub const READ_ROOM: i64 = 7;
/// Carries the answers to those probes.
pub const RESUME_ROOM: i64 = 8;
pub const SCAN: i64 = 9;
pub const PLAN: i64 = 10;
/// Added to a call while the NameNode logs at DEBUG.
pub const EXPLAIN: i64 = 0x100;

// A call's reply is one of these two, or a count with the bits below.
pub const RETIRED: i64 = -1;
pub const FAULT: i64 = -2;
pub const REPLY_COUNT: i64 = 0xF_FFFF;
/// The list holds probes, not targets.
pub const REPLY_PROBES: i64 = 0x10_0000;
/// A node that the mirror lacks could improve the result. The next four say what kind of node.
pub const REPLY_NEEDS_RECHECK: i64 = 0x20_0000;
/// One that is back from maintenance would do.
pub const REPLY_LACKED_TARGETS: i64 = 0x100_0000;
/// Only one with an upgrade domain that no mirrored node has would do.
pub const REPLY_NEEDS_UPGRADE_DOMAIN: i64 = 0x200_0000;
/// A bit for each storage type, one of which it must offer.
pub const REPLY_TYPES: i64 = 0x3F;
pub const REPLY_TYPES_SHIFT: usize = 26;
/// `SHORT_CAUSE` says why.
pub const REPLY_SHORT: i64 = 0x40_0000;
/// With `REPLY_PROBES`: `SCREENS` screens follow the probes.
pub const REPLY_SCREENS: i64 = 0x80_0000;
/// Where the bits start that say at which levels safety gave way.
pub const REPLY_GAVE_WAY_SHIFT: usize = 32;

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
/// In place of a node or an index. Ids from the mirror's size up are the nodes that
/// `INTRODUCE` has added.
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
pub const SCREENS: usize = 15;
/// In the last reply.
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

// The words of one screen. Rust writes a target for the first of 64 nodes, and the bits of those that
// it asks about. Java writes the bits of those that are stale, and full.
pub const SCREEN_TARGET: usize = 0;
pub const SCREEN_NODES: usize = 1;
pub const SCREEN_STALE: usize = 2;
pub const SCREEN_FULL: usize = 3;
pub const SCREEN_WORDS: usize = 4;

pub const PROBE_IS_PRESENT: i64 = 1;
pub const PROBE_IS_SLOW: i64 = 2;
/// Without it the two words about volumes are not written.
pub const PROBE_HAS_VOLUMES: i64 = 4;

/// For `VERIFY_FOR_FSCK` of a group: a bit for the width of each scheme that is enabled.
pub const WIDTHS: usize = 3;
// In the reply to either verify. Its count is the domains that are missing.
pub const VERDICT_LEVEL: usize = 4;
pub const VERDICT_AVAILABLE: usize = 5;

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
/// 1 if the caller is the Mover.
pub const BY_MOVER: usize = 6;

// Failure domain levels, and the causes of a short result.
pub const LEVEL_HOST: i64 = 0;
pub const LEVEL_RACK: i64 = 1;
pub const LEVEL_ZONE: i64 = 2;
pub const LEVEL_UPGRADE_DOMAIN: i64 = 3;
pub const CAUSE_FULL: i64 = 0;
pub const CAUSE_NO_STORAGE: i64 = 1;
pub const CAUSE_DECOMMISSIONING: i64 = 2;
pub const CAUSE_MAINTENANCE: i64 = 3;
pub const CAUSE_GONE: i64 = 4;
pub const CAUSE_EXCLUDED: i64 = 5;
pub const CAUSE_TOO_FEW_NODES: i64 = 6;

/// In the last reply of a reading: it changes when some node becomes usable or unusable.
pub const ROOM_CHECKSUM: usize = 4;

// `SCAN` lists blocks, each as one word and then a word for each holder. The block's word has four
// fields of `BLOCK_FIELD_BITS`: the holders, the expected copies, the copies needed to read it, and
// its scheme's width, which is zero for replicas. `PLAN` has such a word in `COUNT`.
pub const BLOCK_FIELD_BITS: usize = 16;
/// A holder's word is a target, with the index of its piece from this bit up.
pub const HOLDER_PIECE_SHIFT: usize = 48;

// The reply counts the blocks worth a mention, and the list has a word for each. Its lowest bits
// are the levels at risk.
pub const FOUND_ON_ONE_HOST: i64 = 0x10;
pub const FOUND_IN_ONE_RACK_OR_ZONE: i64 = 0x20;
/// It is worth a `PLAN`.
pub const FOUND_REPAIRABLE: i64 = 0x40;
/// It is short of copies, which HDFS may yet put in the wrong place.
pub const FOUND_SHORT: i64 = 0x80;
/// Where one more than the number of its obstacle starts, in a field of `BLOCK_FIELD_BITS`.
pub const FOUND_OBSTACLE_SHIFT: usize = 16;
/// Where its index among the listed blocks starts.
pub const FOUND_INDEX_SHIFT: usize = 32;

/// A control request. Back: a list of texts, for the obstacles of this thread's last `SCAN`.
pub const OBSTACLES: i64 = 50;

// `PLAN` lists replicas as `TRIM` does, and then `EXCLUDED` nodes. The replicas whose nodes can send
// now come first, and `SENDERS` counts them. `TYPES` are those that the storage policy wants.
pub const SENDERS: usize = 4;
// Its reply is one of these.
pub const PLAN_LEAVE: i64 = 0;
pub const PLAN_TRIM: i64 = 1;
pub const PLAN_STUCK: i64 = 2;
pub const PLAN_COPY: i64 = 3;
/// For a copy: the index of the replica that it replaces.
pub const PLAN_REPLICA: usize = 4;
pub const PLAN_TARGET: usize = 5;
