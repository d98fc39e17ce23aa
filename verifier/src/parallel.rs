//! Shares independent work among threads.

use std::num::NonZero;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, ScopedJoinHandle};

/// How many ops are worth the cost of starting a thread.
const OPS_FOR_A_THREAD: usize = 4096;

/// How many threads to use on `ops` ops.
pub(crate) fn threads_for(ops: usize) -> usize {
    match ops / OPS_FOR_A_THREAD {
        0 | 1 => 1,
        wanted => wanted.min(thread::available_parallelism().map_or(1, NonZero::get)),
    }
}

/// The result for each item, in order. The calling thread works too, so if no other can be
/// started, it does everything.
pub fn map<T: Sync, R: Send>(items: &[T], threads: usize, work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let take_items = || {
        let positions = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        positions
            .map_while(|at| Some((at, work(items.get(at)?))))
            .collect::<Vec<_>>()
    };
    let mut results = thread::scope(|scope| {
        let helpers: Vec<_> = (1..threads.min(items.len()))
            .map_while(|_| thread::Builder::new().spawn_scoped(scope, take_items).ok())
            .collect();
        let mut results = take_items();
        results.extend(helpers.into_iter().flat_map(finish));
        results
    });
    results.sort_by_key(|result| result.0);
    results.into_iter().map(|result| result.1).collect()
}

/// The results of both, which run side by side if there are threads for that.
pub fn join<A, B: Send>(
    threads: usize,
    first: impl FnOnce() -> A,
    second: impl Fn() -> B + Sync,
) -> (A, B) {
    thread::scope(|scope| {
        let start = || thread::Builder::new().spawn_scoped(scope, &second).ok();
        let helper = (threads > 1).then(start).flatten();
        (first(), helper.map_or_else(&second, finish))
    })
}

fn finish<T>(helper: ScopedJoinHandle<T>) -> T {
    helper.join().unwrap_or_else(|panic| resume_unwind(panic))
}
