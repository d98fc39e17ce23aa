//! Mistakes in supplying extern functions.

use sylvite_verifier::diag::Span;

sylvite_verifier::diagnostics! {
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
