//! Rewrites of the finished loop nest. Each leaves the same values in memory.

mod expand;
mod partition;
mod profile;
mod residues;
mod rows;
mod trim;

pub(super) use self::expand::expand;
pub(super) use self::partition::partition;
pub(super) use self::profile::add_profiling;
pub(super) use self::trim::trim;
