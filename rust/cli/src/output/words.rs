//! Figures as people read them.

use indicatif::{HumanBytes, HumanCount};

pub fn count(n: u64) -> String {
    HumanCount(n).to_string()
}

/// `1 block`, `2,000 blocks`.
pub fn several(n: impl TryInto<u64>, noun: &str) -> String {
    let n = n.try_into().unwrap_or(u64::MAX);
    format!("{} {noun}{}", count(n), if n == 1 { "" } else { "s" })
}

pub fn bytes(n: u64) -> String {
    HumanBytes(n).to_string()
}

/// Never rounds to none or to all what is neither.
pub fn percent(share: f64) -> String {
    match share * 100.0 {
        p if p <= 0.0 => "0".into(),
        p if p < 0.001 => "<0.001%".into(),
        p if p < 0.1 => format!("{p:.3}%"),
        p if p <= 99.9 => format!("{p:.1}%"),
        p if p < 100.0 => ">99.9%".into(),
        _ => "100%".into(),
    }
}

pub fn share(part: u64, whole: u64) -> f64 {
    part as f64 / whole.max(1) as f64
}

/// The first few names, and how many more there are.
pub fn some_of(names: &[String]) -> String {
    let (first, rest) = names.split_at(names.len().min(5));
    match rest.len() {
        0 => first.join(", "),
        more => format!("{} and {} more", first.join(", "), count(more as u64)),
    }
}
