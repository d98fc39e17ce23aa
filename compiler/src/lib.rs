//! A compiler for array and image pipelines.

mod target;

pub use target::{Target, TargetError};
