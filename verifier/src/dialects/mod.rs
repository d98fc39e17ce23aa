//! The ops, each declared beside its rules.

pub mod arith;
pub mod builtin;
pub mod cf;
pub mod func;
pub mod gpu;
pub mod math;
pub mod memref;
pub mod omp;
pub mod scf;
pub mod vector;
