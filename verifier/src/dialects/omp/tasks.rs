//! Tasks: work that any thread of the team may do later.

use rustc_hash::FxHashSet;

use super::bindings::arguments_cover_clauses;
use super::clause_rules::*;
use super::clauses::*;
use super::wrappers::{taskloop_composes, wraps_one_loop};
use super::{BOUND_REGION, Binding, clause_span};
use crate::diag::Span;
use crate::ir::{Check, Op, fail, require};

crate::ops! {
    in super::DIALECT, after super::target::CODES;

    /// Makes its region a task, which runs once those that it depends on have finished.
    Task = "omp.task" {
        clauses [ALLOCATE, DEPEND, FINAL, IF, IN_REDUCTION, MERGEABLE, PRIORITY, PRIVATE, UNTIED, DETACH]
        regions { region: Any }
        traits [AttrSizedOperands, AllocationScope]
        format (BOUND_REGION)
        rules [arguments_cover_clauses, dependences_have_kinds, in_reductions_are_declared]
    }

    /// Divides the iterations of the loop nest in it into tasks.
    Taskloop = "omp.taskloop" {
        clauses [ALLOCATE, FINAL, GRAINSIZE, IF, IN_REDUCTION, MERGEABLE, NOGROUP, NUM_TASKS, PRIORITY, PRIVATE, REDUCTION, UNTIED]
        regions { region: Any }
        traits [AttrSizedOperands, AllocationScope, NoTerminator, SingleBlock]
        format (BOUND_REGION)
        rules [
            arguments_cover_clauses, allocators_pair_up, reductions_are_declared, in_reductions_are_declared,
            reduction_has_group, reduced_once, divided_one_way,
        ]
        region_rules [wraps_one_loop, taskloop_composes]
    }

    /// Runs its region, and waits for the tasks made in it and for all their descendants.
    Taskgroup = "omp.taskgroup" {
        clauses [ALLOCATE, TASK_REDUCTION]
        regions { region: Any }
        traits [AttrSizedOperands, AllocationScope]
        format (BOUND_REGION)
        rules [arguments_cover_clauses, task_reductions_are_declared]
    }

    /// Waits for this task's or for those that `depend` selects.
    Taskwait = "omp.taskwait" {
        clauses [DEPEND, NOWAIT]
        format ("clauses attr-dict")
    }

    /// Lets this thread run another task for a while.
    Taskyield = "omp.taskyield" {
        format ("attr-dict")
    }
}

fn reduction_has_group(op: Op<'_>) -> Check {
    require(
        Binding::REDUCTION.values(op).is_empty() || op.attribute("nogroup").is_none(),
        || ReductionWithoutGroup {
            at: op.span(),
            reduction: clause_span(op, "reduction"),
            nogroup: clause_span(op, "nogroup"),
        },
    )
}

fn reduced_once(op: Op<'_>) -> Check {
    let joined: FxHashSet<_> = Binding::IN_REDUCTION.values(op).iter().collect();
    let shared = Binding::REDUCTION
        .values(op)
        .iter()
        .find(|value| joined.contains(value));
    shared.map_or(Ok(()), |&value| {
        fail(ReducedTwice {
            at: op.span(),
            variable: op.use_span(value),
        })
    })
}

fn divided_one_way(op: Op<'_>) -> Check {
    let ways = ["grainsize", "num_tasks"];
    require(
        ways.iter().any(|way| op.operands_named(way).is_empty()),
        || DividedTwice {
            at: op.span(),
            clauses: ways.iter().filter_map(|way| clause_span(op, way)).collect(),
        },
    )
}

crate::diagnostics! {
    /// The results of a task loop are combined when its task group ends, and `nogroup` removes that
    /// group.
    error O0601 ReductionWithoutGroup { at: Span, reduction: Option<Span>, nogroup: Option<Span> }
        message "if a reduction clause is present on the taskloop directive, the nogroup clause must not be specified"
        at at
        label reduction "this needs a task group"
        label nogroup "this removes it"
        help "remove `nogroup`, or use `in_reduction` inside an `omp.taskgroup`"
        wrong (with_recipes!("omp.taskloop nogroup reduction(@sum %p -> %a : !llvm.ptr) {", nest!(), "}"))
        right (with_recipes!("omp.taskloop reduction(@sum %p -> %a : !llvm.ptr) {", nest!(), "}"))

    /// A variable either takes part in a reduction from outside or has one of the loop's own.
    error O0602 ReducedTwice { at: Span, variable: Span }
        message "the same list item cannot appear in both a reduction and an in_reduction clause"
        at at
        label variable "this is in both"
        help "remove it from one of the two"
        wrong (with_recipes!("omp.taskloop in_reduction(@sum %p -> %a : !llvm.ptr) reduction(@sum %p -> %b : !llvm.ptr) {", nest!(), "}"))
        right (with_recipes!("omp.taskloop in_reduction(@sum %p -> %a : !llvm.ptr) reduction(@sum %q -> %b : !llvm.ptr) {", nest!(), "}"))

    /// The size of the tasks fixes their number, and their number fixes their size.
    error O0603 DividedTwice { at: Span, clauses: Vec<Span> }
        message "the grainsize clause and num_tasks clause are mutually exclusive and may not appear on the same taskloop directive"
        at at
        label clauses "one of the two"
        help "keep one of them"
        wrong (in_function!("omp.taskloop grainsize(%i : i32) num_tasks(%i : i32) {", nest!(), "}"))
        right (in_function!("omp.taskloop grainsize(%i : i32) {", nest!(), "}"))
}
