//! A diagnostic as plain data, whichever tool gave it.

use std::fmt;

/// How serious a diagnostic is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Severity {
    Error,
    Warning,
    Note,
    Remark,
}

impl Severity {
    pub(crate) const ALL: [Severity; 4] = [Self::Error, Self::Warning, Self::Note, Self::Remark];

    /// The word that annotations and messages use.
    pub fn name(self) -> &'static str {
        match self {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Note => "note",
            Severity::Remark => "remark",
        }
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.name())
    }
}

/// One message of a tool. A note is a diagnostic of its own; labels and help lines are not.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Diagnostic {
    pub severity: Severity,
    /// The file it points into, or `None` for the file being checked.
    pub file: Option<String>,
    /// Counted from 1 at the top of the whole file; `None` when it has no position.
    pub line: Option<usize>,
    /// Counted from 1. Reports show it, and annotations never depend on it.
    pub column: Option<usize>,
    pub code: Option<String>,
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
