//! Mistakes in the arguments of a run.

use sylvite_verifier::diag::Span;

sylvite_verifier::diagnostics! {
    /// `--input` and `--output` name arrays, and `--param` a value. A constant is set with `-D`.
    error R0301 NoSuchArgument { at: Span, declared: Option<Span>, pipeline: String, role: &'static str, name: String, advice: String, signature: String }
        message "`{pipeline}` has no {role} `{name}`"
        at at
        label declared "declared here"
        help "{advice}"
        help "the signature is `{signature}`"
        wrong "// sylvite run example.syl --input imgae=grey.png --output out.png"
        right "// sylvite run example.syl --input image=grey.png --output out.png"

    /// A run needs every input, and every param that has no default.
    error R0302 NotSupplied { at: Span, pipeline: String, role: &'static str, name: String, tally: String, how: String, signature: String }
        message "the {role} `{name}` of `{pipeline}` is missing"
        at at "declared here"
        help "pass it with `{how}`"
        help "`{signature}` has {tally}"
        wrong "// sylvite run example.syl --output out.png"
        right "// sylvite run example.syl --input grey.png --output out.png"

    /// Nothing is converted. A colour image is `[width, height, channels]` and a grey one `[width, height]`,
    /// of `u8`, or `u16` from a 16-bit image. A `.npy` file's shape is read backwards.
    error R0303 ArrayType { at: Span, supplied: Span, pipeline: String, name: String, expected: String, found: String, given: String }
        message "`{name}` of `{pipeline}` is {expected}, but the array given is {found}"
        at at "declared here"
        label supplied "this is `{given}`"
        wrong "// sylvite run example.syl --input colour.png --output out.png"
        right "// sylvite run example.syl --input grey.png --output out.png"

    /// A param's value has exactly the type that it declares.
    error R0304 ParamType { at: Span, declared: Option<Span>, name: String, expected: String, given: String, signature: String }
        message "the param `{name}` cannot take {given}"
        at at
        label declared "declared here"
        help "expected {expected}"
        help "the signature is `{signature}`"
        wrong "// sylvite run example.syl --input grey.png --output out.png --param shift=1.5\nparam shift: i32"
        right "// sylvite run example.syl --input grey.png --output out.png --param shift=1\nparam shift: i32"

    /// Each input and output is one array.
    error R0305 GivenTwice { at: Span, again: Span, name: String }
        message "`{name}` is given twice"
        at at "declared here"
        label again "given again here"
        wrong "// sylvite run example.syl --input image=grey.png --input image=grey.png --output out.png"
        right "// sylvite run example.syl --input image=grey.png --output out.png"

    /// Files with no name go to the inputs, or the outputs, that have none yet, in order. There must be one for each.
    error R0306 UnnamedFiles { at: Span, declared: Vec<Span>, pipeline: String, role: &'static str, files: String, wanted: String, signature: String }
        message "{files} given with no name, but `{pipeline}` has {wanted} left"
        at at
        label declared "declared here"
        help "name each one, as in `--{role} NAME=PATH`"
        help "the signature is `{signature}`"
        wrong "// sylvite run example.syl --input grey.png --output a.png --output b.png"
        right "// sylvite run example.syl --input grey.png --output a.png"

    /// A view's extents and strides must stay within its data, and an output's elements must not overlap.
    error R0307 ArrayLayout { at: Span, name: String, problem: String }
        message "the array for `{name}` cannot be used: {problem}"
        at at "declared here"
        wrong "// sylvite run example.syl --output out.npy\npipeline p { output out: i32[4, 4 stride 2]; out(x, y) = x }"
        right "// sylvite run example.syl --output out.npy\npipeline p { output out: i32[4, 4 stride 8]; out(x, y) = x }"

    /// An output's shape follows from the inputs and params. It may be empty, but no smaller.
    error R0308 NegativeSize { at: Span, what: &'static str, name: String, value: i128 }
        message "this {what} of `{name}` comes to {value}"
        at at
        help "supply a larger input, or use `max(..., 0)`"
        wrong "// sylvite run example.syl --input grey.png --output out.npy\npipeline p { input a: u8[w, h]; output out: u8[w - 8]; out(x) = a(x, 0) }"
        right "// sylvite run example.syl --input grey.png --output out.npy\npipeline p { input a: u8[w, h]; output out: u8[w - 2]; out(x) = a(x, 0) }"

    /// An array may span at most 2^31 - 1 elements, and must fit in memory.
    error R0309 NoRoom { at: Span, name: String, reason: String }
        message "cannot allocate `{name}`: {reason}"
        at at "declared here"
        wrong "// sylvite run example.syl --param n=65536\npipeline p { param n: i32; output out: u8[n, n]; out(x, y) = 0 }"
        right "// sylvite run example.syl --param n=64\npipeline p { param n: i32; output out: u8[n, n]; out(x, y) = 0 }"
}
