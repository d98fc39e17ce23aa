//! Turns one output into directives: a label for each function, a NEXT for each line, and a
//! variable for each numbered name.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Subject;
use super::file::{Check, indentation};
use super::format::{Layout, Name, Varying};
use super::spell::{Speller, class_at, variable_for};
use crate::check::directive::Kind;
use crate::check::text::{lines_in, trim_end};

/// Directives that stay together in the test.
pub(super) struct Section {
    /// The function that it checks.
    pub name: Option<Vec<u8>>,
    pub lines: Vec<Drafted>,
}

pub(super) struct Drafted {
    pub check: Check,
    /// The line of the output that it checks, from 0.
    pub source: usize,
    /// How far that line is indented within its section.
    pub indent: usize,
}

/// Drafts the directives for all lines but those `omitted`.
pub(super) fn draft(subject: &Subject<'_>, omitted: &FxHashSet<usize>) -> Vec<Section> {
    let raw = &subject.observed.input;
    let mut drafter = Drafter {
        subject,
        indents: lines_in(raw, 0..raw.len())
            .map(|line| indentation(&raw[line]).len())
            .collect(),
        scope: Scope::default(),
        sections: Vec::new(),
        label_end: 0,
    };
    let input = subject.input.bytes();
    let format = &subject.format;
    let mut is_inside = false;
    let mut has_gap = true;
    let mut blanks = Vec::new();
    // The indentation of a line that is noise and opens a region, whose end is noise too.
    let mut open_noise = None;
    for (number, range) in lines_in(input, 0..input.len()).enumerate() {
        let line = &input[range.clone()];
        let indent = drafter.indents[number];
        let opening = format.opening(line);
        if line.starts_with(b"// -----") {
            drafter.scope = Scope::default();
        }
        if line.is_empty() && !format.is_closing(line) && is_inside {
            blanks.push(number);
            continue;
        }
        is_inside &= !(format.layout() == Layout::Labels && format.is_closing(line));
        let is_noise = !is_inside && opening.is_none() && format.is_noise(line);
        let closes_noise = line == b"}" && open_noise.take_if(|open| *open == indent).is_some();
        if is_noise && line.ends_with(b"{") {
            open_noise = Some(indent);
        }
        if is_noise || closes_noise || omitted.contains(&number) || subject.is_unwritable(line) {
            has_gap = true;
            blanks.clear();
        } else {
            has_gap |= blanks.iter().any(|blank| omitted.contains(blank));
            let blanks = std::mem::take(&mut blanks);
            if opening.is_some() || has_gap && !is_inside {
                let name = opening.map(|(_, name)| name.to_vec());
                drafter.sections.push(Section {
                    name,
                    lines: Vec::new(),
                });
            } else if !has_gap {
                blanks
                    .into_iter()
                    .for_each(|blank| drafter.push(Kind::Empty, &[], blank));
            }
            match opening {
                Some((end, _)) => drafter.opening(number, range, end),
                None => drafter.line(
                    number,
                    line,
                    if has_gap { Kind::Plain(1) } else { Kind::Next },
                    0,
                ),
            }
            has_gap = false;
        }
        is_inside =
            (is_inside || opening.is_some() || !is_noise && format.layout() == Layout::Prose)
                && !format.is_closing(line);
    }
    if drafter.sections.is_empty() && omitted.is_empty() {
        drafter.fallback();
    }
    drafter.sections
}

struct Drafter<'a> {
    subject: &'a Subject<'a>,
    /// That of each line, before its blanks were made canonical.
    indents: Vec<usize>,
    scope: Scope,
    sections: Vec<Section>,
    /// Where the last label ends in the output.
    label_end: usize,
}

impl Drafter<'_> {
    fn push(&mut self, kind: Kind, pattern: &[u8], source: usize) {
        if self.sections.is_empty() {
            self.sections.push(Section {
                name: None,
                lines: Vec::new(),
            });
        }
        let last = self.sections.len() - 1;
        let lines = &mut self.sections[last].lines;
        let first = lines.first().map_or(source, |first| first.source);
        let mut indent = self.indents[source].saturating_sub(self.indents[first]);
        // Assembly is indented by a tab, and its comments by forty spaces.
        if self.subject.format.layout() == Layout::Labels && indent > 0 {
            indent = 2;
        }
        lines.push(Drafted {
            check: Check::new(kind, pattern),
            source,
            indent,
        });
    }

    /// FileCheck needs a directive even for an output that is all blanks, or all noise.
    fn fallback(&mut self) {
        let input = self.subject.input.bytes();
        let lines = lines_in(input, 0..input.len()).map(|range| &input[range]);
        let mut lines = lines.enumerate();
        if let Some((number, line)) = lines.find(|(_, it)| !self.subject.is_unwritable(it)) {
            self.line(number, line, Kind::Plain(1), 0);
        } else if !input.is_empty() && input.trim_ascii().is_empty() {
            self.push(Kind::Not, b"{{[^[:space:]]}}", 0);
        }
    }

    /// A label cannot hold variables, so a SAME takes the rest of the line if that needs any.
    fn opening(&mut self, number: usize, range: Range<usize>, label_length: usize) {
        let subject = self.subject;
        let input = subject.input.bytes();
        let line = &input[range.clone()];
        self.scope.close(0);
        let parts = subject.format.varying(line);
        let options = &subject.observed.options;
        let first_name = parts
            .iter()
            .find(|part| part.name.is_some() && part.range.start >= label_length);
        let label = match first_name.filter(|_| !options.match_full_lines) {
            Some(_) => 0..label_length,
            None => 0..line.len(),
        };
        let label = subject.trimmed(line, label);
        let mut speller = Speller::new(subject.hazards);
        let passed = &input[self.label_end..range.start];
        if memchr::memmem::find(passed, &line[label.clone()]).is_some() && !options.match_full_lines
        {
            speller.wildcard(if label.start == 0 {
                "^"
            } else {
                "^[[:blank:]]*"
            });
        }
        spell_parts(
            &mut speller,
            line,
            label.clone(),
            &parts,
            |speller, _, class| speller.wildcard(class),
        );
        self.push(Kind::Label, &speller.finish(), number);
        self.label_end = range.start + label.end;
        if !line[label.end..].trim_ascii().is_empty() {
            self.line(number, line, Kind::Same, label.end);
        }
    }

    /// Checks `line` from the offset `from` on.
    fn line(&mut self, number: usize, line: &[u8], kind: Kind, from: usize) {
        let subject = self.subject;
        let format = &subject.format;
        let indent = self.indents[number];
        let has_regions = format.layout() == Layout::Regions;
        let is_block = line.trim_ascii_start().starts_with(b"^");
        let next_indent = self.indents.get(number + 1).copied().unwrap_or(0);
        // Where there are no regions, all names last to the next label.
        let depth = |name: &Name| match has_regions && !name.is_global {
            true => indent + usize::from(is_block || next_indent > indent && !name.is_definition),
            false => 0,
        };
        if has_regions && !is_block {
            self.scope.close(indent + 1);
        }
        let options = &subject.observed.options;
        let end = if options.match_full_lines {
            line.len()
        } else {
            format.checked_length(line)
        };
        let checked = subject.trimmed(line, from..end);
        let parts = format.varying(line);
        let mut speller = Speller::new(subject.hazards);
        let mut ends_in_use = false;
        spell_parts(
            &mut speller,
            line,
            checked.clone(),
            &parts,
            |speller, part, class| {
                let Some(name) = &part.name else {
                    return speller.wildcard(class);
                };
                let text = &line[part.range.clone()];
                if let Some(variable) = self.scope.find(name, text) {
                    ends_in_use = part.range.end == checked.end;
                    return speller.refer(variable, class);
                }
                let sigil = if name.is_global && options.enable_var_scope {
                    "$"
                } else {
                    ""
                };
                speller.define(self.scope.bind(name, text, sigil, depth(name)), class);
            },
        );
        let ends_in_part = parts
            .last()
            .is_some_and(|part| part.range.end == checked.end);
        let is_open = ends_in_use || !ends_in_part && format.is_open_ended(&line[..checked.end]);
        if is_open && !options.match_full_lines && trim_end(line).len() == checked.end {
            speller.wildcard(if checked.end == line.len() {
                "$"
            } else {
                "[[:blank:]]*$"
            });
        }
        self.push(kind, &speller.finish(), number);
    }
}

/// Spells `range` of `line`, and leaves each of `parts` in it to `spell`, with what matches it.
pub(super) fn spell_parts<'a>(
    speller: &mut Speller<'a>,
    line: &[u8],
    range: Range<usize>,
    parts: &[Varying],
    mut spell: impl FnMut(&mut Speller<'a>, &Varying, &str),
) {
    let mut at = range.start;
    for part in parts
        .iter()
        .filter(|part| range.start <= part.range.start && part.range.end <= range.end)
    {
        speller.text(&line[at..part.range.start]);
        spell(speller, part, &class_at(line, &part.range, part.class));
        at = part.range.end;
    }
    speller.text(&line[at..range.end]);
}

/// A name of the output: its stem and the part that varies.
type Key = (String, Vec<u8>);

struct Binding {
    variable: Vec<u8>,
    /// Whether the output has defined it, and not just used it ahead of that.
    is_defined: bool,
}

/// The variable of each name that is in scope.
#[derive(Default)]
struct Scope {
    /// Innermost last.
    bindings: FxHashMap<Key, Vec<Binding>>,
    /// The names that are not global, each with the indentation that it needs.
    locals: Vec<(usize, Key)>,
    variables: FxHashSet<Vec<u8>>,
}

impl Scope {
    /// Gives nothing for a name that is new, or is defined anew.
    fn find(&mut self, name: &Name, text: &[u8]) -> Option<&[u8]> {
        let binding = self
            .bindings
            .get_mut(&(name.stem.clone(), text.to_vec()))?
            .last_mut()?;
        let is_redefined = name.is_definition && binding.is_defined;
        binding.is_defined |= name.is_definition;
        (!is_redefined).then_some(&binding.variable)
    }

    fn bind(&mut self, name: &Name, text: &[u8], sigil: &str, depth: usize) -> &[u8] {
        let key = (name.stem.clone(), text.to_vec());
        let variable = variable_for(text, &name.stem, sigil, |name| {
            self.variables.contains(name)
        });
        self.variables.insert(variable.clone());
        if !name.is_global {
            let place = self.locals.partition_point(|(other, _)| *other <= depth);
            self.locals.insert(place, (depth, key.clone()));
        }
        let binding = Binding {
            variable,
            is_defined: name.is_definition,
        };
        &self
            .bindings
            .entry(key)
            .or_default()
            .push_mut(binding)
            .variable
    }

    /// Forgets the local names that need an indentation of `depth` or more.
    fn close(&mut self, depth: usize) {
        while let Some((_, key)) = self.locals.pop_if(|(needed, _)| *needed >= depth) {
            if let Some(binding) = self.bindings.get_mut(&key).and_then(Vec::pop) {
                self.variables.remove(&binding.variable);
            }
        }
    }
}
