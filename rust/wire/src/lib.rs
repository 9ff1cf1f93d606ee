//! Decodes what Java sends, runs the core on it, and encodes the answer. None of it is trusted.
//!
//! A *call* is on the placement path: its arguments and results are 64-bit words in a buffer that
//! each thread reuses. A *control request* is for everything that needs text, such as building the
//! mirror. Both are laid out in [`layout`], from which the build generates Java's constants.

#![forbid(unsafe_code)]

mod admin;
mod check;
mod choose;
mod context;
mod control;
pub mod faults;
pub mod layout;
pub mod message;
mod probes;
mod registry;
mod repair;
mod words;

pub use context::CallContext;
pub use control::answer;

/// Why there is no answer.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum Fault {
    /// The mirror has been replaced. The caller tries again with the new one.
    #[error("the mirror has been replaced")]
    Retired,
    /// Java sent something that the layout does not allow.
    #[error("the native library was sent a malformed {0}")]
    Malformed(&'static str),
    /// The operator's input is at fault. The text names the cause.
    #[error("{0}")]
    Refused(Box<str>),
}
