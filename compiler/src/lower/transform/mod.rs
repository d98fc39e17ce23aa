//! Rewrites of the finished loop nest. Each leaves the same values in memory.

mod expand;
mod partition;
mod profile;
mod rows;

pub(super) use self::expand::expand;
pub(super) use self::partition::partition;
pub(super) use self::profile::add_profiling;
