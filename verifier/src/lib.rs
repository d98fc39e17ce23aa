//! An MLIR-compatible IR, its verifiers, and the diagnostics that all of sylvite shares.
//!
//! [`ir`] knows only the `builtin` dialect, and reads whichever others a [`Registry`](ir::Registry)
//! holds. Those of MLIR are in [`dialects`]; `examples/toy_dialect.rs` adds one from outside.

#![warn(missing_docs, unreachable_pub)]

pub mod diag;
pub mod dialects;
pub mod ir;
pub mod parallel;
pub mod stack;
pub mod version;
