//! What a run can fail with.

pub(crate) use crate::abi::failures::*;
