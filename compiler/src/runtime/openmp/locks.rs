//! Locks, each known by a number: those of critical regions, and a program's own by their address.

use std::sync::atomic::{Ordering::SeqCst, fence};

use rustc_hash::FxHashSet;

use super::Monitor;
use crate::runtime::with_run;

/// Held while a partial result is combined into a shared one.
pub(crate) const REDUCTION_LOCK: i64 = 0;
/// Held for an atomic access that the processor has no instruction for.
pub(crate) const ATOMIC_LOCK: i64 = 1;
pub(crate) const FIRST_CRITICAL_LOCK: i64 = 2;

/// The locks that are held.
pub(super) type Locks = Monitor<FxHashSet<usize>>;

pub(super) extern "C" fn sylvite_omp_lock(lock: usize) {
    with_run(|run, _| run.openmp.locks.wait_until(|held| held.insert(lock)));
}

pub(super) extern "C" fn sylvite_omp_unlock(lock: usize) {
    with_run(|run, _| run.openmp.locks.update(|held| held.remove(&lock)));
}

pub(super) extern "C" fn sylvite_omp_flush() {
    fence(SeqCst);
}

pub(super) use {
    sylvite_omp_lock as omp_set_lock, sylvite_omp_unlock as omp_destroy_lock,
    sylvite_omp_unlock as omp_init_lock, sylvite_omp_unlock as omp_unset_lock,
};

pub(super) extern "C" fn omp_test_lock(lock: usize) -> i32 {
    with_run(|run, _| run.openmp.locks.lock().insert(lock)).into()
}
