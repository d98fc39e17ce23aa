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
mod print;
mod stage;
mod state;

pub(crate) use plan::*;
pub(crate) use print::source_text;
use sylvite_verifier::diag::Sink;

use crate::pipeline::{Pipeline, Schedule};

/// Plans `pipeline`, or reports every independent mistake. `None` is the empty schedule.
pub(crate) fn apply(
    pipeline: &Pipeline,
    schedule: Option<&Schedule>,
    sink: &mut Sink,
) -> Option<Plan> {
    let mut scheduler = state::Scheduler::new(pipeline.clone(), sink);
    for statement in schedule.iter().flat_map(|schedule| &schedule.statements) {
        scheduler.run(statement);
    }
    scheduler.finish()
}
