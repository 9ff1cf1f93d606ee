//! Choosing targets.
//!
//! Start with `rule`, which says what makes one node better than another. The other files, each of
//! which uses only those above it:
//!
//! | File | Job |
//! |---|---|
//! | `screens`, `probes`, `request` | What the caller asks, and what it answers about each node |
//! | `criteria` | The rule's lines as they stand for one pick, and a node's rank under them |
//! | `safety_target`, `shapes` | Fill in the criteria: Safe, and the policy's shape |
//! | `picker` | Finds a node of the lowest rank |
//! | `plan`, `lookahead` | One block's picks, and a second try if they missed Safe |
//! | `pipeline`, `outcome`, `explain` | The result: its order, its flags and its reasons |
//! | `placer` | The entry point, which runs a plan to its end |

mod criteria;
mod explain;
mod lookahead;
mod outcome;
mod picker;
mod pipeline;
mod placer;
mod plan;
mod probes;
mod request;
mod rule;
mod safety_target;
mod screens;
mod shapes;

pub use explain::Reason;
pub use outcome::{Cause, Outcome, Shortage};
pub use pipeline::Target;
pub use placer::Placer;
pub use probes::{Checks, NodeStatus, Probe};
pub use request::{Given, Hints, Request, Shape, Writer};
pub use screens::{Screen, Unfit};
