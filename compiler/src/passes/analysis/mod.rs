//! Facts about IR that several passes need.

pub(crate) mod alias;
pub(crate) mod ranges;
