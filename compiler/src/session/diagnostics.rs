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
}
