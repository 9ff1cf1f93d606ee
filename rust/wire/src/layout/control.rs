//! The numbers in control requests and responses.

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
