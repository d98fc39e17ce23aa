//! Mistakes in choosing what to compile.

use sylvite_verifier::diag::Span;

sylvite_verifier::diagnostics! {
    /// `--pipeline` names one of the file's pipelines, and `--schedule` one of that pipeline's schedules,
    /// or `auto` or `none`.
    error G0101 NoSuchItem { at: Span, kind: &'static str, name: String, advice: String }
        message "there is no {kind} `{name}`"
        at at
        help "{advice}"
        wrong "// sylvite check example.syl --pipeline exampel"
        right "// sylvite check example.syl --pipeline example"

    /// One pipeline runs at a time.
    error G0102 WhichPipeline { at: Span, others: Vec<Span>, count: usize, advice: String }
        message "this file has {count} pipelines, and one is needed"
        at at
        label others "another"
        help "{advice}"
        wrong "// sylvite run example.syl --output out.npy\npipeline a { output out: i32[8]; out(x) = x }\npipeline b { output out: i32[8]; out(x) = -x }"
        right "// sylvite run example.syl --output out.npy --pipeline b\npipeline a { output out: i32[8]; out(x) = x }\npipeline b { output out: i32[8]; out(x) = -x }"

    /// `-D` sets a `const`, at compile time. `--param` sets a `param`, at run time.
    error G0103 NoSuchConstant { at: Span, declared: Option<Span>, name: String, advice: String }
        message "there is no constant `{name}`"
        at at
        label declared "this is supplied at run time"
        help "{advice}"
        wrong "// sylvite check example.syl -D raduis=3\nconst radius = 2"
        right "// sylvite check example.syl -D radius=3\nconst radius = 2"

    /// To run, each extern function must be found. `sylvite run` looks in the libraries that `--load` names and in
    /// the C library. The Rust API has only the functions that are registered.
    error R0310 NoSuchSymbol { at: Span, name: String }
        message "cannot find the extern function `{name}`"
        at at
        help "pass its library with `--load`, or register it with `Compiler::extern_function`"
        wrong "// sylvite run example.syl\npipeline p { extern fn cube_root(f32) -> f32; output out: f32[4]; out(x) = cube_root(f32(x)) }"
        right "// sylvite run example.syl\npipeline p { extern fn cbrtf(f32) -> f32; output out: f32[4]; out(x) = cbrtf(f32(x)) }"

    /// A function that is registered through the Rust API has the signature that the source declares.
    error R0311 ExternSignature { at: Span, name: String, wanted: String, given: String }
        message "`{name}` is used as `{wanted}`, but is registered as `{given}`"
        at at
        wrong "// With `twice` registered as `extern \"C\" fn(f32) -> f32`.\nextern fn twice(f64) -> f64\nfunc f(x) = twice(f64(x))"
        right "// With `twice` registered as `extern \"C\" fn(f32) -> f32`.\nextern fn twice(f32) -> f32\nfunc f(x) = twice(f32(x))"

    /// The reference evaluator passes at most eight floats and eight other arguments, on x86-64, aarch64
    /// and riscv64 Unix.
    error R0312 UncallableExtern { at: Span, name: String }
        message "the reference evaluator cannot call `{name}`"
        at at
        help "pass fewer arguments, or use another back end"
        wrong "// sylvite run example.syl --backend reference\npipeline p { output out: i32[4]; extern out(x) = abs(0, 1, 2, 3, 4, 5, 6, 7) }"
        right "// sylvite run example.syl --backend reference\npipeline p { output out: i32[4]; extern out(x) = abs(0) }"
}
