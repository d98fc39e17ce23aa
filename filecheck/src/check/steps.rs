//! Runs a script's steps in order: labels first, then each block between them.

use std::ops::Range;

use super::attempt::{Attempt, Failed, Session, event};
use super::dag::DagGroup;
use super::directive::Kind;
use super::event::Outcome;
use super::script::{Directive, Script, Step};

/// Says whether every directive held. A failure ends its block, and a missing label ends all.
pub(super) fn run<'a>(script: &'a Script<'a>, session: &mut Session<'a>) -> bool {
    let label = |step: &'a Step<'a>| {
        step.positive
            .as_ref()
            .filter(|directive| directive.head.kind == Kind::Label)
    };
    let is_label = |step: &Step<'_>| {
        step.positive
            .as_ref()
            .is_some_and(|directive| directive.head.kind == Kind::Label)
    };
    let (mut start, input_end) = (0, session.input.exact.len());
    let mut passed = true;
    for (index, block) in script.steps.split_inclusive(is_label).enumerate() {
        let end = match block
            .last()
            .and_then(label)
            .map(|label| session.positive(label, start..input_end))
        {
            Some(Ok(found)) => found.end,
            Some(Err(Failed)) => return false,
            None => input_end,
        };
        if index > 0 && session.options.enable_var_scope {
            session.values.clear_locals(&script.names);
        }
        passed &= block
            .iter()
            .try_fold(start, |at, step| {
                session.step(step, &script.implicit_nots, at..end)
            })
            .is_ok();
        start = end;
    }
    passed
}

/// An empty match repeats itself for ever, so a huge count stops after this many in a row.
const MAX_STALLED: u32 = 100;

impl<'a> Session<'a> {
    /// Returns where the next step starts.
    fn step(
        &mut self,
        step: &'a Step<'a>,
        implicit_nots: &'a [Directive<'a>],
        range: Range<usize>,
    ) -> Result<usize, Failed> {
        let mut nots: Vec<&Directive<'_>> = implicit_nots.iter().collect();
        let mut at = range.start;
        let mut dags = DagGroup::new(range.clone());
        for group in step
            .unordered
            .chunk_by(|left, right| left.head.kind == right.head.kind)
        {
            if group[0].head.kind == Kind::Not {
                nots.extend(group);
                continue;
            }
            let previous = std::mem::replace(&mut dags, DagGroup::new(at..range.end));
            for directive in group {
                dags.claim(self, directive)?;
            }
            let extent = dags.extent();
            self.exclude(&nots, at..extent.start)?;
            self.warn_of_unwatched(&nots, [&previous, &dags]);
            nots.clear();
            at = extent.end;
        }
        let found = match &step.positive {
            Some(directive) => {
                let found = self.positive(directive, at..range.end)?;
                self.check_line(directive, at, &found)?;
                found
            }
            None => range.end..range.end,
        };
        self.exclude(&nots, at..found.start)?;
        self.warn_of_unwatched(&nots, [&dags]);
        Ok(found.end)
    }

    /// Matches a directive as often as its count says, and returns the range over all the matches.
    pub(super) fn positive(
        &mut self,
        directive: &'a Directive<'a>,
        range: Range<usize>,
    ) -> Result<Range<usize>, Failed> {
        let count = if let Kind::Plain(count) = directive.head.kind {
            count
        } else {
            1
        };
        let (mut start, mut at, mut done, mut stalled) = (None, range.start, 0, 0);
        while done < count && stalled < MAX_STALLED {
            let substituted = self.substitute(directive, &(at..range.end))?;
            let mut attempt = Attempt::new(directive, &substituted);
            while done < count && stalled < MAX_STALLED {
                done += 1;
                attempt.repetition = done;
                let found = self.require(&mut attempt, at..range.end)?;
                if self.options.is_verbose() {
                    self.record_match(&attempt, Outcome::Matched, &found);
                }
                stalled = if found.range().end == at {
                    stalled + 1
                } else {
                    0
                };
                start.get_or_insert(found.range().start);
                at = found.range().end;
                if directive.pattern.feeds_itself() {
                    break;
                }
            }
        }
        Ok(start.unwrap_or(at)..at)
    }

    /// Checks that a NEXT, SAME or EMPTY directive matched on the line that it must.
    pub(super) fn check_line(
        &mut self,
        directive: &'a Directive<'a>,
        previous_end: usize,
        found: &Range<usize>,
    ) -> Result<(), Failed> {
        let wanted = match directive.head.kind {
            Kind::Next | Kind::Empty => 1,
            Kind::Same => 0,
            _ => return Ok(()),
        };
        let lines_apart = count_line_breaks(&self.input.exact[previous_end..found.start]);
        if lines_apart == wanted {
            return Ok(());
        }
        let outcome = Outcome::WrongLine {
            previous_end,
            lines_apart,
        };
        match self.events.last_mut() {
            Some(last)
                if std::ptr::eq(last.directive, directive) && last.outcome == Outcome::Matched =>
            {
                last.outcome = outcome
            }
            _ => self.events.push(event(directive, outcome, found.clone())),
        }
        Err(Failed)
    }

    /// Tries every NOT, so that all those that match are reported.
    fn exclude(&mut self, nots: &[&'a Directive<'a>], range: Range<usize>) -> Result<(), Failed> {
        let failures = nots
            .iter()
            .filter(|directive| self.exclude_one(directive, range.clone()).is_err())
            .count();
        if failures == 0 { Ok(()) } else { Err(Failed) }
    }

    fn exclude_one(
        &mut self,
        directive: &'a Directive<'a>,
        range: Range<usize>,
    ) -> Result<(), Failed> {
        let substituted = self.substitute(directive, &range)?;
        let mut attempt = Attempt::new(directive, &substituted);
        if let Some(found) = self.search(&mut attempt, range.clone())? {
            self.record_match(&attempt, Outcome::Excluded, &found);
            return Err(Failed);
        }
        if self.options.very_verbose {
            self.record(&attempt, Outcome::Absent, range.clone());
        }
        self.warn_of_attribute(directive, || range);
        Ok(())
    }

    /// A NOT beside a DAG group looks only up to the group's edge. Warns when that hides a match.
    fn warn_of_unwatched<const N: usize>(
        &mut self,
        nots: &[&'a Directive<'a>],
        groups: [&DagGroup<'_>; N],
    ) {
        let gaps = || groups.iter().flat_map(|group| group.gaps());
        if nots.is_empty() || gaps().next().is_none() {
            return;
        }
        for directive in nots {
            let Ok(substituted) = self.try_substitute(directive) else {
                continue;
            };
            let mut attempt = Attempt::new(directive, &substituted);
            if let Some(found) = gaps().find_map(|gap| attempt.probe(self.input, gap)) {
                self.warn(directive, Outcome::Unwatched, found);
            }
        }
    }
}

/// Counts LF and CR, with either pair of them as one.
pub(super) fn count_line_breaks(mut text: &[u8]) -> usize {
    let mut count = 0;
    while let Some(at) = memchr::memchr2(b'\n', b'\r', text) {
        let is_pair = matches!(text[at..], [b'\n', b'\r', ..] | [b'\r', b'\n', ..]);
        text = &text[at + 1 + usize::from(is_pair)..];
        count += 1;
    }
    count
}
