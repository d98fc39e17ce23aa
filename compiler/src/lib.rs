//! A compiler for array and image pipelines.

mod backend;
#[doc(hidden)]
pub mod catalogue;
mod check;
#[doc(hidden)]
pub mod cli;
mod driver;
mod files;
mod lower;
mod passes;
mod pipeline;
mod reference;
mod runtime;
mod schedule;
mod suggest;
mod syntax;
mod target;

pub use target::{Target, TargetError};
