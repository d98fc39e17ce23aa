//! Ops through which the threads of a team wait for, exclude or stop each other.

use super::attributes::*;
use super::clause_rules::hints_agree;
use super::clauses::*;
use super::nesting::lock_is_not_held;
use super::{
    LoopNest, Parallel, Section, Sections, Task, Taskloop, Wsloop, clause_span, is_omp,
    similar_symbol,
};
use crate::diag::Span;
use crate::ir::constraints::*;
use crate::ir::{Attr, Check, Op, OpDef, SINCE_22, Version, Versions, fail, only, require};

crate::ops! {
    in super::DIALECT, after super::recipes::CODES;

    /// Waits for every thread of the team, and for the team's tasks.
    Barrier = "omp.barrier" {
        format ("attr-dict")
    }

    /// Makes this thread's view of the variables, or of all memory, agree with other threads'.
    Flush = "omp.flush" {
        operands { varList: Variadic(POINTER_LIKE.except(&[(SINCE_22, ANY)])) }
        format ("(`(` $varList^ `:` type($varList) `)`)? attr-dict")
    }

    /// Names a lock for `omp.critical`.
    CriticalDeclare = "omp.critical.declare" {
        properties { sym_name: One(SYMBOL_NAME) }
        clauses [HINT]
        traits [Symbol]
        format ("$sym_name clauses attr-dict")
        rules [hints_agree]
    }

    /// Runs its region while no other thread is in one of the same name.
    Critical = "omp.critical" {
        properties { name: Optional(FLAT_SYMBOL) }
        regions { region: Any }
        format ("(`(` $name^ `)`)? $region attr-dict")
        rules [only(Versions::only(Version::Mixed), lock_is_not_held)]
        symbol_rules [lock_is_declared]
    }

    /// The address of this thread's copy of a global variable.
    Threadprivate = "omp.threadprivate" {
        operands { sym_addr: One(POINTER_LIKE) }
        results { tls_addr: One(POINTER_LIKE) }
        format ("$sym_addr `:` type($sym_addr) `->` type($tls_addr) attr-dict")
        relations { tls_addr = same(sym_addr) "all of {sym_addr, tls_addr} have same type" }
    }

    /// Asks the threads or tasks of a construct to leave it early, and leaves it.
    Cancel = "omp.cancel" {
        clauses [CANCEL_DIRECTIVE, IF]
        format ("`cancellation_construct_type` `(` custom<ClauseValue>($cancel_directive) `)` clauses attr-dict")
        rules [directly_in_construct, construct_can_stop]
    }

    /// Leaves a construct if it has been cancelled.
    CancellationPoint = "omp.cancellation_point" {
        clauses [CANCEL_DIRECTIVE]
        format ("`cancellation_construct_type` `(` custom<ClauseValue>($cancel_directive) `)` attr-dict")
        rules [directly_in_construct]
    }

    /// Says how the storage of variables is allocated.
    AllocateDir = "omp.allocate_dir" in SINCE_22 {
        operands { varList: Variadic(ANY), allocator: Optional(I64) }
        properties { align: Optional(POSITIVE) }
        traits [AttrSizedOperands]
        format ("`(` $varList `:` type($varList) `)` oilist(`align` `(` ($align^)? `)` | `allocator` `(` $allocator `)`) attr-dict")
        rules [aligns_to_a_power_of_two]
    }
}

fn lock_is_declared(op: Op<'_>) -> Check {
    let Some(symbol) = op.attribute("name") else {
        return Ok(());
    };
    let found = op.lookup_symbol(symbol);
    require(
        found.is_some_and(|found| found.is(CriticalDeclare::DEF)),
        || LockUndeclared {
            at: op.span(),
            symbol: symbol.clone(),
            other: found.map(Op::span),
            suggestion: similar_symbol(op, symbol, &[CriticalDeclare::DEF]),
        },
    )
}

fn aligns_to_a_power_of_two(op: AllocateDir<'_>) -> Check {
    let bytes = op.align().and_then(Attr::as_integer).unwrap_or(1);
    require(bytes.count_ones() == 1, || OddAlignment {
        at: op.span(),
        clause: clause_span(*op, "align"),
        bytes,
        lower: 1 << bytes.ilog2(),
    })
}

fn cancelled_construct(op: Op<'_>) -> &'static str {
    op.attribute("cancel_directive")
        .and_then(|kind| CANCELLED_CONSTRUCT.case_in(kind))
        .unwrap_or_default()
}

/// The ops around a cancellation. From MLIR 22 on, those of other dialects may come first.
fn around(op: Op<'_>) -> impl Iterator<Item = Op<'_>> {
    (op.ancestors()).skip_while(move |&it| op.is_in(SINCE_22) && !is_omp(it))
}

fn directly_in_construct(op: Op<'_>) -> Check {
    require(around(op).next().is_some(), || CancelOrphaned {
        at: op.span(),
        directive: if op.is(Cancel::DEF) {
            "cancel construct"
        } else {
            "cancellation point"
        },
    })?;
    let is_at = |level: usize, def: &OpDef| {
        around(op)
            .nth(level)
            .is_some_and(|ancestor| ancestor.is(def))
    };
    let construct = cancelled_construct(op);
    let (is_placed, region, place) = match construct {
        "parallel" => (is_at(0, Parallel::DEF), "parallel", "`omp.parallel`"),
        "loop" => (
            is_at(0, LoopNest::DEF) && is_at(1, Wsloop::DEF),
            "worksharing-loop",
            "the `omp.loop_nest` of an `omp.wsloop`",
        ),
        "sections" => (
            is_at(0, Section::DEF) || is_at(0, Sections::DEF),
            "sections",
            "`omp.section`",
        ),
        _ if op.is_in(SINCE_22) => (
            is_at(0, Task::DEF) || is_at(1, Taskloop::DEF),
            "task",
            "`omp.task`, or the `omp.loop_nest` of an `omp.taskloop`",
        ),
        _ => return Ok(()),
    };
    require(is_placed, || CancelMisplaced {
        at: op.span(),
        parent: op.parent().map(Op::span),
        construct,
        region,
        place,
        directive: if op.is(Cancel::DEF) {
            "cancel"
        } else {
            "cancellation point"
        },
    })
}

fn construct_can_stop(op: Op<'_>) -> Check {
    let (construct, def) = match cancelled_construct(op) {
        "loop" => ("worksharing", Wsloop::DEF),
        "sections" => ("sections", Sections::DEF),
        _ => return Ok(()),
    };
    let Some(cancelled) = around(op).nth(1).filter(|ancestor| ancestor.is(def)) else {
        return Ok(());
    };
    let (at, clause) = (op.span(), |keyword| {
        cancelled
            .attribute(keyword)
            .map(|_| clause_span(cancelled, keyword).unwrap_or(cancelled.span()))
    });
    if let Some(clause) = clause("nowait") {
        return fail(CancelledNowait {
            at,
            clause,
            construct,
        });
    }
    clause("ordered")
        .filter(|_| cancelled.is(Wsloop::DEF))
        .map_or(Ok(()), |clause| fail(CancelledOrdered { at, clause }))
}

crate::diagnostics! {
    /// The name of a critical region is that of an `omp.critical.declare` in the nearest module.
    error O0401 LockUndeclared { at: Span, symbol: Attr, other: Option<Span>, suggestion: String }
        message "op expected symbol reference {symbol} to point to a critical declaration"
        at at
        label other "this is not an `omp.critical.declare`"
        help "{suggestion}"
        wrong (in_function!("omp.critical(@lock) { omp.terminator }"))
        right (concat!("omp.critical.declare @lock\n", in_function!("omp.critical(@lock) { omp.terminator }")))

    /// A cancellation stands directly in the construct that it leaves, with no op in between.
    error O0402 CancelMisplaced { at: Span, parent: Option<Span>, directive: &'static str, construct: &'static str, region: &'static str, place: &'static str }
        message "op {directive} {construct} must appear inside a {region} region"
        at at
        label parent "it is directly in this"
        help "put it directly in {place}; `omp.cancel` takes a condition as `if(%condition)`"
        wrong (in_function!("omp.cancel cancellation_construct_type(parallel)"))
        right (in_function!("omp.parallel {", "  omp.cancel cancellation_construct_type(parallel)", "  omp.terminator", "}"))

    /// The threads of a cancelled construct meet at its closing barrier, which `nowait` removes.
    error O0403 CancelledNowait { at: Span, clause: Span, construct: &'static str }
        message "A {construct} construct that is canceled must not have a nowait clause"
        at at
        label clause "this removes the barrier"
        help "remove `nowait`"
        wrong (in_function!("omp.wsloop nowait {", nest!("omp.cancel cancellation_construct_type(loop)"), "}"))
        right (in_function!("omp.wsloop {", nest!("omp.cancel cancellation_construct_type(loop)"), "}"))

    /// An iteration of an ordered loop would wait for ever for one that was cancelled.
    error O0404 CancelledOrdered { at: Span, clause: Span }
        message "A worksharing construct that is canceled must not have an ordered clause"
        at at
        label clause "the loop is ordered here"
        help "remove `ordered`"
        wrong (in_function!("omp.wsloop ordered(0) {", nest!("omp.cancel cancellation_construct_type(loop)"), "}"))
        right (in_function!("omp.wsloop {", nest!("omp.cancel cancellation_construct_type(loop)"), "}"))

    /// A cancellation stands in the construct that it leaves, and not in a function that this calls.
    error O0405 CancelOrphaned { at: Span, directive: &'static str }
        message "op Orphaned {directive}"
        at at "no OpenMP construct is around it"
        help "move it into the construct that it names"
        wrong (in_22!(in_function!("omp.cancel cancellation_construct_type(parallel)")))
        right (in_22!(in_function!("omp.parallel {", "  omp.cancel cancellation_construct_type(parallel)", "  omp.terminator", "}")))

    /// An alignment is a power of two.
    error O0406 OddAlignment { at: Span, clause: Option<Span>, bytes: i64, lower: i64 }
        message "ALIGN value : {bytes} must be power of 2"
        at at
        label clause "given here"
        help "the next one below is {lower}"
        wrong (in_22!(in_function!("omp.allocate_dir(%p : !llvm.ptr) align(24)")))
        right (in_22!(in_function!("omp.allocate_dir(%p : !llvm.ptr) align(16)")))
}
