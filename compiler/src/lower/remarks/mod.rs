//! `--remarks`: where the code falls off the fast path, and what would keep it on.

mod diagnostics;
mod loops;
mod vectors;

pub(super) use self::diagnostics::CATALOGUE;
pub(super) use self::loops::on_loops;
pub(super) use self::vectors::{Cause, Irregular, Slow, SlowVectors};
