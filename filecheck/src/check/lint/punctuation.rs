//! An enabled prefix and a good suffix, which something other than a colon follows.

use super::Finding;
use super::candidate::{Candidate, is_shouted, is_suffix};
use crate::check::text::lossy;
use crate::warning::Rule;

const WIDE_COLON: &str = "\u{ff1a}";

pub(super) fn judge<'a>(candidate: &Candidate<'a>) -> Option<Finding<'a>> {
    // Such a line is switched off by a sign before it, or is read by one of several runs.
    if candidate.has_colon() {
        return None;
    }
    let word = candidate.word;
    let tail = candidate.tail();
    let blanks = tail.len() - tail.trim_ascii_start().len();
    let rest = lossy(tail.trim_ascii());
    // `length` is how much of the tail the fix replaces.
    let slip = |rule, cause: &str, length: usize, fix: String| {
        Some(Finding::slip(
            rule,
            &candidate.text[..word.len() + length],
            &format!("`{word}` {cause}"),
            fix,
        ))
    };
    let before_colon = tail
        .iter()
        .position(|&byte| byte == b':')
        .map(|colon| (lossy(&tail[..colon]), colon + 1));
    if let Some((between, length)) = &before_colon {
        if between.trim().is_empty() {
            let is_meant =
                !rest.starts_with("::") && (candidate.in_comment || !candidate.reads_as_prose());
            return slip(
                Rule::MissingColon,
                "has a space before its colon",
                *length,
                format!("{word}:"),
            )
            .filter(|_| is_meant);
        }
        if let Some(suffix) = after_modifier(between) {
            return slip(
                Rule::MisspeltDirective,
                "has a malformed modifier",
                *length,
                format!("{word}{suffix}{{LITERAL}}:"),
            );
        }
        let suffix = between
            .trim_start_matches(|sign: char| !sign.is_alphanumeric())
            .trim_end();
        if is_suffix(suffix) && candidate.suffix().is_empty() {
            return slip(
                Rule::MisspeltDirective,
                "is not joined to its suffix by `-`",
                *length,
                format!("{word}-{suffix}:"),
            );
        }
    }
    let lacks_colon = |length, fix| slip(Rule::MissingColon, "has no colon", length, fix);
    if rest.starts_with("{LITERAL}") {
        return lacks_colon(blanks + "{LITERAL}".len(), format!("{word}{{LITERAL}}:"));
    }
    let stray = [";", WIDE_COLON]
        .into_iter()
        .find(|sign| tail.starts_with(sign.as_bytes()));
    match stray {
        Some(sign) if candidate.in_comment => lacks_colon(sign.len(), format!("{word}:")),
        _ if is_meant(candidate, &rest) => lacks_colon(0, format!("{word}:")),
        _ => None,
    }
}

/// If `text` is an attempt at `{LITERAL}`, the suffix that was written after it.
fn after_modifier(text: &str) -> Option<&str> {
    let opened = text.trim_start().strip_prefix(['{', '[', '('])?;
    let (inside, suffix) = opened
        .trim_end()
        .rsplit_once(['}', ']', ')'])
        .unwrap_or((opened, ""));
    let name = inside
        .trim_matches(['{', '}', '[', ']', ' '])
        .to_ascii_uppercase();
    let is_suffixed = suffix.is_empty() || suffix.strip_prefix('-').is_some_and(is_suffix);
    (name.len() < 20 && strsim::osa_distance(&name, "LITERAL") <= 2 && is_suffixed)
        .then_some(suffix)
}

/// Whether `rest`, which follows the word with no colon, is a pattern.
fn is_meant(candidate: &Candidate<'_>, rest: &str) -> bool {
    let tail = candidate.tail();
    let is_apart = tail.first().is_some_and(u8::is_ascii_whitespace) && !rest.is_empty();
    let has_pattern = (is_apart || tail.starts_with(b"{{")) && !candidate.reads_as_prose();
    let is_prose = (candidate.is_in_paragraph || candidate.in_remark)
        && !candidate.has_block()
        && !candidate.is_beside_directive;
    match candidate.suffix() {
        "-EMPTY" if rest.is_empty() => true,
        _ if !has_pattern || is_prose => false,
        "" if !is_shouted(candidate.word)
            || !candidate.in_comment && rest.starts_with(['=', '(']) =>
        {
            false
        }
        "" if candidate.word.starts_with("CHECK") => true,
        // Another prefix is often the name of a target, with which a remark may start.
        "" => {
            candidate.in_comment
                && (candidate.has_block() || candidate.is_beside_directive && is_code(rest))
        }
        _ => true,
    }
}

/// Whether text has the signs of a tool's output, and starts with no heading such as `layout:`.
fn is_code(text: &str) -> bool {
    let is_plain = |letter: char| letter.is_alphabetic() || " -/".contains(letter);
    let has_heading = text
        .split_once(':')
        .is_some_and(|(heading, _)| heading.chars().all(is_plain));
    let starts_with_words = text
        .split_whitespace()
        .take(3)
        .filter(|word| word.chars().all(is_plain))
        .count()
        == 3;
    !has_heading
        && !starts_with_words
        && !text.starts_with(['=', '(', '-'])
        && !text.chars().all(is_plain)
}
