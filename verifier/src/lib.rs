//! An MLIR-compatible IR, its verifiers, and the diagnostics that all of sylvite shares.

pub mod diag;
pub mod dialects;
pub mod ir;
pub mod stack;
