//! Skips the places where a match cannot start, by looking for text that every match holds.

use std::cell::OnceCell;

use memchr::{memchr_iter, memmem::Finder, memrchr};

use super::{Node, Regex};

/// How many bytes are scanned by hand before a finder is built.
const NEARBY: usize = 128;

pub(super) struct Starts<'a> {
    /// The longest text that every match holds.
    required: &'a [u8],
    /// Built only when the text is not close at hand.
    finder: OnceCell<Box<Finder<'a>>>,
    /// Every match starts with that text.
    leads: bool,
    /// Every match lies within one line.
    single_line: bool,
}

impl<'a> Starts<'a> {
    pub(crate) fn new(regex: &'a Regex, values: &'a [Vec<u8>]) -> Self {
        let (mut required, mut leads): (&[u8], bool) = (&[], false);
        let consuming = regex
            .nodes
            .iter()
            .filter(|node| !matches!(node, Node::Save(_) | Node::Anchor(_)));
        for (index, node) in consuming.enumerate() {
            let text: &[u8] = match node {
                Node::Text(text) => text,
                Node::Value(value) => &values[*value],
                _ => continue,
            };
            if text.len() > required.len() {
                (required, leads) = (text, index == 0);
            }
        }
        Self {
            required,
            finder: OnceCell::new(),
            leads,
            single_line: regex.is_single_line(values),
        }
    }

    fn sight(&self, text: &[u8]) -> Option<usize> {
        let nearby = &text[..text.len().min(NEARBY)];
        let found = memchr_iter(*self.required.first()?, nearby)
            .find(|&at| text[at..].starts_with(self.required));
        if found.is_some() || nearby.len() == text.len() {
            return found;
        }
        let finder = self
            .finder
            .get_or_init(|| Box::new(Finder::new(self.required)));
        finder.find(&text[NEARBY..]).map(|at| NEARBY + at)
    }

    pub(crate) fn over<'t>(&'t self, text: &'t [u8]) -> Cursor<'t, 'a> {
        Cursor {
            starts: self,
            text,
            window: None,
        }
    }
}

/// Walks the possible starts in one text, from left to right.
#[derive(Clone)]
pub(super) struct Cursor<'t, 'a> {
    starts: &'t Starts<'a>,
    text: &'t [u8],
    /// The first and last start that the latest sighting of the required text allows.
    window: Option<(usize, usize)>,
}

impl Cursor<'_, '_> {
    /// The first possible start at or after `from`.
    pub(crate) fn next_from(&mut self, from: usize) -> Option<usize> {
        if let Some((first, last)) = self.window
            && from <= last
        {
            return Some(from.max(first));
        }
        let starts = self.starts;
        let rest = self.text.get(from..)?;
        if starts.required.is_empty() {
            self.window = Some((from, self.text.len()));
            return Some(from);
        }
        let sighting = starts.sight(rest)?;
        let first = if starts.leads {
            sighting
        } else if starts.single_line {
            memrchr(b'\n', &rest[..sighting]).map_or(0, |newline| newline + 1)
        } else {
            0
        };
        self.window = Some((from + first, from + sighting));
        Some(from + first)
    }
}
