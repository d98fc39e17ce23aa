//! Reports each mistake once, and remembers what the mistakes have left unknown.

use rustc_hash::FxHashSet;
use sylvite_verifier::diag::{Diagnostic, Sink, Span};

use super::diagnostics::Misplaced;
use super::{Checker, Poison};
use crate::syntax::MAX_ERRORS;

/// How often one statement gets the same message. Beyond that, they mostly have one cause.
const MOST_REPEATS: usize = 3;

/// No code is reported twice at one place, however often the text there is expanded.
pub(super) struct Log<'a> {
    sink: &'a mut Sink,
    errors: usize,
    reported: FxHashSet<(&'static str, Span)>,
    /// The messages of the innermost statement that is being checked.
    said: Vec<String>,
    /// The kinds of thing that have been reported as out of place, with their advice.
    misplaced: FxHashSet<(&'static str, &'static str)>,
    /// The warnings that a pipeline gets only once.
    given_once: FxHashSet<&'static str>,
}

impl<'a> Log<'a> {
    pub(super) fn new(sink: &'a mut Sink) -> Self {
        Self {
            sink,
            errors: 0,
            reported: FxHashSet::default(),
            said: Vec::new(),
            misplaced: FxHashSet::default(),
            given_once: FxHashSet::default(),
        }
    }

    pub(super) fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// `call` is the outermost call that is being expanded.
    fn report(&mut self, diagnostic: Diagnostic, call: Option<Span>) {
        let at = diagnostic.primary.span;
        let repeats = self
            .said
            .iter()
            .filter(|&message| *message == diagnostic.message);
        if repeats.count() >= MOST_REPEATS || !self.reported.insert((diagnostic.code, at)) {
            return;
        }
        self.errors += usize::from(diagnostic.is_error());
        self.said.push(diagnostic.message.clone());
        let call = call
            .filter(|&call| call.join(at) != call || at.join(call) == at)
            .filter(|&call| diagnostic.labels.iter().all(|label| label.span != call));
        self.sink
            .report(diagnostic.with_label(&call, "in this call".to_owned()));
    }
}

/// What the mistakes so far may have hidden. Nothing that could follow from them is reported.
#[derive(Default)]
pub(super) struct Damage<'a> {
    /// Names that a failed statement may have declared.
    suspects: FxHashSet<&'a str>,
    /// An import failed, which may have declared any name.
    pub has_failed_import: bool,
    /// Some text did not parse.
    pub has_broken_text: bool,
    /// Some func or loop may lack its real name.
    pub has_lost_names: bool,
    /// The names that have been reported as unknown.
    pub unknown: Vec<String>,
}

impl<'a> Damage<'a> {
    pub(super) fn suspect(&mut self, names: impl IntoIterator<Item = &'a str>) {
        self.suspects.extend(names);
    }

    pub(super) fn is_suspect(&self, name: &str) -> bool {
        self.suspects.contains(name)
    }

    /// Whether an earlier mistake may be why `name` has no meaning.
    pub(super) fn may_hide(&self, name: &str) -> bool {
        self.has_failed_import || self.is_suspect(name)
    }
}

impl Checker<'_> {
    pub(super) fn error(&mut self, diagnostic: impl Into<Diagnostic>) -> Poison {
        self.warn(diagnostic);
        if self.log.errors >= MAX_ERRORS {
            self.budget.give_up();
        }
        Poison
    }

    pub(super) fn warn(&mut self, diagnostic: impl Into<Diagnostic>) {
        if !self.budget.is_exhausted() {
            self.log
                .report(diagnostic.into(), self.stack.calls.first().copied());
        }
    }

    /// Warns only at the first place in the pipeline.
    pub(super) fn warn_once(&mut self, diagnostic: impl Into<Diagnostic>) {
        let diagnostic = diagnostic.into();
        if self.log.given_once.insert(diagnostic.code) {
            self.warn(diagnostic);
        }
    }

    pub(super) fn misplaced(
        &mut self,
        at: Span,
        what: &'static str,
        advice: &'static str,
    ) -> Poison {
        // One lost `pipeline` or `schedule` line misplaces everything after it.
        if !self.log.misplaced.insert((what, advice)) {
            return Poison;
        }
        self.error(Misplaced { at, what, advice })
    }

    /// Runs `check` with a count of repeated messages of its own.
    pub(super) fn as_statement<T>(&mut self, check: impl FnOnce(&mut Self) -> T) -> T {
        let outside = std::mem::take(&mut self.log.said);
        let result = check(self);
        self.log.said = outside;
        result
    }
}
