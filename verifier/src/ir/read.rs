//! Text to a verified module.

use std::ops::Range;

use super::{ParseOptions, Verified, parse, verify};
use crate::diag::{Entry, FileId, Sink, Sources, Span};

/// The diagnostics of the parser and of the checks that apply to every op.
pub(crate) static CATALOGUE: &[&[Entry]] = &[
    parse::errors::ops::CATALOGUE,
    parse::errors::names::CATALOGUE,
    parse::errors::builtin::CATALOGUE,
    verify::errors::declared::CATALOGUE,
    verify::errors::structure::CATALOGUE,
];

/// Parses and verifies the text of `span`, which is a file or a chunk of one.
pub fn read(
    sources: &Sources,
    span: Span,
    options: &ParseOptions,
    sink: &mut Sink,
) -> Option<Verified> {
    let (file, range): (FileId, Range<usize>) = sources.resolve(span)?;
    let (module, is_whole) = parse::parse_recovering(sources, file, range, options, sink)?;
    verify::verify_with(module, options.first_error_only, is_whole, sink)
}
