//! Applies a schedule's directives to a pipeline, and checks that the result is legal.
//!
//! `directives` edits the `state` one directive at a time, refusing what is wrong in itself.
//! `legality` then checks what depends on the whole schedule, and yields the [`Plan`].

mod analysis;
pub(crate) mod auto;
pub(crate) mod diagnostics;
mod directives;
mod legality;
mod plan;
mod stage;
mod state;

pub(crate) use plan::*;
use sylvite_verifier::diag::Sink;

use crate::pipeline::{Pipeline, Schedule};

/// Plans `pipeline`, or reports every independent mistake. `None` is the empty schedule.
pub(crate) fn apply(
    pipeline: &Pipeline,
    schedule: Option<&Schedule>,
    sink: &mut Sink,
) -> Option<Plan> {
    let mut scheduler = state::Scheduler::new(pipeline.clone(), &[], sink);
    if let Some(schedule) = schedule {
        scheduler.run(schedule);
    }
    scheduler.finish()
}

/// Reports the mistakes of a schedule, but for its uses of names that are known to be `missing`.
pub(crate) fn check(pipeline: &Pipeline, schedule: &Schedule, missing: &[String], sink: &mut Sink) {
    let mut scheduler = state::Scheduler::new(pipeline.clone(), missing, sink);
    scheduler.run(schedule);
    scheduler.finish();
}
