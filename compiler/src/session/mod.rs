//! The one place where the phases are joined, for the command line and the library alike.
//!
//! ```text
//! text -pipelines-> Pipeline -plan-> Plan -lower-> IR -+-compile-> Code
//!                                                      +-emit----> an object, C, kernels or a listing
//! ```

mod code;
pub(crate) mod diagnostics;
mod emit;
mod options;
mod pipelines;
mod plan;
mod recovery;

use std::path::Path;

use sylvite_verifier::diag::{Sink, Sources, Span};

pub use self::code::Backend;
pub(crate) use self::code::Code;
pub(crate) use self::emit::Artifact;
pub use self::emit::Emit;
pub(crate) use self::options::{Options, argument, assignment};

/// The compilation of one source text. It keeps nothing: each phase takes and gives values.
pub(crate) struct Session<'a> {
    pub options: &'a Options,
    /// The text, which is in `sources`.
    pub text: Span,
    /// Where the paths of `sources` start from.
    pub folder: &'a Path,
    pub sources: &'a mut Sources,
    pub sink: &'a mut Sink,
}

/// Does `work` with some mebibytes of stack, whatever the caller's thread has. A recursion that can
/// need more grows the stack itself.
pub(crate) fn deep<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(4 << 20, 16 << 20, work)
}

impl Session<'_> {
    /// The same text under other options.
    pub(crate) fn with<'b>(&'b mut self, options: &'b Options) -> Session<'b> {
        Session {
            options,
            text: self.text,
            folder: self.folder,
            sources: self.sources,
            sink: self.sink,
        }
    }

    /// Does `phase`, and gives what it reports in place of reporting it.
    pub(crate) fn quietly<T>(&mut self, phase: impl FnOnce(&mut Self) -> T) -> (T, Sink) {
        let earlier = std::mem::take(self.sink);
        let result = phase(self);
        (result, std::mem::replace(self.sink, earlier))
    }

    /// Does `phase` so that it sees no earlier errors.
    fn isolated<T>(&mut self, phase: impl FnOnce(&mut Self) -> T) -> T {
        let (result, own) = self.quietly(phase);
        self.adopt(own);
        result
    }

    fn adopt(&mut self, other: Sink) {
        for diagnostic in other.into_diagnostics() {
            self.sink.report(diagnostic);
        }
    }

    /// Finds every mistake in the text: in each pipeline, under each of its schedules.
    pub(crate) fn check(&mut self) {
        for outcome in self.outcomes().iter().filter(|outcome| outcome.is_sound) {
            for choice in self.choices_to_check(&outcome.pipeline) {
                self.isolated(|session| drop(session.plan_with(&outcome.pipeline, choice)));
            }
        }
    }
}
