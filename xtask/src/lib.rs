//! The subcommands of `cargo xtask`, one module each, and the helpers that they share.

pub mod apps;
pub mod area;
pub mod bench;
pub mod bless;
pub mod conformance;
pub mod coverage;
pub mod docs;
pub mod fuzz;
pub mod suite;
pub mod test;
pub mod timing;
pub mod tools;
