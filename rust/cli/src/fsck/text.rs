//! What every kind of line in fsck's output shares.

use memchr::{memchr, memrchr};

/// The command whose output hides nothing.
pub const COMMAND: &str = "hdfs fsck / -files -blocks -racks -replicaDetails -maintenance \
                           -openforwrite -includeSnapshots";

/// How `-locations` starts a replica. `-racks` prints its rack instead.
pub const NODE_WITH_STORAGE: &str = "DatanodeInfoWithStorage[";

/// The line's first colon that is not in the name of a snapshot. No other part of a path can hold
/// one, so a line with such a colon is fsck's own, and not the rest of a path with a line break.
pub fn first_colon(line: &[u8]) -> Option<usize> {
    let colon = memchr(b':', line)?;
    match memrchr(b'/', &line[..colon]) {
        Some(slash) if line[..slash].ends_with(b"/.snapshot") => {
            let end_of_name = colon + memchr(b'/', &line[colon..])?;
            memchr(b':', &line[end_of_name..]).map(|at| end_of_name + at)
        }
        _ => Some(colon),
    }
}

/// The number that `text` starts with, and the rest.
pub fn number(text: &[u8]) -> Option<(u64, &[u8])> {
    let (digits, rest) = text.split_at(text.iter().take_while(|b| b.is_ascii_digit()).count());
    // Nineteen digits hold any Java long and cannot overflow.
    (1..=19)
        .contains(&digits.len())
        .then(|| (digits.iter().fold(0, |n, digit| n * 10 + u64::from(digit - b'0')), rest))
}
