//! Notices annotations in another syntax than the one being read, which would check nothing.
//!
//! Each function gives the offset of such an annotation, and what to do about it.

use super::clang::parse::{self, Meaning, Written};
use super::{keyword, tilde};

pub(super) const CLANG: &str =
    "this is clang's syntax, which `sylvite-verify --syntax clang` reads";

/// Finds `//~ ERROR text`.
pub(super) fn rustc(text: &str) -> Option<(usize, String)> {
    let tag = tilde::find(text, "//")?;
    // Some editors comment out code with a bare `//~ `.
    let is_meant = !tag.revisions.is_empty()
        || tag.kind.is_some()
        || (tag.place.starts_with(['^', '|']) && !tag.text.is_empty());
    let problem = "this is rustc's syntax, which `sylvite-verify --syntax rustc` reads";
    (is_meant && !text[..tag.start].ends_with('`')).then(|| (tag.start, problem.to_owned()))
}

/// Finds clang's `c99-error {{text}}`, whose prefix is not `expected`.
pub(super) fn prefixed(line: &str) -> Option<(usize, String)> {
    // A misspelt `expected` has a message of its own.
    let is_other = |it: &Written| strsim::osa_distance(&it.prefix.to_lowercase(), "expected") > 2;
    let Written { prefix, bytes, .. } = braced(line).find(is_other)?;
    let problem = format!(
        "a prefix is clang's syntax, which `sylvite-verify --syntax clang --prefixes {prefix}` reads"
    );
    Some((bytes.start, problem))
}

/// Finds `expected-error`, in our syntax or in clang's.
pub(super) fn expected(line: &str) -> Option<(usize, String)> {
    let ours = keyword::find(line).filter(|it| it.meaning.is_ok());
    let problem =
        "this is not rustc's syntax; leave out `--syntax rustc`, or write `//~ ERROR text`";
    ours.map(|keyword| (keyword.start, problem.to_owned()))
        .or_else(|| prefixed(line))
}

/// Whether clang reads an annotation at the start of `text`.
pub(super) fn is_clang(text: &str) -> bool {
    parse::annotations(text)
        .first()
        .is_some_and(|it| it.bytes.start == 0 && it.meaning.is_ok())
}

fn braced(line: &str) -> impl Iterator<Item = Written> {
    let is_in_comment = |written: &Written| {
        let before = &line[..written.bytes.start];
        // In `CHECK: a-error {{.*}}` the braces are FileCheck's.
        let is_directive = |word: &str| word.ends_with(':') && !word.contains(char::is_lowercase);
        let follows_opener = before.contains("//") || before.contains("/*");
        keyword::starts_comment(before)
            || (follows_opener && !before.split_whitespace().any(is_directive))
    };
    let found = line.contains("{{").then(|| parse::annotations(line));
    found
        .into_iter()
        .flatten()
        .filter(|it| matches!(it.meaning, Ok(Meaning::Expects(_))))
        .filter(is_in_comment)
}
