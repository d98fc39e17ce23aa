//! Passes that make code faster, and that no back end depends on.

pub(crate) mod accumulate;
pub(crate) mod allocations;
pub(crate) mod dead_code;
pub(crate) mod divide;
pub(crate) mod fma;
pub(crate) mod hoist;
pub(crate) mod interleave;
pub(crate) mod merge_loads;
pub(crate) mod narrow;
pub(crate) mod number_values;
pub(crate) mod promote;
pub(crate) mod simplify;
pub(crate) mod sink_lanes;
pub(crate) mod unroll;
