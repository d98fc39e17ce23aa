//! Writes the pattern that an alignment calls for. The author's blocks stay wherever they still
//! agree, and a numbered name in new text becomes the variable that holds it.

use std::ops::Range;

use super::edits::Site;
use super::trial::Capture;
use super::{Entry, Repairer};
use crate::check::align::{Aligner, Alignment, Atom, Facing, Wants};
use crate::check::bless::draft::spell_parts;
use crate::check::bless::file::Check;
use crate::check::bless::format::Varying;
use crate::check::bless::spell::{Speller, class_at, variable_for};
use crate::check::directive::Kind;
use crate::check::pattern::find_block;
use crate::check::text::lossy;

/// Spells patterns for one place in the window.
struct Rewriter<'r, 'a> {
    repairer: &'r Repairer<'a>,
    site: &'r Site<'r, 'a>,
    /// The variables that the new patterns define, with their ranges of the input.
    defined: Vec<(Vec<u8>, Range<usize>)>,
    /// Whether the author wrote numbered names as they are.
    spells_out: bool,
}

impl<'a> Repairer<'a> {
    /// The directive rewritten for an alignment, best choice first. `is_whole` covers all its line.
    pub(super) fn rewritten(
        &self,
        site: &Site<'_, 'a>,
        aligner: &Aligner<'_>,
        alignment: &Alignment,
        is_whole: bool,
    ) -> Vec<Entry<'a>> {
        let span = alignment.span();
        let mut spans = vec![span.clone()];
        if is_whole || self.subject.observed.options.match_full_lines {
            spans = vec![alignment.line.clone()];
        } else if let Some(last) = alignment
            .facing
            .iter()
            .rfind(|it| it.agrees)
            .filter(|it| it.range.end < span.end)
        {
            // The words after that may be for the next directive to match.
            spans.push(span.start..last.range.end);
        }
        let old = &site.entry.check;
        let patterns = spans.into_iter().map(|span| {
            let span = self.subject.trimmed(self.subject.input.bytes(), span);
            match old.literal {
                true => self.subject.input.bytes()[span].to_vec(),
                false => Rewriter::new(self, site).aligned(aligner, alignment, span),
            }
        });
        let entries = patterns
            .filter(|new| **new != *old.pattern)
            .map(|new| Entry {
                check: Check {
                    pattern: new.into(),
                    ..old.clone()
                },
                replaces: Some(old.pattern.clone()),
                ..site.entry.clone()
            });
        entries.collect()
    }

    /// New directives of one kind for `lines`.
    pub(super) fn added(
        &self,
        site: &Site<'_, 'a>,
        kind: Kind,
        lines: impl Iterator<Item = Range<usize>>,
    ) -> Vec<Entry<'a>> {
        let input = self.subject.input.bytes();
        let mut rewriter = Rewriter::new(self, site);
        let checks = lines.map(|line| {
            if line.is_empty() && kind == Kind::Next {
                return Check::new(Kind::Empty, b"");
            }
            let mut speller = Speller::new(self.subject.hazards);
            let length = self.subject.format.checked_length(&input[line.clone()]);
            let end = if self.subject.observed.options.match_full_lines {
                line.end
            } else {
                line.start + length
            };
            rewriter.text(
                &mut speller,
                self.subject.trimmed(input, line.start..end),
                &[],
            );
            Check::new(kind, &speller.finish())
        });
        checks
            .map(|check| Entry {
                check,
                replaces: Some([].into()),
                ..site.entry.clone()
            })
            .collect()
    }
}

impl<'r, 'a> Rewriter<'r, 'a> {
    fn new(repairer: &'r Repairer<'a>, site: &'r Site<'r, 'a>) -> Self {
        let pattern = &site.entry.check.pattern;
        let has_names = || {
            repairer
                .subject
                .format
                .varying(pattern)
                .iter()
                .any(|part| part.name.is_some())
        };
        Self {
            repairer,
            site,
            defined: Vec::new(),
            spells_out: find_block(pattern).is_none() && has_names(),
        }
    }

    fn input(&self) -> &'a [u8] {
        self.repairer.subject.input.bytes()
    }

    fn aligned(
        mut self,
        aligner: &Aligner<'_>,
        alignment: &Alignment,
        span: Range<usize>,
    ) -> Vec<u8> {
        let mut speller = Speller::new(self.repairer.subject.hazards);
        let mut at = span.start;
        let mut kept = Vec::new();
        for (atom, facing) in aligner.atoms.iter().zip(&alignment.facing) {
            let range =
                facing.range.start.clamp(at, span.end)..facing.range.end.clamp(at, span.end);
            if !atom.is_block() {
                kept.extend(facing.agrees.then_some((range, atom.written)));
            } else if let Some(block) = self
                .block(atom, facing)
                .filter(|_| facing.agrees || range == facing.range)
            {
                self.text(&mut speller, at..range.start, &std::mem::take(&mut kept));
                speller.block(&block);
                self.defined
                    .extend(defined_by(&block).map(|variable| (variable.to_vec(), range.clone())));
                at = range.end;
            }
        }
        self.text(&mut speller, at..span.end, &kept);
        speller.finish()
    }

    /// What becomes of a block. With nothing, the text that it faces is spelt anew.
    fn block(&self, atom: &Atom<'_>, facing: &Facing) -> Option<Vec<u8>> {
        let input = self.input();
        let text = &input[facing.range.clone()];
        let used = used_by(atom.written);
        let mut earlier = self
            .defined
            .iter()
            .rev()
            .filter(|(variable, _)| Some(&variable[..]) == used);
        let is_other = earlier
            .next()
            .is_some_and(|(_, range)| input[range.clone()] != *text);
        if facing.agrees && !is_other {
            return Some(atom.written.to_vec());
        }
        if text.is_empty() {
            return None;
        }
        let line = self.repairer.line_range(facing.range.start);
        let define = |variable: &[u8]| {
            let class = class_at(&input[..line.end], &facing.range, "");
            [b"[[", variable, b":", class.as_bytes(), b"]]"].concat()
        };
        match (&atom.wants, defined_by(atom.written)) {
            (_, Some(variable)) => Some(define(variable)),
            (Wants::Value(_), _) if lossy(atom.written).contains("@LINE") => {
                let offset = lossy(text).parse::<i64>().ok()? - self.site.entry.slot.line as i64;
                let sigil = if atom.written[2] == b'#' { "#" } else { "" };
                Some(format!("[[{sigil}@LINE{offset:+}]]").into_bytes())
            }
            // The directive that defined it is gone.
            (Wants::Value(None), _) if self.holder_of(facing.range.clone()).is_none() => {
                used.map(define)
            }
            _ => None,
        }
    }

    /// Spells `range` of the input. `kept` are the parts of it that the old pattern had as text.
    fn text(
        &mut self,
        speller: &mut Speller<'_>,
        range: Range<usize>,
        kept: &[(Range<usize>, &[u8])],
    ) {
        let line = self.repairer.line_range(range.start);
        let mut text = self.input()[line.clone()].to_vec();
        let within = |range: &Range<usize>| range.start - line.start..range.end - line.start;
        let mut parts = self.repairer.subject.format.varying(&text);
        parts.retain(|part| {
            let overlap = |(kept, _): &(Range<usize>, _)| {
                within(kept)
                    .end
                    .min(part.range.end)
                    .saturating_sub(within(kept).start.max(part.range.start))
            };
            kept.iter().map(overlap).sum::<usize>() < part.range.len()
        });
        // Where case is ignored, the author's may differ.
        for (range, written) in kept
            .iter()
            .filter(|(range, written)| range.len() == written.len())
        {
            text[within(range)].copy_from_slice(written);
        }
        let holders: Vec<_> = parts
            .iter()
            .map(|part| self.holder(part, line.start))
            .collect();
        // A variable whose text has the sigil in it stands for the whole name.
        for (part, holder) in parts.iter_mut().zip(&holders) {
            if holder
                .as_ref()
                .is_some_and(|(_, length)| *length > part.range.len())
            {
                part.range = part.whole.clone();
            }
        }
        let is_label = self.site.entry.check.kind == Kind::Label;
        spell_parts(
            speller,
            &text,
            within(&range),
            &parts,
            |speller, part, class| {
                let place = line.start + part.range.start..line.start + part.range.end;
                match (&part.name, self.holder(part, line.start)) {
                    (Some(_), Some((variable, _))) if !is_label => speller.refer(&variable, class),
                    (Some(_), _) if self.spells_out => speller.text(&text[part.range.clone()]),
                    (Some(name), _) if !is_label => {
                        let is_scoped = name.is_global
                            && self.repairer.subject.observed.options.enable_var_scope;
                        let sigil = if is_scoped { "$" } else { "" };
                        let variable =
                            variable_for(&text[part.range.clone()], &name.stem, sigil, |it| {
                                self.is_taken(it)
                            });
                        speller.define(&variable, class);
                        self.defined.push((variable, place));
                    }
                    _ => speller.wildcard(class),
                }
            },
        );
    }

    fn captures(&self) -> impl Iterator<Item = &'r Capture> {
        self.site.earlier.iter().flat_map(|found| &found.captures)
    }

    fn is_taken(&self, variable: &[u8]) -> bool {
        self.repairer.words.contains(variable)
            || self.repairer.state.has_variable(variable)
            || self.captures().any(|it| it.variable == variable)
            || self.defined.iter().any(|(it, _)| it == variable)
    }

    /// The variable for the name that ends with `range` of the input.
    fn holder_of(&self, range: Range<usize>) -> Option<(Vec<u8>, usize)> {
        let line = self.repairer.line_range(range.start);
        let parts = self
            .repairer
            .subject
            .format
            .varying(&self.input()[line.clone()]);
        let is_faced = |part: &&Varying| {
            line.start + part.range.start < range.end && range.start < line.start + part.range.end
        };
        self.holder(parts.iter().find(is_faced)?, line.start)
    }

    /// The latest variable in scope that holds a name, and the length of its text.
    fn holder(&self, part: &Varying, line_start: usize) -> Option<(Vec<u8>, usize)> {
        let name = part.name.as_ref().filter(|name| !name.is_definition)?;
        let line = &self.input()[line_start..];
        let whole = &line[part.whole.clone()];
        let texts = [whole, &line[part.range.clone()]];
        // `%0` and `#0` are not one name, but an LLVM label is defined without its sigil.
        let is_it = |text: &[u8], end: usize| {
            let before = &self.input()[..end];
            texts.contains(&text)
                && (before.ends_with(whole) || before[..end - text.len()].ends_with(b"\n"))
        };
        let holds = |capture: &Capture| capture.end.is_some_and(|end| is_it(&capture.text, end));
        let mut own = self.defined.iter().rev();
        if let Some((variable, range)) =
            own.find(|(_, range)| is_it(&self.input()[range.clone()], range.end))
        {
            return Some((variable.clone(), range.len()));
        }
        let label = self
            .site
            .before
            .iter()
            .rposition(|entry| entry.check.kind == Kind::Label);
        let in_scope = &self.site.earlier[label.filter(|_| !name.is_global).unwrap_or(0)..];
        let recent = in_scope
            .iter()
            .flat_map(|found| &found.captures)
            .rfind(|it| holds(it));
        let settled = texts
            .iter()
            .filter_map(|text| self.repairer.state.holder(text));
        let mut settled = settled
            .filter(|(it, is_local)| holds(it) && (name.is_global || *is_local && label.is_none()));
        let capture = recent.or_else(|| Some(settled.next()?.0))?;
        let latest = self
            .captures()
            .filter(|it| it.variable == capture.variable)
            .last();
        latest
            .is_none_or(|it| it.text == capture.text)
            .then(|| (capture.variable.clone(), capture.text.len()))
    }
}

/// The `A` of `[[A]]`.
fn used_by(block: &[u8]) -> Option<&[u8]> {
    let inside = block.strip_prefix(b"[[")?.strip_suffix(b"]]")?;
    inside
        .iter()
        .all(|byte| !b":#@".contains(byte))
        .then_some(inside)
}

/// The `A` of `[[A:regex]]`.
fn defined_by(block: &[u8]) -> Option<&[u8]> {
    let inside = block
        .strip_prefix(b"[[")
        .filter(|inside| !inside.starts_with(b"#"))?;
    Some(&inside[..memchr::memchr(b':', inside)?])
}
