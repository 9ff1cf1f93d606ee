//! The one model of "safe" that writing, repairing, verifying, trimming and moving share.

mod exchange;
mod pieces;
mod pool;
mod replicas;
mod tally;

pub(crate) use pieces::{Cap, Caps};
pub(crate) use pool::{Pool, confinements};
pub(crate) use replicas::{Goal, Search, best_goal};
pub(crate) use tally::Tally;
