//! A compiler for array and image pipelines.

mod lower;
mod pipeline;
mod schedule;
mod target;

pub use target::{Target, TargetError};
