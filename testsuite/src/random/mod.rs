//! Random pipelines, schedules and sizes, to compare compiled code with the reference evaluator.

mod algorithm;
mod case;
mod compare;
mod expr;
mod gpu;
mod guarded;
mod loops;
mod reads;
mod schedule;

pub use case::Case;
pub use compare::Verdict;
