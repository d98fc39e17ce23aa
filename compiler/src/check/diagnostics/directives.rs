//! Mistakes in how a directive is written.

use sylvite_verifier::diag::Span;

use crate::suggest::Hint;

sylvite_verifier::diagnostics! {
    /// Directives have Halide's names. The schedule reference lists them.
    error S0102 DirectiveUnknown { name: String, suggestion: Hint, at: Span }
        class Spelling
        message "there is no directive called `{name}`"
        at at
        help "{suggestion}"
        fix at suggestion
        wrong "schedule cpu { out.vectorise(x, 8) }"
        right "schedule cpu { out.vectorize(x, 8) }"

    /// A few of Halide's directives have no counterpart. They are refused, never ignored.
    error S0103 DirectiveUnsupported { name: String, advice: &'static str, at: Span }
        class Spelling
        message "Halide's `{name}` is not supported"
        at at
        help "{advice}"
        wrong "schedule cpu { out.hexagon(y) }"
        right "schedule cpu { out.parallel(y) }"

    /// Each directive takes the arguments that it does in Halide. In the forms shown, brackets mark
    /// what may be left out.
    error S0104 ArgumentsWrong { name: String, problem: String, usage: &'static str, at: Span }
        class Spelling
        message "`{name}` {problem}"
        at at
        help "it is written `{usage}`"
        wrong "schedule cpu { out.split(y, yi, 8) }"
        right "schedule cpu { out.split(y, yo, yi, 8) }"

    /// Tail strategies and memory types come from a fixed list. Halide's spelling, such as
    /// `TailStrategy::RoundUp`, is accepted too.
    error S0105 OptionUnknown {
        kind: &'static str, name: String, choices: String, suggestion: Hint, at: Span,
    }
        class Spelling
        message "`{name}` is not a supported {kind}"
        at at
        help "{suggestion}"
        help "the choices are {choices}"
        fix at suggestion
        wrong "schedule cpu { out.vectorize(x, 8, round_down) }"
        right "schedule cpu { out.vectorize(x, 8, guard) }"

    /// A factor counts iterations or elements, so it is at least 1. One that is known only at run
    /// time is checked on entry.
    error S0106 FactorNotPositive { name: String, value: i32, at: Span, origin: Option<Span> }
        class Spelling
        message "`{name}` needs a positive factor, but this is {value}"
        at at
        label origin "the value comes from this constant"
        wrong "schedule cpu { out.vectorize(x, 0) }"
        right "schedule cpu { out.vectorize(x, 8) }"

    /// A tiling has a loop, new names and a factor for each dimension, so all its lists have one
    /// length.
    error S0108 TileListsDiffer { name: String, lengths: String, at: Span }
        class Spelling
        message "the lists of `{name}` differ in length: {lengths}"
        at at "differs from the first list"
        wrong "schedule cpu { out.tile([x, y], [xi, yi], [8]) }"
        right "schedule cpu { out.tile([x, y], [xi, yi], [8, 8]) }"
}
