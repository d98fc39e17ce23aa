//! Words that are slips for a directive with an enabled prefix.

use std::cmp::Reverse;

use super::candidate::{Candidate, is_shouted, is_suffix};
use super::unused::is_label;
use super::{Finding, Readers};
use crate::check::directive::SUFFIXES;
use crate::check::text::Problem;
use crate::warning::Rule;

/// A prefix on more lines than this is no slip of the finger.
const MOST_SLIPS: usize = 3;

/// Words that are one letter from a suffix, and likelier the end of a prefix.
const TAGS: &str =
    "DBG DIAG DOT EXT GOT HOT NAME NEST NET NOP NOTE ROT SAFE SAVE SME SOME TAG TEXT";

/// `family` are the candidates that have its prefix and a colon.
pub(super) fn judge<'a>(
    candidate: &Candidate<'a>,
    family: &[&Candidate<'a>],
    readers: &Readers<'_>,
) -> Option<Finding<'a>> {
    let word = candidate.word;
    let tail = candidate.tail();
    let is_labelled = candidate.has_colon() && !candidate.body().is_empty()
        || tail.trim_ascii() == b":" && word.len() > 8;
    let lacks_colon = || {
        is_shouted(word)
            && tail.starts_with(b" ")
            && !candidate.is_in_paragraph
            && !candidate.reads_as_prose()
    };
    if !is_labelled && !lacks_colon() {
        return None;
    }
    let mut prefixes: Vec<&str> = readers.prefixes.check.iter().map(String::as_str).collect();
    prefixes.sort_by_key(|prefix| Reverse(prefix.len()));
    let judge = Judge {
        candidate,
        family,
        is_labelled,
        knows_all_runs: readers.words.is_some(),
    };
    if let Some(finding) = prefixes
        .iter()
        .find_map(|prefix| judge.two_suffixes(prefix))
    {
        return Some(finding);
    }
    let fix = prefixes.iter().find_map(|prefix| judge.with_prefix(prefix));
    let fix = fix.or_else(|| prefixes.iter().find_map(|prefix| judge.near_prefix(prefix)))?;
    let (modifier, length) = match tail {
        [b':', ..] => ("", 1),
        [b'{', ..] => ("{LITERAL}", "{LITERAL}:".len()),
        _ => ("", 0),
    };
    let written = &candidate.text[..word.len() + length];
    Some(Finding::slip(
        Rule::MisspeltDirective,
        written,
        &format!("`{word}` is not a directive"),
        format!("{fix}{modifier}:"),
    ))
}

struct Judge<'j, 'a> {
    candidate: &'j Candidate<'a>,
    family: &'j [&'j Candidate<'a>],
    /// Whether it has a colon and a pattern.
    is_labelled: bool,
    knows_all_runs: bool,
}

impl<'a> Judge<'_, 'a> {
    /// Only the author can tell which of the two in `CHECK-LABEL-NOT:` is meant.
    fn two_suffixes(&self, prefix: &str) -> Option<Finding<'a>> {
        let word = self.candidate.word;
        let (first, second) = word
            .strip_prefix(prefix)?
            .strip_prefix('-')?
            .split_once('-')?;
        let is_any_suffix = |word: &str| is_suffix(word) || word.starts_with("COUNT-");
        (self.candidate.has_colon() && is_suffix(first) && is_any_suffix(second)).then(|| {
            if first == second {
                let written = &self.candidate.text[..word.len()];
                let finding = Finding::slip(
                    Rule::MisspeltDirective,
                    written,
                    &format!("`{word}` repeats its suffix"),
                    format!("{prefix}-{first}:"),
                );
                return Finding {
                    fix: Some(format!("{prefix}-{first}")),
                    ..finding
                };
            }
            let problem = Problem::new(
                word.as_bytes(),
                format!("`{word}` has two suffixes, so this line checks nothing"),
            );
            Finding::new(
                Rule::MisspeltDirective,
                problem.with_help(format!(
                    "keep either `{prefix}-{first}:` or `{prefix}-{second}:`"
                )),
            )
        })
    }

    /// The directive that is meant, if the word starts with `prefix` in any case.
    fn with_prefix(&self, prefix: &str) -> Option<String> {
        let candidate = self.candidate;
        let word = candidate.word;
        let (start, rest) = word
            .split_at_checked(prefix.len())
            .filter(|(start, _)| start.eq_ignore_ascii_case(prefix))?;
        if rest.is_empty() {
            // `Check: ...` starts many a sentence, while `CHECk:` and `check-next:` start none.
            let is_ordinary = word.bytes().skip(1).all(|byte| !byte.is_ascii_uppercase());
            let is_pattern = candidate.has_block()
                || !is_ordinary && prefix.starts_with("CHECK") && !candidate.reads_as_prose();
            return (self.is_labelled
                && (candidate.in_comment || !is_ordinary && prefix == "CHECK")
                && is_pattern)
                .then(|| prefix.to_owned());
        }
        let is_own = start == prefix;
        // `CHECK-NET` beside `CHECK-NET-NEXT` is a prefix, and so is `CHECK-NEON-NEXT`.
        let is_prefix = self
            .family
            .iter()
            .any(|other| !other.suffix().is_empty() && other.base == word);
        let suffix = respell_suffix(
            &rest.to_ascii_uppercase(),
            is_own && self.is_labelled && !is_prefix,
        )?;
        (is_own || self.is_labelled && (candidate.in_comment || is_shouted(rest)))
            .then(|| format!("{prefix}{suffix}"))
    }

    /// The directive that is meant, if the word's prefix is one slip away from `prefix`.
    fn near_prefix(&self, prefix: &str) -> Option<String> {
        let base = self.candidate.base;
        if !self.is_labelled || !is_shouted(base) || is_label(base) {
            return None;
        }
        // No family of prefixes varies the word `CHECK` itself, except by adding to it.
        let stem = base.split(['-', '_']).next().unwrap_or(base);
        let extends = stem
            .strip_prefix("CHECK")
            .is_some_and(|extra| !["K", "S"].contains(&extra));
        let is_bad_check = prefix.strip_prefix("CHECK") == Some(&base[stem.len()..])
            && !extends
            && is_typo(stem, "CHECK")
            && !stem.ends_with("CHECK");
        // Elsewhere a different letter, as in `RV32M` and `RV32P`, makes another prefix.
        let is_rare = self.family.len() <= MOST_SLIPS && self.knows_all_runs;
        let is_slip = is_rare && prefix.len() >= 5 && is_same_but_for_a_slip(base, prefix);
        (is_bad_check || is_slip).then(|| format!("{prefix}{}", self.candidate.suffix()))
    }
}

/// Whether two neighbours are swapped, one is doubled, or `-` and `_` are mixed up or left out.
fn is_same_but_for_a_slip(written: &str, prefix: &str) -> bool {
    let letters = |word: &str| word.replace(['-', '_'], "");
    // A first letter is doubled to switch a line off.
    let is_doubled = (2..written.len()).any(|at| {
        let bytes = written.as_bytes();
        bytes[at].is_ascii_alphabetic()
            && bytes[at] == bytes[at - 1]
            && [&written[..at], &written[at + 1..]].concat() == prefix
    });
    let is_swapped =
        strsim::osa_distance(written, prefix) == 1 && strsim::levenshtein(written, prefix) == 2;
    is_swapped || letters(written) == letters(prefix) || is_doubled
}

/// What the text after a prefix should have been. `loosely` also allows a wrong letter.
fn respell_suffix(written: &str, loosely: bool) -> Option<String> {
    let bare = written.trim_matches(['-', '_']);
    if bare.is_empty() {
        return loosely.then(String::new);
    }
    if let Some(suffix) = bare
        .strip_suffix("LITERAL")
        .map(|it| it.trim_end_matches(['-', '_']))
        .filter(|_| loosely)
    {
        let hyphen = if suffix.is_empty() { "" } else { "-" };
        return (suffix.is_empty() || is_suffix(suffix))
            .then(|| format!("{hyphen}{suffix}{{LITERAL}}"));
    }
    if let Some(count) = bare
        .strip_prefix("COUNT")
        .map(|count| count.trim_start_matches(['-', '_']))
        && count.bytes().all(|byte| byte.is_ascii_digit())
    {
        return Some(format!(
            "-COUNT-{}",
            if count.is_empty() { "<n>" } else { count }
        ));
    }
    let is_joined = written.starts_with(['-', '_']);
    let may_be_typo = loosely && is_joined && !TAGS.split(' ').any(|tag| tag == bare);
    let is_close = |suffix: &&str| *suffix == bare || may_be_typo && is_typo(bare, suffix);
    let suffix = SUFFIXES.iter().map(|(suffix, _)| *suffix).find(is_close);
    suffix.map(|suffix| format!("-{suffix}")).or_else(|| {
        let (word, count) = bare.rsplit_once('-')?;
        (loosely && is_typo(word, "COUNT") && count.parse::<u32>().is_ok())
            .then(|| format!("-COUNT-{count}"))
    })
}

/// One edit apart, where the edit is not the digit that tells two prefixes apart.
fn is_typo(written: &str, intended: &str) -> bool {
    written.len() >= 2
        && strsim::osa_distance(written, intended) == 1
        && !written.bytes().any(|byte| byte.is_ascii_digit())
}
