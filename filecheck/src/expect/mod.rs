//! Checks a tool's diagnostics against the `expected-error` annotations of a source file.
//!
//! ```
//! use sylvite_filecheck::expect::{self, Diagnostic, Mode, Severity};
//!
//! let source = "ok\n// -----\n// expected-error @below <<unknown name>>\nbad\n";
//! for chunk in expect::split(source, expect::SPLIT_MARKER) {
//!     let mut diagnostics = Vec::new();
//!     if chunk.text.contains("bad") {
//!         diagnostics.push(Diagnostic::new(Severity::Error, Some(4), "unknown name `bad`"));
//!     }
//!     let failures = expect::check(&chunk, &diagnostics, Mode::All);
//!     assert_eq!(expect::render(&failures, "test.txt", source), "");
//! }
//! ```

mod annotation;
mod bless;
mod chunk;
pub(crate) mod clang;
mod comment;
mod diagnostic;
mod foreign;
mod keyword;
mod lines;
mod matching;
mod pairing;
mod parse;
mod report;
pub(crate) mod rustc;
#[cfg(test)]
mod tests;
mod text;
mod tilde;

pub use annotation::{Annotation, Malformed};
pub use bless::bless;
pub(crate) use bless::{Side, Style, blessed, rewritten, save};
pub use chunk::{Chunk, SPLIT_MARKER, split};
pub(crate) use comment::Comment;
pub use diagnostic::{Diagnostic, Severity};
pub use parse::annotations;
pub use report::render;

/// Which diagnostics need an annotation.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// Every one of them.
    #[default]
    All,
    /// None: annotations must be met, and other diagnostics are ignored.
    OnlyExpected,
}

/// One way in which annotations and diagnostics disagree.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Failure {
    /// Something that looks like an annotation cannot be read as one.
    Malformed(Malformed),
    /// No diagnostic meets or resembles the annotation.
    Missing(Annotation),
    /// No annotation expects or resembles the diagnostic.
    Unexpected(Diagnostic),
    /// The two resemble each other, but differ in text, place, severity or code.
    Mismatch(Annotation, Diagnostic),
}

impl Failure {
    /// The line of the checked file that the failure is about, if there is one.
    pub fn line(&self) -> Option<usize> {
        match self {
            _ if self.header().is_some() => None,
            Failure::Malformed(malformed) => Some(malformed.line),
            Failure::Missing(annotation) | Failure::Mismatch(annotation, _) => {
                Some(annotation.line)
            }
            Failure::Unexpected(diagnostic) => diagnostic.own_line(),
        }
    }

    /// The header that holds the annotation, unless the checked file does.
    fn header(&self) -> Option<&str> {
        match self {
            Failure::Malformed(malformed) => malformed.file.as_deref(),
            Failure::Missing(annotation) | Failure::Mismatch(annotation, _) => {
                annotation.file.as_deref()
            }
            Failure::Unexpected(_) => None,
        }
    }
}

/// Compares the annotations in `chunk` with the diagnostics that compiling it gave.
///
/// Lines count from the top of the whole file. An empty result means that the chunk passes.
pub fn check(chunk: &Chunk<'_>, diagnostics: &[Diagnostic], mode: Mode) -> Vec<Failure> {
    compare(annotations(chunk), diagnostics, mode)
}

/// Matches annotations with diagnostics one to one.
pub(crate) fn compare(
    (annotations, malformed): (Vec<Annotation>, Vec<Malformed>),
    diagnostics: &[Diagnostic],
    mode: Mode,
) -> Vec<Failure> {
    let (unmet, unexpected) = matching::leftovers(&annotations, diagnostics);
    failures(malformed, &unmet, &unexpected, mode)
}

fn failures(
    malformed: Vec<Malformed>,
    unmet: &[&Annotation],
    unexpected: &[&Diagnostic],
    mode: Mode,
) -> Vec<Failure> {
    let mut failures: Vec<_> = malformed.into_iter().map(Failure::Malformed).collect();
    failures.extend(pairing::pair(unmet, unexpected));
    if mode == Mode::OnlyExpected {
        failures.retain(|failure| !matches!(failure, Failure::Unexpected(_)));
    }
    failures.sort_by_key(|failure| failure.line().unwrap_or(usize::MAX));
    failures
}
