//! `cargo xtask bench`: our speed, as a ratio to a peer measured in the same run.

mod apps;
mod auto;
mod chart;
mod everyday;
mod filecheck;
mod fresh;
mod gpu;
mod kernels;
mod lit;
mod verifier;

use crate::area::Area;

/// Each area lives in its own module.
pub const AREAS: &[Area] = &[
    apps::AREA,
    auto::AREA,
    everyday::AREA,
    everyday::PHOTO,
    filecheck::AREA,
    fresh::GENERATED,
    fresh::WRITTEN,
    gpu::AREA,
    kernels::AREA,
    lit::AREA,
    verifier::AREA,
];
