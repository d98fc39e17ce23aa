//! The report that `SYLVITE_TIME_PASSES` asks for.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Instant;

/// Only the command line sets it: the library prints nothing, whatever its environment.
pub(crate) static IS_REPORTING: AtomicBool = AtomicBool::new(false);

/// Does one step of compiling, and prints its time if that is asked for.
pub(crate) fn timed<T>(name: &str, step: impl FnOnce() -> T) -> T {
    let (start, outcome) = (Instant::now(), step());
    if IS_REPORTING.load(Relaxed) {
        eprint!("{}", time_text(name, start));
    }
    outcome
}

pub(crate) fn time_text(name: &str, start: Instant) -> String {
    format!("{:>9.3} ms  {name}\n", start.elapsed().as_secs_f64() * 1e3)
}
