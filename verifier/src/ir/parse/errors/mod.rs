//! What the parser reports.

pub(in crate::ir) mod builtin;
pub(in crate::ir) mod names;
pub(in crate::ir) mod ops;

pub(super) use builtin::*;
pub(super) use names::*;
pub(super) use ops::*;
