//! Facts about the algorithm that decide which schedules are legal.

pub(super) mod hazards;
pub(super) mod merge;
pub(super) mod order;
pub(super) mod parts;
