//! Counts and lists as people read them.

/// `2,000`.
pub fn count(n: u64) -> String {
    match n {
        ..1000 => n.to_string(),
        _ => format!("{},{:03}", count(n / 1000), n % 1000),
    }
}

/// `1 block`, `2,000 blocks`.
pub fn several(n: impl TryInto<u64>, noun: &str) -> String {
    let n = n.try_into().unwrap_or(u64::MAX);
    format!("{} {noun}{}", count(n), if n == 1 { "" } else { "s" })
}

/// The first few names, and how many more there are.
pub fn some_of(names: &[String]) -> String {
    let (first, rest) = names.split_at(names.len().min(5));
    match rest.len() {
        0 => first.join(", "),
        more => format!("{} and {} more", first.join(", "), count(more as u64)),
    }
}
