//! What the `strew` command asks a running NameNode, and how the NameNode finds each answer.
//!
//! The command sends a [`Question`] as JSON. In the NameNode, an [`Inquiry`] is fed the blocks and
//! gives an [`Answer`], which goes back as JSON. This crate does no I/O.

#![forbid(unsafe_code)]

mod inquiry;
mod messages;
mod waves;

pub use inquiry::Inquiry;
pub use messages::{
    Answer, BlockedHost, DataNode, NameNode, Question, RepairProgress, Report, Wave, Waves,
};
pub use waves::WavePlanner;
