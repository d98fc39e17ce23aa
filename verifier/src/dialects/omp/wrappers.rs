//! The loop wrappers, which say how the iterations of the loop nest in them are run.

use super::bindings::arguments_cover_clauses;
use super::clause_rules::{allocators_pair_up, reductions_are_declared};
use super::clauses::*;
use super::{
    BOUND_REGION, LoopNest, Parallel, Private, Taskloop, Workshare, clause_span, first_repeat,
    is_composite, similar_symbol,
};
use crate::diag::Span;
use crate::ir::{Attr, Check, Op, SINCE_22, fail, only, require};

crate::ops! {
    in super::DIALECT, after super::tasks::CODES;

    /// Shares the iterations of the loop nest in it among the team.
    Wsloop = "omp.wsloop" {
        clauses [ALLOCATE, LINEAR, NOWAIT, ORDER, ORDERED, PRIVATE, REDUCTION, SCHEDULE]
        regions { region: Any }
        traits [AttrSizedOperands, NoTerminator, SingleBlock]
        format (BOUND_REGION)
        rules [arguments_cover_clauses, only(SINCE_22, linear_variables_have_types), reductions_are_declared]
        region_rules [wraps_one_loop, wsloop_composes]
    }

    /// Lets several iterations of the loop nest in it run at once, in vector lanes.
    Simd = "omp.simd" {
        clauses [ALIGNED, IF, LINEAR, NONTEMPORAL, ORDER, PRIVATE, REDUCTION, SAFELEN, SIMDLEN]
        regions { region: Any }
        traits [AttrSizedOperands, NoTerminator, SingleBlock]
        format (BOUND_REGION)
        rules [
            arguments_cover_clauses, simd_length_is_safe, alignments_are_valid, nontemporals_differ, simd_composes,
            only(SINCE_22, privatizers_do_not_copy), only(SINCE_22, linear_variables_have_types),
        ]
        region_rules [wraps_one_loop, simd_is_innermost]
    }

    /// Shares the iterations of the loop nest in it among the teams of a league.
    Distribute = "omp.distribute" {
        clauses [ALLOCATE, DIST_SCHEDULE_STATIC, DIST_SCHEDULE_CHUNK, ORDER, PRIVATE]
        regions { region: Any }
        traits [AttrSizedOperands, NoTerminator, SingleBlock]
        format (BOUND_REGION)
        rules [arguments_cover_clauses, chunk_has_schedule, allocators_pair_up]
        region_rules [wraps_one_loop, distribute_composes]
    }

    /// Lets the iterations of the loop nest in it run in any order, on the threads that it binds to.
    Loop = "omp.loop" {
        clauses [BIND, PRIVATE, ORDER, REDUCTION]
        regions { region: Any }
        traits [AttrSizedOperands, NoTerminator, SingleBlock]
        format (BOUND_REGION)
        rules [arguments_cover_clauses, reductions_are_declared]
        region_rules [wraps_one_loop, loop_stands_alone]
    }

    /// Marks a loop nest that the `omp.workshare` around it may share among the team.
    WorkshareLoopWrapper = "omp.workshare.loop_wrapper" {
        regions { region: Any }
        traits [NoTerminator, SingleBlock]
        format ("$region attr-dict")
        rules [alone_in_workshare]
        region_rules [wraps_one_loop, only(SINCE_22, loop_stands_alone)]
    }
}

/// Whether it applies to the `omp.loop_nest` in it.
pub fn is_loop_wrapper(op: Op<'_>) -> bool {
    op.is(Taskloop::DEF) || OPS.iter().any(|def| op.is(def))
}

pub(super) fn outer_wrapper(op: Op<'_>) -> Option<Op<'_>> {
    op.parent().filter(|&parent| is_loop_wrapper(parent))
}

fn inner_wrapper(op: Op<'_>) -> Option<Op<'_>> {
    op.children().next().filter(|&child| is_loop_wrapper(child))
}

pub(super) fn wraps_one_loop(op: Op<'_>) -> Check {
    let at = op.span();
    let mut nested = op.children();
    match (nested.next(), nested.next()) {
        (Some(only), None) => require(only.is(LoopNest::DEF) || is_loop_wrapper(only), || {
            WrapsNoLoop {
                at,
                nested: only.span(),
            }
        }),
        _ => {
            let strays = op
                .children()
                .filter(|&child| !child.is(LoopNest::DEF) && !is_loop_wrapper(child));
            fail(WrapperOpCount {
                at,
                count: op.children().count(),
                strays: strays.take(3).map(Op::span).collect(),
            })
        }
    }
}

/// `op` has `omp.composite` exactly if it is stacked with another wrapper, `partner`.
fn marked_if_stacked(op: Op<'_>, partner: Option<Op<'_>>) -> Check {
    match partner {
        Some(partner) => require(is_composite(op), || WrapperUnmarked {
            at: op.span(),
            partner: partner.span(),
        }),
        None => require(!is_composite(op), || WrapperNotComposite { at: op.span() }),
    }
}

fn only_simd_inside(op: Op<'_>) -> Check {
    match inner_wrapper(op) {
        Some(inner) if !inner.is(Simd::DEF) => fail(OnlySimdNests {
            at: op.span(),
            inner: inner.span(),
        }),
        _ => Ok(()),
    }
}

fn wsloop_composes(op: Op<'_>) -> Check {
    marked_if_stacked(op, inner_wrapper(op).or_else(|| outer_wrapper(op)))?;
    only_simd_inside(op)
}

pub(super) fn taskloop_composes(op: Op<'_>) -> Check {
    marked_if_stacked(op, inner_wrapper(op))?;
    only_simd_inside(op)
}

fn simd_composes(op: Op<'_>) -> Check {
    marked_if_stacked(op, outer_wrapper(op))
}

fn distribute_composes(op: Op<'_>) -> Check {
    marked_if_stacked(op, inner_wrapper(op))?;
    let at = op.span();
    match inner_wrapper(op) {
        Some(inner) if inner.is(Wsloop::DEF) => require(
            op.parent().is_some_and(|parent| {
                parent.is(Parallel::DEF) && (is_composite(parent) || !op.is_in(SINCE_22))
            }),
            || DistributeOutsideParallel {
                at,
                inner: inner.span(),
            },
        ),
        Some(inner) => require(inner.is(Simd::DEF), || DistributeNests {
            at,
            inner: inner.span(),
        }),
        None => Ok(()),
    }
}

fn simd_is_innermost(op: Op<'_>) -> Check {
    inner_wrapper(op).map_or(Ok(()), |inner| {
        fail(SimdNotInnermost {
            at: op.span(),
            inner: inner.span(),
        })
    })
}

fn loop_stands_alone(op: Op<'_>) -> Check {
    let partner = outer_wrapper(op).or_else(|| inner_wrapper(op));
    partner.map_or(Ok(()), |partner| {
        fail(LoopStacked {
            at: op.span(),
            partner: partner.span(),
        })
    })
}

fn alone_in_workshare(op: Op<'_>) -> Check {
    require(
        op.ancestors().any(|ancestor| ancestor.is(Workshare::DEF)),
        || OutsideWorkshare { at: op.span() },
    )?;
    inner_wrapper(op)
        .filter(|_| !op.is_in(SINCE_22))
        .map_or(Ok(()), |inner| {
            fail(WorkshareLoopStacked {
                at: op.span(),
                inner: inner.span(),
            })
        })
}

fn privatizers_do_not_copy(op: Op<'_>) -> Check {
    let at = op.span();
    let clause = clause_span(op, "private");
    for symbol in listed(op, "private_syms") {
        let Some(privatizer) = op.lookup_symbol(symbol).and_then(Private::cast) else {
            let suggestion = similar_symbol(op, symbol, &[Private::DEF]);
            return fail(SimdPrivatizerUndeclared {
                at,
                clause,
                symbol: symbol.clone(),
                suggestion,
            });
        };
        require(!privatizer.copies(), || SimdFirstprivate {
            at,
            clause,
            declaration: privatizer.span(),
        })?;
    }
    Ok(())
}

fn linear_variables_have_types(op: Op<'_>) -> Check {
    let variables = op.operands_named("linear_vars").len();
    require(
        variables == 0 || listed(op, "linear_var_types").len() == variables,
        || LinearTypes {
            at: op.span(),
            clause: clause_span(op, "linear"),
            variables,
        },
    )
}

fn chunk_has_schedule(op: Op<'_>) -> Check {
    let is_scheduled = op.attribute("dist_schedule_static").is_some();
    require(
        is_scheduled || op.operands_named("dist_schedule_chunk_size").is_empty(),
        || ChunkWithoutSchedule {
            at: op.span(),
            clause: clause_span(op, "dist_schedule_chunk_size"),
        },
    )
}

fn simd_length_is_safe(op: Op<'_>) -> Check {
    let length = |name| op.attribute(name).and_then(Attr::as_integer);
    match (length("simdlen"), length("safelen")) {
        (Some(simdlen), Some(safelen)) if simdlen > safelen => fail(SimdLengthUnsafe {
            at: op.span(),
            wanted: clause_span(op, "simdlen"),
            safe: clause_span(op, "safelen"),
            simdlen,
            safelen,
        }),
        _ => Ok(()),
    }
}

fn alignments_are_valid(op: Op<'_>) -> Check {
    let (at, values, alignments) = (
        op.span(),
        op.operands_named("aligned_vars"),
        listed(op, "alignments"),
    );
    if values.is_empty() {
        return require(op.attribute("alignments").is_none(), || AlignmentsAlone {
            at,
        });
    }
    require(values.len() == alignments.len(), || AlignmentCount {
        at,
        variables: values.len(),
        alignments: alignments.len(),
    })?;
    variables_differ(op, "aligned", "aligned_vars")?;
    let wrong = alignments
        .iter()
        .filter_map(Attr::as_integer)
        .find(|&alignment| alignment <= 0);
    wrong.map_or(Ok(()), |alignment| {
        fail(AlignmentNotPositive {
            at,
            clause: clause_span(op, "aligned"),
            alignment,
        })
    })
}

fn nontemporals_differ(op: Op<'_>) -> Check {
    variables_differ(op, "nontemporal", "nontemporal_vars")
}

fn variables_differ(op: Op<'_>, keyword: &'static str, field: &str) -> Check {
    let values = op.operands_named(field);
    first_repeat(values).map_or(Ok(()), |position| {
        fail(SimdVariableRepeated {
            at: op.span(),
            keyword,
            clause: clause_span(op, keyword),
            variable: op.module.value_span(values[position]),
            entry: position + 1,
        })
    })
}

crate::diagnostics! {
    /// A loop wrapper holds one op and no terminator: a loop nest, or another wrapper.
    error O0201 WrapperOpCount { at: Span, count: usize, strays: Vec<Span> }
        message "op loop wrapper does not contain exactly one nested op"
        at at "holds {count} ops"
        label strays "this is not a loop"
        help "compute bounds before the wrapper, and leave just the `omp.loop_nest` in it, with no terminator"
        wrong (in_function!("omp.wsloop {", nest!(), "  omp.terminator", "}"))
        right (in_function!("omp.wsloop {", nest!(), "}"))

    /// The loops that a wrapper governs are written as an `omp.loop_nest`.
    error O0202 WrapsNoLoop { at: Span, nested: Span }
        message "op op nested in loop wrapper is not another loop wrapper or `omp.loop_nest`"
        in SINCE_22 "op nested in loop wrapper is not another loop wrapper or `omp.loop_nest`"
        at at
        label nested "this is neither"
        help "write the loop as `omp.loop_nest (%i) : index = (%from) to (%to) step (%step) {{ ... }}`"
        wrong (in_function!("omp.wsloop { omp.flush }"))
        right (in_function!("omp.wsloop {", nest!("omp.flush"), "}"))

    /// Wrappers that are stacked on one loop nest form a composite construct, and each is marked.
    error O0203 WrapperUnmarked { at: Span, partner: Span }
        message "'omp.composite' attribute missing from composite wrapper"
        at at
        label partner "it is stacked with this wrapper"
        help "write `{{omp.composite}}` after its region"
        wrong (in_function!("omp.wsloop { omp.simd {", nest!(), "} {omp.composite} }"))
        right (in_function!("omp.wsloop { omp.simd {", nest!(), "} {omp.composite} } {omp.composite}"))

    /// `omp.composite` marks only wrappers that are stacked with others on one loop nest.
    error O0204 WrapperNotComposite { at: Span }
        message "'omp.composite' attribute present in non-composite wrapper"
        at at
        help "remove `omp.composite`"
        wrong (in_function!("omp.wsloop {", nest!(), "} {omp.composite}"))
        right (in_function!("omp.wsloop {", nest!(), "}"))

    /// The one composite construct that begins with a worksharing loop is `for simd`, and the one
    /// that begins with a task loop is `taskloop simd`.
    error O0205 OnlySimdNests { at: Span, inner: Span }
        message "only supported nested wrapper is 'omp.simd'"
        at at
        label inner "this cannot be stacked inside it"
        help "give this wrapper a loop nest of its own"
        wrong (in_function!("omp.taskloop { omp.distribute {", nest!(), "} } {omp.composite}"))
        right (in_function!("omp.taskloop { omp.simd {", nest!(), "} {omp.composite} } {omp.composite}"))

    /// In `distribute parallel for`, the `omp.parallel` is written directly around the wrappers.
    error O0206 DistributeOutsideParallel { at: Span, inner: Span }
        message "an 'omp.wsloop' nested wrapper is only allowed when 'omp.parallel' is the direct parent"
        in SINCE_22 "an 'omp.wsloop' nested wrapper is only allowed when a composite 'omp.parallel' is the direct parent"
        at at
        label inner "this needs a team of threads"
        help "put the `omp.distribute` in `omp.parallel {{ ... }} {{omp.composite}}`"
        wrong (in_function!("omp.distribute { omp.wsloop {", nest!(), "} {omp.composite} } {omp.composite}"))
        right (in_function!("omp.parallel { omp.distribute { omp.wsloop {", nest!(), "} {omp.composite} } {omp.composite} omp.terminator } {omp.composite}"))

    /// The composite constructs that begin with `distribute` go on with `simd` or `parallel for`.
    error O0207 DistributeNests { at: Span, inner: Span }
        message "only supported nested wrappers are 'omp.simd' and 'omp.wsloop'"
        at at
        label inner "this cannot be stacked inside it"
        help "give this wrapper a loop nest of its own"
        wrong (in_function!("omp.distribute { omp.taskloop {", nest!(), "} } {omp.composite}"))
        right (in_function!("omp.distribute { omp.simd {", nest!(), "} {omp.composite} } {omp.composite}"))

    /// Vector lanes are the finest way to share iterations, so `omp.simd` is the innermost wrapper.
    error O0208 SimdNotInnermost { at: Span, inner: Span }
        message "op must wrap an 'omp.loop_nest' directly"
        at at
        label inner "this wrapper comes between them"
        help "swap the two wrappers"
        wrong (in_function!("omp.simd { omp.distribute {", nest!(), "} }"))
        right (in_function!("omp.distribute { omp.simd {", nest!(), "} {omp.composite} } {omp.composite}"))

    /// `omp.loop` leaves the sharing of iterations to the compiler, and so is part of no composite
    /// construct.
    error O0209 LoopStacked { at: Span, partner: Span }
        message "`omp.loop` expected to be a standalone loop wrapper"
        in SINCE_22 "op expected to be a standalone loop wrapper"
        at at
        label partner "it is stacked with this wrapper"
        help "remove one of the two"
        wrong (in_function!("omp.loop { omp.distribute {", nest!(), "} }"))
        right (in_function!("omp.loop {", nest!(), "}"))

    /// This wrapper marks a loop for the `omp.workshare` around it to share out.
    error O0210 OutsideWorkshare { at: Span }
        message "must be nested in an omp.workshare"
        at at
        help "put it in an `omp.workshare`, or use `omp.wsloop`"
        wrong (in_function!("omp.workshare.loop_wrapper {", nest!(), "}"))
        right (in_function!("omp.workshare { omp.workshare.loop_wrapper {", nest!(), "} omp.terminator }"))

    /// `omp.workshare.loop_wrapper` holds its loop nest directly.
    error O0211 WorkshareLoopStacked { at: Span, inner: Span }
        message "cannot be composite"
        at at
        label inner "it is stacked with this wrapper"
        help "remove the inner wrapper"
        wrong (in_function!("omp.workshare { omp.workshare.loop_wrapper { omp.distribute {", nest!(), "} } omp.terminator }"))
        right (in_function!("omp.workshare { omp.workshare.loop_wrapper {", nest!(), "} omp.terminator }"))

    /// A chunk size belongs to a static distribution.
    error O0212 ChunkWithoutSchedule { at: Span, clause: Option<Span> }
        message "op chunk size set without dist_schedule_static being present"
        at at
        label clause "the chunk size"
        help "add `dist_schedule_static`"
        wrong (in_function!("omp.distribute dist_schedule_chunk_size(%i : i32) {", nest!(), "}"))
        right (in_function!("omp.distribute dist_schedule_static dist_schedule_chunk_size(%i : i32) {", nest!(), "}"))

    /// `safelen` is the most iterations that may run at once, so `simdlen` cannot ask for more.
    error O0213 SimdLengthUnsafe { at: Span, wanted: Option<Span>, safe: Option<Span>, simdlen: i64, safelen: i64 }
        message "op simdlen clause and safelen clause are both present, but the simdlen value is not less than or equal to safelen value"
        at at
        label wanted "asks for {simdlen} lanes"
        label safe "allows {safelen}"
        help "write `simdlen({safelen})` or less"
        wrong (in_function!("omp.simd simdlen(8) safelen(4) {", nest!(), "}"))
        right (in_function!("omp.simd simdlen(4) safelen(4) {", nest!(), "}"))

    /// A list of alignments, even an empty one, needs variables to go with it.
    error O0214 AlignmentsAlone { at: Span }
        message "op unexpected alignment values attribute"
        at at "has no aligned variables"
        help "remove `alignments`"
        wrong (in_function!("omp.simd {", nest!(), "} {alignments = [16]}"))
        right (in_function!("omp.simd aligned(%p : !llvm.ptr -> 16) {", nest!(), "}"))

    /// Each aligned variable has one alignment.
    error O0215 AlignmentCount { at: Span, variables: usize, alignments: usize }
        message "op expected as many alignment values as aligned variables"
        at at "{variables} variable(s) and {alignments} alignment(s)"
        help "give `alignments` {variables} element(s)"
        wrong (in_function!("omp.simd aligned(%p : !llvm.ptr -> 16) {", nest!(), "} {alignments = [16, 32]}"))
        right (in_function!("omp.simd aligned(%p : !llvm.ptr -> 16) {", nest!(), "}"))

    /// An alignment is a number of bytes.
    error O0216 AlignmentNotPositive { at: Span, clause: Option<Span>, alignment: i64 }
        message "op alignment should be greater than 0"
        at at
        label clause "one is {alignment}"
        help "an alignment of 1 promises nothing"
        wrong (in_function!("omp.simd aligned(%p : !llvm.ptr -> 0) {", nest!(), "}"))
        right (in_function!("omp.simd aligned(%p : !llvm.ptr -> 16) {", nest!(), "}"))

    /// An `aligned` or `nontemporal` clause lists each variable once.
    error O0217 SimdVariableRepeated { at: Span, keyword: &'static str, clause: Option<Span>, variable: Span, entry: usize }
        message "op {keyword} variable used more than once"
        at at
        label clause "entry {entry} repeats an earlier one"
        label variable "this is the variable"
        help "remove entry {entry}"
        wrong (in_function!("omp.simd nontemporal(%p, %p : !llvm.ptr, !llvm.ptr) {", nest!(), "}"))
        right (in_function!("omp.simd nontemporal(%p : !llvm.ptr) {", nest!(), "}"))

    /// The symbol before a private variable names an `omp.private` of the nearest module.
    error O0218 SimdPrivatizerUndeclared { at: Span, clause: Option<Span>, symbol: Attr, suggestion: String }
        message "Cannot find privatizer '{symbol}'"
        at at
        label clause "{symbol} is named here"
        help "{suggestion}"
        wrong (in_22!(in_function!("omp.simd private(@p %p -> %a : !llvm.ptr) {", nest!(), "}")))
        right (in_22!(concat!("omp.private {type = private} @p : i32\n", in_function!("omp.simd private(@p %p -> %a : !llvm.ptr) {", nest!(), "}"))))

    /// The lanes of a SIMD loop start with no value of a private variable.
    error O0219 SimdFirstprivate { at: Span, clause: Option<Span>, declaration: Span }
        message "FIRSTPRIVATE cannot be used with SIMD"
        at at
        label clause "in this clause"
        label declaration "this is `firstprivate`"
        help "name a privatizer with `{{type = private}}`"
        wrong (in_22!(concat!(privatizer!("firstprivate", yielding!("copy", "%y: i32")), in_function!("omp.simd private(@p %i -> %a : i32) {", nest!(), "}"))))
        right (in_22!(concat!(privatizer!("private", ""), in_function!("omp.simd private(@p %i -> %a : i32) {", nest!(), "}"))))

    /// A pointer does not say what it points at, so from MLIR 22 on `linear_var_types` gives the type
    /// of each linear variable.
    error O0220 LinearTypes { at: Span, clause: Option<Span>, variables: usize }
        message "Ill-formed type attributes for linear variables"
        at at
        label clause "this has {variables} variable(s)"
        help "after the region, write `{{linear_var_types = [...]}}` with {variables} type(s)"
        wrong (in_22!(in_function!("omp.wsloop linear(%p = %i : !llvm.ptr) {", nest!(), "} {linear_var_types = []}")))
        right (in_22!(in_function!("omp.wsloop linear(%p = %i : !llvm.ptr) {", nest!(), "} {linear_var_types = [i32]}")))
}
