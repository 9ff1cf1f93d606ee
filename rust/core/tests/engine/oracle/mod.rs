//! The rules, worked out slowly from names and by trying every set of nodes. It shares no code
//! with the engine.

mod judging;
mod rule;
mod safety;
mod tree;

pub use judging::{is_movable, without, worth};
pub use rule::{check_picks, pipeline};
pub use safety::Pool;
pub use tree::Tree;
