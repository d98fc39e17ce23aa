//! Mistakes with names, and with where things stand.

use sylvite_verifier::diag::Span;

sylvite_verifier::diagnostics! {
    /// A definition may use the variables on its left side, and whatever has been declared above it.
    /// An update has only those variables of the first definition that it repeats in the same place.
    error N0001 UnknownName { at: Span, name: String, advice: String, meant: Option<String> }
        message "unknown name `{name}`"
        at at "not declared"
        help "{advice}"
        fix at meant
        wrong "func f(x) = imgae(x, 0)"
        right "func f(x) = image(x, 0)"

    /// Funcs, inputs, outputs, params, constants, extents and domains share one namespace.
    error N0002 DuplicateName { at: Span, earlier: Span, name: String, kind: &'static str, advice: String }
        message "`{name}` is declared twice"
        at at "declared again here"
        label earlier "first declared here, as {kind}"
        help "{advice}"
        wrong "func image(x) = x"
        right "func ramp(x) = x"

    /// A pipeline is read from top to bottom.
    error N0003 UsedTooEarly { at: Span, declared: Span, name: String }
        message "`{name}` is used before it is defined"
        at at "used here"
        label declared "defined here"
        help "move the definition above its first use"
        wrong "func f(x) = g(x) + 1\nfunc g(x) = x"
        right "func g(x) = x\nfunc f(x) = g(x) + 1"

    /// A func cannot be computed from itself. Only an update may read the func that it changes.
    error N0004 Cycle { at: Span, calls: Vec<Span>, name: String }
        message "`{name}` depends on itself"
        at at "the cycle starts here"
        label calls "and goes on here"
        help "for a recurrence, give `{name}` a first value, then update it over a domain"
        wrong "func f(x) = f(x - 1) + 1"
        right "domain k = 1..8\nfunc f(x) = 0\nf(k) = f(k - 1) + 1"

    /// A new func starts with `func`. Without it, a definition belongs to an output or an earlier func.
    error N0005 UndeclaredFunc { at: Span, name: String, advice: String }
        message "`{name}` is not a func or an output"
        at at "not declared"
        help "{advice}"
        wrong "ramp(x) = x"
        right "func ramp(x) = x"

    /// Each member of an indexed func is declared on its own, before it is used.
    error N0006 NoSuchMember { at: Span, declared: Span, name: String, members: String }
        message "`{name}` has not been defined"
        at at "used here"
        label declared "the indexed func starts here"
        help "so far there is {members}"
        wrong "func f[0](x) = x\nfunc g(x) = f[1](x)"
        right "func f[0](x) = x\nfunc g(x) = f[0](x)"

    /// Inputs and outputs have extents, tuples have numbered elements, and types have limits.
    error N0007 NoSuchField { at: Span, owner: String, name: String, advice: String }
        message "{owner} has no field `{name}`"
        at at "unknown field"
        help "{advice}"
        wrong "func f(x) = image.widht"
        right "func f(x) = image.width"

    /// An import may name the pipelines, helpers, constants and extern functions of a file.
    error N0008 NotInImport { at: Span, name: String, path: String, advice: String }
        message "`{path}` does not define `{name}`"
        at at "not in that file"
        help "{advice}"
        wrong "import twise from \"helpers.syl\"\npipeline p { output out: i32[8]; out(x) = twise(x) }"
        right "import twice from \"helpers.syl\"\npipeline p { output out: i32[8]; out(x) = twice(x) }"

    /// The help line shows how the function is called.
    error N0009 ArgumentCount { at: Span, name: String, expected: String, found: usize, usage: String }
        message "`{name}` takes {expected}, but is given {found}"
        at at
        help "call it as `{usage}`"
        wrong "func f(x) = clamp(x, 9)"
        right "func f(x) = clamp(x, 0, 9)"

    /// A file holds imports, constants, helpers and pipelines. A pipeline holds its signature, its
    /// funcs and its schedules. A schedule holds directives.
    error N0010 Misplaced { at: Span, what: &'static str, advice: &'static str }
        message "{what} cannot stand here"
        at at
        help "{advice}"
        wrong "func f(x) = x\nout(x, y) = u8(f(x))\nf.compute_root()"
        right "func f(x) = x\nout(x, y) = u8(f(x))\nschedule cpu { f.compute_root() }"

    /// Expressions have no effects, so one that stands alone does nothing.
    error N0011 UnusedValue { at: Span, found: String, advice: &'static str }
        message "this statement is {found}, which nothing uses"
        at at
        help "{advice}"
        wrong "func f(x) = x\nf(0) == 1"
        right "func f(x) = x\nf(0) = 1"

    /// An extern function is one C symbol, so all its declarations must agree.
    error N0012 ExternConflict { at: Span, earlier: Span, name: String, difference: String }
        message "`{name}` is declared with two signatures, which differ in {difference}"
        at at "declared again here"
        label earlier "first declared here"
        wrong "extern fn cbrt(f64) -> f64\npipeline p { extern fn cbrt(f32) -> f32; output out: i32[8]; out(x) = x }"
        right "extern fn cbrt(f64) -> f64\npipeline p { extern fn cbrtf(f32) -> f32; output out: i32[8]; out(x) = x }"

    /// Each turn of a `for` has names of its own, so a `let` in it cannot change an outer one. To
    /// carry a value from turn to turn, use an indexed func, or a reduction such as `sum(... for ...)`.
    warning N0014 LetLostInLoop { at: Span, outer: Span, name: String }
        message "this `{name}` is forgotten at the end of each turn of the loop"
        at at "nothing uses it"
        label outer "this one keeps its value"
        help "to build on the turn before, write `func {name}[0](x) = ...` and `func {name}[i + 1](x) = ... {name}[i](x) ...`"
        wrong "let z = 1\nfor i in 0..3 { let z = z * 2 }"
        right "func z[0](x) = 1\nfor i in 0..3 { func z[i + 1](x) = z[i](x) * 2 }"
}
