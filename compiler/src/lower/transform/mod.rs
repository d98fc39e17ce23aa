//! Rewrites of the finished loop nest: partitioning, unrolling and the shaping of vectors.

pub(crate) mod expand;
pub(crate) mod partition;
pub(crate) mod rows;
