//! The `//~ ERROR text` annotations of rustc's own tests.

use std::collections::BTreeSet;

use super::annotation::{Spelling, Target};
use super::text::Text;
use super::tilde::{self, Tag};
use super::{Annotation, Chunk, Comment, Malformed, Severity, foreign};

/// The annotations of a chunk, under every revision.
pub(crate) struct Reading {
    pub(super) written: Vec<Annotation>,
    malformed: Vec<Malformed>,
    /// The kinds that `//@ dont-require-annotations` names, each with its revisions.
    waived: Vec<(String, Severity)>,
}

impl Reading {
    /// `revisions` are those under test, which decide what `//~|` follows.
    pub(crate) fn of(chunk: &Chunk<'_>, comment: &Comment, revisions: &[String]) -> Self {
        let mut reading = Reading {
            written: Vec::new(),
            malformed: Vec::new(),
            waived: Vec::new(),
        };
        let mut offset = chunk.offset;
        let lines = chunk.first_line..=chunk.last_line();
        for (number, line) in (chunk.first_line..).zip(chunk.text.split('\n')) {
            reading.waived.extend(waiver(line));
            if let Some(tag) = tilde::find(line, &comment.opener) {
                let target =
                    reading
                        .target(&tag, number, revisions)
                        .and_then(|target| match target {
                            Target::Line(line) if !lines.contains(&line) => {
                                Err("the place points outside the file, or across a split marker")
                            }
                            _ => Ok(target),
                        });
                match target.and_then(|target| annotation(&tag, number, target, revisions)) {
                    Ok(annotation) => reading.written.push(Annotation {
                        columns: tag.start..line.trim_end().len(),
                        comment: offset + tag.start..offset + line.trim_end().len(),
                        ..annotation
                    }),
                    Err(problem) => reading.malformed.push(Malformed::new(
                        number,
                        tag.start,
                        problem.to_owned(),
                    )),
                }
            } else if let Some((at, problem)) = foreign::expected(line) {
                reading.malformed.push(Malformed::new(number, at, problem));
            }
            offset += line.len() + 1;
        }
        reading
    }

    fn target(
        &self,
        tag: &Tag<'_>,
        number: usize,
        revisions: &[String],
    ) -> Result<Target, &'static str> {
        let is_seen = |earlier: &&Annotation| {
            let is_shared = || {
                tag.revisions
                    .split(',')
                    .any(|name| earlier.prefix.split(',').any(|it| it == name))
            };
            if applies(tag.revisions, revisions) {
                applies(&earlier.prefix, revisions)
            } else {
                earlier.prefix.is_empty() || is_shared()
            }
        };
        match tag.place.bytes().next() {
            Some(b'|') => {
                let followed = self.written.iter().rfind(is_seen).or(self
                    .written
                    .last()
                    .filter(|_| !applies(tag.revisions, revisions)));
                Ok(followed
                    .ok_or(
                        "`//~|` repeats the line of the annotation before it, and there is none",
                    )?
                    .target
                    .clone())
            }
            Some(b'?') => Ok(Target::Unknown),
            Some(b'v') => Ok(Target::Line(number + tag.place.len())),
            _ => Ok(Target::Line(number.saturating_sub(tag.place.len()))),
        }
    }

    /// The annotations that apply under `revisions`, and the attempts that cannot be read.
    pub(crate) fn in_force(&self, revisions: &[String]) -> (Vec<Annotation>, Vec<Malformed>) {
        let applying = self
            .written
            .iter()
            .filter(|it| applies(&it.prefix, revisions));
        (applying.cloned().collect(), self.malformed.clone())
    }

    /// Errors and warnings need annotations, and so does each other kind that has one.
    pub(crate) fn required(&self, revisions: &[String]) -> BTreeSet<Severity> {
        let annotated = self
            .written
            .iter()
            .filter(|it| it.names_severity && applies(&it.prefix, revisions));
        let mut kinds: BTreeSet<_> = annotated
            .map(|it| it.severity)
            .chain([Severity::Error, Severity::Warning])
            .collect();
        for (_, kind) in self
            .waived
            .iter()
            .filter(|(names, _)| applies(names, revisions))
        {
            kinds.remove(kind);
        }
        kinds
    }
}

fn applies(names: &str, revisions: &[String]) -> bool {
    names.is_empty()
        || names
            .split(',')
            .any(|name| revisions.iter().any(|it| it == name))
}

fn annotation(
    tag: &Tag<'_>,
    number: usize,
    target: Target,
    revisions: &[String],
) -> Result<Annotation, &'static str> {
    if !tag.revisions.is_empty() && revisions.is_empty() {
        return Err("it belongs to a revision; name the one under test with `--prefixes`");
    } else if tag.kind.is_none() && tag.text.is_empty() {
        return Err("a kind or a text must follow, as in `//~ ERROR mismatched types`");
    }
    Ok(Annotation {
        prefix: tag.revisions.to_owned(),
        place: tag.place.to_owned(),
        names_severity: tag.kind.is_some(),
        ..Annotation::new(
            number,
            tag.kind.unwrap_or(Severity::Error),
            target,
            Text::plain(tag.text),
            Spelling::Rustc,
        )
    })
}

fn waiver(line: &str) -> Option<(String, Severity)> {
    let rest = line.trim_start().strip_prefix("//@")?.trim_start();
    let (revisions, rest) = rest
        .strip_prefix('[')
        .and_then(|it| it.split_once(']'))
        .unwrap_or(("", rest));
    let kind = rest
        .trim_start()
        .strip_prefix("dont-require-annotations:")?;
    Some((revisions.to_owned(), tilde::kind(kind.trim())?))
}
