//! Passes that leave only what a back end can compile.

pub(crate) mod emulate_half;
pub(crate) mod expand_arith;
pub(crate) mod expand_effects;
pub(crate) mod expand_loops;
pub(crate) mod expand_math;
pub(crate) mod operations;
pub(crate) mod outline;
pub(crate) mod vectors;
