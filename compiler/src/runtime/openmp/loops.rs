//! Dealing the iterations of a loop to threads or teams, and keeping them in order.

use std::ops::Range;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicI64};
use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashSet;

use super::{Member, Monitor};

/// The low bits of a loop's mode.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Schedule {
    Static,
    Dynamic,
    Guided,
    /// As `OMP_SCHEDULE` says.
    Runtime,
    /// Static, among the teams of the league.
    Distributed,
}

/// In a mode: the body may cancel the loop or wait for another iteration, so it gets one at a time.
pub(crate) const ONE_BY_ONE: i64 = 8;
/// In a mode, with [`ONE_BY_ONE`]: iterations wait for earlier ones.
pub(crate) const ORDERED: i64 = 16;

static FROM_ENVIRONMENT: LazyLock<(Schedule, i64)> = LazyLock::new(|| {
    let text = std::env::var("OMP_SCHEDULE")
        .unwrap_or_default()
        .to_lowercase();
    let (kind, chunk) = text.split_once(',').unwrap_or((&text, ""));
    let schedule = match kind.rsplit(':').next().map(str::trim) {
        Some("dynamic") => Schedule::Dynamic,
        Some("guided") => Schedule::Guided,
        _ => Schedule::Static,
    };
    (schedule, chunk.trim().parse().unwrap_or(0))
});

/// One loop, as the members of a team share it.
#[derive(Default)]
pub(super) struct Shared {
    /// How many iterations have been claimed.
    claimed: AtomicI64,
    is_cancelled: AtomicBool,
    released: Monitor<Released>,
}

/// The iterations that others need no longer wait for, counted from the loop's first.
#[derive(Default)]
struct Released {
    all_below: i64,
    others: FxHashSet<i64>,
}

impl Released {
    fn contains(&self, position: i64) -> bool {
        position < self.all_below || self.others.contains(&position)
    }

    fn insert(&mut self, position: i64) {
        self.others
            .extend((position >= self.all_below).then_some(position));
        while self.others.remove(&self.all_below) {
            self.all_below += 1;
        }
    }
}

impl Shared {
    pub(super) fn wake(&self) {
        self.released.update(|_| ());
    }

    /// The next iterations below `count`; `size` says how many, from how many are left.
    fn claim(&self, count: i64, size: impl Fn(i64) -> i64) -> Option<Range<i64>> {
        let end = |begin: i64| begin + size(count - begin).min(count - begin);
        let begin = self.claimed.fetch_update(Relaxed, Relaxed, |begin| {
            (begin < count).then(|| end(begin))
        });
        begin.ok().map(|begin| begin..end(begin))
    }
}

/// Where a thread is in a loop that runs one by one.
#[derive(Clone)]
pub(super) struct Iteration {
    shared: Arc<Shared>,
    first: i64,
    position: i64,
    /// The thread has seen that the loop is cancelled.
    is_last: bool,
}

/// The ranges below `count` that fall to one of `takers`: one as even as can be, or chunks in turn.
fn static_share(
    count: i64,
    chunk: i64,
    taker: i64,
    takers: i64,
) -> impl Iterator<Item = Range<i64>> {
    let (each, extra) = (count / takers, count % takers);
    let (first, size, stride) = match chunk {
        ..=0 => (
            taker * each + taker.min(extra),
            each + i64::from(taker < extra),
            count,
        ),
        _ => (
            taker.saturating_mul(chunk),
            chunk,
            takers.saturating_mul(chunk),
        ),
    };
    let starts = std::iter::successors(Some(first), move |start| start.checked_add(stride));
    starts
        .take_while(move |&start| start < count)
        .map(move |start| start..start + size.min(count - start))
}

type RangeCode = unsafe extern "C" fn(context: *const u8, begin: i64, end: i64, i64, i64);

/// Calls `code` on this thread's share of `begin..end`. A `chunk` that is not positive is none.
pub(super) unsafe extern "C" fn sylvite_omp_loop(
    code: RangeCode,
    context: *const u8,
    _: usize,
    begin: i64,
    end: i64,
    mode: i64,
    chunk: i64,
) {
    use Schedule::*;
    // SAFETY: the caller made `context` for `code`, and waits for this call.
    let body =
        |range: Range<i64>| unsafe { code(context, begin + range.start, begin + range.end, 0, 0) };
    let (member, count) = (Member::current(), end - begin);
    let (schedule, chunk) =
        match [Static, Dynamic, Guided, Runtime, Distributed][(mode % ONE_BY_ONE) as usize] {
            Runtime => *FROM_ENVIRONMENT,
            schedule => (schedule, chunk),
        };
    if schedule == Distributed {
        let settings = member.settings.borrow().clone();
        return static_share(
            count,
            chunk,
            settings.team_number as i64,
            settings.teams as i64,
        )
        .for_each(body);
    }
    let threads = member.team.size as i64;
    let mut own = static_share(count, chunk, member.number as i64, threads);
    if schedule == Static && mode & ONE_BY_ONE == 0 {
        return own.for_each(body);
    }
    let shared = member.join_loop();
    let ranges = std::iter::from_fn(|| match schedule {
        Dynamic => shared.claim(count, |_| chunk.max(1)),
        Guided => shared.claim(count, |left| (left / (2 * threads)).max(chunk).max(1)),
        _ => own.next(),
    });
    if mode & ONE_BY_ONE == 0 {
        return ranges.for_each(body);
    }
    for position in ranges.flatten() {
        let outer = member.iteration.replace(Some(Iteration {
            shared: shared.clone(),
            first: begin,
            position,
            is_last: false,
        }));
        body(position..position + 1);
        if mode & ORDERED != 0 {
            member.release();
        }
        if member
            .iteration
            .replace(outer)
            .is_some_and(|done| done.is_last)
        {
            break;
        }
    }
}

impl Member {
    fn join_loop(&self) -> Arc<Shared> {
        let (this, mut state) = (
            self.loops.replace(self.loops.get() + 1),
            self.team.state.lock(),
        );
        let (shared, members) = state.loops.entry(this).or_default();
        *members += 1;
        let shared = shared.clone();
        if *members == self.team.size {
            state.loops.remove(&this);
        }
        shared
    }

    pub(super) fn cancel_loop(&self, cancels: bool) -> bool {
        self.iteration
            .borrow_mut()
            .as_mut()
            .is_some_and(|iteration| {
                iteration.is_last =
                    iteration.shared.is_cancelled.fetch_or(cancels, SeqCst) || cancels;
                iteration.is_last
            })
    }

    fn release(&self) {
        if let Some(Iteration {
            shared, position, ..
        }) = &*self.iteration.borrow()
        {
            shared
                .released
                .update(|released| released.insert(*position));
        }
    }

    /// In a cancelled team, the thread that an iteration fell to may never come to the loop.
    fn wait_in_loop(&self, is_free: impl Fn(&Iteration, &Released) -> bool) {
        if let Some(iteration) = &*self.iteration.borrow() {
            iteration
                .shared
                .released
                .wait_until(|released| is_free(iteration, released) || self.team.is_cancelled());
        }
    }
}

/// Waits until every earlier iteration has left its ordered region, or has ended.
pub(super) extern "C" fn sylvite_omp_ordered_begin() {
    Member::current().wait_in_loop(|iteration, released| released.all_below >= iteration.position);
}

pub(super) extern "C" fn sylvite_omp_ordered_end() {
    Member::current().release();
}

/// Waits for another iteration to pass its source, if that is an earlier one of this loop.
pub(super) extern "C" fn sylvite_omp_sink(other: i64) {
    Member::current().wait_in_loop(|iteration, released| {
        let position = other.saturating_sub(iteration.first);
        position >= iteration.position || released.contains(position)
    });
}

pub(super) extern "C" fn sylvite_omp_source() {
    Member::current().release();
}

#[cfg(test)]
mod tests {
    use super::static_share;

    #[test]
    fn static_shares_cover_each_iteration_once() {
        for (count, takers) in (0..20).flat_map(|count| (1..6).map(move |takers| (count, takers))) {
            for chunk in [-1, 0, 1, 3, 50, i64::MAX] {
                let mut all: Vec<_> = (0..takers)
                    .flat_map(|taker| static_share(count, chunk, taker, takers))
                    .flatten()
                    .collect();
                all.sort_unstable();
                assert!(
                    all.into_iter().eq(0..count),
                    "{count} by {chunk} among {takers}"
                );
            }
        }
    }
}
