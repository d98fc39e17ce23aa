//! Starting teams, and what their members do together.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::sync::{Arc, LazyLock, Mutex};

use rustc_hash::FxHashMap;

use super::crew::Crew;
use super::{Closure, Member, Monitor, RegionCode, Settings, count_awake, loops, tasks};
use crate::runtime::fault::SITE;
use crate::runtime::{lock, most_threads, pool, with_run};

/// OpenMP leaves cancellation off unless asked; a program that is run here means what it says.
pub(super) static CANCELLATION_IS_ON: LazyLock<bool> = LazyLock::new(|| {
    !std::env::var("OMP_CANCELLATION").is_ok_and(|value| value.eq_ignore_ascii_case("false"))
});

#[derive(Default)]
pub(super) struct Team {
    pub size: usize,
    pub state: Monitor<State>,
    is_cancelled: AtomicBool,
    singles: AtomicU64,
    /// The address that `copyprivate` copies from.
    broadcast: AtomicUsize,
}

#[derive(Default)]
pub(super) struct State {
    pub tasks: tasks::Queue,
    /// The loops that some members have begun, each with how many have.
    pub loops: FxHashMap<u64, (Arc<loops::Shared>, usize)>,
    at_barrier: usize,
    barriers_passed: u64,
    /// Members that have come to the end of the region.
    finished: usize,
}

impl Team {
    pub(super) fn new(size: usize) -> Arc<Self> {
        Arc::new(Self {
            size,
            ..Self::default()
        })
    }

    pub(super) fn is_cancelled(&self) -> bool {
        self.is_cancelled.load(SeqCst)
    }
}

fn positive(number: i64) -> Option<usize> {
    usize::try_from(number).ok().filter(|&number| number > 0)
}

/// Runs a region on a new team. Without a positive `threads`, the team has the default size.
pub(super) unsafe extern "C" fn sylvite_omp_parallel(
    code: RegionCode,
    context: *const u8,
    _: usize,
    is_active: i64,
    threads: i64,
) {
    // SAFETY: the caller made `context` for `code`, and waits for this call.
    let region = unsafe { Closure::new(code, context) };
    let outer = Member::current().settings.borrow().clone();
    let is_active = is_active != 0 && outer.lineage.len() < outer.most_active_levels;
    let wanted = positive(threads)
        .unwrap_or(outer.threads)
        .min(outer.thread_limit)
        .min(most_threads());
    let crew = Crew::hire(if is_active { wanted } else { 1 });
    let team = Team::new(crew.size());
    let others = team.size as isize - 1;
    count_awake(others);
    with_run(|run, depth| {
        crew.run(&|number| {
            let mut settings = Settings {
                level: outer.level + 1,
                ..outer.clone()
            };
            settings.lineage.extend((team.size > 1).then_some(number));
            run.enter(depth, || {
                Member::new(team.clone(), number, settings).act(|member| member.take_part(region))
            });
        })
    });
    count_awake(-others);
}

/// Runs a region once for each team of a league, of which there is one by default.
pub(super) unsafe extern "C" fn sylvite_omp_teams(
    code: RegionCode,
    context: *const u8,
    _: usize,
    teams: i64,
    thread_limit: i64,
) {
    // SAFETY: the caller made `context` for `code`, and waits for this call.
    let region = unsafe { Closure::new(code, context) };
    let (outer, teams) = (limited(thread_limit), positive(teams).unwrap_or(1));
    // This thread only waits for the teams, so it stands for one of those that are running.
    let running = Mutex::new(0);
    let count = |change: isize| {
        let mut running = lock(&running);
        let before = (*running).max(1);
        *running += change;
        count_awake((*running).max(1) - before);
    };
    let run_team = |team_number: i64| {
        let settings = Settings {
            team_number: team_number as usize,
            teams,
            ..outer.clone()
        };
        count(1);
        Member::new(Team::new(1), 0, settings).act(|_| region.call());
        count(-1);
    };
    with_run(|run, depth| {
        pool::parallel_for(run, depth, 0, teams as i64, &|begin, end| {
            (begin..end).for_each(run_team)
        })
    });
}

/// Runs a target region on the host, as a thread that is in no team.
pub(super) unsafe extern "C" fn sylvite_omp_target(
    code: RegionCode,
    context: *const u8,
    _: usize,
    thread_limit: i64,
    _: i64,
) {
    // SAFETY: the caller made `context` for `code`, and waits for this call.
    let region = unsafe { Closure::new(code, context) };
    let settings = Settings {
        level: 0,
        lineage: Vec::new(),
        team_number: 0,
        teams: 1,
        ..limited(thread_limit)
    };
    Member::new(Team::new(1), 0, settings).act(|_| region.call());
}

fn limited(thread_limit: i64) -> Settings {
    let outer = Member::current().settings.borrow().clone();
    Settings {
        thread_limit: positive(thread_limit).unwrap_or(outer.thread_limit),
        ..outer
    }
}

impl Member {
    fn take_part(&self, region: Closure) {
        region.call();
        SITE.set(None);
        self.team.state.update(|state| state.finished += 1);
        self.work_until(
            |_| true,
            |state| state.finished == self.team.size && state.tasks.is_idle(),
        );
    }

    /// Waits for the other members and for all tasks, unless the team is cancelled.
    fn barrier(&self) {
        let team = &*self.team;
        let this = {
            let mut state = team.state.lock();
            state.at_barrier += 1;
            state.barriers_passed
        };
        let mut opens = false;
        self.work_until(
            |_| true,
            |state| {
                opens = state.barriers_passed == this
                    && state.at_barrier == team.size
                    && state.tasks.is_idle();
                if opens {
                    (state.at_barrier, state.barriers_passed) = (0, this + 1);
                }
                state.barriers_passed > this || team.is_cancelled()
            },
        );
        if opens {
            team.state.update(|_| ());
        }
    }
}

pub(super) extern "C" fn sylvite_omp_barrier() {
    Member::current().barrier();
}

/// Whether this thread is the first of its team to come to this `single`.
pub(super) extern "C" fn sylvite_omp_single() -> i64 {
    let member = Member::current();
    let this = member.singles.replace(member.singles.get() + 1);
    member
        .team
        .singles
        .compare_exchange(this, this + 1, Relaxed, Relaxed)
        .is_ok()
        .into()
}

/// Gives every member the address that one passes. A barrier must follow its last use.
pub(super) extern "C" fn sylvite_omp_broadcast(is_source: i64, address: usize) -> usize {
    let member = Member::current();
    if is_source != 0 {
        member.team.broadcast.store(address, SeqCst);
    }
    member.barrier();
    if member.team.is_cancelled() {
        address
    } else {
        member.team.broadcast.load(SeqCst)
    }
}

pub(super) extern "C" fn sylvite_omp_is_thread(number: usize) -> i64 {
    (Member::current().number == number).into()
}

/// What can be cancelled.
#[derive(Clone, Copy)]
pub(crate) enum Cancelled {
    Team,
    /// Or sections, which run as a loop.
    Loop,
    Taskgroup,
}

/// Cancels the innermost construct of a kind if asked to, and says whether it must be left.
pub(super) extern "C" fn sylvite_omp_cancel(kind: i64, cancels: i64) -> i64 {
    let (member, cancels) = (Member::current(), cancels != 0 && *CANCELLATION_IS_ON);
    if kind == Cancelled::Loop as i64 {
        return member.cancel_loop(cancels).into();
    }
    if kind == Cancelled::Taskgroup as i64 {
        return (member.task.borrow().cancel_group(cancels) || member.team.is_cancelled()).into();
    }
    if cancels {
        let loops: Vec<_> = member.team.state.update(|state| {
            member.team.is_cancelled.store(true, SeqCst);
            state
                .loops
                .values()
                .map(|(shared, _)| shared.clone())
                .collect()
        });
        loops.iter().for_each(|shared| shared.wake());
    }
    member.team.is_cancelled().into()
}

/// Storage that suits any type.
pub(super) fn aligned_copy(bytes: &[u8]) -> Vec<u128> {
    let word = |chunk: &[u8]| {
        let mut word = [0; 16];
        word[..chunk.len()].copy_from_slice(chunk);
        u128::from_ne_bytes(word)
    };
    bytes.chunks(16).map(word).collect()
}

/// The copies of one threadprivate variable.
pub(super) struct Copies {
    /// The original as it was when any thread first asked for it.
    initial: Vec<u128>,
    by_lineage: FxHashMap<Vec<usize>, Vec<u128>>,
}

/// The address of this thread's copy of a variable. The initial thread has the original.
pub(super) unsafe extern "C" fn sylvite_omp_threadprivate(
    original: *mut u8,
    bytes: usize,
) -> *mut u8 {
    let mut lineage = Member::current().settings.borrow().lineage.clone();
    // The first member of a team is the thread that started it.
    while lineage.pop_if(|number| *number == 0).is_some() {}
    with_run(|run, _| {
        let mut variables = lock(&run.openmp.threadprivate);
        let Copies {
            initial,
            by_lineage,
        } = variables.entry(original.addr()).or_insert_with(|| Copies {
            // SAFETY: compiled code passes a global with its size.
            initial: aligned_copy(unsafe { std::slice::from_raw_parts(original, bytes) }),
            by_lineage: FxHashMap::default(),
        });
        if lineage.is_empty() {
            original
        } else {
            by_lineage
                .entry(lineage)
                .or_insert_with(|| initial.clone())
                .as_mut_ptr()
                .cast()
        }
    })
}
