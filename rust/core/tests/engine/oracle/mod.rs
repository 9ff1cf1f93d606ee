//! The rules, worked out slowly from names and by trying every set of nodes. It shares no code
//! with the engine.

mod rule;
mod safety;
mod tree;

pub use rule::{check_picks, pipeline};
pub use safety::needed;
pub use tree::Tree;
