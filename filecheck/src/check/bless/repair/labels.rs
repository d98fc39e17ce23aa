//! Cuts the work into blocks at the labels, and finds the line that a stale label must mean.
//!
//! A label that stays lost takes its directives with it. So each line that it may mean is tried,
//! by repairing the directives on both sides of it, and the cheapest wins.

use std::collections::VecDeque;
use std::ops::Range;

use super::edits::{CHEAPEST_EDIT, LIKE, REPLACE, Site};
use super::{Entry, Repairer};
use crate::check::bless::Refusal;
use crate::check::directive::Kind;
use crate::check::text::lines_in;

/// How many lines are tried for being like a stale label, and how many for opening a function.
const LINES_TRIED: usize = 3;

/// What each deleted directive costs besides, when there is a line that its label may mean.
const LOSS: u32 = 90;

/// A label that is found.
#[derive(Clone)]
struct Anchor {
    index: usize,
    found: Range<usize>,
}

/// What a stale label could become.
struct Choice<'a> {
    entry: Entry<'a>,
    found: Range<usize>,
    cost: u32,
    /// The next anchors, where they must move to make room.
    displaced: Vec<Anchor>,
}

fn is_label(entry: &Entry<'_>) -> bool {
    entry.check.kind == Kind::Label
}

impl<'a> Repairer<'a> {
    /// Gives all the directives of the run, repaired.
    pub(super) fn blocks(
        &mut self,
        mut entries: Vec<Entry<'a>>,
    ) -> Result<Vec<Entry<'a>>, Refusal> {
        let length = self.subject.input.bytes().len();
        let mut anchors = self.anchors(&entries)?;
        let mut repaired = Vec::new();
        // The directives from here to the next label come next.
        let mut first = 0;
        while first < entries.len() {
            if let Some(anchor) = anchors.pop_front_if(|anchor| anchor.index == first) {
                entries[first].is_anchor = true;
                self.state.at = anchor.found.start;
            }
            let next_label = |from: usize| {
                (from..entries.len())
                    .find(|&index| is_label(&entries[index]))
                    .unwrap_or(entries.len())
            };
            let mut last = next_label(first + usize::from(entries[first].is_anchor));
            let start_of =
                |anchor: Option<&Anchor>| anchor.map_or(length, |anchor| anchor.found.start);
            self.end = start_of(anchors.front());
            if last < entries.len() && anchors.front().is_none_or(|anchor| anchor.index > last) {
                let after = next_label(last + 1);
                match self.choose(&entries, first..last, after, anchors.make_contiguous()) {
                    Some(Choice {
                        entry,
                        found,
                        displaced,
                        ..
                    }) => {
                        entries[last] = entry;
                        anchors
                            .iter_mut()
                            .zip(displaced)
                            .for_each(|(anchor, moved)| *anchor = moved);
                        anchors.push_front(Anchor { index: last, found });
                    }
                    None => last = after,
                }
                self.end = start_of(anchors.front());
            }
            repaired.extend(self.block(&entries[first..last]).0);
            first = last;
        }
        Ok(repaired)
    }

    fn anchors(&self, entries: &[Entry<'a>]) -> Result<VecDeque<Anchor>, Refusal> {
        let labels: Vec<usize> = (0..entries.len())
            .filter(|&index| is_label(&entries[index]))
            .collect();
        let mut anchors: Vec<Anchor> = Vec::new();
        let mut missing = Vec::new();
        let mut at = 0;
        for (place, &index) in labels.iter().enumerate() {
            // A label that is found only beyond the next one has matched by chance.
            let overtakes = |found: &Range<usize>| {
                labels
                    .get(place + 1)
                    .map(|&next| &entries[next])
                    .is_some_and(|next| {
                        self.find(next, found.end..self.end).is_none()
                            && self.find(next, at..self.end).is_some()
                    })
            };
            match self
                .find(&entries[index], at..self.end)
                .filter(|found| !overtakes(found))
            {
                Some(found) => at = anchors.push_mut(Anchor { index, found }).found.end,
                None => missing.push(&entries[index]),
            }
        }
        // Its function has moved, and to repair it here would delete what still holds.
        let is_unclaimed = |line: &Range<usize>| {
            anchors
                .iter()
                .all(|it| it.found.end <= line.start || line.end <= it.found.start)
        };
        let has_moved = |label: &&&Entry<'a>| {
            let line = self
                .find(label, 0..self.end)
                .map(|found| self.line_range(found.start));
            line.is_some_and(|line| is_unclaimed(&line) && self.label_at(line).is_some())
        };
        match missing.iter().find(has_moved) {
            Some(label) => Err(Refusal::Reordered(label.slot.line)),
            None => Ok(anchors.into()),
        }
    }

    /// The part of `line` that names a function, if it opens one.
    fn label_at(&self, line: Range<usize>) -> Option<Range<usize>> {
        let (length, _) = self
            .subject
            .format
            .opening(&self.subject.input.bytes()[line.clone()])?;
        Some(line.start..line.start + length)
    }

    /// The best for the stale label that follows the directives `before`, and whose own end at
    /// `after`. Gives nothing if it is cheaper to repair it like any directive, or to delete it.
    fn choose(
        &mut self,
        entries: &[Entry<'a>],
        before: Range<usize>,
        after: usize,
        anchors: &[Anchor],
    ) -> Option<Choice<'a>> {
        let end = self.end;
        let state = self.state.clone();
        let mut best = None;
        let mut bound = u32::MAX;
        for choice in self.choices(entries, before.end, anchors) {
            if choice.cost >= bound {
                break;
            }
            self.end = choice.found.start;
            let mut cost = choice.cost + self.block(&entries[before.clone()]).1;
            if cost < bound {
                self.state.at = choice.found.start;
                self.end = choice
                    .displaced
                    .first()
                    .map_or(end, |anchor| anchor.found.start);
                let label = Entry {
                    is_anchor: true,
                    ..choice.entry.clone()
                };
                cost += self
                    .block(&[&[label], &entries[before.end + 1..after]].concat())
                    .1;
            }
            if cost < bound {
                bound = cost;
                best = Some(choice);
            }
            self.state.clone_from(&state);
        }
        self.end = end;
        let best = best.filter(|best| {
            best.cost == bound || {
                let (kept, cost) = self.block(&entries[before.start..after]);
                bound <= cost + LOSS * (after - before.start).saturating_sub(kept.len()) as u32
            }
        });
        self.state = state;
        best
    }

    /// Cheapest first.
    fn choices(&self, entries: &[Entry<'a>], index: usize, anchors: &[Anchor]) -> Vec<Choice<'a>> {
        let input = self.subject.input.haystack();
        // The next label may have taken its line, if two functions have the same name.
        let end = self.line_range(self.end).end;
        let from = self.state.at;
        let site = Site {
            entry: &entries[index],
            before: &[],
            earlier: &[],
            from,
        };
        let Some(aligner) = self.aligner(site.entry, &[]) else {
            return Vec::new();
        };
        let is_taken = entries[..index].iter().rev().any(is_label);
        let lines = || lines_in(input.exact, from..end).skip(usize::from(is_taken));
        let start = lines().next().map_or(end, |line| line.start);
        let mut rewrites = Vec::new();
        for alignment in aligner
            .closest(input, lines())
            .into_iter()
            .take(LINES_TRIED)
            .filter(|it| it.distance <= LIKE)
        {
            let cost = CHEAPEST_EDIT
                + alignment.distance / 10
                + u32::from(self.label_at(alignment.line.clone()).is_none());
            rewrites.extend(
                self.rewritten(&site, &aligner, &alignment, false)
                    .into_iter()
                    .take(1)
                    .map(|entry| (entry, cost)),
            );
        }
        for label in lines()
            .filter_map(|line| self.label_at(line))
            .take(LINES_TRIED)
        {
            let text = if self.subject.observed.options.match_full_lines {
                self.line_range(label.start)
            } else {
                label
            };
            rewrites.extend(
                self.added(&site, Kind::Label, std::iter::once(text))
                    .into_iter()
                    .map(|entry| (entry, REPLACE)),
            );
        }
        let choices = rewrites.into_iter().filter_map(|(entry, cost)| {
            let found = self.find(&entry, start..end)?;
            Some(Choice {
                displaced: self.displaced(entries, anchors, found.end)?,
                entry,
                found,
                cost,
            })
        });
        let mut choices: Vec<_> = choices.collect();
        choices.sort_by_key(|choice| choice.cost);
        choices
    }

    /// Those of `anchors` that lie before `from`, each found anew. Gives nothing if one is lost.
    fn displaced(
        &self,
        entries: &[Entry<'a>],
        anchors: &[Anchor],
        mut from: usize,
    ) -> Option<Vec<Anchor>> {
        let mut displaced = Vec::new();
        for &Anchor { index, ref found } in anchors {
            if found.start >= from {
                break;
            }
            let found = self.find(&entries[index], from..self.subject.input.bytes().len())?;
            from = displaced.push_mut(Anchor { index, found }).found.end;
        }
        Some(displaced)
    }
}
