//! Ends the process when compiled code runs for too long.
#![allow(unsafe_code)]

use std::time::Duration;

/// The signal that then ends it.
pub const OUT_OF_TIME: i32 = libc::SIGPROF;

/// Runs `work`, which may take this much processor time over all threads.
pub(super) fn within<T>(budget: Duration, work: impl FnOnce() -> T) -> T {
    set_timer(budget);
    let result = work();
    set_timer(Duration::ZERO);
    result
}

fn set_timer(after: Duration) {
    let [it_value, it_interval] = [after, Duration::ZERO].map(|time| libc::timeval {
        tv_sec: time.as_secs() as _,
        tv_usec: time.subsec_micros() as _,
    });
    let timer = libc::itimerval {
        it_interval,
        it_value,
    };
    // SAFETY: it reads `timer`, and is not asked for the old one.
    let status = unsafe { libc::setitimer(libc::ITIMER_PROF, &timer, std::ptr::null_mut()) };
    assert_eq!(status, 0, "the timer's values are in range");
}
