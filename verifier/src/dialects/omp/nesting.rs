//! The nestings that OpenMP forbids because threads would wait for ever, and that MLIR lets through.

use super::*;
use crate::diag::Span;
use crate::ir::{Check, Module, fail};

pub(super) fn lock_is_not_held(op: Op<'_>) -> Check {
    let is_same =
        |outer: &Op| outer.is(Critical::DEF) && outer.attribute("name") == op.attribute("name");
    match op.ancestors().find(is_same) {
        Some(outer) => fail(LockHeld {
            at: op.span(),
            outer: outer.span(),
        }),
        None => Ok(()),
    }
}

/// The construct around `op` that not every thread of its team is in, or not at once.
fn divider(op: Op<'_>) -> Option<Op<'_>> {
    let starts_a_team = |it: &Op| matches!(it.code(), Parallel::CODE | Teams::CODE | Target::CODE);
    let is_ordered = op.is(OrderedRegion::DEF);
    let mut around = op.ancestors().take_while(|it| !starts_a_team(it));
    around.find(|it| match it.code() {
        Critical::CODE | OrderedRegion::CODE | Task::CODE | Taskloop::CODE => true,
        Wsloop::CODE | Sections::CODE | Single::CODE | Master::CODE | Masked::CODE => !is_ordered,
        _ => false,
    })
}

fn can_be_reached(op: Op<'_>) -> Check {
    match op.code() {
        Critical::CODE => lock_is_not_held(op),
        Barrier::CODE | Wsloop::CODE | Sections::CODE | Single::CODE | OrderedRegion::CODE => {
            divider(op).map_or(Ok(()), |outer| {
                fail(CloselyNested {
                    at: op.span(),
                    outer: outer.span(),
                    name: outer.def().name,
                })
            })
        }
        _ => Ok(()),
    }
}

/// Refuses a verified module that is to be run, if one function has such a nesting.
pub fn check_nesting(module: &Module) -> Check {
    let mut outcome = Ok(());
    module.root().walk(&mut |op| {
        if outcome.is_ok() {
            outcome = can_be_reached(op).map_err(|error| op.named_in(error));
        }
    });
    outcome
}

/// An example that is run, and not only verified.
macro_rules! program {
    ($body:literal) => {
        concat!(
            "// sylvite run example.mlir\nfunc.func @main() {\n  omp.parallel {\n    ",
            $body,
            "\n    omp.terminator\n  }\n  return\n}"
        )
    };
}

crate::diagnostics! {
    /// A thread that holds a lock would wait for itself to release it. The releases of MLIR up to 22
    /// accept this, and so does `--mlir-version` unless the file is run.
    error O1101 LockHeld { at: Span, outer: Span }
        message "op cannot be nested inside an omp.critical region with the same name"
        at at
        label outer "the lock is taken here"
        help "remove the inner one, or give it a lock of its own with `omp.critical.declare`"
        wrong (in_function!("omp.critical { omp.critical { omp.terminator } omp.terminator }"))
        right (concat!("omp.critical.declare @inner\n", in_function!("omp.critical { omp.critical(@inner) { omp.terminator } omp.terminator }")))

    /// Every thread of a team must reach a barrier or a worksharing construct. So none stands in a
    /// worksharing construct, a task, or a critical, ordered or masked region, unless an
    /// `omp.parallel` comes between. Nor does an ordered region stand in a task, a critical region or
    /// another ordered region. MLIR does not check this, so it is reported only when a file is run.
    error O1102 CloselyNested { at: Span, outer: Span, name: &'static str }
        message "op cannot be closely nested inside '{name}'"
        at at "the threads would wait here for ever"
        label outer "the whole team is never in this together"
        help "move it out, or start a team of its own around it with `omp.parallel`"
        wrong (program!("omp.single { omp.barrier omp.terminator }"))
        right (program!("omp.single { omp.terminator } omp.barrier"))
}
