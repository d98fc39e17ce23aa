//! Waiting, and finding that it can never end.
//!
//! A run counts the threads that are awake. Whoever wakes others counts them before it can fall
//! asleep itself, so the count is 0 exactly when there is a deadlock.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};

use crate::runtime::fault::{Fault, SITE, fail};
use crate::runtime::{lock, with_run};

/// The threads of one run.
#[derive(Default)]
pub(super) struct Census(Mutex<Threads>);

#[derive(Default)]
struct Threads {
    /// How many are awake, less the one that started the run.
    awake: isize,
    /// Where each sleeper waits.
    sites: Vec<usize>,
}

/// Counts threads that start or wake, or with a negative `change` those that end or fall asleep.
pub(super) fn count_awake(change: isize) {
    with_run(|run, _| {
        let mut threads = lock(&run.openmp.census.0);
        threads.awake += change;
        if threads.awake < 0 {
            fail(Fault::Deadlock {
                sites: threads.sites.clone(),
            });
        }
    });
}

/// State that threads can wait on.
#[derive(Default)]
pub(super) struct Monitor<T> {
    state: Mutex<T>,
    changed: Condvar,
    /// These two change only under the lock.
    sleepers: AtomicUsize,
    wakings: AtomicU64,
}

impl<T> Monitor<T> {
    pub(super) fn lock(&self) -> MutexGuard<'_, T> {
        lock(&self.state)
    }

    /// Waits for the next [`Self::update`].
    pub(super) fn sleep<'a>(&self, state: MutexGuard<'a, T>) -> MutexGuard<'a, T> {
        let site = SITE.get();
        let seen = self.wakings.load(Relaxed);
        self.sleepers.fetch_add(1, Relaxed);
        with_run(|run, _| lock(&run.openmp.census.0).sites.extend(site));
        count_awake(-1);
        let woken = self
            .changed
            .wait_while(state, |_| self.wakings.load(Relaxed) == seen);
        with_run(|run, _| {
            let sites = &mut lock(&run.openmp.census.0).sites;
            let own = sites.iter().position(|&other| Some(other) == site);
            own.map(|position| sites.swap_remove(position))
        });
        woken.unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn wait_until(&self, mut is_done: impl FnMut(&mut T) -> bool) {
        let mut state = self.lock();
        while !is_done(&mut state) {
            state = self.sleep(state);
        }
    }

    /// Changes the state, and wakes those that wait on it.
    pub(super) fn update<R>(&self, change: impl FnOnce(&mut T) -> R) -> R {
        let mut state = self.lock();
        let outcome = change(&mut state);
        let sleepers = self.sleepers.swap(0, Relaxed);
        if sleepers > 0 {
            self.wakings.fetch_add(1, Relaxed);
            count_awake(sleepers as isize);
            drop(state);
            self.changed.notify_all();
        }
        outcome
    }
}
