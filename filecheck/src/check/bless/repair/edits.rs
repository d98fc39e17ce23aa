//! What could be done about a directive that fails, and what each choice costs.

use std::ops::Range;

use super::trial::{Match, Trace};
use super::{Entry, Repairer};
use crate::check::align::Alignment;
use crate::check::bless::file::Check;
use crate::check::directive::Kind;
use crate::check::steps::count_line_breaks;
use crate::check::text::lines_in;

/// Rewriting a pattern costs this, and up to as much again the further it is from its line.
pub(super) const CHEAPEST_EDIT: u32 = 100;
/// Adding NEXT directives for new lines costs this, and one more for each.
pub(super) const ADD_LINES: u32 = 135;
/// Changing a directive's suffix or count.
const CHANGE_KIND: u32 = 165;
/// Rewriting a pattern that is nothing like the only line that it can mean.
pub(super) const REPLACE: u32 = 175;
pub(super) const DELETE: u32 = 180;
/// For each directive that goes with a label.
const DELETE_MORE: u32 = 60;
const MOVE: u32 = 150;
/// A directive that holds is less likely to be the stale one.
const BLAME: u32 = 45;
pub(super) const CHEAPEST_OTHER_EDIT: u32 = CHEAPEST_EDIT + BLAME;

/// A pattern is like a line up to this distance.
pub(super) const LIKE: u32 = 740;
/// How many lines are searched for one like a pattern, and how many of those are tried.
const LINES_SEARCHED: usize = 5000;
const LINES_TRIED: usize = 4;
/// The most new lines that get directives of their own, and the furthest that a directive moves.
const MOST_ADDED: usize = 24;
const FURTHEST_MOVE: usize = 6;

/// New directives for a range of the window.
pub(super) struct Edit<'a> {
    pub range: Range<usize>,
    pub entries: Vec<Entry<'a>>,
    pub cost: u32,
}

/// A directive to edit, and what comes before it.
pub(super) struct Site<'s, 'a> {
    pub entry: &'s Entry<'a>,
    pub before: &'s [Entry<'a>],
    /// The matches of `before`.
    pub earlier: &'s [Match],
    /// Where its search starts.
    pub from: usize,
}

impl<'s, 'a> Site<'s, 'a> {
    fn edit(&self, entries: Vec<Entry<'a>>, cost: u32) -> Edit<'a> {
        Edit {
            range: self.before.len()..self.before.len() + 1,
            entries,
            cost,
        }
    }

    fn with_kind(&self, kind: Kind) -> Entry<'a> {
        with_kind(self.entry, kind)
    }
}

fn with_kind<'a>(entry: &Entry<'a>, kind: Kind) -> Entry<'a> {
    Entry {
        check: Check {
            kind,
            ..entry.check.clone()
        },
        ..entry.clone()
    }
}

impl<'a> Repairer<'a> {
    pub(super) fn site<'s>(
        &self,
        window: &'s [Entry<'a>],
        trace: &'s Trace,
        index: usize,
    ) -> Site<'s, 'a> {
        let earlier = &trace.matches[..index];
        let is_dag = |index: usize| window[index].check.kind == Kind::Dag;
        let from = match earlier.last() {
            Some(last) if is_dag(index) && is_dag(index - 1) => last.from,
            Some(last) => last.next,
            None => self.state.at,
        };
        Site {
            entry: &window[index],
            before: &window[..index],
            earlier,
            from,
        }
    }

    /// Edits of the directive that fails.
    pub(super) fn edits_of_failure(&self, window: &[Entry<'a>], trace: &Trace) -> Vec<Edit<'a>> {
        let index = trace.matches.len();
        let site = self.site(window, trace, index);
        let after = &window[index + 1..];
        let kind = site.entry.check.kind;
        let mut edits = vec![site.edit(Vec::new(), DELETE)];
        if let Some(found) = self.find_after(site.entry, site.earlier, site.from..self.end) {
            edits.extend(self.bridges(&site, site.entry.clone(), found.start));
        }
        edits.extend(self.rewrites(&site, None));
        edits.extend(self.replacements(&site, after));
        match (kind, after.first()) {
            (Kind::Plain(2..), _) => edits.extend(self.recount(&site)),
            (Kind::Label, _) => {
                let section = after
                    .iter()
                    .take_while(|entry| entry.check.kind != Kind::Label);
                let (nots, others): (Vec<_>, Vec<_>) =
                    section.cloned().partition(|it| it.check.kind == Kind::Not);
                edits.push(Edit {
                    range: index..index + 1 + nots.len() + others.len(),
                    entries: nots,
                    cost: DELETE + DELETE_MORE * others.len() as u32,
                });
            }
            _ => {}
        }
        // The directive after a deleted one takes over how its line is found.
        if let Some(next) = after
            .first()
            .filter(|next| matches!(next.check.kind, Kind::Next | Kind::Same))
        {
            let kind = if kind == Kind::Next {
                kind
            } else {
                Kind::Plain(1)
            };
            edits.push(Edit {
                range: index..index + 2,
                entries: vec![with_kind(next, kind)],
                cost: DELETE + DELETE_MORE,
            });
        }
        edits
    }

    /// Edits of directives that hold, but perhaps at the wrong place.
    pub(super) fn edits_of_others(&self, window: &[Entry<'a>], trace: &Trace) -> Vec<Edit<'a>> {
        let failed = trace.matches.len();
        let site = self.site(window, trace, failed);
        let is_free =
            |index: &usize| window[*index].check.kind != Kind::Not && !window[*index].is_anchor;
        let free = || (0..failed).rev().filter(is_free);
        let mut suspects: Vec<usize> = free().take(2).collect();
        // The first to pass over where the failing one would match, and the one that passed over most.
        let passed = self.find_after(site.entry, site.earlier, self.state.at..self.end);
        let overtaker =
            passed.and_then(|found| free().rfind(|&it| trace.matches[it].range.end > found.start));
        suspects.extend(overtaker);
        suspects.extend(
            free().max_by_key(|&it| trace.matches[it].range.start - trace.matches[it].from),
        );
        let pattern = &site.entry.check.pattern;
        let defines_input = |index: &usize| {
            let mut captures = trace.matches[*index].captures.iter();
            captures.any(|it| {
                memchr::memmem::find(pattern, &[b"[[", &it.variable[..], b"]]"].concat()).is_some()
            })
        };
        suspects.extend(free().filter(defines_input).take(3));
        suspects.sort_unstable();
        suspects.dedup();
        let rewrites = suspects
            .into_iter()
            .flat_map(|it| self.rewrites(&self.site(window, trace, it), Some(&trace.matches[it])));
        let mut edits: Vec<_> = rewrites
            .map(|edit| Edit {
                cost: edit.cost + BLAME,
                ..edit
            })
            .collect();
        let moves = (1..=FURTHEST_MOVE).flat_map(|by| {
            [
                (failed.checked_sub(by), failed),
                (Some(failed), failed + by),
            ]
        });
        edits.extend(moves.filter_map(|(first, last)| moved_up(window, first?..last + 1)));
        edits
    }

    /// Rewrites of a pattern for the lines that are like it, other than that of its `current` match.
    fn rewrites(&self, site: &Site<'_, 'a>, current: Option<&Match>) -> Vec<Edit<'a>> {
        let Some(aligner) = self.aligner(site.entry, site.earlier) else {
            return Vec::new();
        };
        let input = self.subject.input.haystack();
        let kind = site.entry.check.kind;
        let group = site
            .before
            .iter()
            .zip(site.earlier)
            .rev()
            .take_while(|(it, _)| kind == Kind::Dag && it.check.kind == kind);
        let claims: Vec<_> = group
            .map(|(_, found)| found)
            .chain(current)
            .map(|found| &found.range)
            .collect();
        let is_free = |alignment: &Alignment| {
            let span = alignment.span();
            claims
                .iter()
                .all(|claim| claim.end <= span.start || span.end <= claim.start)
        };
        let is_claimed = |line: &Range<usize>| {
            claims
                .iter()
                .any(|claim| claim.start <= line.start + 1 && line.end <= claim.end)
        };
        let lines = || lines_in(input.exact, site.from..self.end);
        let searched = if kind.follows() {
            MOST_ADDED
        } else {
            LINES_SEARCHED
        };
        let closest = aligner.closest(
            input,
            lines().take(searched).filter(|line| !is_claimed(line)),
        );
        let mut alignments: Vec<_> = closest
            .into_iter()
            .filter(|it| is_free(it))
            .take(LINES_TRIED)
            .collect();
        let own_line = lines()
            .nth(usize::from(kind == Kind::Next))
            .filter(|_| kind.follows());
        alignments.extend(
            own_line
                .clone()
                .filter(|own| alignments.iter().all(|it| it.line != *own))
                .and_then(|own| aligner.align(input, own)),
        );

        let mut edits = Vec::new();
        for alignment in alignments.iter().filter(|alignment| {
            alignment.distance <= LIKE
                && aligner.resembles(alignment, input, own_line.as_ref() == Some(&alignment.line))
        }) {
            let skipped = count_line_breaks(&input.exact[site.from..alignment.line.start]);
            let cost = CHEAPEST_EDIT + alignment.distance / 10 + (skipped + 1).ilog2();
            for (choice, entry) in (0..).zip(self.rewritten(site, &aligner, alignment, false)) {
                let placed = match self.bridges(site, entry.clone(), alignment.line.start) {
                    bridges if bridges.is_empty() => vec![site.edit(vec![entry], 0)],
                    bridges => bridges,
                };
                edits.extend(placed.into_iter().map(|edit| Edit {
                    cost: edit.cost + cost + choice,
                    ..edit
                }));
            }
        }
        edits
    }

    /// Rewrites of a pattern for the only line that it can mean, however unlike it that is.
    fn replacements(&self, site: &Site<'_, 'a>, after: &[Entry<'a>]) -> Vec<Edit<'a>> {
        let input = self.subject.input.haystack();
        let kind = site.entry.check.kind;
        let next = after.iter().find(|entry| entry.check.kind != Kind::Not);
        let next = next.and_then(|next| {
            Some((
                next.check.kind,
                self.find_after(next, site.earlier, site.from..self.end)?
                    .start,
            ))
        });
        let lines = |end: usize| lines_in(input.exact, site.from..end);
        let whole_lines = |end: usize| {
            let is_started =
                |line: &Range<usize>| line.start > 0 && input.exact[line.start - 1] != b'\n';
            lines(end).filter(move |line| {
                !is_started(line) && !self.subject.format.is_noise(&input.exact[line.clone()])
            })
        };
        let line = match (kind, next) {
            (Kind::Same, _) => lines(self.end).next(),
            (Kind::Next | Kind::Empty, _) => lines(self.end).nth(1),
            (_, Some((Kind::Same, start))) => lines(start).last(),
            (_, Some((Kind::Next, start))) => {
                whole_lines(self.line_range(start).start.max(site.from)).last()
            }
            _ => {
                let mut between = whole_lines(next.map_or(self.end, |(_, start)| {
                    self.line_range(start).start.max(site.from)
                }));
                between.next().filter(|_| between.next().is_none())
            }
        };
        let Some(line) = line else { return Vec::new() };
        let kind = if kind == Kind::Empty {
            Kind::Next
        } else {
            kind
        };
        let mut entries = Vec::new();
        if let Some(aligner) = self.aligner(site.entry, site.earlier)
            && let Some(alignment) = aligner.align(input, line.clone())
            && aligner.resembles(&alignment, input, true)
        {
            entries = self.rewritten(site, &aligner, &alignment, true);
        }
        entries.extend(self.added(site, kind, std::iter::once(line)));
        (0..)
            .zip(entries)
            .map(|(choice, entry)| site.edit(vec![entry], REPLACE + choice))
            .collect()
    }

    /// Ways to let `entry` match at `offset`, if that is not on the line that its suffix demands.
    fn bridges(&self, site: &Site<'_, 'a>, entry: Entry<'a>, offset: usize) -> Vec<Edit<'a>> {
        let input = self.subject.input.bytes();
        let apart = count_line_breaks(&input[site.from..offset]);
        let change = |kind| site.edit(vec![with_kind(&entry, kind)], CHANGE_KIND);
        match (entry.check.kind, apart) {
            (Kind::Next, 0) => vec![change(Kind::Same)],
            (Kind::Same, 1) => vec![change(Kind::Next)],
            (Kind::Same, 2..) => vec![change(Kind::Plain(1))],
            (kind @ (Kind::Next | Kind::Empty), 2..) => {
                let mut edits =
                    Vec::from_iter((kind == Kind::Next).then(|| change(Kind::Plain(1))));
                if apart <= MOST_ADDED {
                    let new_lines = lines_in(input, site.from..offset).skip(1).take(apart - 1);
                    let added = self.added(site, Kind::Next, new_lines);
                    edits.push(site.edit([added, vec![entry]].concat(), ADD_LINES + apart as u32));
                }
                edits
            }
            _ => Vec::new(),
        }
    }

    /// Lowers a count to the number of matches.
    fn recount(&self, site: &Site<'_, 'a>) -> Option<Edit<'a>> {
        let find = |from: usize| {
            self.find_after(site.entry, site.earlier, from..self.end)
                .filter(|found| found.end > from)
        };
        let count = std::iter::successors(find(site.from), |last| find(last.end)).count();
        let count = u32::try_from(count).ok().filter(|&count| count > 0)?;
        Some(site.edit(vec![site.with_kind(Kind::Plain(count))], CHEAPEST_EDIT))
    }
}

/// Moves the last pattern of `range` to its front. The suffixes stay, as they tell of places.
fn moved_up<'a>(window: &[Entry<'a>], range: Range<usize>) -> Option<Edit<'a>> {
    let old = window.get(range.clone())?;
    let is_movable = |entry: &Entry<'_>| {
        matches!(entry.check.kind, Kind::Plain(1) | Kind::Next | Kind::Same)
            && entry.slot.prefix == old[0].slot.prefix
    };
    let sources = old.last().into_iter().chain(old);
    let entries = old.iter().zip(sources).map(|(place, source)| Entry {
        check: Check {
            kind: place.check.kind,
            ..source.check.clone()
        },
        ..place.clone()
    });
    old.iter().all(is_movable).then(|| Edit {
        range,
        entries: entries.collect(),
        cost: MOVE + 10 * old.len() as u32,
    })
}
