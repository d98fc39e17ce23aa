//! What the verifier reports about any op.

pub(in crate::ir) mod declared;
pub(in crate::ir) mod structure;

pub(super) use declared::*;
pub(super) use structure::*;
