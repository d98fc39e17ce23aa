//! The process-wide threads that run parallel loops.
//!
//! A loop's caller publishes it and starts on it at once, so a loop never waits for a worker.
//! Idle threads spin briefly before they sleep, which keeps back-to-back loops cheap.
#![allow(unsafe_code)]

use std::ptr::null_mut;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release, SeqCst};
use std::sync::atomic::{AtomicI64, AtomicPtr, AtomicU64, AtomicUsize};
use std::sync::{Condvar, Mutex};
use std::time::{Duration, Instant};

use super::{Run, lock};
use crate::abi::WORKER_STACK_BYTES;

const SPIN_TIME: Duration = Duration::from_micros(200);
/// A claim takes this fraction of one thread's share of what is left, so the last ones are small.
const CLAIMS_PER_SHARE: i64 = 4;

/// Null until the first loop, and again in the child of a `fork`, which has none of the workers and
/// may have a lock that one of them held.
static POOL: AtomicPtr<Pool> = AtomicPtr::new(null_mut());

#[derive(Default)]
struct Pool {
    state: Mutex<State>,
    /// Counts the events that a waiting thread may care about. It only grows under the lock.
    changes: AtomicU64,
    changed: Condvar,
}

#[derive(Default)]
struct State {
    /// Loops that others may join, oldest first.
    open: Vec<&'static Loop<'static>>,
    workers: usize,
    /// The most workers that any run has asked for.
    wanted: usize,
    sleepers: usize,
}

struct Loop<'a> {
    body: &'a (dyn Fn(i64, i64) + Sync),
    run: &'a Run<'a>,
    /// How many parallel loops enclose this one.
    depth: usize,
    next: AtomicI64,
    end: i64,
    /// Threads that are in the loop, besides its caller.
    guests: AtomicUsize,
}

impl Loop<'_> {
    fn has_work(&self) -> bool {
        self.next.load(Relaxed) < self.end
    }

    fn work(&self) {
        let divisor = self.run.threads as u64 * CLAIMS_PER_SHARE as u64;
        let claim_end = |begin: i64| begin + (self.end.abs_diff(begin) / divisor).max(1) as i64;
        let claim = |begin| (begin < self.end).then(|| claim_end(begin));
        self.run.enter(self.depth + 1, || {
            while let Ok(begin) = self.next.fetch_update(Relaxed, Relaxed, claim) {
                (self.body)(begin, claim_end(begin));
            }
        });
    }
}

#[cfg(unix)]
fn forget_pool_at_fork() {
    extern "C" fn forget() {
        POOL.store(null_mut(), Relaxed);
    }
    // SAFETY: the handler only stores a word.
    unsafe { libc::pthread_atfork(None, None, Some(forget)) };
}

/// Calls `body` on ranges that together cover `begin..end`, on up to `run.threads` threads.
pub(super) fn parallel_for(
    run: &Run,
    depth: usize,
    begin: i64,
    end: i64,
    body: &(dyn Fn(i64, i64) + Sync),
) {
    if begin >= end {
        return;
    }
    if run.threads == 1 || begin + 1 == end {
        return body(begin, end);
    }
    let own = Loop {
        body,
        run,
        depth,
        next: AtomicI64::new(begin),
        end,
        guests: AtomicUsize::new(0),
    };
    // SAFETY: others reach the loop only through `open` or as counted guests, and this function
    // returns only once it has left `open` and has no guests. Bodies do not unwind.
    let shared = unsafe { std::mem::transmute::<&Loop<'_>, &'static Loop<'static>>(&own) };
    let pool = Pool::current();
    pool.publish(shared);
    own.work();
    lock(&pool.state)
        .open
        .retain(|&other| !std::ptr::eq(other, shared));
    pool.await_guests(shared);
}

impl Pool {
    fn current() -> &'static Self {
        loop {
            // SAFETY: a pool is never freed.
            if let Some(pool) = unsafe { POOL.load(Acquire).as_ref() } {
                return pool;
            }
            #[cfg(unix)]
            forget_pool_at_fork();
            // A pool that loses the race is leaked, at a cost of a few words.
            let _ = POOL.compare_exchange(null_mut(), Box::leak(Box::default()), Release, Relaxed);
        }
    }

    fn publish(&'static self, new: &'static Loop<'static>) {
        let mut state = lock(&self.state);
        state.open.push(new);
        while state.wanted < new.run.threads - 1 {
            state.wanted += 1;
            let builder = std::thread::Builder::new().stack_size(WORKER_STACK_BYTES);
            // A thread that the system refuses only makes loops slower.
            let spawned = builder
                .name(format!("sylvite-{}", state.workers))
                .spawn(|| self.serve());
            state.workers += usize::from(spawned.is_ok());
        }
        self.announce(&state);
    }

    fn announce(&self, state: &State) {
        self.changes.fetch_add(1, SeqCst);
        if state.sleepers > 0 {
            self.changed.notify_all();
        }
    }

    fn serve(&self) {
        loop {
            let seen = self.changes.load(SeqCst);
            let has_room = |other: &Loop| other.run.workers.load(Relaxed) + 1 < other.run.threads;
            if !self.help(has_room, 1) {
                self.wait(seen);
            }
        }
    }

    /// Meanwhile it helps with loops nested deeper in the same run, which the guests may wait on.
    fn await_guests(&self, own: &Loop) {
        loop {
            let seen = self.changes.load(SeqCst);
            if own.guests.load(Acquire) == 0 {
                return;
            }
            let is_nested =
                |other: &Loop| std::ptr::addr_eq(other.run, own.run) && other.depth > own.depth;
            if !self.help(is_nested, 0) {
                self.wait(seen);
            }
        }
    }

    /// Works on one suitable loop, if there is one, as `new_threads` more threads of its run.
    fn help(&self, suits: impl Fn(&Loop) -> bool, new_threads: usize) -> bool {
        let state = lock(&self.state);
        let Some(&joined) = state
            .open
            .iter()
            .find(|other| other.has_work() && suits(other))
        else {
            return false;
        };
        joined.guests.fetch_add(1, Relaxed);
        joined.run.workers.fetch_add(new_threads, Relaxed);
        drop(state);
        joined.work();
        let state = lock(&self.state);
        joined.run.workers.fetch_sub(new_threads, Relaxed);
        joined.guests.fetch_sub(1, Release);
        self.announce(&state);
        true
    }

    fn wait(&self, seen: u64) {
        let unchanged = || self.changes.load(SeqCst) == seen;
        let start = Instant::now();
        while unchanged() && start.elapsed() < SPIN_TIME {
            // Yielding keeps spinners from starving workers when threads outnumber cores.
            std::thread::yield_now();
        }
        if unchanged() {
            let mut state = lock(&self.state);
            state.sleepers += 1;
            let woken = self.changed.wait_while(state, |_| unchanged());
            woken
                .unwrap_or_else(std::sync::PoisonError::into_inner)
                .sleepers -= 1;
        }
    }
}
