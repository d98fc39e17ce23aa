//! Files that cannot be read or written.

use sylvite_verifier::diag::Span;

sylvite_verifier::diagnostics! {
    /// Paths on the command line start from the current folder, and an import's from the file that
    /// holds it. Source files are UTF-8.
    error F0001 Unreadable { at: Span, role: &'static str, path: String, reason: String }
        message "cannot read the {role} `{path}`: {reason}"
        at at
        wrong "// sylvite check exampel.syl"
        right "// sylvite check example.syl"

    /// The folder must exist. A file that is already there is replaced only once the new one is complete.
    error F0002 Unwritable { at: Span, path: String, reason: String }
        message "cannot write `{path}`: {reason}"
        at at
        wrong "// sylvite run example.syl --input grey.png --output missing/out.png"
        right "// sylvite run example.syl --input grey.png --output out.png"
}
