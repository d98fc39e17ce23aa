//! What happened when a directive was tried, as a value for messages and the dump to describe.

use std::ops::Range;

use super::script::Directive;

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Outcome {
    /// A positive directive matched the range.
    Matched,
    /// A NOT pattern is absent from the range.
    Absent,
    /// A DAG match overlapped an earlier one, and the search went on.
    Discarded,
    /// A positive directive has no match in the range.
    Missing,
    /// A NOT pattern matched the range.
    Excluded,
    /// NEXT, SAME or EMPTY matched the range, this many lines after the previous match.
    WrongLine {
        previous_end: usize,
        lines_apart: usize,
    },
    /// The pattern could not be tried on the range.
    Unusable(Vec<Fault>),
    /// A NOT pattern matches the range, which lies among the matches of a DAG group.
    Unwatched,
    /// The range holds the pattern as plain text, yet an attribute in it was read as a capture.
    MisreadAttribute,
}

impl Outcome {
    pub(super) fn is_failure(&self) -> bool {
        matches!(
            self,
            Self::Missing | Self::Excluded | Self::WrongLine { .. } | Self::Unusable(_)
        )
    }

    pub(super) fn is_warning(&self) -> bool {
        matches!(self, Self::Unwatched | Self::MisreadAttribute)
    }
}

/// One reason why a pattern could not be tried.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Fault {
    /// An offset in the directive's source.
    pub offset: usize,
    pub message: String,
    pub help: Option<String>,
}

pub(super) struct Event<'a> {
    pub directive: &'a Directive<'a>,
    pub outcome: Outcome,
    /// A range of the input.
    pub range: Range<usize>,
    /// Which match of a COUNT directive this is, from 1.
    pub repetition: u32,
    /// The text of each of the pattern's substitutions.
    pub substituted: Vec<Vec<u8>>,
    /// The variables that the match defined, and their ranges of the input.
    pub captured: Vec<(&'a [u8], Range<usize>)>,
    /// For a missing match: where the input comes closest.
    pub nearest: Option<super::nearest::Nearest>,
    /// The pattern has blocks, failed, and would have matched as plain text.
    pub literal_would_match: bool,
}

impl Event<'_> {
    /// Sentences such as `with "X" equal to "%0"`.
    pub(super) fn substitution_notes(&self) -> impl Iterator<Item = String> {
        let substitutions = self
            .directive
            .pattern
            .substitutions
            .iter()
            .zip(&self.substituted);
        substitutions.map(|(substitution, value)| {
            let shown = &value[..value.len().min(super::report::MAX_SHOWN)];
            let ellipsis = if shown.len() < value.len() { "..." } else { "" };
            let (name, value) = (
                super::text::lossy(substitution.text),
                super::text::lossy(shown),
            );
            format!("with {name:?} equal to {value:?}{ellipsis}")
        })
    }
}
