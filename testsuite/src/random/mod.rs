//! Random pipelines, schedules and sizes, to compare compiled code with the reference evaluator.

mod algorithm;
mod budget;
mod case;
mod compare;
mod effects;
mod expr;
mod externs;
mod gpu;
mod guarded;
mod loops;
mod math;
mod reads;
mod schedule;

pub use budget::OUT_OF_TIME;
pub use case::Case;
pub use compare::Verdict;
