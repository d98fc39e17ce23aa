//! Canonical loops, which count from 0 in steps of 1, and the transformations that name them.
//!
//! A handle stands for one loop. At most one op generates that loop, and at most one consumes it.

use rustc_hash::FxHashMap;

use super::attributes::*;
use super::{Terminator, region_arguments};
use crate::diag::Span;
use crate::ir::{Check, Op, Value, fail, require};

crate::ops! {
    in super::DIALECT, after super::wrappers::CODES;

    /// A handle for a loop, by which a transformation names it.
    NewCli = "omp.new_cli" in SINCE_22 {
        results { result: One(CLI) }
        format ("attr-dict custom<CliType>(type($result))")
        rules [handles_have_one_loop]
    }

    /// Runs its region for each number from 0 up to a count.
    CanonicalLoop = "omp.canonical_loop" in SINCE_22 {
        operands { tripCount: One(ANY_INTEGER_OR_INDEX), cli: Optional(CLI) }
        regions { region: Any }
        format ("custom<CanonicalLoop>() attr-dict")
        rules [takes_its_counter]
    }

    /// Lets the compiler unroll a loop as it sees fit.
    UnrollHeuristic = "omp.unroll_heuristic" in SINCE_22 {
        operands { applyee: One(CLI) }
        format ("`(` $applyee `)` custom<NoLoops>($applyee) attr-dict")
    }

    /// Cuts a nest of loops into tiles, and generates the loops over and within the tiles.
    Tile = "omp.tile" in SINCE_22 {
        operands { generatees: Variadic(CLI), applyees: Variadic(CLI), sizes: Variadic(ANY_INTEGER_OR_INDEX) }
        traits [AttrSizedOperands]
        format ("custom<LoopTransform>($generatees, $applyees) oilist(`sizes` `(` $sizes `:` type($sizes) `)`) attr-dict")
        rules [has_a_size_for_each_loop, loops_form_a_box]
    }
}

/// The ops that generate a handle's loop, and those that consume it, in the order of the text.
type Users<'m> = [Vec<Op<'m>>; 2];

/// Looks through `scope`, whose ops may not have been verified.
fn users_within(scope: Op<'_>) -> FxHashMap<Value, Users<'_>> {
    let mut users: FxHashMap<_, Users> = FxHashMap::default();
    scope.walk(&mut |op| {
        let generated = match op.code() {
            CanonicalLoop::CODE => op.operands().len(),
            UnrollHeuristic::CODE => 0,
            Tile::CODE => {
                let sizes = op
                    .attribute(crate::ir::OPERAND_SEGMENTS)
                    .and_then(|it| it.as_dense_array());
                sizes
                    .and_then(<[_]>::first)
                    .map_or(0, |&count| count as usize)
            }
            _ => return,
        };
        for (at, &operand) in op.operands().iter().enumerate() {
            users.entry(operand).or_default()[usize::from(at >= generated)].push(op);
        }
    });
    users
}

/// The first handle in an op checks them all, so that the op is looked through once.
fn handles_have_one_loop(op: Op<'_>) -> Check {
    let Some(scope) = op.parent() else {
        return Ok(());
    };
    let mut handles = scope.children().filter(|it| it.is(NewCli::DEF)).peekable();
    if handles.peek().is_none_or(|first| first.id != op.id) {
        return Ok(());
    }
    let users = users_within(scope);
    for handle in handles {
        let Some([generators, consumers]) = handle.results().first().and_then(|it| users.get(it))
        else {
            continue;
        };
        let at = handle.span();
        for (role, users) in [("generator", generators), ("consumer", consumers)] {
            // MLIR counts from the latest use.
            if let [.., second, first] = users[..] {
                let [first_op, second_op] = [first, second].map(|it| match role {
                    "consumer" => format!(":{}", it.summary()),
                    _ => String::new(),
                });
                return fail(HandleShared {
                    first_op,
                    second_op,
                    at,
                    role,
                    first: first.span(),
                    second: second.span(),
                });
            }
        }
        if let ([], [consumer]) = (&generators[..], &consumers[..]) {
            return fail(HandleUnbound {
                at,
                consumer: consumer.span(),
                summary: consumer.summary(),
            });
        }
    }
    Ok(())
}

fn takes_its_counter(op: CanonicalLoop<'_>) -> Check {
    let ty = op.ty(op.tripCount());
    let problem = match *region_arguments(*op, op.region()) {
        [counter] if op.ty(counter) == ty => return Ok(()),
        [_] => "Region argument must be the same type as the trip count",
        _ => "Canonical loop region must have exactly one argument",
    };
    fail(CanonicalCounter {
        at: op.span(),
        problem,
        ty,
    })
}

fn has_a_size_for_each_loop(op: Tile<'_>) -> Check {
    let problem = match op.applyees().len() {
        0 => "must apply to at least one loop",
        loops if op.sizes().len() != loops => "there must be one tile size for each applyee",
        loops if ![0, 2 * loops].contains(&op.generatees().len()) => {
            "expecting two times the number of generatees than applyees"
        }
        _ => return Ok(()),
    };
    fail(TileLists {
        at: op.span(),
        problem,
    })
}

/// What another transformation generates is a box already.
fn loops_form_a_box(op: Tile<'_>) -> Check {
    let Some(scope) = op.parent().filter(|_| op.applyees().len() > 1) else {
        return Ok(());
    };
    let users = users_within(scope);
    let written = |handle| {
        users.get(handle)?[0]
            .first()
            .filter(|it| it.is(CanonicalLoop::DEF))
            .copied()
    };
    let loops: Vec<_> = op.applyees().iter().filter_map(written).collect();
    let mut counters = Vec::new();
    for (&outer, &inner) in loops.iter().zip(loops.iter().skip(1)) {
        let check = |holds, problem| {
            require(holds, || NotABox {
                at: op.span(),
                problem,
                inner: inner.span(),
            })
        };
        check(
            inner.parent().is_some_and(|it| it.id == outer.id),
            "nested within each other",
        )?;
        let is_alone = outer
            .children()
            .all(|it| it.id == inner.id || it.is(Terminator::DEF));
        check(is_alone && outer.blocks().count() == 1, "perfectly nested")?;
        counters.extend(
            outer
                .regions()
                .iter()
                .flat_map(|&region| region_arguments(outer, region)),
        );
        check(
            inner
                .operands()
                .first()
                .is_none_or(|count| !counters.contains(&count)),
            "rectangular",
        )?;
    }
    Ok(())
}

/// Two handles with their loops, one in the other, and then some ops.
macro_rules! with_loops {
    ($inner_count:literal, $($line:literal),+) => {
        in_22!(in_function!(
            "%outer = omp.new_cli",
            "%inner = omp.new_cli",
            "omp.canonical_loop(%outer) %y : i32 in range(%i) {",
            concat!("  omp.canonical_loop(%inner) %x : i32 in range(", $inner_count, ") { omp.terminator }"),
            "  omp.terminator",
            "}",
            $($line),+
        ))
    };
}

crate::diagnostics! {
    /// A handle stands for one loop, which a transformation uses up.
    error O1001 HandleShared { at: Span, role: &'static str, first: Span, second: Span, first_op: String, second_op: String }
        message "op CLI must have at most one {role}"
        at at
        note first "first {role} here{first_op}"
        note second "second {role} here{second_op}"
        help "give each loop an `omp.new_cli` of its own, and transform it once"
        wrong (with_loops!("%i", "omp.unroll_heuristic(%inner)", "omp.unroll_heuristic(%inner)"))
        right (with_loops!("%i", "omp.unroll_heuristic(%inner)"))

    /// A transformation applies to a loop that some op generates.
    error O1002 HandleUnbound { at: Span, consumer: Span, summary: String }
        message "op CLI has no generator"
        at at
        note consumer "see consumer here: {summary}"
        help "name the handle in an `omp.canonical_loop(...)`"
        wrong (with_loops!("%i", "%other = omp.new_cli", "omp.unroll_heuristic(%other)"))
        right (with_loops!("%i", "omp.unroll_heuristic(%inner)"))

    /// The region of a canonical loop takes its counter, which has the type of the count.
    error O1003 CanonicalCounter { at: Span, problem: &'static str, ty: crate::ir::Type }
        message "op {problem}"
        at at
        help "begin the region with `^body(%counter: {ty}):`"
        wrong (in_22!(in_function!(r#""omp.canonical_loop"(%i) ({ ^body(%k: i64): omp.terminator }) : (i32) -> ()"#)))
        right (in_22!(in_function!("omp.canonical_loop %k : i32 in range(%i) { omp.terminator }")))

    /// `omp.tile` has a size for each of one or more loops. It generates two loops for each, and
    /// names all of them or none.
    error O1004 TileLists { at: Span, problem: &'static str }
        message "op {problem}"
        at at
        help "write `omp.tile (%grid, %within) <- (%loop) sizes(%size : i32)`"
        wrong (with_loops!("%i", "omp.tile <- (%outer, %inner) sizes(%i : i32)"))
        right (with_loops!("%i", "omp.tile <- (%outer, %inner) sizes(%i, %i : i32, i32)"))

    /// Tiling reorders the iterations of a box: each loop is all that the one before it holds, and no
    /// count depends on a counter.
    error O1005 NotABox { at: Span, problem: &'static str, inner: Span }
        message "op tiled loop nest must be {problem}"
        at at
        label inner "this loop is not"
        wrong (with_loops!("%y", "omp.tile <- (%outer, %inner) sizes(%i, %i : i32, i32)"))
        right (with_loops!("%i", "omp.tile <- (%outer, %inner) sizes(%i, %i : i32, i32)"))
}
