//! A diagnostic as plain data, whichever tool gave it.

use std::fmt;

/// How serious a diagnostic is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    /// Stops the build.
    Error,
    /// Does not stop the build.
    Warning,
    /// Adds to another diagnostic.
    Note,
    /// Reports what the tool did.
    Remark,
    /// Advice, which only rustc's annotations can expect.
    Help,
    /// Code to write instead, which only rustc's annotations can expect.
    Suggestion,
}

impl Severity {
    /// All that an `expected-...` annotation can name.
    pub(crate) const ALL: [Severity; 4] = [Self::Error, Self::Warning, Self::Note, Self::Remark];

    /// The word that annotations and messages use.
    pub fn name(self) -> &'static str {
        match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "note",
            Severity::Remark => "remark",
            Severity::Help => "help",
            Severity::Suggestion => "suggestion",
        }
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

/// One message of a tool. A note is a diagnostic of its own; labels and help lines are not.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Diagnostic {
    /// How serious it is.
    pub severity: Severity,
    /// The file it points into, or `None` for the file being checked.
    pub file: Option<String>,
    /// Counted from 1 at the top of the whole file; `None` when it has no position.
    pub line: Option<usize>,
    /// Counted from 1. Reports show it, and annotations never depend on it.
    pub column: Option<usize>,
    /// Such as `E0308` or `-Wunused`.
    pub code: Option<String>,
    /// Without the place, the severity and the code.
    pub message: String,
    /// Another wording that annotations may match, such as that of an older release.
    pub alternative: Option<String>,
}

impl Diagnostic {
    /// A diagnostic in the file being checked. Set the other fields on the result.
    pub fn new(severity: Severity, line: Option<usize>, message: impl Into<String>) -> Self {
        Diagnostic {
            severity,
            file: None,
            line,
            column: None,
            code: None,
            message: message.into(),
            alternative: None,
        }
    }

    /// Its line, if that lies in the file being checked.
    pub(crate) fn own_line(&self) -> Option<usize> {
        self.line.filter(|_| self.file.is_none())
    }
}
