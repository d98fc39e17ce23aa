//! A compiler for array and image pipelines.

#[doc(hidden)]
pub mod catalogue;
mod check;
#[doc(hidden)]
pub mod cli;
mod driver;
mod files;
mod lower;
mod pipeline;
mod reference;
mod schedule;
mod suggest;
mod syntax;
mod target;

pub use target::{Target, TargetError};
