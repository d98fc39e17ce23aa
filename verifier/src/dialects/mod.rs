//! MLIR's dialects, with each op declared beside its rules.

use crate::diag::Entry;
use crate::ir::{self, Dialect, OpCodes, ParseOptions, Registry};

pub mod arith;
pub mod cf;
pub mod func;
pub mod gpu;
pub mod llvm;
pub mod math;
pub mod memref;
pub mod omp;
pub mod scf;
mod shared;
pub mod vector;

pub use crate::ir::builtin;

/// The codes of the last block of ops here, which the ops of another crate follow.
pub const CODES: OpCodes = gpu::CODES;

/// Every dialect here.
pub static DIALECTS: &[&Dialect] = &[
    &arith::DIALECT,
    &builtin::DIALECT,
    &cf::DIALECT,
    &func::DIALECT,
    &gpu::DIALECT,
    &llvm::DIALECT,
    &math::DIALECT,
    &memref::DIALECT,
    &omp::DIALECT,
    &scf::DIALECT,
    &vector::DIALECT,
];

/// Reads every dialect here.
impl Default for ParseOptions {
    fn default() -> Self {
        Self::new(Registry::of(DIALECTS))
    }
}

/// Every diagnostic of the parser, the verifier and the dialects.
pub fn catalogue() -> impl Iterator<Item = &'static Entry> {
    let of_dialects = DIALECTS.iter().flat_map(|dialect| dialect.catalogue);
    (ir::CATALOGUES.iter().chain(of_dialects))
        .chain([&shared::CATALOGUE])
        .copied()
        .flatten()
}
