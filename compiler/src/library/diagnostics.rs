//! Diagnostics, together with the text that they point into.

use std::fmt;
use std::sync::Arc;

use sylvite_verifier::diag::{Diagnostic, Format, Sink, Sources, render};

/// The errors and warnings of one compilation or call. They print as the command line prints them.
#[derive(Clone)]
pub struct Diagnostics {
    list: Vec<Diagnostic>,
    pub(super) sources: Arc<Sources>,
}

impl Diagnostics {
    pub(super) fn new(sink: Sink, sources: Arc<Sources>) -> Self {
        Self {
            list: sink.into_diagnostics(),
            sources,
        }
    }

    /// Turns a diagnostic's spans into files, lines and text.
    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    /// Whether any is more than a warning.
    pub fn has_errors(&self) -> bool {
        self.list.iter().any(Diagnostic::is_error)
    }

    /// All of them as text.
    pub fn render(&self, format: Format) -> String {
        render(&self.list, &self.sources, format)
    }
}

impl std::ops::Deref for Diagnostics {
    type Target = [Diagnostic];

    fn deref(&self) -> &[Diagnostic] {
        &self.list
    }
}

impl fmt::Display for Diagnostics {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(self.render(Format::Human).trim_end())
    }
}

/// The same as `Display`, so that `unwrap` and `?` in `main` show the source.
impl fmt::Debug for Diagnostics {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for Diagnostics {}
