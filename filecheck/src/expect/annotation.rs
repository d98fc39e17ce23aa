//! What an annotation asks for, and whether a diagnostic gives it.

use std::ops::Range;
use std::path::Path;

use super::text::Text;
use super::{Diagnostic, Severity};

/// A well-formed `expected-...` comment.
#[derive(Clone, Debug)]
pub struct Annotation {
    /// The line that it is written on, counted from 1 at the top of the whole file.
    pub line: usize,
    pub severity: Severity,
    /// The code in `expected-error[CODE]`.
    pub code: Option<String>,
    pub(crate) target: Target,
    /// The place as it is written, such as `@+1`; empty for the line itself.
    pub(crate) place: String,
    pub(crate) text: Text,
    pub(crate) spelling: Spelling,
    /// Its bytes within its line, from the keyword to the closing delimiter.
    pub(crate) columns: Range<usize>,
}

/// Something that was meant as an annotation and is not one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Malformed {
    /// Counted from 1 at the top of the whole file.
    pub line: usize,
    /// In bytes, counted from 1.
    pub column: usize,
    /// What is wrong, and how to write it.
    pub problem: String,
}

/// Where the diagnostic must point.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    Line(usize),
    Unknown,
    /// Another file, named by the end of its path; on any line if none is given.
    File {
        path: String,
        line: Option<usize>,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Spelling {
    /// `<<...>>`, which is met by exactly one diagnostic.
    Angles,
    /// MLIR's `{{...}}`, which also absorbs repeats.
    Braces,
}

impl Spelling {
    pub(crate) fn delimiters(self) -> (&'static str, &'static str) {
        match self {
            Spelling::Angles => ("<<", ">>"),
            Spelling::Braces => ("{{", "}}"),
        }
    }
}

impl Annotation {
    /// The text between the delimiters.
    pub fn text(&self) -> &str {
        self.text.as_written()
    }

    /// Whether `diagnostic` is what the annotation asks for.
    pub fn accepts(&self, diagnostic: &Diagnostic) -> bool {
        self.severity == diagnostic.severity
            && self.accepts_place(diagnostic)
            && self.accepts_code(diagnostic)
            && self.accepts_text(diagnostic)
    }

    pub(crate) fn accepts_text(&self, diagnostic: &Diagnostic) -> bool {
        let mut wordings = std::iter::once(&diagnostic.message).chain(&diagnostic.alternative);
        wordings.any(|wording| self.text.is_in(wording))
    }

    pub(crate) fn accepts_code(&self, diagnostic: &Diagnostic) -> bool {
        self.code.is_none() || self.code == diagnostic.code
    }

    pub(crate) fn accepts_place(&self, diagnostic: &Diagnostic) -> bool {
        match &self.target {
            Target::Line(line) => diagnostic.own_line() == Some(*line),
            Target::Unknown => diagnostic.line.is_none(),
            Target::File { path, line } => {
                let file = diagnostic.file.as_deref();
                file.is_some_and(|file| Path::new(file).ends_with(path.trim_start_matches("./")))
                    && (line.is_none() || *line == diagnostic.line)
            }
        }
    }

    /// The line that it expects a diagnostic on, if that lies in the file being checked.
    pub(crate) fn target_line(&self) -> Option<usize> {
        match self.target {
            Target::Line(line) => Some(line),
            Target::Unknown | Target::File { .. } => None,
        }
    }
}
