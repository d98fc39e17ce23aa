//! Guesses what it will cost to repair the directives beyond a failure.
//!
//! Where many are stale, the search cannot look far enough to see that an edit takes a line which
//! a later directive needs. So they are aligned with the lines all at once, by their words alone.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::FxBuildHasher;

use super::Entry;
use super::edits::{ADD_LINES, CHEAPEST_EDIT, DELETE};
use crate::check::align::is_word_byte;
use crate::check::directive::Kind;
use crate::check::pattern::find_block;
use crate::check::text::lines_in;

/// What a directive costs whose words are all on its line, since its operands may still differ.
const UNTRIED: u32 = 30;
/// What it adds to an edit if none of the words are.
const ALL_WORDS: u32 = 150;
/// How many lines are looked at.
const MOST_LINES: usize = 2000;

/// A set of words, as a Bloom filter.
#[derive(Clone, Copy, Default)]
struct Words([u64; 4]);

impl Words {
    fn add(&mut self, text: &[u8]) {
        for word in text
            .split(|&byte| !is_word_byte(byte))
            .filter(|word| !word.is_empty())
        {
            let bit = usize::from(FxBuildHasher.hash_one(word) as u8);
            self.0[bit / 64] |= 1 << (bit % 64);
        }
    }

    /// Those outside the blocks of a pattern.
    fn of_pattern(mut pattern: &[u8]) -> Self {
        let mut words = Self::default();
        while let Some(start) = find_block(pattern) {
            words.add(&pattern[..start]);
            let closer = if pattern[start] == b'{' { b"}}" } else { b"]]" };
            pattern = memchr::memmem::find(&pattern[start..], closer)
                .map_or(&[], |end| &pattern[start + end + 2..]);
        }
        words.add(pattern);
        words
    }

    /// What it costs to make a pattern with these words fit a line.
    fn cost(self, line: Words) -> u32 {
        let all: u32 = self.0.iter().map(|bits| bits.count_ones()).sum();
        match self
            .0
            .iter()
            .zip(line.0)
            .map(|(own, other)| (own & !other).count_ones())
            .sum()
        {
            0 => UNTRIED,
            missing => CHEAPEST_EDIT + ALL_WORDS * missing / all,
        }
    }
}

/// Where each line of an output starts, and its words.
pub(super) struct Lines(Vec<(usize, Words)>);

impl Lines {
    pub(super) fn new(input: &[u8]) -> Self {
        let line = |range: Range<usize>| {
            let mut words = Words::default();
            words.add(&input[range.clone()]);
            (range.start, words)
        };
        Self(lines_in(input, 0..input.len()).map(line).collect())
    }

    /// The outlook for any suffix of `entries`, within `range` of the output.
    pub(super) fn outlook(&self, entries: &[Entry<'_>], range: Range<usize>) -> Outlook<'_> {
        let count = |offset: usize| self.0.partition_point(|(start, _)| *start < offset);
        let lines = &self.0[count(range.start).saturating_sub(1)..count(range.end)];
        let lines = &lines[..lines.len().min(MOST_LINES)];
        let mut rows = vec![vec![0; lines.len() + 1]];
        for entry in entries.iter().rev() {
            let words = Words::of_pattern(&entry.check.pattern);
            let after = &rows[rows.len() - 1];
            let mut row = after.clone();
            // The cheapest of the lines after the last match: alone, and with all that follows.
            let mut alone = DELETE;
            let mut onward = u32::MAX / 2;
            for passed in (0..=lines.len())
                .rev()
                .filter(|_| entry.check.kind != Kind::Not)
            {
                let on = |line: usize| {
                    lines
                        .get(line)
                        .map_or(u32::MAX / 2, |(_, line)| words.cost(*line))
                };
                let next = on(passed) + after.get(passed + 1).unwrap_or(&0);
                let same = passed.checked_sub(1).map_or(DELETE, on) + after[passed];
                alone = alone.min(on(passed));
                onward = onward.min(next);
                let placed = match entry.check.kind {
                    Kind::Dag => alone + after[passed],
                    Kind::Same => same,
                    Kind::Next | Kind::Empty => next.min(onward + ADD_LINES),
                    _ => onward,
                };
                row[passed] = placed.min(DELETE + after[passed]);
            }
            rows.push(row);
        }
        Outlook { lines, rows }
    }
}

pub(super) struct Outlook<'a> {
    lines: &'a [(usize, Words)],
    /// By the number of directives that are left, and then by the number of lines that are passed.
    rows: Vec<Vec<u32>>,
}

impl Outlook<'_> {
    /// The guess for the last `left` directives, if the match before them ends at `offset`.
    pub(super) fn cost(&self, left: usize, offset: usize) -> u32 {
        self.rows[left][self.lines.partition_point(|(start, _)| *start < offset)]
    }
}
