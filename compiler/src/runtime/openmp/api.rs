//! The functions of `omp.h` through which a program asks about its threads.

use std::sync::LazyLock;
use std::time::Instant;

use super::Member;
use super::team::CANCELLATION_IS_ON;

macro_rules! questions {
    ($($function:ident = |$member:pat_param, $settings:pat_param| $answer:expr;)*) => {$(
        pub(super) extern "C" fn $function() -> i32 {
            let member = Member::current();
            let ($member, $settings) = (&*member, member.settings.borrow());
            let answer: usize = $answer;
            i32::try_from(answer).unwrap_or(i32::MAX)
        }
    )*};
}

questions! {
    omp_get_thread_num = |member, _| member.number;
    omp_get_num_threads = |member, _| member.team.size;
    omp_get_max_threads = |_, settings| settings.threads;
    omp_get_num_procs = |_, _| crate::runtime::default_threads();
    omp_get_thread_limit = |_, settings| settings.thread_limit;
    omp_in_parallel = |_, settings| (!settings.lineage.is_empty()).into();
    omp_in_final = |member, _| member.task.borrow().is_final.into();
    omp_get_level = |_, settings| settings.level;
    omp_get_active_level = |_, settings| settings.lineage.len();
    omp_get_max_active_levels = |_, settings| settings.most_active_levels;
    omp_get_team_num = |_, settings| settings.team_number;
    omp_get_num_teams = |_, settings| settings.teams;
    omp_get_cancellation = |_, _| (*CANCELLATION_IS_ON).into();
    omp_get_dynamic = |_, _| 0;
    omp_get_num_devices = |_, _| 0;
    omp_is_initial_device = |_, _| 1;
}

pub(super) extern "C" fn omp_set_num_threads(threads: i32) {
    Member::current().settings.borrow_mut().threads = threads.max(1) as usize;
}

pub(super) extern "C" fn omp_set_max_active_levels(levels: i32) {
    if let Ok(levels) = levels.try_into() {
        Member::current().settings.borrow_mut().most_active_levels = levels;
    }
}

/// OpenMP lets a runtime that never shrinks teams ignore this.
pub(super) extern "C" fn omp_set_dynamic(_: i32) {}

pub(super) extern "C" fn omp_get_wtime() -> f64 {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed().as_secs_f64()
}
