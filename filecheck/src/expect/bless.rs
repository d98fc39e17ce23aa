//! Rewrites annotations to say what the diagnostics say, and leaves alone those that are right.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use super::annotation::{Spelling, Target};
use super::comment::Comment;
use super::keyword::{self, COMMENT_MARKS};
use super::{Annotation, Chunk, Diagnostic, Failure, annotations};
use crate::files;

/// Rewrites the file at `path`, which holds `source`, so that the failures found in each of its
/// chunks are gone. Gives the change as a diff.
///
/// Call it only when the user asks for it, and never after the tool crashed.
pub fn bless(
    path: &Path,
    source: &str,
    checked: &[(Chunk<'_>, Vec<Failure>)],
) -> Result<String, String> {
    let text = blessed(source, checked, &Comment::of(path, source), Side::Above)?;
    // A compiler usually drops the byte-order mark as it reads a file.
    let saved = std::fs::read(path).map_err(files::cannot("read", path))?;
    let mark = if saved.strip_prefix("\u{feff}".as_bytes()) == Some(source.as_bytes()) {
        "\u{feff}"
    } else {
        ""
    };
    save(path, &format!("{mark}{source}"), &format!("{mark}{text}"))
}

/// Replaces `source` by `text` at `path`, unless the file holds something else by now.
pub(crate) fn save(path: &Path, source: &str, text: &str) -> Result<String, String> {
    if std::fs::read(path).map_err(files::cannot("read", path))? != source.as_bytes() {
        return Err(format!(
            "`{}` is not UTF-8, or has just changed; it is left as it is",
            path.display()
        ));
    }
    if text != source {
        files::replace(path, text.as_bytes()).map_err(files::cannot("write", path))?;
    }
    Ok(files::diff(&path.to_string_lossy(), source, text))
}

/// Where new annotations go.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Side {
    /// Just over their line.
    Above,
    /// At the end of their chunk, where they move no line and are inside no comment.
    End,
}

/// Whether the tool seems to have refused its command line: every annotation with a line would be
/// traded for messages with none.
fn has_not_read_file(checked: &[(Chunk<'_>, Vec<Failure>)]) -> bool {
    let (mut lost, mut said) = (0, Vec::new());
    for failure in checked.iter().flat_map(|(_, failures)| failures) {
        if let Failure::Mismatch(annotation, _) | Failure::Missing(annotation) = failure {
            lost += usize::from(matches!(annotation.target, Target::Line(_)));
        }
        if let Failure::Mismatch(_, diagnostic) | Failure::Unexpected(diagnostic) = failure {
            said.push(diagnostic.line);
        }
    }
    let all = checked.iter().flat_map(|(chunk, _)| annotations(chunk).0);
    let placed = all
        .filter(|annotation| matches!(annotation.target, Target::Line(_)))
        .count();
    lost > 0 && lost == placed && !said.is_empty() && said.iter().all(Option::is_none)
}

/// `source` with its annotations corrected. `checked` has every chunk, even those that pass.
pub(crate) fn blessed(
    source: &str,
    checked: &[(Chunk<'_>, Vec<Failure>)],
    comment: &Comment,
    side: Side,
) -> Result<String, String> {
    if has_not_read_file(checked) {
        return Err("cannot bless: the tool says nothing about any line of the file; check its command, or delete the annotations first".to_owned());
    }
    let body = source.trim_start_matches('\u{feff}');
    let existing = checked.iter().flat_map(|(chunk, _)| annotations(chunk).0);
    let mut plan = Plan {
        lines: source.split('\n').collect(),
        kept: existing
            .map(|annotation| (annotation.line, annotation))
            .collect(),
        corrected: BTreeMap::new(),
        removed: BTreeMap::new(),
        added: BTreeMap::new(),
        side,
    };
    // A file in MLIR's spelling must stay readable by MLIR's tools.
    let spelling = plan
        .kept
        .values()
        .next()
        .map_or(Spelling::Angles, |first| first.spelling);
    for (chunk, failures) in checked {
        for failure in failures {
            plan.mend(chunk, failure, spelling)?;
        }
    }
    let text = plan.write(comment, spelling).replacen(
        '\u{feff}',
        "",
        usize::from(body.len() < source.len()),
    );
    Ok(format!("{}{text}", &source[..source.len() - body.len()]))
}

/// The changes to make, by the old numbers of their lines.
struct Plan<'a> {
    lines: Vec<&'a str>,
    kept: BTreeMap<usize, Annotation>,
    /// What kept annotations are to say from now on.
    corrected: BTreeMap<usize, &'a Diagnostic>,
    /// What is left of each line that loses its annotation; `None` if it goes altogether.
    removed: BTreeMap<usize, Option<String>>,
    /// Diagnostics that get a new line, ahead of the line of this number.
    added: BTreeMap<usize, Vec<&'a Diagnostic>>,
    side: Side,
}

impl<'a> Plan<'a> {
    fn line(&self, number: usize) -> &'a str {
        self.lines
            .get(number.wrapping_sub(1))
            .copied()
            .unwrap_or_default()
    }

    fn mend(
        &mut self,
        chunk: &Chunk<'_>,
        failure: &'a Failure,
        spelling: Spelling,
    ) -> Result<(), String> {
        match failure {
            Failure::Malformed(it) => {
                return Err(format!(
                    "cannot bless: the annotation on line {} is malformed: {}",
                    it.line, it.problem
                ));
            }
            Failure::Mismatch(annotation, diagnostic) if annotation.accepts_place(diagnostic) => {
                self.corrected.insert(annotation.line, diagnostic);
            }
            Failure::Mismatch(annotation, diagnostic) => {
                self.remove(annotation);
                self.add(chunk, diagnostic, spelling);
            }
            Failure::Missing(annotation) => self.remove(annotation),
            Failure::Unexpected(diagnostic) => self.add(chunk, diagnostic, spelling),
        }
        Ok(())
    }

    fn remove(&mut self, annotation: &Annotation) {
        let line = self.line(annotation.line);
        let before = line[..annotation.columns.start].trim_end();
        let code = if keyword::starts_comment(before) {
            let opener = before.trim_end_matches(COMMENT_MARKS);
            // A semicolon that touches code ends a statement.
            let semicolon = usize::from(before[opener.len()..].starts_with(";/"));
            let is_bracketed = before.ends_with(['*', '-']) && opener.ends_with(['(', '<', '{']);
            before[..opener.len() + semicolon - usize::from(is_bracketed)]
                .trim_end()
                .to_owned()
        } else {
            format!("{before}{}", line[annotation.columns.end..].trim_end())
        };
        let is_empty = code.trim_start_matches('\u{feff}').is_empty();
        self.removed.insert(
            annotation.line,
            (!is_empty).then(|| code + carriage_return(line)),
        );
        self.kept.remove(&annotation.line);
    }

    fn add(&mut self, chunk: &Chunk<'_>, diagnostic: &'a Diagnostic, spelling: Spelling) {
        let mut number = diagnostic
            .own_line()
            .unwrap_or(0)
            .clamp(chunk.first_line, chunk.last_line());
        // A comment cannot stand inside a continued line, or ahead of `#!`.
        while number > chunk.first_line && self.line(number - 1).trim_end().ends_with('\\') {
            number -= 1;
        }
        number += usize::from(number == 1 && self.line(1).starts_with("#!/"));
        if self.side == Side::End {
            number = chunk.last_line() + 1;
        }
        let stack = self.added.entry(number.min(self.lines.len())).or_default();
        let is_same = |it: &&Diagnostic| {
            (it.severity, it.line, &it.message)
                == (diagnostic.severity, diagnostic.line, &diagnostic.message)
        };
        if spelling == Spelling::Angles || !stack.iter().any(is_same) {
            stack.push(diagnostic);
        }
    }

    /// For each old line, counted from 1, its new number; for one that goes, that of the next.
    fn new_numbers(&self) -> Vec<usize> {
        let (mut numbers, mut next) = (vec![0], 1);
        for old in 1..=self.lines.len() {
            next += self.added.get(&old).map_or(0, Vec::len);
            numbers.push(next);
            next += usize::from(self.removed.get(&old) != Some(&None));
        }
        numbers
    }

    fn write(&self, comment: &Comment, spelling: Spelling) -> String {
        let numbers = self.new_numbers();
        let offset = |from: usize, old_target: usize| {
            let target = numbers.get(old_target).copied().unwrap_or(old_target);
            format!("@{:+}", target as i64 - from as i64)
        };
        let is_passed_over =
            |it: &&Annotation| keyword::is_only_comment(&self.line(it.line)[..it.columns.start]);
        let passed_over: BTreeSet<_> = self
            .kept
            .values()
            .filter(is_passed_over)
            .map(|it| it.line)
            .collect();
        let mut written = Vec::new();
        for (old, &line) in (1..).zip(&self.lines) {
            for diagnostic in self.added.get(&old).into_iter().flatten() {
                let place = match diagnostic.own_line() {
                    Some(target) if target == old && !passed_over.contains(&old) => {
                        "@below".to_owned()
                    }
                    Some(target) => offset(written.len() + 1, target),
                    None => foreign_place(diagnostic),
                };
                let indent = &line[..line.len() - line.trim_start_matches([' ', '\t']).len()];
                let annotation = comment.around(&spell(diagnostic, None, &place, spelling));
                written.push(format!(
                    "{indent}{annotation}{}",
                    carriage_return(self.line(1))
                ));
            }
            match (self.removed.get(&old), self.kept.get(&old)) {
                (Some(remainder), _) => written.extend(remainder.clone()),
                (None, Some(annotation)) => {
                    let place = match annotation.target {
                        Target::Line(target)
                            if annotation.place.starts_with("@+")
                                || annotation.place.starts_with("@-") =>
                        {
                            offset(written.len() + 1, target)
                        }
                        _ => annotation.place.clone(),
                    };
                    written.push(self.rewrite(annotation, &place));
                }
                (None, None) => written.push(line.to_owned()),
            }
        }
        written.join("\n")
    }

    fn rewrite(&self, annotation: &Annotation, place: &str) -> String {
        let mut line = self.line(annotation.line).to_owned();
        let text = match self.corrected.get(&annotation.line) {
            Some(diagnostic) => spell(diagnostic, Some(annotation), place, annotation.spelling),
            None => line[annotation.columns.clone()].replacen(&annotation.place, place, 1),
        };
        line.replace_range(annotation.columns.clone(), &text);
        line
    }
}

fn carriage_return(line: &str) -> &'static str {
    if line.ends_with('\r') { "\r" } else { "" }
}

/// The place of a diagnostic that is not on a line of the checked file.
fn foreign_place(diagnostic: &Diagnostic) -> String {
    let name = diagnostic
        .file
        .as_deref()
        .and_then(|file| Path::new(file).file_name()?.to_str());
    match (name, diagnostic.line) {
        (Some(name), Some(line)) if name.contains([' ', '<', '{']) => format!("@\"{name}\":{line}"),
        (Some(name), Some(line)) => format!("@{name}:{line}"),
        _ => "@unknown".to_owned(),
    }
}

/// An annotation for `diagnostic`, which keeps what is still right about an `earlier` one.
fn spell(
    diagnostic: &Diagnostic,
    earlier: Option<&Annotation>,
    place: &str,
    spelling: Spelling,
) -> String {
    let (suffix, text) = match earlier.filter(|earlier| earlier.accepts_text(diagnostic)) {
        Some(earlier) => (
            if earlier.text.has_regexes() {
                "-re"
            } else {
                ""
            },
            earlier.text(),
        ),
        None => (
            "",
            diagnostic
                .message
                .lines()
                .find(|line| !line.trim().is_empty())
                .unwrap_or_default(),
        ),
    };
    let pinned = earlier
        .and_then(|earlier| earlier.code.as_ref())
        .and(diagnostic.code.as_ref());
    let code = pinned.map(|code| format!("[{code}]")).unwrap_or_default();
    let ((open, close), gap) = (
        spelling.delimiters(),
        if place.is_empty() { "" } else { " " },
    );
    format!(
        "expected-{}{suffix}{code}{gap}{place} {open}{text}{close}",
        diagnostic.severity
    )
}
