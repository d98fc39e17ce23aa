//! Files that cannot be read or written.

use sylvite_verifier::diag::Span;

sylvite_verifier::diagnostics! {
    /// The folder must exist. A file that is already there is replaced only once the new one is complete.
    error F0002 Unwritable { at: Span, path: String, reason: String }
        message "cannot write `{path}`: {reason}"
        at at
        wrong "// sylvite run example.syl --input grey.png --output missing/out.png"
        right "// sylvite run example.syl --input grey.png --output out.png"

    /// An output's format follows from its name: `.npy`, `.png`, `.jpg` or `.jpeg`. Nothing is converted.
    error F0003 UnsuitableFormat { at: Span, declared: Span, path: String, name: String, array: String, capacity: &'static str }
        message "`{path}` cannot hold the output `{name}`, which is `{array}`"
        at at
        label declared "declared here"
        help "{capacity}"
        help "write a `.npy` file, or make the output fit, as with `u8_sat(...)`"
        wrong "// sylvite run example.syl --output out.png\npipeline p { output out: f32[4, 4]; out(x, y) = f32(x) }"
        right "// sylvite run example.syl --output out.npy\npipeline p { output out: f32[4, 4]; out(x, y) = f32(x) }"
}
