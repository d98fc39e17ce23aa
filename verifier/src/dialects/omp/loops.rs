//! Loop nests, and the ops that order their iterations.

use super::attributes::*;
use super::clauses::*;
use super::wrappers::outer_wrapper;
use super::{Simd, Wsloop, clause_span, region_arguments};
use crate::diag::Span;
use crate::enumeration;
use crate::ir::constraints::*;
use crate::ir::{Attr, Check, Op, OpDef, SINCE_22, Type, fail, only, require};

crate::ops! {
    in super::DIALECT, after super::atomic::CODES;

    /// Loops whose counters are the arguments of its block. Several are collapsed into one; from
    /// MLIR 22 on, only as many as `collapse` says.
    LoopNest = "omp.loop_nest" {
        operands {
            loop_lower_bounds: Variadic(ANY_INTEGER_OR_INDEX),
            loop_upper_bounds: Variadic(ANY_INTEGER_OR_INDEX),
            loop_steps: Variadic(ANY_INTEGER_OR_INDEX),
        }
        properties {
            loop_inclusive: Optional(UNIT_ATTR),
            collapse_num_loops: Optional(LOOP_COUNT) in SINCE_22,
            tile_sizes: Optional(I64_ARRAY) in SINCE_22,
        }
        regions { region: Any }
        format ("custom<LoopNest>($loop_inclusive, $collapse_num_loops, $tile_sizes) attr-dict")
        rules [ranges_share_types, counters_match_ranges, only(SINCE_22, has_enough_loops), is_wrapped]
    }

    /// Ends one iteration, or a region that gives values.
    Yield = "omp.yield" {
        operands { values: Variadic(ANY) }
        traits [HasParent(&["omp.atomic.update", "omp.declare_reduction", "omp.loop_nest", "omp.private"]), Terminator]
        format ("(`(` $values^ `:` type($values) `)`)? attr-dict")
    }

    /// Waits for an earlier iteration (`dependsink`), or lets those go on that wait for this one
    /// (`dependsource`).
    Ordered = "omp.ordered" {
        operands { doacross_depend_vars: Variadic(ANY) }
        properties {
            doacross_depend_type: Optional(enumeration!(DOACROSS_KIND, "depend clause")),
            doacross_num_loops: Optional(NOT_NEGATIVE),
        }
        format ("(`depend_type` `` $doacross_depend_type^)? (`depend_vec` `(` $doacross_depend_vars^ `:` type($doacross_depend_vars) `)`)? attr-dict")
        rules [in_doacross_loop]
    }

    /// Runs its region in the order of the loop's iterations.
    OrderedRegion = "omp.ordered.region" {
        clauses [PAR_LEVEL_SIMD]
        regions { region: Any }
        format ("clauses $region attr-dict")
        rules [in_ordered_loop]
    }

    /// Divides an iteration into the part that feeds a prefix sum and the part that reads it.
    Scan = "omp.scan" {
        clauses [INCLUSIVE, EXCLUSIVE]
        traits [AttrSizedOperands]
        format ("clauses attr-dict")
        rules [has_one_direction, in_scanning_loop]
    }
}

impl LoopNest<'_> {
    /// How many of its outer loops are shared out as one.
    pub fn collapsed(self) -> usize {
        match self.is_in(SINCE_22) {
            true => {
                (self.collapse_num_loops().and_then(Attr::as_integer)).map_or(1, |it| it as usize)
            }
            false => self.loop_lower_bounds().len(),
        }
    }
}

fn has_enough_loops(op: LoopNest<'_>) -> Check {
    let loops = op.loop_lower_bounds().len();
    let tiled = op
        .tile_sizes()
        .and_then(Attr::as_dense_array)
        .map_or(0, <[_]>::len);
    let (problem, property) = match () {
        () if op.collapsed() > loops => (
            "collapse value is larger than the number of loops",
            "collapse_num_loops",
        ),
        () if tiled > loops => ("too few canonical loops for tile dimensions", "tile_sizes"),
        () => return Ok(()),
    };
    fail(TooFewLoops {
        at: op.span(),
        clause: clause_span(*op, property),
        problem,
        loops,
    })
}

fn ranges_share_types(op: LoopNest<'_>) -> Check {
    let [lower, upper, steps] = [
        op.loop_lower_bounds(),
        op.loop_upper_bounds(),
        op.loop_steps(),
    ];
    let mut pairs = lower.iter().zip(upper).chain(lower.iter().zip(steps));
    pairs
        .find(|&(&first, &other)| op.ty(first) != op.ty(other))
        .map_or(Ok(()), |(&first, &other)| {
            fail(RangeTypes {
                at: op.span(),
                value: op.module.value_span(other),
                found: op.ty(other),
                expected: op.ty(first),
            })
        })
}

fn counters_match_ranges(op: LoopNest<'_>) -> Check {
    let (at, bounds, counters) = (
        op.span(),
        op.loop_lower_bounds(),
        region_arguments(*op, op.region()),
    );
    require(!bounds.is_empty(), || NoLoops { at })?;
    require(bounds.len() == counters.len(), || CounterCount {
        at,
        ranges: bounds.len(),
        counters: counters.len(),
    })?;
    bounds
        .iter()
        .zip(counters)
        .try_for_each(|(&bound, &counter)| {
            require(op.ty(bound) == op.ty(counter), || CounterType {
                at,
                counter: op.module.value_span(counter),
                found: op.ty(counter),
                expected: op.ty(bound),
            })
        })
}

fn is_wrapped(op: Op<'_>) -> Check {
    require(outer_wrapper(op).is_some(), || LoopNestUnwrapped {
        at: op.span(),
    })
}

fn nearest<'m>(op: Op<'m>, def: &OpDef) -> Option<Op<'m>> {
    op.ancestors().find(|ancestor| ancestor.is(def))
}

fn ordered_depth(wsloop: Op<'_>) -> Option<i64> {
    wsloop.attribute("ordered").and_then(Attr::as_integer)
}

/// The `omp.wsloop` directly around `nest`, and its `ordered` value; none for an `omp.simd`.
fn ordering_wrapper<'m>(
    op: Op<'m>,
    nest: Op<'m>,
) -> Result<Option<(Op<'m>, i64)>, Box<crate::diag::Diagnostic>> {
    let at = op.span();
    match nest.parent() {
        Some(wrapper) if wrapper.is(Simd::DEF) => Ok(None),
        Some(wrapper) if wrapper.is(Wsloop::DEF) => match ordered_depth(wrapper) {
            Some(depth) => Ok(Some((wrapper, depth))),
            None => {
                let depth = op
                    .attribute("doacross_num_loops")
                    .and_then(Attr::as_integer);
                fail(LoopNotOrdered {
                    at,
                    wrapper: wrapper.span(),
                    depth: depth.unwrap_or(op.is(Ordered::DEF).into()),
                })
            }
        },
        wrapper => fail(OrderedInOtherLoop {
            at,
            wrapper: wrapper.map(Op::span),
        }),
    }
}

fn ordered_clause(wsloop: Op<'_>) -> Span {
    clause_span(wsloop, "ordered").unwrap_or(wsloop.span())
}

fn in_doacross_loop(op: Ordered<'_>) -> Check {
    let at = op.span();
    let Some(nest) = nearest(*op, LoopNest::DEF) else {
        return fail(OrderedOutsideLoop { at });
    };
    if let Some((wrapper, 0)) = ordering_wrapper(*op, nest)? {
        return fail(OrderedDepthMissing {
            at,
            clause: ordered_clause(wrapper),
        });
    }
    let wsloop = nearest(*op, Wsloop::DEF);
    let depth = wsloop.and_then(ordered_depth);
    require(
        depth.is_some() && depth == op.doacross_num_loops().and_then(Attr::as_integer),
        || DoacrossDepth {
            at,
            clause: wsloop.map(ordered_clause),
            advice: match depth {
                Some(depth) => format!("write `{{doacross_num_loops = {depth} : i64}}`"),
                None => "it needs an `omp.wsloop` with `ordered(n)` around it".to_owned(),
            },
        },
    )
}

fn in_ordered_loop(op: Op<'_>) -> Check {
    let Some(nest) = nearest(op, LoopNest::DEF) else {
        return Ok(());
    };
    match ordering_wrapper(op, nest)? {
        Some((wrapper, 1..)) => fail(OrderedDepthPresent {
            at: op.span(),
            clause: ordered_clause(wrapper),
        }),
        _ => Ok(()),
    }
}

fn has_one_direction(op: Op<'_>) -> Check {
    let is_absent = |field| op.operands_named(field).is_empty();
    require(
        is_absent("inclusive_vars") != is_absent("exclusive_vars"),
        || ScanDirection {
            at: op.span(),
            clauses: ["inclusive", "exclusive"]
                .iter()
                .filter_map(|keyword| clause_span(op, keyword))
                .collect(),
        },
    )
}

fn in_scanning_loop(op: Op<'_>) -> Check {
    let wrappers = || {
        [Wsloop::DEF, Simd::DEF]
            .into_iter()
            .filter_map(|def| nearest(op, def))
    };
    let scans = |wrapper: Op<'_>| {
        wrapper
            .attribute("reduction_mod")
            .and_then(|modifier| REDUCTION_MODIFIER.case_in(modifier))
            == Some("inscan")
    };
    require(wrappers().any(scans), || ScanWithoutReduction {
        at: op.span(),
        wrappers: wrappers().map(Op::span).collect(),
    })
}

crate::diagnostics! {
    /// The lower bound, upper bound and step of one loop have one type.
    error O0301 RangeTypes { at: Span, value: Span, found: Type, expected: Type }
        message "op failed to verify that all of {{loop_lower_bounds, loop_upper_bounds, loop_steps}} have same type"
        at at
        label value "this has type `{found}`"
        help "convert it to `{expected}`, the type of its loop's lower bound"
        wrong (in_function!(r#"omp.wsloop { "omp.loop_nest"(%i, %n, %i) ({ ^body(%k: i32): omp.yield }) : (i32, i64, i32) -> () }"#))
        right (in_function!("omp.wsloop {", nest!(), "}"))

    /// A loop nest has a lower bound, an upper bound and a step for each of its loops, of which there
    /// is at least one.
    error O0302 NoLoops { at: Span }
        message "op must represent at least one loop"
        at at "has no bounds"
        help "write `omp.loop_nest (%i) : index = (%from) to (%to) step (%step)`"
        wrong (in_function!(r#"omp.wsloop { "omp.loop_nest"() ({ omp.yield }) : () -> () }"#))
        right (in_function!("omp.wsloop {", nest!(), "}"))

    /// The body of a loop nest takes one counter for each of its loops.
    error O0303 CounterCount { at: Span, ranges: usize, counters: usize }
        message "op number of range arguments and IVs do not match"
        at at "{ranges} range(s) and {counters} counter(s)"
        help "give its first block {ranges} argument(s)"
        wrong (in_function!(r#"omp.wsloop { "omp.loop_nest"(%i, %i, %i) ({ omp.yield }) : (i32, i32, i32) -> () }"#))
        right (in_function!("omp.wsloop {", nest!(), "}"))

    /// A counter has the type of its loop's bounds.
    error O0304 CounterType { at: Span, counter: Span, found: Type, expected: Type }
        message "op range argument type does not match corresponding IV type"
        at at
        label counter "this has type `{found}`"
        help "its bounds have type `{expected}`"
        wrong (in_function!(r#"omp.wsloop { "omp.loop_nest"(%i, %i, %i) ({ ^body(%k: i64): omp.yield }) : (i32, i32, i32) -> () }"#))
        right (in_function!("omp.wsloop {", nest!(), "}"))

    /// A loop nest only lists iterations. The wrapper directly around it says who runs them.
    error O0305 LoopNestUnwrapped { at: Span }
        message "op expects parent op to be a loop wrapper"
        at at
        help "put it directly in `omp.wsloop`, `omp.simd`, `omp.distribute`, `omp.taskloop` or `omp.loop`"
        wrong (in_function!(nest!()))
        right (in_function!("omp.wsloop {", nest!(), "}"))

    /// `omp.ordered` relates the iterations of the loop nest around it.
    error O0306 OrderedOutsideLoop { at: Span }
        message "op must be nested inside of a loop"
        at at
        help "put it in the loop nest of an `omp.wsloop ordered(1)`"
        wrong (in_function!("omp.ordered {doacross_num_loops = 1}"))
        right (in_function!("omp.wsloop ordered(1) {", nest!("omp.ordered {doacross_num_loops = 1}"), "}"))

    /// Only worksharing and SIMD loops can keep their iterations in order.
    error O0307 OrderedInOtherLoop { at: Span, wrapper: Option<Span> }
        message "op must be nested inside of a worksharing, simd or worksharing simd loop"
        at at
        label wrapper "its loop is run by this"
        help "use `omp.wsloop` with an `ordered` clause"
        wrong (in_function!("omp.taskloop {", nest!("omp.ordered.region { omp.terminator }"), "}"))
        right (in_function!("omp.wsloop ordered(0) {", nest!("omp.ordered.region { omp.terminator }"), "}"))

    /// A worksharing loop keeps track of the order of its iterations only when it is told to.
    error O0308 LoopNotOrdered { at: Span, wrapper: Span, depth: i64 }
        message "op the enclosing worksharing-loop region must have an ordered clause"
        at at
        label wrapper "this has none"
        help "add `ordered({depth})` to the `omp.wsloop`"
        wrong (in_function!("omp.wsloop {", nest!("omp.ordered.region { omp.terminator }"), "}"))
        right (in_function!("omp.wsloop ordered(0) {", nest!("omp.ordered.region { omp.terminator }"), "}"))

    /// `omp.ordered` names iterations by their counters, so its loop says how many counters there
    /// are. `ordered(0)` is the clause without a parameter.
    error O0309 OrderedDepthMissing { at: Span, clause: Span }
        message "op the enclosing loop's ordered clause must have a parameter present"
        at at
        label clause "0 means no parameter"
        help "give `ordered` the number of loops, or use `omp.ordered.region`"
        wrong (in_function!("omp.wsloop ordered(0) {", nest!("omp.ordered {doacross_num_loops = 1}"), "}"))
        right (in_function!("omp.wsloop ordered(1) {", nest!("omp.ordered {doacross_num_loops = 1}"), "}"))

    /// An ordered region runs in the order of all iterations, which `ordered(0)` asks for.
    error O0310 OrderedDepthPresent { at: Span, clause: Span }
        message "op the enclosing loop's ordered clause must not have a parameter present"
        at at
        label clause "this asks for `omp.ordered` dependences"
        help "write `ordered(0)`"
        wrong (in_function!("omp.wsloop ordered(1) {", nest!("omp.ordered.region { omp.terminator }"), "}"))
        right (in_function!("omp.wsloop ordered(0) {", nest!("omp.ordered.region { omp.terminator }"), "}"))

    /// `doacross_num_loops` repeats the `ordered` value of the nearest worksharing loop.
    error O0311 DoacrossDepth { at: Span, clause: Option<Span>, advice: String }
        message "op number of variables in depend clause does not match number of iteration variables in the doacross loop"
        at at
        label clause "the loop's depth is set here"
        help "{advice}"
        wrong (in_function!("omp.wsloop ordered(1) {", nest!("omp.ordered {doacross_num_loops = 2}"), "}"))
        right (in_function!("omp.wsloop ordered(1) {", nest!("omp.ordered {doacross_num_loops = 1}"), "}"))

    /// A scan either includes the present iteration's value or leaves it out.
    error O0312 ScanDirection { at: Span, clauses: Vec<Span> }
        message "Exactly one of EXCLUSIVE or INCLUSIVE clause is expected"
        at at
        label clauses "one of the two"
        help "write either `inclusive(...)` or `exclusive(...)`"
        wrong (with_recipes!("omp.wsloop reduction(mod: inscan, @sum %p -> %a : !llvm.ptr) {", nest!("omp.scan"), "}"))
        right (with_recipes!("omp.wsloop reduction(mod: inscan, @sum %p -> %a : !llvm.ptr) {", nest!("omp.scan inclusive(%a : !llvm.ptr)"), "}"))

    /// The prefix sums that a scan reads are those of a reduction with the `inscan` modifier.
    error O0313 ScanWithoutReduction { at: Span, wrappers: Vec<Span> }
        message "SCAN directive needs to be enclosed within a parent worksharing loop construct or SIMD construct with INSCAN reduction modifier"
        at at
        label wrappers "this has no `inscan` reduction"
        help "write `reduction(mod: inscan, ...)` on an `omp.wsloop` or `omp.simd` around it"
        wrong (with_recipes!("omp.wsloop reduction(@sum %p -> %a : !llvm.ptr) {", nest!("omp.scan inclusive(%a : !llvm.ptr)"), "}"))
        right (with_recipes!("omp.wsloop reduction(mod: inscan, @sum %p -> %a : !llvm.ptr) {", nest!("omp.scan inclusive(%a : !llvm.ptr)"), "}"))

    /// `collapse` and `tiles` apply to the outer loops of the nest, so it has at least that many.
    error O0314 TooFewLoops { at: Span, clause: Option<Span>, problem: &'static str, loops: usize }
        message "op {problem}"
        at at "has {loops} loop(s)"
        label clause "this asks for more"
        wrong (in_22!(in_function!("omp.wsloop { omp.loop_nest (%k) : i32 = (%i) to (%i) step (%i) collapse(2) { omp.yield } }")))
        right (in_22!(in_function!("omp.wsloop { omp.loop_nest (%k, %l) : i32 = (%i, %i) to (%i, %i) step (%i, %i) collapse(2) { omp.yield } }")))
}
