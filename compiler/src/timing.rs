//! The report that `SYLVITE_TIME_PASSES` asks for.

use std::time::Instant;

/// Does one step of compiling, and prints its time if `SYLVITE_TIME_PASSES` is set.
pub(crate) fn timed<T>(name: &str, step: impl FnOnce() -> T) -> T {
    let (start, outcome) = (Instant::now(), step());
    if std::env::var_os("SYLVITE_TIME_PASSES").is_some() {
        eprint!("{}", time_text(name, start));
    }
    outcome
}

pub(crate) fn time_text(name: &str, start: Instant) -> String {
    format!("{:>9.3} ms  {name}\n", start.elapsed().as_secs_f64() * 1e3)
}
