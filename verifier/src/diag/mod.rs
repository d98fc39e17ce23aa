//! Diagnostics: source positions, the catalogue, and the formats that they are printed in.

mod catalogue;
mod render;
mod sarif;
mod sources;
mod suggest;

pub use catalogue::Entry;
#[doc(hidden)]
pub use catalogue::Places;
pub use render::{Format, render};
pub use sources::{FileId, Location, Sources, Span};
pub use suggest::{closest, did_you_mean};

use crate::version::{ALWAYS, UNTIL_15, Version, Versions};

/// How bad a problem is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// The input is refused.
    Error,
    /// The input is accepted.
    Warning,
    /// The input is right, but could be better. These are given only on request.
    Remark,
}

impl Severity {
    /// As it is printed.
    pub fn name(self) -> &'static str {
        match self {
            Self::Error => "error",
            Self::Warning => "warning",
            Self::Remark => "remark",
        }
    }
}

/// What a mistake depends on, and so whether it is still worth reporting after another one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Class {
    /// The words of a schedule, whatever the funcs compute.
    Spelling,
    /// The funcs that a directive names, and their producers.
    Legality,
    /// The algorithm alone, under any schedule.
    Algorithm,
}

/// Some text about a piece of source.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Label {
    /// Where it points.
    pub span: Span,
    /// What it says, which may be nothing.
    pub text: String,
}

/// One problem, as made by an entry of the catalogue.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Diagnostic {
    /// How bad it is.
    pub severity: Severity,
    /// What `sylvite explain` takes.
    pub code: &'static str,
    /// `None` if it may depend on anything.
    pub class: Option<Class>,
    /// One line, without the place.
    pub message: String,
    /// Where it is reported.
    pub primary: Label,
    /// Other places that bear on it.
    pub labels: Vec<Label>,
    /// What to do about it.
    pub help: Vec<String>,
    /// Notes in MLIR's sense: each needs its own `expected-note`.
    pub notes: Vec<Label>,
    /// Another wording of the message, which annotations may match too.
    pub alternative: Option<String>,
    /// Replacing the span with the text removes the problem.
    pub fix: Option<Label>,
    /// Errors that come with this one. A sink makes them diagnostics of their own.
    followers: Vec<Diagnostic>,
    wordings: Vec<(Versions, String)>,
    is_follower: bool,
}

impl Diagnostic {
    #[doc(hidden)]
    pub fn new(
        severity: Severity,
        code: &'static str,
        message: String,
        span: Span,
        text: String,
    ) -> Self {
        Self {
            severity,
            code,
            class: None,
            message: abridged(message),
            primary: Label {
                span,
                text: abridged(text),
            },
            labels: Vec::new(),
            help: Vec::new(),
            notes: Vec::new(),
            alternative: None,
            fix: None,
            followers: Vec::new(),
            wordings: Vec::new(),
            is_follower: false,
        }
    }

    /// Labels each place that is known and is not the primary one.
    #[doc(hidden)]
    pub fn with_label(mut self, places: &dyn Places, text: String) -> Self {
        let spans = places
            .spans()
            .iter()
            .filter(|&&span| span.is_known() && span != self.primary.span);
        self.labels.extend(spans.map(|&span| Label {
            span,
            text: text.clone(),
        }));
        self
    }

    #[doc(hidden)]
    pub fn with_note(mut self, places: &dyn Places, text: String) -> Self {
        self.notes.extend(places.spans().iter().map(|&span| Label {
            span,
            text: text.clone(),
        }));
        self
    }

    /// Empty help is left out.
    #[doc(hidden)]
    pub fn with_help(mut self, text: String) -> Self {
        self.help.extend(Some(text).filter(|text| !text.is_empty()));
        self
    }

    #[doc(hidden)]
    pub fn with_fix(mut self, span: Span, replacement: Option<String>) -> Self {
        self.fix = replacement.map(|text| Label { span, text });
        self
    }

    #[doc(hidden)]
    pub fn with_wording(mut self, versions: Versions, message: String) -> Self {
        self.wordings.push((versions, abridged(message)));
        self
    }

    #[doc(hidden)]
    pub fn with_former_wording(mut self, former: String) -> Self {
        self.alternative = Some(former.clone());
        let current = self.message.clone();
        self.with_wording(UNTIL_15, former)
            .with_wording(ALWAYS, current)
    }

    /// Chooses its message. Only the default version keeps a second one.
    pub(crate) fn worded_for(mut self, version: Version) -> Self {
        let later = self.alternative.take_if(|_| version != Version::Mixed);
        let mut wordings = std::mem::take(&mut self.wordings).into_iter();
        let own = wordings.find_map(|(versions, it)| versions.contains(version).then_some(it));
        if let Some(message) = own.or(later.filter(|_| version != Version::Mlir15)) {
            self.message = message;
        }
        let followers = std::mem::take(&mut self.followers).into_iter();
        self.followers = followers.map(|it| it.worded_for(version)).collect();
        self
    }

    /// Adds an error that is reported straight after this one.
    #[doc(hidden)]
    pub fn then(mut self, next: impl Into<Self>) -> Self {
        self.followers.push(Self {
            is_follower: true,
            ..next.into()
        });
        self
    }

    /// Whether it adds to the error before it, and reports no mistake of its own.
    #[doc(hidden)]
    pub fn follows_another(&self) -> bool {
        self.is_follower
    }

    pub(crate) fn prefixed(mut self, prefix: &str) -> Self {
        self.insert_prefix("", prefix);
        self
    }

    /// Puts `subject` before each wording that starts with `opening`, in the followers too.
    pub(crate) fn with_subject(mut self, opening: &str, subject: &str) -> Self {
        self.insert_prefix(opening, subject);
        self.followers
            .iter_mut()
            .for_each(|follower| follower.insert_prefix(opening, subject));
        self
    }

    fn insert_prefix(&mut self, opening: &str, prefix: &str) {
        let wordings = [&mut self.message].into_iter().chain(&mut self.alternative);
        wordings
            .chain(self.wordings.iter_mut().map(|wording| &mut wording.1))
            .filter(|wording| wording.starts_with(opening))
            .for_each(|wording| wording.insert_str(0, prefix));
    }

    /// Whether it refuses the input.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }
}

/// Cuts the middle out of a text that quotes a huge name or type.
fn abridged(mut text: String) -> String {
    const KEPT_AT_EACH_END: usize = 400;
    if text.len() > 2 * KEPT_AT_EACH_END + 100 {
        let middle = text.floor_char_boundary(KEPT_AT_EACH_END)
            ..text.floor_char_boundary(text.len() - KEPT_AT_EACH_END);
        text.replace_range(middle, "[...]");
    }
    text
}

/// Collects diagnostics in the order in which they are found.
#[derive(Debug, Default)]
pub struct Sink {
    diagnostics: Vec<Diagnostic>,
    errors: usize,
}

/// Shows that a diagnostic has been reported, so that callers need not report another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reported;

impl Sink {
    /// An empty one.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a diagnostic, and those that follow it.
    pub fn report(&mut self, diagnostic: impl Into<Diagnostic>) -> Reported {
        self.push(diagnostic.into());
        Reported
    }

    fn push(&mut self, mut diagnostic: Diagnostic) {
        let followers = std::mem::take(&mut diagnostic.followers);
        self.errors += usize::from(diagnostic.is_error());
        self.diagnostics.push(diagnostic);
        followers
            .into_iter()
            .for_each(|follower| self.push(follower));
    }

    /// How many of the diagnostics are errors.
    pub fn error_count(&self) -> usize {
        self.errors
    }

    /// Whether any diagnostic is an error.
    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// Everything reported so far.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// Everything reported, without repeats of one code at one place, such as a loop causes.
    pub fn into_diagnostics(mut self) -> Vec<Diagnostic> {
        let mut seen = rustc_hash::FxHashSet::default();
        self.diagnostics.retain(|diagnostic| {
            let span = diagnostic.primary.span;
            let wording = (!span.is_known()).then(|| diagnostic.message.clone());
            seen.insert((span, diagnostic.code, wording))
        });
        self.diagnostics
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_huge_message_keeps_both_ends() {
        let message = super::abridged(format!("the name `{}` is unknown", "é".repeat(5000)));
        assert!(
            message.len() < 900
                && message.starts_with("the name")
                && message.ends_with("is unknown")
        );
    }
}
