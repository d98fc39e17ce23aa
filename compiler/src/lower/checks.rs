//! Conditions that are tested at run time, and the diagnostics that report them.

pub(crate) use crate::abi::Check;
