//! Every diagnostic that the compiler can raise.
//!
//! A test checks that each entry's `wrong` example raises exactly its code, and that its `right`
//! example raises nothing. An example is a whole file if it has a `pipeline`. Otherwise it is part
//! of [`EXAMPLE_FRAME`], and a plain definition of `out` is added if it has none. If its first line
//! is `// sylvite ...`, that command is run in place of `sylvite check example.syl`.

use sylvite_verifier::diag::Entry;

/// The start of the pipeline that short examples belong to.
pub const EXAMPLE_FRAME: &str =
    "pipeline example {\n    input image: u8[width, height]\n    output out: u8[width, height]\n";

const SECTIONS: &[&[Entry]] = &[
    crate::syntax::diagnostics::CATALOGUE,
    crate::check::diagnostics::names::CATALOGUE,
    crate::check::diagnostics::definitions::CATALOGUE,
    crate::check::diagnostics::types::CATALOGUE,
    crate::check::diagnostics::generator::CATALOGUE,
    crate::check::diagnostics::directives::CATALOGUE,
    crate::backend::gpu::diagnostics::CATALOGUE,
    crate::session::diagnostics::CATALOGUE,
    crate::externs::diagnostics::CATALOGUE,
    crate::invocation::diagnostics::CATALOGUE,
    crate::backend::diagnostics::CATALOGUE,
    crate::backend::c::diagnostics::CATALOGUE,
    crate::source::CATALOGUE,
    #[cfg(feature = "cli")]
    crate::files::diagnostics::CATALOGUE,
    crate::backend::object::diagnostics::CATALOGUE,
];

/// The entries of this crate. The verifier has its own.
pub fn entries() -> impl Iterator<Item = &'static Entry> {
    let phases = [
        SECTIONS,
        crate::schedule::diagnostics::CATALOGUE,
        &crate::lower::CATALOGUES,
    ];
    phases.into_iter().flatten().copied().flatten()
}
