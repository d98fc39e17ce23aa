//! POSIX extended regular expressions over bytes, as FileCheck understands them.
//!
//! A match is the leftmost, then the longest, and within it each piece is as long as it can be,
//! from left to right. Three engines give that answer:
//!
//! | Pattern | Engine | Cost |
//! |---|---|---|
//! | text and repeated byte sets | [`flat`], with nothing to compile | linear, or it hands over |
//! | alternatives or repeated groups | [`automaton`] | linear |
//! | those and back-references | [`backtrack`] | limited by a budget |

mod automaton;
mod backtrack;
mod byte_set;
mod flat;
mod program;
mod starts;
mod syntax;
mod translate;

#[cfg(test)]
mod tests;

use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use automaton::Automaton;
use byte_set::ByteSet;
use starts::Starts;
pub(super) use syntax::{Builder, Dialect};

/// The `max` of a run with no upper bound.
const UNBOUNDED: u16 = u16::MAX;

/// The contents of a capture slot that no match has reached.
const UNSET: usize = usize::MAX;

/// One piece of a pattern. Groups are not nested: they are a pair of `Save` marks in a sequence.
///
/// A check file keeps many thousands of these, and their size decides how fast it is read.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Node {
    Text(SmallVec<[u8; 24]>),
    /// Text known only when the search starts, by its index among the values.
    Value(usize),
    Run {
        set: ByteSet,
        min: u16,
        max: u16,
    },
    Anchor(Anchor),
    /// Records the position: group `n` opens in slot `2n` and closes in slot `2n + 1`.
    Save(usize),
    BackReference(usize),
    Choice(Vec<Vec<Node>>),
    OneOrMore(Vec<Node>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Anchor {
    LineStart,
    LineEnd,
    WordStart,
    WordEnd,
}

impl Anchor {
    fn holds(self, text: &[u8], at: usize) -> bool {
        let before = at.checked_sub(1).map(|index| text[index]);
        let after = text.get(at).copied();
        let is_word =
            |byte: Option<u8>| byte.is_some_and(|b| b.is_ascii_alphanumeric() || b == b'_');
        match self {
            Self::LineStart => matches!(before, None | Some(b'\n')),
            Self::LineEnd => matches!(after, None | Some(b'\n')),
            Self::WordStart => !is_word(before) && is_word(after),
            Self::WordEnd => is_word(before) && !is_word(after),
        }
    }
}

/// A parsed pattern.
#[derive(Debug, PartialEq, Eq, Hash)]
pub(super) struct Regex {
    nodes: Vec<Node>,
    groups: usize,
    has_branches: bool,
    has_back_references: bool,
    may_span_lines: bool,
    refers_to_open_group: bool,
}

impl Regex {
    /// Whether every match lies within one line.
    pub(crate) fn is_single_line(&self, values: &[Vec<u8>]) -> bool {
        !self.may_span_lines && !values.iter().any(|value| value.contains(&b'\n'))
    }

    /// The stretches of fixed text that every match holds, with the values filled in.
    pub(crate) fn fixed_texts(&self, values: &[Vec<u8>]) -> Vec<Vec<u8>> {
        let mut texts = Vec::new();
        let mut text = Vec::new();
        for node in &self.nodes {
            match node {
                Node::Text(fixed) => text.extend_from_slice(fixed),
                Node::Value(value) => text.extend_from_slice(&values[*value]),
                Node::Save(_) | Node::Anchor(_) => {}
                _ => texts.push(std::mem::take(&mut text)),
            }
        }
        texts.push(text);
        texts
    }
}

/// The range to search. Anchors hold at its edges.
#[derive(Clone, Copy)]
pub(super) struct Haystack<'a> {
    /// What patterns are compared with: in lower case when case is ignored.
    pub folded: &'a [u8],
    /// What back-references are compared with.
    pub exact: &'a [u8],
}

impl<'a> Haystack<'a> {
    pub(crate) fn slice(self, range: Range<usize>) -> Self {
        Self {
            folded: &self.folded[range.clone()],
            exact: &self.exact[range],
        }
    }

    /// Where `group` ends if its text is repeated at `at`.
    fn repeat_of(self, slots: &[usize], group: usize, at: usize) -> Option<usize> {
        let text = self.exact.get(slots[2 * group]..slots[2 * group + 1]);
        let text = text.filter(|_| slots[2 * group + 1] != UNSET)?;
        self.exact[at..]
            .starts_with(text)
            .then_some(at + text.len())
    }
}

/// Where a match and its top-level groups lie. Group 0 is the whole match.
#[derive(Debug, PartialEq)]
pub(super) struct Captures(Slots);

type Slots = SmallVec<[usize; 8]>;

impl Captures {
    pub(crate) fn group(&self, group: usize) -> Range<usize> {
        self.0[2 * group]..self.0[2 * group + 1]
    }
}

/// A search gave up, having used its budget of steps.
#[derive(Debug, PartialEq)]
pub(super) struct TooCostly;

type Search = Result<Option<Captures>, TooCostly>;

/// Steps allowed to a search with back-references that has passed over `distance` bytes.
fn back_reference_budget(distance: usize) -> usize {
    distance.saturating_mul(2_000).saturating_add(100_000_000)
}

/// A pattern with its values filled in, which keeps what it compiles for the next search.
pub(super) struct Searcher<'a> {
    regex: &'a Regex,
    values: &'a [Vec<u8>],
    starts: Starts<'a>,
    automaton: Option<Box<Automaton<'a>>>,
}

impl<'a> Searcher<'a> {
    /// `values` must be in lower case when case is ignored.
    pub(crate) fn new(regex: &'a Regex, values: &'a [Vec<u8>]) -> Self {
        Self {
            regex,
            values,
            starts: Starts::new(regex, values),
            automaton: None,
        }
    }

    pub(crate) fn find(&mut self, haystack: Haystack<'_>) -> Search {
        let (regex, values) = (self.regex, self.values);
        // FileCheck cannot compile these two once it has joined the pieces, and finds nothing.
        let is_empty =
            |node: &Node| matches!(node, Node::Value(value) if values[*value].is_empty());
        if regex.refers_to_open_group || regex.nodes.iter().all(is_empty) {
            return Ok(None);
        }
        let mut starts = self.starts.over(haystack.folded);
        let Some(first) = starts.next_from(0) else {
            return Ok(None);
        };
        if let [Node::Text(text)] = regex.nodes.as_slice() {
            return Ok(Some(Captures(smallvec![first, first + text.len()])));
        }
        if !regex.has_branches {
            let found = flat::find(regex, values, haystack, starts.clone());
            if found.is_ok() || regex.has_back_references {
                return found;
            }
        } else if regex.has_back_references {
            return backtrack::find(regex, values, haystack, starts);
        }
        let automaton = self
            .automaton
            .get_or_insert_with(|| Box::new(Automaton::new(regex, values)));
        Ok(automaton.find(haystack.folded, starts))
    }
}
