//! Mistakes in a pipeline's signature, and in what is decided at compile time.

use sylvite_verifier::diag::Span;

use crate::pipeline::Scalar;

sylvite_verifier::diagnostics! {
    /// Only what an output needs is computed.
    error G0001 NoOutput { at: Span, pipeline: String, name: String }
        message "the pipeline `{pipeline}` has no output"
        at at
        help "declare one, as in `output {name}: u8[width, height]`, and define it without `func`"
        wrong "pipeline p { func ramp(x) = x }"
        right "pipeline p { output ramp: i32[8]; ramp(x) = x }"

    /// An output is declared with its shape, and then defined like a func.
    error G0002 UndefinedOutput { at: Span, name: String, advice: String }
        message "the output `{name}` is never defined"
        at at "declared here"
        help "{advice}"
        wrong "pipeline p { output out: i32[8]; func ramp(x) = x }"
        right "pipeline p { output out: i32[8]; func ramp(x) = x; out = ramp }"

    /// Constants, indices of funcs and the ranges of `for` are settled by the compiler. Params and
    /// extents are known only when the pipeline runs.
    error G0003 NotConstant { at: Span, input: Option<Span>, what: &'static str, advice: &'static str }
        message "{what} must be known at compile time"
        at at
        label input "but this is known only at run time"
        help "{advice}"
        wrong "param n: i32 = 3\nfunc f(x) = sum(x + d for d in 0..n)"
        right "const n: i32 = 3\nfunc f(x) = sum(x + d for d in 0..n)"

    /// A constant with no default needs `-D`, and an extent of a called pipeline needs an array with a shape.
    error G0004 UnsetConstant { at: Span, declared: Span, name: String, advice: String }
        message "`{name}` has no value"
        at at "used here"
        label declared "declared here"
        help "{advice}"
        wrong "const n: i32\nfunc f(x) = x + n"
        right "const n: i32 = 1\nfunc f(x) = x + n"

    /// A param is one scalar. A constant is a number, a `bool`, a choice or a loop level.
    error G0005 SettingType { at: Span, keyword: &'static str, kinds: &'static str }
        message "a `{keyword}` cannot have this type"
        at at
        help "it may be {kinds}"
        wrong "const state: handle"
        right "param state: handle"

    /// A value is read as the type that the constant declares, or that its default has.
    error G0006 BadSettingText { at: Span, declared: Span, name: String, wanted: String }
        message "`{name}` cannot take this value"
        at at
        label declared "declared here"
        help "expected {wanted}"
        wrong "// sylvite check example.syl -D n=300\nconst n: u8 = 1"
        right "// sylvite check example.syl -D n=200\nconst n: u8 = 1"

    /// An enumerated constant holds one of the words that it lists.
    error G0007 NoSuchChoice { at: Span, declared: Span, word: String, name: String, advice: String }
        message "`{word}` is not a choice of `{name}`"
        at at
        label declared "declared here"
        help "{advice}"
        wrong "const mode: enum(quick, exact) = quik"
        right "const mode: enum(quick, exact) = quick"

    /// Indices, shift amounts, extents and settings with an `in` clause each have a range.
    error G0008 OutOfRange { at: Span, origin: Option<Span>, what: String, value: String, range: String }
        message "{what} must be in {range}, but is {value}"
        at at
        label origin "declared here"
        wrong "func f(x) = image(x, 0) >> 8"
        right "func f(x) = u16(image(x, 0)) >> 8"

    /// No array can meet both constraints.
    error G0009 ConflictingConstraints { at: Span, earlier: Span, property: String, first: Scalar, second: Scalar }
        message "{property} is constrained to both {first} and {second}"
        at at "{second} here"
        label earlier "{first} here"
        wrong "require width == 640\nrequire width == 800"
        right "require width == 640\nrequire height == 800"

    /// Addresses are aligned to powers of two.
    error G0010 BadAlignment { at: Span, bytes: u32 }
        message "an alignment must be a power of two up to 4096, but this is {bytes}"
        at at
        wrong "input table: f32[256] align 48"
        right "input table: f32[256] align 64"

    /// The call of a pipeline gives every input, and every param that has no default.
    error G0011 MissingArgument { at: Span, declared: Span, name: String }
        message "this call gives no value for `{name}`"
        at at
        label declared "declared here"
        help "add `{name}: ...`"
        wrong "pipeline ramp { param step: i32; output out: i32[8]; out(x) = x * step }\npipeline p { output out: i32[8]; out = ramp() }"
        right "pipeline ramp { param step: i32; output out: i32[8]; out(x) = x * step }\npipeline p { output out: i32[8]; out = ramp(step: 2) }"

    /// The call of a pipeline may name its inputs, params, constants and extents.
    error G0012 NoSuchArgument { at: Span, name: String, pipeline: String, advice: String }
        message "the pipeline `{pipeline}` takes nothing called `{name}`"
        at at
        help "{advice}"
        wrong "pipeline ramp { const step = 1; output out: i32[8]; out(x) = x * step }\npipeline p { output out: i32[8]; out = ramp(stpe: 2) }"
        right "pipeline ramp { const step = 1; output out: i32[8]; out(x) = x * step }\npipeline p { output out: i32[8]; out = ramp(step: 2) }"

    /// What is passed to a pipeline has the type and rank that its input declares.
    error G0013 ArgumentShape { at: Span, declared: Span, name: String, expected: String, found: String }
        message "the input `{name}` is {expected}, but this is {found}"
        at at
        label declared "declared here"
        help "pass a func that casts or reshapes it"
        wrong "pipeline copy { input a: u8[8]; output out: u8[8]; out = a }\npipeline p { output out: u8[8]; func f(x) = x; out = copy(f) }"
        right "pipeline copy { input a: u8[8]; output out: u8[8]; out = a }\npipeline p { output out: u8[8]; func f(x) = u8(x); out = copy(f) }"

    /// Helpers and `for` loops are expanded by the compiler, within limits that keep it quick.
    /// A domain is a loop at run time, and has no such limit.
    error G0014 TooLarge { at: Span, what: &'static str, limit: usize }
        message "this expands to more than {limit} {what}"
        at at
        help "loop over a `domain` in place of a long `for`, and check that each recursive helper ends"
        wrong "func f(x) = sum(x + d for d in 0..100000000)"
        right "domain d = 0..100000000\nfunc f(x) = sum(x + d)"
}
