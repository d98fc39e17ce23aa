//! Applies a schedule's directives to a pipeline, and checks that the result is legal.

mod plan;

pub(crate) use plan::*;
