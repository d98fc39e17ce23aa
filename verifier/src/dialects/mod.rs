//! The ops, each declared beside its rules.

use crate::diag::Entry;
use crate::ir::Dialect;

pub mod arith;
pub mod builtin;
pub mod cf;
pub mod func;
pub mod gpu;
pub mod llvm;
pub mod math;
pub mod memref;
pub mod omp;
pub mod scf;
pub mod shared;
pub mod vector;

/// The codes of the last block of ops here, which the ops of another crate follow.
pub const CODES: crate::ir::OpCodes = gpu::CODES;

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

/// Every diagnostic of the parser, the verifier and the dialects.
pub fn catalogue() -> impl Iterator<Item = &'static Entry> {
    let of_dialects = DIALECTS.iter().flat_map(|dialect| dialect.catalogue);
    crate::ir::CATALOGUE
        .iter()
        .chain(of_dialects)
        .copied()
        .flatten()
}
