//! Text to a verified module.

use super::{ParseOptions, Verified, parse, verify};
use crate::diag::{Diagnostic, Entry, Sink, Sources, Span};
use crate::version::Version;

/// The diagnostics of the parser and of the checks that apply to every op.
pub(crate) static CATALOGUES: &[&[Entry]] = &[
    parse::errors::ops::CATALOGUE,
    parse::errors::names::CATALOGUE,
    parse::errors::builtin::CATALOGUE,
    verify::errors::declared::CATALOGUE,
    verify::errors::structure::CATALOGUE,
];

/// Parses and verifies the text of `span`, which is a file or a chunk of one.
///
/// Unless it stops at the first error, the help for what another version accepts names that version.
pub fn read(
    sources: &Sources,
    span: Span,
    options: &ParseOptions,
    sink: &mut Sink,
) -> Option<Verified> {
    let mut refusal = match attempt(sources, span, options) {
        Ok(module) => return Some(module),
        Err(refusal) => refusal,
    };
    if !options.first_error_only {
        refusal.suggest_versions(sources, span, options);
    }
    for error in refusal.errors {
        sink.report(error.worded_for(options.version));
    }
    None
}

#[derive(Default)]
struct Refusal {
    /// The parser's come first.
    errors: Vec<Diagnostic>,
    syntax_errors: usize,
    /// The parser did not reach the end, so nothing was verified.
    is_cut_short: bool,
    symbol_starts: Vec<Span>,
}

fn attempt(sources: &Sources, span: Span, options: &ParseOptions) -> Result<Verified, Refusal> {
    let (file, range) = sources.resolve(span).ok_or_else(Refusal::default)?;
    let reading = parse::parse(sources, file, range, options);
    let mut refusal = Refusal {
        syntax_errors: reading.errors.len(),
        errors: reading.errors,
        is_cut_short: reading.module.is_none(),
        symbol_starts: reading.symbol_starts,
    };
    if let Some(module) = reading.module {
        match verify::verify_with(module, options.first_error_only, refusal.errors.is_empty()) {
            Ok(module) => return Ok(module),
            Err(errors) => refusal.errors.extend(errors),
        }
    }
    Err(refusal)
}

impl Refusal {
    fn suggest_versions(&mut self, sources: &Sources, span: Span, options: &ParseOptions) {
        /// Each is compared with all the errors of another version.
        const MOST_ADVISED: usize = 20;
        let mut open: Vec<_> = (0..self.errors.len().min(MOST_ADVISED)).collect();
        for version in Version::RELEASES {
            if open.is_empty() || version.number() == options.version.number() {
                continue;
            }
            let options = ParseOptions {
                version,
                ..options.clone()
            };
            let other = attempt(sources, span, &options).err().unwrap_or_default();
            open.retain(|&at| {
                let is_accepted = other.accepts(&self.errors[at], at < self.syntax_errors, sources);
                let help = &mut self.errors[at].help;
                if is_accepted && !help.contains(&version.advice()) {
                    help.push(version.advice());
                }
                !is_accepted
            });
        }
    }

    /// Whether this version got past the place of another version's error. Each function has at most
    /// one error, which hides whatever would have been found after it.
    fn accepts(&self, error: &Diagnostic, is_syntax: bool, sources: &Sources) -> bool {
        let line = |error: &Diagnostic| sources.locate(error.primary.span).map(|at| at.line);
        let symbol = |error: &Diagnostic| {
            (self.symbol_starts).partition_point(|start| start.slice(0..0) <= error.primary.span)
        };
        let is_near = |own: &&Diagnostic| self.is_cut_short || symbol(own) == symbol(error);
        let (syntax, rules) = self.errors.split_at(self.syntax_errors);
        if !is_syntax {
            return syntax.is_empty() && !rules.iter().any(|own| is_near(&own));
        }
        syntax
            .iter()
            .filter(is_near)
            .all(|own| line(own) > line(error))
            && rules
                .iter()
                .filter(is_near)
                .all(|own| line(own) != line(error))
    }
}
