//! Figures as people read them.

use indicatif::HumanBytes;
pub use strew_audit::words::{count, several, some_of};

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
