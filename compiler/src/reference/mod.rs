//! The reference evaluator.

pub(crate) mod arithmetic;
