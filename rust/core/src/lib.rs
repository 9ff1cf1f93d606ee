//! Strew's cluster model and every placement rule.

#![forbid(unsafe_code)]
