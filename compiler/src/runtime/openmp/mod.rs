//! OpenMP's teams, loops, tasks and locks, for the calls that `lower-openmp` makes.
//!
//! Every number in those calls is a word, and a truth value is 0 or 1.
#![allow(unsafe_code)]

mod api;
mod crew;
mod locks;
mod loops;
mod monitor;
mod tasks;
mod team;

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

pub(crate) use locks::{ATOMIC_LOCK, FIRST_CRITICAL_LOCK, REDUCTION_LOCK};
pub(crate) use loops::{ONE_BY_ONE, ORDERED, Schedule};
use rustc_hash::FxHashMap;
pub(crate) use team::Cancelled;

use self::monitor::{Census, Monitor, count_awake};
use self::team::Team;
use super::with_run;

macro_rules! exports {
    ($name:ident; $($module:ident { $($function:ident)* })*) => {
        match $name {
            $($(stringify!($function) => Some($module::$function as *const u8),)*)*
            _ => None,
        }
    };
}

/// The address of the function with this name.
pub(super) fn lookup(name: &str) -> Option<*const u8> {
    exports! {
        name;
        team {
            sylvite_omp_parallel sylvite_omp_teams sylvite_omp_target sylvite_omp_barrier sylvite_omp_single
            sylvite_omp_broadcast sylvite_omp_is_thread sylvite_omp_cancel sylvite_omp_threadprivate
        }
        loops { sylvite_omp_loop sylvite_omp_ordered_begin sylvite_omp_ordered_end sylvite_omp_sink sylvite_omp_source }
        tasks {
            sylvite_omp_task sylvite_omp_depend sylvite_omp_adopt sylvite_omp_await_dependences sylvite_omp_taskwait
            sylvite_omp_taskyield sylvite_omp_group_begin sylvite_omp_group_end sylvite_omp_task_count
        }
        locks {
            sylvite_omp_lock sylvite_omp_unlock sylvite_omp_flush
            omp_init_lock omp_destroy_lock omp_set_lock omp_unset_lock omp_test_lock
        }
        api {
            omp_get_thread_num omp_get_num_threads omp_get_max_threads omp_set_num_threads omp_get_num_procs
            omp_get_thread_limit omp_in_parallel omp_in_final omp_get_level omp_get_active_level
            omp_get_max_active_levels omp_set_max_active_levels omp_get_team_num omp_get_num_teams
            omp_get_cancellation omp_get_dynamic omp_set_dynamic omp_get_num_devices omp_is_initial_device omp_get_wtime
        }
    }
}

/// What all the threads of one run share.
pub(super) struct Program {
    id: u64,
    census: Census,
    locks: locks::Locks,
    threadprivate: Mutex<FxHashMap<usize, team::Copies>>,
}

impl Default for Program {
    fn default() -> Self {
        static MADE: AtomicU64 = AtomicU64::new(0);
        Self {
            id: MADE.fetch_add(1, Relaxed),
            census: Census::default(),
            locks: Default::default(),
            threadprivate: Default::default(),
        }
    }
}

/// What a thread inherits from the one that starts its team.
#[derive(Clone)]
struct Settings {
    program: u64,
    /// The size of a team that does not ask for one.
    threads: usize,
    thread_limit: usize,
    level: usize,
    /// The thread's number in each enclosing team of more than one, outermost first.
    lineage: Vec<usize>,
    most_active_levels: usize,
    team_number: usize,
    teams: usize,
}

/// One thread's part in its innermost team.
struct Member {
    team: Arc<Team>,
    number: usize,
    settings: RefCell<Settings>,
    /// How many `single`s and shared loops it has met, by which the team tells them apart.
    singles: Cell<u64>,
    loops: Cell<u64>,
    iteration: RefCell<Option<loops::Iteration>>,
    task: RefCell<tasks::Frame>,
}

thread_local! {
    static MEMBER: RefCell<Option<Rc<Member>>> = const { RefCell::new(None) };
}

impl Member {
    fn new(team: Arc<Team>, number: usize, settings: Settings) -> Rc<Self> {
        let (singles, loops, iteration, task) = Default::default();
        Rc::new(Self {
            team,
            number,
            settings: RefCell::new(settings),
            singles,
            loops,
            iteration,
            task,
        })
    }

    /// Outside every construct, a thread is a team by itself.
    fn current() -> Rc<Self> {
        let (program, threads) = with_run(|run, _| (run.openmp.id, run.threads));
        MEMBER.with_borrow_mut(|member| {
            member.take_if(|member| member.settings.borrow().program != program);
            let initial = || Settings {
                program,
                threads,
                thread_limit: i32::MAX as usize,
                level: 0,
                lineage: Vec::new(),
                most_active_levels: 1,
                team_number: 0,
                teams: 1,
            };
            member
                .get_or_insert_with(|| Self::new(Team::new(1), 0, initial()))
                .clone()
        })
    }

    /// Is this member while `work` runs.
    fn act(self: Rc<Self>, work: impl FnOnce(&Self)) {
        let outer = MEMBER.replace(Some(self.clone()));
        work(&self);
        MEMBER.set(outer);
    }
}

/// An outlined region. It has a parameter for each number that came with it, and ignores them.
type RegionCode = unsafe extern "C" fn(context: *const u8, i64, i64);

/// An outlined region with the values that it uses, which it only reads.
#[derive(Clone, Copy)]
struct Closure {
    code: RegionCode,
    context: usize,
}

impl Closure {
    /// # Safety
    /// `context` was made for `code`, and outlives every call.
    unsafe fn new(code: RegionCode, context: *const u8) -> Self {
        Self {
            code,
            context: context.expose_provenance(),
        }
    }

    fn call(self) {
        // SAFETY: the promise made to `new`.
        unsafe { (self.code)(std::ptr::with_exposed_provenance(self.context), 0, 0) }
    }
}
