//! Prefixes that no run enables. All the lines that share one are judged together.

use super::candidate::{Candidate, is_shouted};
use super::{Finding, Readers};
use crate::check::text::Problem;
use crate::warning::Rule;

/// Words that people and other tools write before a colon, and that mark a line as switched off.
const LABELS: &str = "ALLOW_RETRIES ARGS ATTENTION AUTHOR BUG CAUTION CAVEAT COM COPYRIGHT DEFINE DESCRIPTION \
    DISABLE DISABLED END EXAMPLE FIXME HACK HINT IDEA IMPORTANT INFO ISSUE LICENSE NB NOTE NOTES NOTICE PR PS REDEFINE \
    REF REQUIRES RUN SAFETY SEE SPDX SUMMARY TBD TEST TIP TODO UNSUPPORTED URL USAGE UTC WARN WARNING WIP XFAIL XXX";

pub(super) fn is_label(word: &str) -> bool {
    LABELS
        .split_whitespace()
        .any(|label| label.eq_ignore_ascii_case(word))
}

/// Whether `base`, which starts each of `family`, is meant as a prefix and is enabled by no run.
pub(super) fn is_unused(base: &str, family: &[&Candidate<'_>], readers: &Readers<'_>) -> bool {
    let is_suffixed = family
        .iter()
        .any(|it| !it.suffix().is_empty() && (it.in_comment || is_shouted(it.word)));
    if readers.words.is_none() || !is_suffixed && !is_shouted(base) {
        return false;
    }
    let prefixes = readers.prefixes;
    let parts = || base.split(['-', '_']);
    let is_switched_off =
        parts().any(|part| ["FIXME", "TODO", "DISABLE", "DISABLED", "RUN"].contains(&part));
    let is_comment =
        |word: &str| is_label(word) || prefixes.comment.iter().any(|comment| comment == word);
    if is_switched_off || is_comment(base) || parts().take(1).any(is_comment) {
        return false;
    }
    let is_check = base.starts_with("CHECK") && !base.starts_with("CHECKS")
        || base.contains("CHECK") && family[0].in_comment;
    if is_suffixed || is_check || family.iter().any(|it| it.in_comment && it.has_block()) {
        return true;
    }
    let is_pattern = |it: &&Candidate<'_>| {
        it.in_comment
            && !it.in_remark
            && !it.is_trailing
            && !it.is_in_paragraph
            && !it.body().is_empty()
            && !it.reads_as_prose()
    };
    let is_among_directives = family
        .iter()
        .any(|it| it.is_beside_directive && it.reads_as_code());
    let is_related = prefixes
        .check
        .iter()
        .any(|prefix| are_related(base, prefix));
    family.iter().all(is_pattern) && !is_reference(base) && (is_related || is_among_directives)
}

/// Whether two prefixes are of one family, as `RV32M` and `RV32P` or `X86-AVX` and `X64-AVX` are.
fn are_related(left: &str, right: &str) -> bool {
    let shared = left
        .bytes()
        .zip(right.bytes())
        .take_while(|(left, right)| left == right)
        .count();
    let is_shared =
        |part: &str| part.len() >= 3 && right.split(['-', '_']).any(|other| other == part);
    shared >= 3 || left.split(['-', '_']).any(is_shared)
}

/// Whether a word such as `PR1234` names a bug report.
fn is_reference(word: &str) -> bool {
    word.bytes().rev().take_while(u8::is_ascii_digit).count() >= 4
}

pub(super) fn finding<'a>(candidate: &Candidate<'a>, readers: &Readers<'_>) -> Finding<'a> {
    let base = candidate.base;
    let (cause, help) = if readers.prefixes.check.is_empty() {
        let flag = if base == "CHECK" {
            String::new()
        } else {
            format!(" --check-prefix={base}")
        };
        (
            "no RUN line calls FileCheck on this file".to_owned(),
            format!("add `| FileCheck %s{flag}` to one, or remove the line"),
        )
    } else {
        (
            format!("no RUN line enables the prefix `{base}`"),
            format!("add `{base}` to the --check-prefixes of a RUN line, or remove the line"),
        )
    };
    let problem = Problem::new(
        candidate.word.as_bytes(),
        format!("{cause}, so this line checks nothing"),
    );
    Finding {
        prefix: Some(base),
        ..Finding::new(Rule::UnusedPrefix, problem.with_help(help))
    }
}
