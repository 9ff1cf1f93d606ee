//! The numbers in control requests and responses.

// The kinds of request, with what each carries and what comes back. A number is eight bytes,
// big-endian; text is its length and then UTF-8; a list is its length and then its items. A node is
// as `Reader::node` reads it. Each request also names a snapshot, which some kinds ignore.

/// Nothing either way, but for the log records that every response starts with.
pub const FETCH_LOG: i64 = 10;
/// The upgrade domain factor, a list of keys with values, 1 if there is a host map, and its bytes.
/// Back: the id of a snapshot without nodes, 1 if its weights follow free space, the number of
/// hosts in the map, and a list of the keys that take named values, with those values.
pub const CONFIGURE: i64 = 11;
/// A list of nodes, for the snapshot that follows the named one. Back: its bytes, the number of
/// unmapped nodes, for each node id its place in the list, and last the new snapshot's id.
pub const BUILD: i64 = 12;
/// The same, for a snapshot of a few nodes that shares only the settings and the host map.
pub const EXCERPT: i64 = 8;
/// Frees the named snapshot, once no call is using it.
pub const RETIRE: i64 = 13;
/// One node. Back: a `CLIENT` word.
pub const LOCATE: i64 = 14;
/// A list of nodes that the named snapshot lacks. Back: the first of the ids that they get.
pub const INTRODUCE: i64 = 15;
/// Back: why this thread's last `CHOOSE` was short.
pub const SHORTAGE: i64 = 16;
/// The id of a snapshot with a new host map, and a list of nodes. Refused if most lose their host.
/// Back: a message that names those that move, or empty text.
pub const COMPARE: i64 = 17;
/// Back: a list of warnings, each a topic, a log level and text.
pub const ADVISE: i64 = 18;
/// Back: for each node id, the lowest id on the same host.
pub const HOSTS: i64 = 19;
/// A list of nodes. Back: how Rust read them, as text. Only a build for tests answers it.
pub const ECHO: i64 = 9;

// A response is a list of log records (level and text), a status, and then the reply or the cause.
pub const ANSWERED: i64 = 0;
pub const REFUSED: i64 = -3;

pub const LOG_ERROR: i64 = 1;
pub const LOG_WARN: i64 = 2;
pub const LOG_INFO: i64 = 3;

pub const SERVICE_NORMAL: i64 = 0;
pub const SERVICE_DECOMMISSIONING: i64 = 1;
pub const SERVICE_MAINTENANCE: i64 = 2;
