//! `cargo xtask conformance`: do we give the same results as the tools we replace?

mod apps;
mod bless;
mod clang;
mod filecheck;
mod lit;
mod lit_inputs;
mod mlir;
mod omp;
mod vector;

use crate::area::Area;

/// Each area lives in its own module.
pub const AREAS: &[Area] = &[
    apps::AREA,
    bless::AREA,
    clang::AREA,
    filecheck::AREA,
    lit::AREA,
    lit_inputs::AREA,
    mlir::AREA,
    mlir::upstream::AREA,
    omp::AREA,
    omp::REPEATS,
    vector::AREA,
];
