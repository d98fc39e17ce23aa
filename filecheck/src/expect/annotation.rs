//! What an annotation asks for, and whether a diagnostic gives it.

use std::ops::{Range, RangeInclusive};
use std::path::Path;

use super::text::Text;
use super::{Diagnostic, Severity};

/// A well-formed comment that expects a diagnostic.
#[derive(Clone, Debug)]
pub struct Annotation {
    /// The line that it is written on, counted from 1 at the top of the whole file.
    pub line: usize,
    /// The severity that it expects.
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
    /// The bytes of its comment, within the whole file.
    pub(super) comment: Range<usize>,
    /// The line that an offset counts from, on which its comment starts.
    pub(super) origin: usize,
    /// The header that it is written in, or `None` for the file being checked.
    pub(super) file: Option<String>,
    /// clang's prefix, or rustc's list of revisions.
    pub(super) prefix: String,
    /// If not, any severity will do.
    pub(super) names_severity: bool,
    /// How many diagnostics it takes.
    pub(super) count: RangeInclusive<usize>,
    /// How many it got, once that has proved too few.
    pub(super) found: usize,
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
    /// The header that it is written in, or `None` for the file being checked.
    pub(super) file: Option<String>,
    pub(super) remedy: Option<Remedy>,
}

/// How blessing settles a wrong or missing `expected-no-diagnostics`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Remedy {
    Add(String),
    Remove {
        bytes: Range<usize>,
        comment: Range<usize>,
    },
}

impl Malformed {
    /// `offset` is within the line.
    pub(super) fn new(line: usize, offset: usize, problem: String) -> Self {
        Malformed {
            line,
            column: offset + 1,
            problem,
            file: None,
            remedy: None,
        }
    }
}

/// Where the diagnostic must point.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Target {
    Line(usize),
    Unknown,
    /// Any line of the file being checked.
    AnyLine,
    /// Any line of any file, or none.
    Anywhere,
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
    /// clang's `{{...}}`, which takes as many as its count says.
    Clang,
    /// rustc's `//~`, whose text runs to the end of the line.
    Rustc,
}

impl Spelling {
    pub(crate) fn delimiters(self) -> (&'static str, &'static str) {
        match self {
            Spelling::Angles => ("<<", ">>"),
            Spelling::Braces | Spelling::Clang => ("{{", "}}"),
            Spelling::Rustc => ("", ""),
        }
    }
}

impl Annotation {
    /// Expects one diagnostic. The reader of each syntax fills in where it stands on its line.
    pub(super) fn new(
        line: usize,
        severity: Severity,
        target: Target,
        text: Text,
        spelling: Spelling,
    ) -> Self {
        Annotation {
            line,
            severity,
            code: None,
            target,
            place: String::new(),
            text,
            spelling,
            columns: 0..0,
            comment: 0..0,
            origin: line,
            file: None,
            prefix: String::new(),
            names_severity: true,
            count: 1..=1,
            found: 0,
        }
    }

    /// The text between the delimiters.
    pub fn text(&self) -> &str {
        self.text.as_written()
    }

    /// Whether `diagnostic` is what the annotation asks for.
    pub fn accepts(&self, diagnostic: &Diagnostic) -> bool {
        self.accepts_severity(diagnostic)
            && self.accepts_place(diagnostic)
            && self.accepts_code(diagnostic)
            && self.accepts_text(diagnostic)
    }

    pub(super) fn accepts_severity(&self, diagnostic: &Diagnostic) -> bool {
        !self.names_severity || self.severity == diagnostic.severity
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
            Target::AnyLine => diagnostic.own_line().is_some(),
            Target::Anywhere => true,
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
            _ => None,
        }
    }
}
