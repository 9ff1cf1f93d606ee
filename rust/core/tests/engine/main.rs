//! The engine, through its public API, against a brute-force oracle and the stated figures.
//!
//! Every test is seeded. `STREW_CASES=100` runs a hundred times as many random cases.

mod advice;
mod balance;
mod call;
mod corners;
mod effort;
mod messages;
mod moves;
mod name_node;
mod oracle;
mod placement;
mod random;
mod repair;
mod risk;
mod trim;
mod world;
