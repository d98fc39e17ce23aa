//! Matches the directives of a DAG group in any order, without overlaps.
//!
//! Each directive takes the first match after the start of the group that no other has claimed.
//! Searching from there every time would be quadratic, so a large group looks its lines up in an
//! index, and a pattern that comes again resumes where it left off.

use std::collections::BTreeSet;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::attempt::{Attempt, Failed, Session};
use super::event::Outcome;
use super::grams::GramIndex;
use super::posix::{Haystack, Regex};
use super::script::Directive;
use super::text::surrounding_lines;

/// The index costs about as much as searching its text this many times.
const INDEX_COST: usize = 32;
/// The fewest bytes that are worth an index.
const LEAST_INDEXED: usize = 4096;

pub(super) struct DagGroup<'a> {
    range: Range<usize>,
    /// The matches, as `(start, end)`.
    claims: BTreeSet<(usize, usize)>,
    /// For a regex and its values, a place before which all its matches are claimed.
    resume_at: FxHashMap<(&'a Regex, Vec<Vec<u8>>), usize>,
    /// How far into the range any match has ended.
    reach: usize,
    /// How many bytes were searched without the help of the index.
    searched: usize,
    index: Option<GramIndex>,
}

impl<'a> DagGroup<'a> {
    pub(super) fn new(range: Range<usize>) -> Self {
        Self {
            reach: range.start,
            range,
            claims: BTreeSet::new(),
            resume_at: FxHashMap::default(),
            searched: 0,
            index: None,
        }
    }

    /// From the start of the first match to the end of the last.
    pub(super) fn extent(&self) -> Range<usize> {
        self.claims.first().map_or(self.reach, |claim| claim.0)..self.reach
    }

    /// The text between the matches.
    pub(super) fn gaps(&self) -> impl Iterator<Item = Range<usize>> {
        let neighbours = self.claims.iter().zip(self.claims.iter().skip(1));
        neighbours
            .map(|(left, right)| left.1..right.0)
            .filter(|gap| !gap.is_empty())
    }

    /// Finds the first match that overlaps no earlier one, and claims it.
    pub(super) fn claim(
        &mut self,
        session: &mut Session<'a>,
        directive: &'a Directive<'a>,
    ) -> Result<Range<usize>, Failed> {
        let pattern = &directive.pattern;
        let options = session.options;
        let mut at = self.range.start;
        // `-vv` reports each discarded match.
        let mut may_resume = !options.very_verbose && !pattern.feeds_itself();
        loop {
            let substituted = session.substitute(directive, &(at..self.range.end))?;
            let values = substituted.sought();
            let key = (&pattern.regex, values.to_vec());
            let mut resume_at = self.resume_at.get(&key).copied().filter(|_| may_resume);
            at = resume_at.unwrap_or(at);
            let mut attempt = Attempt::new(directive, &substituted);
            loop {
                let from = self
                    .first_line(session.input, &mut attempt, &key, at)
                    .unwrap_or(at);
                let found = session.require(&mut attempt, from..self.range.end)?;
                let range = found.range();
                self.searched += range.end - from;
                let overlapped = self
                    .first_overlap(&range)
                    .filter(|_| !options.allow_deprecated_dag_overlap);
                let Some(claim) = overlapped else {
                    if options.is_verbose() {
                        session.record_match(&attempt, Outcome::Matched, &found);
                    }
                    self.resume_at.extend(resume_at.map(|at| (key, at)));
                    self.claims.insert((range.start, range.end));
                    self.reach = self.reach.max(range.end);
                    self.grow_index(session.input);
                    return Ok(range);
                };
                if options.very_verbose {
                    session.record_match(&attempt, Outcome::Discarded, &found);
                }
                at = claim.end;
                // A later claim may land in the part of this match that sticks out in front.
                may_resume &= claim.start <= range.start;
                if may_resume {
                    resume_at = Some(at);
                }
                if pattern.feeds_itself() {
                    break;
                }
            }
        }
    }

    /// The first claim that `found` overlaps.
    fn first_overlap(&self, found: &Range<usize>) -> Option<Range<usize>> {
        let split = (found.start, found.start);
        let before = self.claims.range(..split).next_back();
        let mut candidates = before.into_iter().chain(self.claims.range(split..));
        let &(start, end) = candidates.find(|claim| found.start < claim.1)?;
        (start < found.end).then_some(start..end)
    }

    /// Indexes twice the text that the group has reached, once searching it has cost as much.
    fn grow_index(&mut self, input: Haystack<'_>) {
        let length = self.reach - self.range.start;
        let is_covered = self
            .index
            .as_ref()
            .is_some_and(|index| index.end() >= self.reach);
        if !is_covered && self.searched > INDEX_COST * length.max(LEAST_INDEXED) {
            let end = self.range.end.min(self.reach + length);
            let lines =
                surrounding_lines(&input.folded[..self.range.end], end..end, self.range.len());
            self.index = GramIndex::new(input.folded, self.range.start..lines.end);
            self.searched = 0;
        }
    }

    /// Where the first line with a match starts, at `at` or later, if the index can tell.
    fn first_line<'s>(
        &self,
        input: Haystack<'_>,
        attempt: &mut Attempt<'a, 's>,
        (regex, values): &(&Regex, Vec<Vec<u8>>),
        at: usize,
    ) -> Option<usize>
    where
        'a: 's,
    {
        let index = self
            .index
            .as_ref()
            .filter(|_| regex.is_single_line(values))?;
        let texts = regex.fixed_texts(values);
        let rest = &input.folded[at..self.range.end];
        let mut probed = at;
        for place in index.places(input.folded, &texts, at)? {
            if place < probed {
                continue;
            }
            let line = surrounding_lines(rest, place - at..place - at, rest.len());
            probed = at + line.end;
            if attempt.probe(input, at + line.start..probed).is_some() {
                return Some(at + line.start);
            }
        }
        None
    }
}
