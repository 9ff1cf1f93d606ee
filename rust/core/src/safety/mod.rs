//! The one model of "safe" that writing, repairing, verifying, trimming and moving share.

mod augmenting_path;
mod counts;
mod eligible;
mod pieces;
mod recheck;
mod replicas;

pub(crate) use counts::DomainCounts;
pub(crate) use eligible::{EligibleNodes, confinements};
pub(crate) use pieces::MaxPerDomain;
pub use recheck::{Help, Recheck};
pub(crate) use replicas::{MinDomains, Search, best_goal};
