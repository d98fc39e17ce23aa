//! Finds lines that look like directives and check nothing.
//!
//! Only the first word of a line or of a trailing comment is a `candidate`. It may have an enabled
//! prefix and bad `punctuation`, be a slip in `spelling`, or have a prefix that is `unused`. The
//! weaker its likeness to a directive, the more the rest of the line must look like a pattern.

mod candidate;
mod punctuation;
mod spelling;
mod unused;

use rustc_hash::{FxHashMap, FxHashSet};

use super::directive::{Kind, Scanner};
use super::options::Prefixes;
use super::report::plain_escape_help;
use super::script::Script;
use super::text::{Problem, Source};
use crate::warning::Rule;
use candidate::Candidate;

/// Who reads a check file.
pub(super) struct Readers<'a> {
    /// Those of the runs of FileCheck that are known.
    pub prefixes: &'a Prefixes,
    /// The words of all the commands that may read the file, unless those could hide a prefix.
    pub words: Option<FxHashSet<&'a [u8]>>,
}

pub(super) struct Finding<'a> {
    pub rule: Rule,
    pub problem: Problem<'a>,
    /// The prefix that no run enables.
    pub prefix: Option<&'a str>,
    /// What `problem.at` should be.
    pub fix: Option<String>,
}

impl<'a> Finding<'a> {
    pub(super) fn new(rule: Rule, problem: Problem<'a>) -> Self {
        Self {
            rule,
            problem,
            prefix: None,
            fix: None,
        }
    }

    /// `written` is a slip for `head`, which has its colon.
    fn slip(rule: Rule, written: &'a [u8], cause: &str, head: String) -> Self {
        let problem = Problem::new(written, format!("{cause}, so this line checks nothing"));
        let problem = problem.with_help(format!("write `{head}`"));
        Self {
            fix: Some(head).filter(|head| !head.contains("<n>")),
            ..Self::new(rule, problem)
        }
    }
}

/// `words` gives those of the commands that may read the file, which most files never need.
pub(super) fn dead_directives<'a, 'w>(
    text: &'a [u8],
    prefixes: &'w Prefixes,
    words: impl FnOnce() -> Option<FxHashSet<&'w [u8]>>,
) -> Vec<Finding<'a>> {
    let candidates = candidate::all(text, prefixes);
    if candidates.is_empty() {
        return Vec::new();
    }
    let mut families: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for candidate in candidates.iter().filter(|candidate| candidate.has_colon()) {
        families.entry(candidate.base).or_default().push(candidate);
    }
    let readers = Readers {
        prefixes,
        words: words(),
    };
    let unused: FxHashSet<&str> = (families.iter())
        .filter(|(base, family)| unused::is_unused(base, family, &readers))
        .map(|(base, _)| *base)
        .collect();
    let verdict = |candidate: &Candidate<'a>| {
        let base = candidate.base;
        if prefixes.check.iter().any(|enabled| enabled == base) {
            return punctuation::judge(candidate);
        }
        if readers
            .words
            .as_ref()
            .is_some_and(|words| words.contains(base.as_bytes()))
        {
            return None;
        }
        let family = families.get(base).map_or(&[][..], Vec::as_slice);
        let is_unused = candidate.has_colon() && unused.contains(base);
        spelling::judge(candidate, family, &readers)
            .or_else(|| is_unused.then(|| unused::finding(candidate, &readers)))
    };
    candidates.iter().filter_map(verdict).collect()
}

/// Whether [`plain_escapes`] could find any in `text`, which is cheaper to tell than to parse it.
pub(super) fn may_have_plain_escapes(text: &[u8], prefixes: &Prefixes) -> bool {
    let has_escape = |text: &[u8]| {
        memchr::memchr_iter(b'\\', text)
            .any(|at| text.get(at + 1).is_some_and(u8::is_ascii_alphabetic))
    };
    let mut directives = Scanner::new(text, &prefixes.check, &prefixes.comment).flatten();
    has_escape(text)
        && directives
            .any(|it| it.head.is_some_and(|head| head.kind == Kind::Not) && has_escape(it.body))
}

/// A NOT with `\d` passes whatever digits the input holds, so no failure would ever explain it.
pub(super) fn plain_escapes<'a>(
    script: &Script<'a>,
) -> impl Iterator<Item = (&'a Source, Finding<'a>)> {
    let unordered = script.steps.iter().flat_map(|step| &step.unordered);
    let nots = script
        .implicit_nots
        .iter()
        .chain(unordered)
        .filter(|it| it.head.kind == Kind::Not);
    nots.filter_map(|directive| {
        let letter = directive.pattern.plain_escape?;
        let message = format!("{}: `\\{letter}` excludes only a letter", directive.head);
        let problem =
            Problem::new(directive.pattern.text, message).with_help(plain_escape_help(letter));
        Some((directive.source, Finding::new(Rule::PlainEscape, problem)))
    })
}
