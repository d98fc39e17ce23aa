//! Moves each diagnostic from the place that the tool prints to the one that `-verify` compares.
//!
//! The two differ after `#line`, and in the arguments of a macro, which count as its first line.

use std::collections::HashMap;
use std::ops::Range;

use super::source::{Item, Source};
use super::unit::{Step, Unit};
use crate::expect::{Annotation, Diagnostic};

pub(super) struct Places<'a> {
    main: &'a Source,
    stretches: Vec<Stretch<'a>>,
    /// The outermost macro calls in order, each with whether all of it is surely arguments.
    calls: Vec<(Range<usize>, bool)>,
}

/// Lines that the tool numbers from `number`, in a file that it calls `name`.
struct Stretch<'a> {
    lines: Range<usize>,
    number: usize,
    name: Option<&'a str>,
}

impl<'a> Places<'a> {
    pub(super) fn new(unit: &'a Unit<'_>, reached: &[Step]) -> Self {
        let main = &unit.sources[0];
        let directives = unit.sources.iter().flat_map(Source::directives);
        let takes_arguments: HashMap<_, _> = directives.filter_map(|it| it.definition()).collect();
        let mut stretches: Vec<Stretch<'a>> = Vec::new();
        let mut calls = Vec::new();
        for step in reached.iter().filter(|step| step.source == 0) {
            match &main.items[step.item] {
                Item::Renumbering { from, number, name } => {
                    let earlier = stretches.last_mut().filter(|it| it.lines.start < *from);
                    let earlier_name = earlier.and_then(|earlier| {
                        earlier.lines.end = *from;
                        earlier.name
                    });
                    stretches.push(Stretch {
                        lines: *from..main.lines.last() + 1,
                        number: *number,
                        name: name.as_deref().or(earlier_name),
                    });
                }
                Item::Call {
                    name,
                    bytes,
                    has_directive,
                } => {
                    let is_sure =
                        !has_directive && takes_arguments.get(name.as_str()) == Some(&true);
                    calls.push((bytes.clone(), is_sure));
                }
                Item::Annotated(_) | Item::Directive(_) => {}
            }
        }
        calls.sort_by_key(|(bytes, _)| bytes.start);
        calls.dedup_by(|inner, outer| inner.0.end <= outer.0.end);
        Places {
            main,
            stretches,
            calls,
        }
    }

    /// Where the printed place leaves a doubt, the annotations settle it.
    pub(super) fn relocate(&self, diagnostics: &mut [Diagnostic], annotations: &[Annotation]) {
        let mut wishes = HashMap::<_, Vec<_>>::new();
        for annotation in annotations {
            wishes
                .entry(annotation.target_line())
                .or_default()
                .push(annotation);
        }
        for diagnostic in diagnostics {
            let is_wanted = |&line: &usize| {
                let mut there = wishes.get(&Some(line)).into_iter().flatten();
                there.any(|it| it.severity == diagnostic.severity && it.accepts_text(diagnostic))
            };
            let lines: Vec<_> = self
                .real_lines(diagnostic)
                .flat_map(|line| self.with_call(line, diagnostic.column))
                .collect();
            // What has no file, such as `<command line>`, counts as the same line of the checked one.
            let is_fileless = diagnostic
                .file
                .as_ref()
                .is_some_and(|file| file.starts_with('<'));
            let mut possible = lines
                .iter()
                .copied()
                .chain(diagnostic.line.filter(|_| is_fileless));
            match possible.find(is_wanted).or(lines.first().copied()) {
                Some(line) => {
                    diagnostic.column.take_if(|_| diagnostic.line != Some(line));
                    diagnostic.file = None;
                    diagnostic.line = Some(line);
                }
                None => diagnostic.file = diagnostic.file.take().map(canonical),
            }
        }
    }

    /// The lines of the checked file that the tool may have printed so.
    fn real_lines(&self, diagnostic: &Diagnostic) -> impl Iterator<Item = usize> {
        let renumbered = self.stretches.iter().filter_map(move |stretch| {
            let is_named = match &diagnostic.file {
                Some(file) => stretch.name == Some(file),
                None => stretch
                    .name
                    .is_none_or(|name| self.main.path.ends_with(name)),
            };
            let line = stretch
                .lines
                .start
                .checked_add(diagnostic.line?.checked_sub(stretch.number)?)?;
            (is_named && stretch.lines.contains(&line)).then_some(line)
        });
        let first_renumbered = self
            .stretches
            .first()
            .map_or(usize::MAX, |it| it.lines.start);
        let own = diagnostic.own_line();
        // A file that includes itself starts its numbers afresh.
        own.filter(|&line| line < first_renumbered)
            .into_iter()
            .chain(renumbered)
            .chain(own)
    }

    fn with_call(&self, line: usize, column: Option<usize>) -> Vec<usize> {
        let offset = self
            .main
            .lines
            .start(line)
            .saturating_add(column.unwrap_or(1).saturating_sub(1));
        let call = self
            .calls
            .get(self.calls.partition_point(|(bytes, _)| bytes.end <= offset));
        match call.filter(|(bytes, _)| bytes.contains(&offset)) {
            Some((bytes, true)) => vec![self.main.lines.number_at(bytes.start)],
            Some((bytes, false)) => vec![self.main.lines.number_at(bytes.start), line],
            None => vec![line],
        }
    }
}

fn canonical(file: String) -> String {
    std::fs::canonicalize(&file).map_or(file, |path| path.to_string_lossy().into_owned())
}
