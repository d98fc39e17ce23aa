//! MLIR's dialects, with each op declared beside its rules.

use crate::diag::Entry;
use crate::ir::{self, Dialect, OpCodes, ParseOptions, Registry};

/// Makes an example one that only MLIR 22 reads so.
macro_rules! in_22 {
    ($example:expr) => {
        concat!(
            "// sylvite check example.mlir --mlir-version 22\n",
            $example
        )
    };
}

/// Makes an example one that only MLIR 15 reads so.
macro_rules! in_15 {
    ($example:expr) => {
        concat!(
            "// sylvite check example.mlir --mlir-version 15\n",
            $example
        )
    };
}

pub mod affine;
pub mod arith;
pub mod cf;
pub mod func;
pub mod gpu;
pub mod index;
pub mod llvm;
pub mod math;
pub mod memref;
pub mod omp;
pub mod scf;
mod shared;
pub mod tensor;
pub mod ub;
pub mod vector;

pub use crate::ir::builtin;

/// The codes of the last block of ops here, which the ops of another crate follow.
pub const CODES: OpCodes = tensor::LAST_CODES;

/// Every dialect here.
pub static DIALECTS: &[&Dialect] = &[
    &affine::DIALECT,
    &arith::DIALECT,
    &builtin::DIALECT,
    &cf::DIALECT,
    &func::DIALECT,
    &gpu::DIALECT,
    &index::DIALECT,
    &llvm::DIALECT,
    &math::DIALECT,
    &memref::DIALECT,
    &omp::DIALECT,
    &scf::DIALECT,
    &tensor::DIALECT,
    &ub::DIALECT,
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
