//! Which diagnostics a test suite already expects.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::corpus;
use super::template::{HOLE, template, words};
use super::tool::Outcome;
use crate::expect::{Annotation, Diagnostic};

/// The annotations of a suite, each with the template of its text.
pub(super) struct Suite(Vec<(Annotation, String)>);

impl Suite {
    pub fn read(folders: &[PathBuf], skipped: &Path) -> Outcome<Self> {
        let (mut annotations, mut seen) = (Vec::new(), BTreeSet::new());
        for folder in folders {
            for annotation in corpus::annotations(folder, skipped)? {
                if seen.insert((
                    annotation.severity,
                    annotation.code.clone(),
                    annotation.text().to_owned(),
                )) {
                    let template = template(annotation.text());
                    annotations.push((annotation, template));
                }
            }
        }
        Ok(Self(annotations))
    }

    /// Whether some test expects this diagnostic, perhaps with other names and numbers in it.
    pub fn expects(&self, diagnostic: &Diagnostic, signature: &str) -> bool {
        let own_template = template(&diagnostic.message);
        let wording: Vec<&str> = words(if diagnostic.code.is_some() {
            &own_template
        } else {
            signature
        })
        .collect();
        let mut candidates = self
            .0
            .iter()
            .filter(|(annotation, _)| annotation.severity == diagnostic.severity);
        candidates.any(
            |(annotation, template)| match (&annotation.code, &diagnostic.code) {
                (Some(expected), Some(code)) => expected == code,
                _ => {
                    annotation.accepts_text(diagnostic)
                        || is_part_of(&words(template).collect::<Vec<_>>(), &wording)
                }
            },
        )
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
