//! Which diagnostics a test suite already expects.

use std::collections::BTreeSet;
use std::path::PathBuf;

use super::corpus;
use super::template::{HOLE, template, words};
use crate::expect::{self, Annotation, Chunk, Diagnostic, Severity};

pub(super) struct Suite {
    /// Its distinct annotations, each with the template of its text.
    annotations: Vec<(Annotation, String)>,
    /// Whether most of them are in MLIR's spelling, `{{...}}`.
    pub uses_braces: bool,
}

impl Suite {
    pub(super) fn read(files: &[PathBuf]) -> Self {
        let mut annotations = Vec::new();
        for test in files
            .iter()
            .filter_map(|path| corpus::read(path, None).ok())
        {
            annotations.extend(expect::annotations(&Chunk::whole(&corpus::decode(&test.text))).0);
        }
        let in_braces = annotations
            .iter()
            .filter(|it| it.spelling.delimiters().0 == "{{");
        let uses_braces = in_braces.count() * 2 > annotations.len();
        let mut seen = BTreeSet::new();
        annotations.retain(|it| seen.insert((it.severity, it.code.clone(), it.text().to_owned())));
        let with_template = |annotation: Annotation| {
            let template = template(annotation.text());
            (annotation, template)
        };
        Self {
            annotations: annotations.into_iter().map(with_template).collect(),
            uses_braces,
        }
    }

    /// Whether some test expects the diagnostic that has this signature, perhaps with other names
    /// and numbers in it. `message` may be the signature again, if no more is known.
    pub(super) fn expects(&self, signature: &str, message: &str) -> bool {
        let read = |severity: Severity| Some((severity, signature.strip_prefix(severity.name())?));
        let Some((severity, rest)) = Severity::ALL.into_iter().find_map(read) else {
            return false;
        };
        let code = rest.strip_prefix('[').and_then(|it| it.strip_suffix(']'));
        let diagnostic = Diagnostic::new(severity, None, message);
        let own_template = template(message);
        let wording: Vec<&str> = words(if code.is_some() { &own_template } else { rest }).collect();
        let mut candidates = self
            .annotations
            .iter()
            .filter(|(it, _)| it.severity == severity);
        candidates.any(|(annotation, template)| match (&annotation.code, code) {
            (Some(expected), Some(code)) => expected == code,
            _ => {
                annotation.accepts_text(&diagnostic)
                    || code.is_some_and(|code| {
                        code.starts_with('-') && annotation.text().contains(code)
                    })
                    || is_part_of(&words(template).collect::<Vec<_>>(), &wording)
            }
        })
    }
}

/// A hole in `whole` stands for any word, but most words of `part` must really be there.
fn is_part_of(part: &[&str], whole: &[&str]) -> bool {
    let is_hole = |word: &str| word.starts_with(HOLE);
    let fixed = part.iter().filter(|word| !is_hole(word)).count();
    fixed > 0
        && whole.windows(part.len()).any(|window| {
            let equal = part
                .iter()
                .zip(window)
                .filter(|(word, other)| word == other && !is_hole(word))
                .count();
            equal * 2 > fixed
                && part
                    .iter()
                    .zip(window)
                    .all(|(word, other)| word == other || is_hole(other))
        })
}
