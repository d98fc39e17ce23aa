//! Mistakes with types and constants.

use sylvite_verifier::diag::Span;

use crate::pipeline::ScalarType;

sylvite_verifier::diagnostics! {
    /// Types never mix without a cast. A whole literal takes the other operand's type, and one with a
    /// point does so only beside a float.
    error T0001 Mismatch { at: Span, other: Span, what: String, expected: ScalarType, found: ScalarType, wider: ScalarType }
        message "mismatched types: {what} has `{expected}` and `{found}`"
        at at "this is `{found}`"
        label other "this is `{expected}`"
        help "types never mix without a cast: write `{wider}(...)` around the one that is not"
        wrong "func f(x) = image(x, 0) * 0.5"
        right "func f(x) = f32(image(x, 0)) * 0.5"

    /// Nothing is converted silently, not even on the way into an output.
    error T0002 DeclaredType { at: Span, declared: Span, what: String, expected: ScalarType, found: ScalarType, saturating: String }
        message "mismatched types: {what} must be `{expected}`, but this is `{found}`"
        at at "this is `{found}`"
        label declared "declared `{expected}` here"
        help "cast it: `{expected}(...)`{saturating}"
        wrong "out(x, y) = f32(image(x, y)) * 1.5"
        right "out(x, y) = u8_sat(f32(image(x, y)) * 1.5)"

    /// The first definition settles a func's type. A bare `0` is `i32`, and `0.0` is `f32`.
    error T0003 UpdateType { at: Span, first: Span, what: String, expected: ScalarType, found: ScalarType, zero: String }
        message "mismatched types: {what} is `{expected}`, but this update gives `{found}`"
        at at "this is `{found}`"
        label first "this makes it `{expected}`"
        help "cast the update with `{expected}(...)`, or start from a value such as `{zero}`"
        wrong "func f(x) = 0\nf(x) += f32(x)"
        right "func f(x) = 0.0\nf(x) += f32(x)"

    /// Every definition of a func, and both sides of a choice, have the same number of elements.
    error T0004 TupleSize { at: Span, declared: Span, expected: String, found: String }
        message "expected {expected}, but this has {found}"
        at at
        label declared "this has {expected}"
        wrong "func f(x) = (0, 0)\nf(0) = 1"
        right "func f(x) = (0, 0)\nf(0) = (1, 1)"

    /// A literal takes the type of the other operand, or of what it defines, and must fit it.
    error T0005 LiteralRange { at: Span, because: Option<Span>, value: i128, ty: ScalarType, least: i128, greatest: i128 }
        message "the literal {value} does not fit `{ty}`"
        at at "`{ty}` holds {least}..={greatest}"
        label because "it takes its type from this"
        help "cast the other operand to a wider type first, and narrow the result with `{ty}_sat(...)`"
        wrong "func f(x) = image(x, 0) / 256"
        right "func f(x) = u16(image(x, 0)) / 256"

    /// Values wrap at run time, but among constants a signed overflow is surely a slip.
    error T0006 ConstantOverflow { at: Span, operation: String, exact: String, ty: ScalarType, least: i128, greatest: i128 }
        message "constant overflow: {operation} is {exact}, which does not fit `{ty}`"
        at at "`{ty}` holds {least}..={greatest}"
        help "use a wider type, or an unsigned one to wrap"
        wrong "func f(x) = x + 65536 * 65536"
        right "func f(x) = i64(x) + 65536 * 65536"

    /// A divisor that is zero at run time gives 0. One that is always zero is surely a slip.
    error T0007 DivisionByZero { at: Span, origin: Option<Span> }
        message "division by zero"
        at at "this is always 0"
        label origin "because of this constant"
        wrong "const n = 0\nfunc f(x) = x / n"
        right "const n = 2\nfunc f(x) = x / n"

    /// A finite constant must stay finite in its type.
    error T0008 FloatOverflow { at: Span, value: String, ty: ScalarType, limit: &'static str, wider: &'static str }
        message "the constant {value} does not fit `{ty}`"
        at at "the largest `{ty}` is {limit}"
        help "use `{wider}`, or write `{ty}.infinity`"
        wrong "func f(x) = f16(70000.0)"
        right "func f(x) = f32(70000.0)"

    /// Coordinates are `i32`. Narrower integers widen to it; anything else could lose values.
    error T0009 CoordinateType { at: Span, found: ScalarType, advice: &'static str }
        message "a coordinate must be `i32`, but this is `{found}`"
        at at
        help "{advice}"
        wrong "func f(x) = image(f32(x) * 0.5, 0)"
        right "func f(x) = image(i32(floor(f32(x) * 0.5)), 0)"

    /// Numbers are not true or false by themselves.
    error T0010 NotCondition { at: Span, found: ScalarType }
        message "a condition must be `bool`, but this is `{found}`"
        at at
        help "compare it: `... != 0`"
        wrong "func f(x) = select(x % 2, 1, 0)"
        right "func f(x) = select(x % 2 != 0, 1, 0)"

    /// Bit operations take integers, arithmetic takes numbers, and widening needs room to widen.
    error T0011 OperandType { at: Span, what: String, wanted: &'static str, found: ScalarType, cast: &'static str }
        message "{what} takes {wanted}, but is given `{found}`"
        at at
        help "cast the operand: `{cast}(...)`"
        wrong "func f(x) = f32(x) >> 1"
        right "func f(x) = x >> 1"

    /// Funcs, tuples, lists, ranges and types are not values, and each has its own uses.
    error T0012 WrongKind { at: Span, wanted: String, found: String, advice: String }
        message "expected {wanted}, but this is {found}"
        at at
        help "{advice}"
        wrong "func f(x) = image + 1"
        right "func f(x) = image(x, 0) + 1"

    /// The types are `bool`, `i8` to `i64`, `u8` to `u64`, `f16`, `f32`, `f64` and `handle`.
    error T0013 NoSuchType { at: Span, name: String, advice: String }
        message "there is no type `{name}`"
        at at
        help "{advice}"
        wrong "input raw: u12[width]"
        right "input raw: u16[width]"

    /// A handle is a pointer that comes from a param, an input or an extern function, and is only passed on.
    error T0014 HandleCast { at: Span, declared: Option<Span>, from: ScalarType, to: ScalarType, bits: ScalarType }
        message "cannot cast `{from}` to `{to}`"
        at at
        label declared "declared here"
        help "handles come from params, inputs and extern calls, and are only passed on; for the bits, write `reinterpret({bits}, ...)`"
        wrong "param state: handle\nfunc f(x) = u64(state)"
        right "param state: handle\nfunc f(x) = reinterpret(u64, state)"

    /// What a handle points to is unknown, so it has no arithmetic.
    error T0015 HandleArithmetic { at: Span, declared: Option<Span>, what: String }
        message "{what} cannot be used on a `handle`"
        at at
        label declared "the handle is declared here"
        help "pass the handle to an extern function, or take its bits with `reinterpret(u64, ...)`"
        wrong "param state: handle\nfunc f(x) = state + 1"
        right "param state: handle\nfunc f(x) = reinterpret(u64, state) + 1"

    /// `reinterpret` keeps every bit, so the widths must match.
    error T0016 ReinterpretWidth { at: Span, from: ScalarType, to: ScalarType, from_bits: u32, to_bits: u32 }
        message "cannot reinterpret `{from}`, of {from_bits} bits, as `{to}`, of {to_bits}"
        at at
        help "to convert the value, write `{to}(...)`"
        wrong "func f(x) = reinterpret(f64, x)"
        right "func f(x) = reinterpret(f32, x)"

    /// The weight is a float, or an unsigned integer whose greatest value means 1. Integer end points
    /// can only be blended, since a result beyond them might not fit.
    error T0017 LerpWeight { at: Span, problem: String, advice: &'static str }
        message "the weight of `lerp` {problem}"
        at at
        help "{advice}"
        wrong "func f(x) = lerp(0.0, 1.0, x)"
        right "func f(x) = lerp(0.0, 1.0, f32(x) / 100.0)"

    /// Arithmetic has the type of its operands, and wraps when it outgrows it. An 8- or 16-bit result
    /// that can do so gets this warning if it is then saturated, widened, divided or given to `abs`,
    /// and so does a sum over a domain.
    warning T0018 NarrowArithmetic {
        at: Span, ty: ScalarType, result: &'static str, least: i128, greatest: i128, wider: ScalarType,
    }
        message "this `{ty}` {result} can wrap"
        at at "`{ty}` holds {least} to {greatest}"
        help "widen the operands first, as in `{wider}(...)`; if it should wrap, write `wrapping(...)` around it"
        wrong "domain r = 0..3\nfunc f(x) = sum(image(x + r, 0)) / 3"
        right "domain r = 0..3\nfunc f(x) = sum(u16(image(x + r, 0))) / 3"

    /// Each `f16` operation converts its operands to `f32`, and its result back.
    warning T0019 EmulatedHalf { at: Span }
        message "`f16` arithmetic is emulated in `f32`"
        at at "the first such operation"
        help "compute in `f32`, and cast to `f16` only to store"
        wrong "func f(x) = f16(x) * 2.0"
        right "func f(x) = f16(f32(x) * 2.0)"

    /// Extern functions are called as C functions, and C compilers do not agree on how to pass halves or tuples.
    error T0020 UnpassableType { at: Span }
        message "this type cannot be passed to or from a C function"
        at at
        help "use `bool`, an integer, `f32`, `f64` or `handle`"
        wrong "extern fn cbrtf(f16) -> f32"
        right "extern fn cbrtf(f32) -> f32"

    /// Noise varies with the definition's variables and with its seeds, but not with a reduction's domain.
    warning T0021 FixedNoise { at: Span, domain: String, axes: String }
        message "this noise is the same at every point of `{domain}`"
        at at "it has no seed"
        help "pass `{axes}` to it, for a new value at each point"
        wrong "domain r = 0..9\nfunc f(x) = sum(r, random_float())"
        right "domain r = 0..9\nfunc f(x) = sum(r, random_float(r))"
}
