//! What compiled code calls while it runs: threads, memory, the memoize cache and output.
//!
//! `exports` lists the C functions. They take no context argument: each finds the [`Run`] that its
//! thread is working for.
#![allow(unsafe_code)]

mod c_library;
mod cache;
mod dump;
mod exports;
mod fault;
pub(crate) mod gpu;
mod heap;
mod math;
pub(crate) mod openmp;
mod pool;
mod print;
mod profile;
mod runner_utils;
#[cfg(unix)]
mod signals;

use std::cell::Cell;
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::AtomicUsize;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) use cache::Cache;
pub(crate) use exports::lookup;
pub(crate) use fault::{Fault, Trap};
pub(crate) use heap::{Heap, HeapTest};
pub(crate) use print::{print_line, scientific};
pub(crate) use profile::Profile;
#[cfg(unix)]
pub(crate) use signals::catch_traps;

use crate::abi::{MOST_THREADS, WORKER_STACK_BYTES};

/// How many bytes of stacks to ask for at most. Under a limit on the address space, threads that
/// took all they could would leave nothing for the heap.
pub(crate) fn stack_allowance() -> usize {
    cfg_select! {
        unix => {
            let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
            // SAFETY: it writes only the struct.
            unsafe { libc::getrlimit(libc::RLIMIT_AS, &mut limit) };
            usize::try_from(limit.rlim_cur / 8).unwrap_or(usize::MAX)
        }
        _ => usize::MAX,
    }
}

/// The most threads that one run uses, however many it asks for.
fn most_threads() -> usize {
    static THREADS: std::sync::OnceLock<usize> = std::sync::OnceLock::new();
    *THREADS.get_or_init(|| MOST_THREADS.min(1 + stack_allowance() / WORKER_STACK_BYTES))
}

/// One thread for each processor that this process may use.
pub(crate) fn default_threads() -> usize {
    static THREADS: std::sync::OnceLock<usize> = std::sync::OnceLock::new();
    *THREADS.get_or_init(|| std::thread::available_parallelism().map_or(1, Into::into))
}

/// One call into compiled code, shared by all the threads that work on it.
pub(crate) struct Run<'a> {
    heap: &'a Heap,
    cache: &'a Cache,
    threads: usize,
    /// The pool's threads that are working for this run.
    workers: AtomicUsize,
    console: Option<&'a Console<'a>>,
    pub profile: Option<&'a Profile>,
    /// Why the last `sylvite_dump` failed.
    dump_error: Mutex<Option<String>>,
    openmp: openmp::Program,
}

/// The surroundings of a program that is written in IR.
pub(crate) struct Console<'a> {
    pub output: &'a Mutex<Box<dyn Write + Send>>,
    /// It may be called from the handler of a signal.
    pub fail: &'a (dyn Fn(Fault) + Sync),
}

thread_local! {
    /// The run that this thread works for, and how many parallel loops it is inside.
    static CURRENT: Cell<Option<(*const Run<'static>, usize)>> = const { Cell::new(None) };
}

impl<'a> Run<'a> {
    pub(crate) fn new(heap: &'a Heap, cache: &'a Cache, threads: usize) -> Self {
        let threads = threads.clamp(1, most_threads());
        Self {
            heap,
            cache,
            threads,
            workers: AtomicUsize::new(0),
            console: None,
            profile: None,
            dump_error: Mutex::new(None),
            openmp: Default::default(),
        }
    }

    pub(crate) fn with_console(self, console: &'a Console<'a>) -> Self {
        Self {
            console: Some(console),
            ..self
        }
    }

    pub(crate) fn take_dump_error(&self) -> Option<String> {
        lock(&self.dump_error).take()
    }

    /// Makes this the thread's run while `work` calls compiled code inside `depth` parallel loops.
    pub(crate) fn enter<T>(&self, depth: usize, work: impl FnOnce() -> T) -> T {
        struct Restore(Option<(*const Run<'static>, usize)>);
        impl Drop for Restore {
            fn drop(&mut self) {
                CURRENT.set(self.0);
            }
        }
        let _restore = Restore(CURRENT.replace(Some((std::ptr::from_ref(self).cast(), depth))));
        work()
    }
}

/// Does the compiler's own work on the pool, and gives the results in the order of `items`. A
/// panic in `work` goes on in the caller, in place of its result.
pub(crate) fn map<T: Send, R: Send>(
    items: Vec<T>,
    work: impl Fn(&mut T) -> R + Sync,
) -> impl Iterator<Item = R> {
    let jobs: Vec<_> = items
        .into_iter()
        .map(|item| Mutex::new((item, None)))
        .collect();
    let (heap, cache) = (Heap::default(), Cache::new(0));
    let run = Run::new(&heap, &cache, default_threads().min(jobs.len()));
    pool::parallel_for(&run, 0, 0, jobs.len() as i64, &|begin, end| {
        for job in &jobs[begin as usize..end as usize] {
            let (item, outcome) = &mut *lock(job);
            *outcome = Some(catch_unwind(AssertUnwindSafe(|| work(item))));
        }
    });
    let outcomes = jobs.into_iter().filter_map(|job| lock(&job).1.take());
    outcomes.map(|outcome| outcome.unwrap_or_else(|panic| resume_unwind(panic)))
}

/// Gives `work` the thread's run and its depth in parallel loops.
fn with_run<T>(work: impl FnOnce(&Run, usize) -> T) -> T {
    try_with_run(work).expect("compiled code runs inside `Run::enter`")
}

fn try_with_run<T>(work: impl FnOnce(&Run, usize) -> T) -> Option<T> {
    let (run, depth) = CURRENT.get()?;
    // SAFETY: `enter` keeps the run borrowed for as long as the pointer is in `CURRENT`.
    Some(work(unsafe { &*run }, depth))
}

/// No lock here guards an invariant that a panic could leave half done.
pub(crate) fn lock<T: ?Sized>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::sync::atomic::Ordering::Relaxed;

    use super::*;

    /// Runs a loop within a loop, and returns how many threads took part.
    fn visit_each_point_once(threads: usize) -> usize {
        let (heap, cache) = (Heap::default(), Cache::new(0));
        let run = Run::new(&heap, &cache, threads);
        let visits: Vec<_> = (0..7 * 50).map(|_| AtomicUsize::new(0)).collect();
        let (inside, most_inside) = (Mutex::new(HashSet::new()), AtomicUsize::new(0));
        pool::parallel_for(&run, 0, -3, 4, &|begin, end| {
            for row in begin..end {
                pool::parallel_for(&run, 1, 0, 50, &|begin, end| {
                    lock(&inside).insert(std::thread::current().id());
                    most_inside.fetch_max(lock(&inside).len(), Relaxed);
                    for column in begin..end {
                        visits[((row + 3) * 50 + column) as usize].fetch_add(1, Relaxed);
                    }
                    lock(&inside).remove(&std::thread::current().id());
                });
            }
        });
        assert!(visits.iter().all(|count| count.load(Relaxed) == 1));
        most_inside.into_inner()
    }

    #[test]
    fn nested_loops_from_several_callers_keep_to_their_thread_counts() {
        std::thread::scope(|scope| {
            for threads in [1, 2, 8] {
                scope.spawn(move || {
                    (0..1000).for_each(|_| assert!(visit_each_point_once(threads) <= threads))
                });
            }
        });
    }
}
