//! The time and the heap memory that each func takes.

use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicI64, AtomicU64};
use std::time::Instant;

use super::with_run;

#[derive(Default)]
struct Counters {
    nanoseconds: AtomicU64,
    bytes: AtomicI64,
    peak_bytes: AtomicI64,
}

/// Has an entry for each func of a plan.
pub(crate) struct Profile {
    funcs: Vec<(String, Counters)>,
    runs: AtomicU64,
}

thread_local! {
    /// The func that this thread is working on, and since when.
    static WORK: Cell<Option<(usize, Instant)>> = const { Cell::new(None) };
}

impl Profile {
    pub(crate) fn new(names: impl Iterator<Item = String>) -> Self {
        Self {
            funcs: names.map(|name| (name, Counters::default())).collect(),
            runs: AtomicU64::new(0),
        }
    }

    pub(crate) fn count_run(&self) {
        self.runs.fetch_add(1, Relaxed);
    }

    /// The funcs that took time or memory, slowest first. Times are summed over threads, and
    /// are the mean of the runs.
    pub(crate) fn table(&self) -> String {
        let rows = self.funcs.iter().map(|(name, counters)| {
            (
                counters.nanoseconds.load(Relaxed) / self.runs.load(Relaxed).max(1),
                counters.peak_bytes.load(Relaxed),
                name,
            )
        });
        let mut rows: Vec<_> = rows.filter(|row| row.0 > 0 || row.1 > 0).collect();
        rows.sort_by_key(|row| std::cmp::Reverse(row.0));
        let total = rows.iter().map(|row| row.0).sum::<u64>().max(1) as f64;
        let lines = rows.iter().map(|&(time, bytes, name)| {
            format!(
                "{:10.3} {:5.1}% {bytes:>12}  {name}\n",
                time as f64 / 1e6,
                time as f64 * 100.0 / total
            )
        });
        format!(
            "{:>10} {:>6} {:>12}  func\n",
            "thread ms", "share", "peak bytes"
        ) + &lines.collect::<String>()
    }
}

fn update(func: usize, change: impl FnOnce(&Counters)) {
    with_run(|run, _| run.profile.map(|profile| change(&profile.funcs[func].1)));
}

/// The thread turns to `func`, or with -1 to none.
pub(super) extern "C" fn sylvite_profile_switch(func: isize) {
    let now = Instant::now();
    if let Some((last, since)) = WORK.replace(usize::try_from(func).ok().map(|func| (func, now))) {
        update(last, |counters| {
            counters
                .nanoseconds
                .fetch_add((now - since).as_nanos() as u64, Relaxed);
        });
    }
}

pub(super) extern "C" fn sylvite_profile_bytes(func: usize, change: i64) {
    update(func, |counters| {
        counters
            .peak_bytes
            .fetch_max(counters.bytes.fetch_add(change, Relaxed) + change, Relaxed);
    });
}
