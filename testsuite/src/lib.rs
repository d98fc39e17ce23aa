//! Joins the compiler and the harness, so that tests call both in-process.

pub mod compiler_tool;
pub mod random;
