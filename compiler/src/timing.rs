//! The report that `SYLVITE_TIME_PASSES` asks for.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

/// Only the command line sets it: the library prints nothing, whatever its environment.
static IS_REPORTING: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// How many steps enclose the one that this thread is doing.
    static DEPTH: Cell<usize> = const { Cell::new(0) };
}

/// Turns the report on. It opens with the processor time that the process has used so far.
#[cfg(feature = "cli")]
#[allow(unsafe_code)]
pub(crate) fn start_reporting() {
    IS_REPORTING.store(true, Relaxed);
    #[cfg(unix)]
    {
        // SAFETY: zeros are a valid time, and the call only writes one.
        let used = unsafe {
            let mut used = std::mem::zeroed::<libc::timespec>();
            libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut used);
            used
        };
        let used = Duration::new(used.tv_sec as u64, used.tv_nsec as u32);
        eprint!("{}", time_text("start up", used));
    }
}

/// Does one step of compiling, and prints its time if that is asked for: after those of its parts.
pub(crate) fn timed<T>(name: &str, step: impl FnOnce() -> T) -> T {
    let start = IS_REPORTING.load(Relaxed).then(|| {
        DEPTH.set(DEPTH.get() + 1);
        Instant::now()
    });
    let outcome = step();
    if let Some(start) = start {
        DEPTH.set(DEPTH.get() - 1);
        let name = "  ".repeat(DEPTH.get()) + name;
        eprint!("{}", time_text(&name, start.elapsed()));
    }
    outcome
}

pub(crate) fn time_text(name: &str, time: Duration) -> String {
    format!("{:>9.3} ms  {name}\n", time.as_secs_f64() * 1e3)
}
