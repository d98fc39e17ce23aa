//! What can go wrong on the way to C.

use sylvite_verifier::diag::Span;

sylvite_verifier::diagnostics! {
    /// `--backend c` runs the C compiler that the variable `CC` names, or else `cc`. It must be
    /// gcc 12, clang or later. `CC` may hold options too, as in `CC="clang -O3"`.
    error X0301 CompilerFailed { at: Span, compiler: String, cause: String }
        message "the C compiler `{compiler}` cannot build this pipeline: {cause}"
        at at
        help "set `CC` to gcc 12 or later or to clang, or leave out `--backend c`"
        wrong "// CC=false sylvite run example.syl --backend c"
        right "// CC=cc sylvite run example.syl --backend c"

    /// A pipeline becomes a C function of the same name, in a file that includes headers of the C
    /// library. So it cannot be named after one of that library's functions.
    error X0302 LibraryName { at: Span, name: String }
        message "`{name}` is a function of the C library"
        at at
        help "rename the pipeline, to `run_{name}` for instance"
        wrong "// sylvite build example.syl --emit c\npipeline exp {\n    output out: i32[4]\n    out(x) = 2 * x\n}"
        right "// sylvite build example.syl --emit c\npipeline twice {\n    output out: i32[4]\n    out(x) = 2 * x\n}"
}
