//! The subcommands of `cargo xtask`, one module each, and the helpers that they share.

pub mod area;
pub mod bench;
pub mod conformance;
pub mod timing;
pub mod tools;
