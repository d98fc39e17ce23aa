//! Reads the annotations and the markers of one comment, by the rules of `clang -verify`.

use std::ops::{Range, RangeInclusive};

use crate::expect::Severity;
use crate::expect::text::Text;

const PLACES: &str =
    "a place is `@+N`, `@-N`, `@LINE`, `@#MARKER`, `@FILE:LINE`, `@FILE:*` or `@*:*`";

/// A keyword under any prefix, with what follows it.
pub(in crate::expect) struct Written {
    pub(in crate::expect) prefix: String,
    /// Within the comment.
    pub(in crate::expect) bytes: Range<usize>,
    pub(in crate::expect) meaning: Result<Meaning, String>,
}

pub(in crate::expect) enum Meaning {
    NoDiagnostics,
    Expects(Expectation),
}

pub(in crate::expect) struct Expectation {
    pub(super) severity: Severity,
    pub(super) place: Place,
    pub(super) written_place: String,
    pub(super) count: RangeInclusive<usize>,
    pub(super) text: Text,
}

pub(super) enum Place {
    /// From the line on which the comment starts.
    Offset(isize),
    Line(usize),
    Marker(String),
    File(String, Option<usize>),
    Anywhere,
}

/// The names that `comment` gives its line, each with its `#`.
pub(super) fn markers(comment: &str) -> Vec<String> {
    let starts = comment
        .match_indices('#')
        .filter(|&(at, _)| starts_word(comment, at));
    starts
        .filter_map(|(at, _)| marker(&comment[at..]))
        .map(str::to_owned)
        .collect()
}

/// The annotations in `comment`, whatever their prefix.
pub(in crate::expect) fn annotations(comment: &str) -> Vec<Written> {
    let (folded, origins) = fold(comment);
    let mut found = Vec::new();
    let mut next = 0;
    for (start, byte) in folded.bytes().enumerate() {
        if start < next || !byte.is_ascii_alphabetic() || !starts_word(&folded, start) {
            continue;
        }
        // Digits at the end are a count, as in `expected-note2`.
        let keyword =
            word(&folded[start..]).trim_end_matches(|c: char| c.is_ascii_digit() || c == '-');
        let mut rest = &folded[start + keyword.len()..];
        let (prefix, meaning) = match (
            keyword.strip_suffix("-no-diagnostics"),
            split_keyword(keyword),
        ) {
            (Some(prefix), _) => (prefix, Ok(Meaning::NoDiagnostics)),
            (None, Some((prefix, severity, has_regexes))) => (
                prefix,
                expectation(&mut rest, severity, has_regexes).map(Meaning::Expects),
            ),
            (None, None) => continue,
        };
        next = if meaning.is_ok() {
            folded.len() - rest.len()
        } else {
            start + keyword.len()
        };
        found.push(Written {
            prefix: prefix.to_owned(),
            bytes: origins[start]..origins[next - 1] + 1,
            meaning,
        });
    }
    found
}

/// `comment` with its continued lines joined, and where each byte of that came from.
fn fold(comment: &str) -> (String, Vec<usize>) {
    let mut folded = String::new();
    let mut origins = Vec::new();
    let mut start = 0;
    for line in comment.split_inclusive('\n') {
        let kept = line
            .strip_suffix("\\\n")
            .or(line.strip_suffix("\\\r\n"))
            .unwrap_or(line);
        folded += kept;
        origins.extend(start..start + kept.len());
        start += line.len();
    }
    (folded, origins)
}

fn starts_word(comment: &str, at: usize) -> bool {
    let before = &comment[..at];
    before.is_empty()
        || before.ends_with(|c: char| c.is_ascii_whitespace())
        || before.ends_with("//")
        || before.ends_with("/*")
}

fn word(text: &str) -> &str {
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_".contains(byte);
    &text[..text.bytes().take_while(is_in_word).count()]
}

fn marker(text: &str) -> Option<&str> {
    let name = word(text.strip_prefix('#')?);
    (!name.is_empty()).then(|| &text[..=name.len()])
}

/// The prefix, the severity, and whether `-re` follows.
fn split_keyword(keyword: &str) -> Option<(&str, Severity, bool)> {
    let plain = keyword.strip_suffix("-re");
    let (prefix, name) = plain.unwrap_or(keyword).rsplit_once('-')?;
    let severity = Severity::ALL.into_iter().find(|it| it.name() == name)?;
    Some((prefix, severity, plain.is_some()))
}

fn take(rest: &mut &str, expected: &str) -> bool {
    rest.strip_prefix(expected)
        .map(|after| *rest = after)
        .is_some()
}

fn number(rest: &mut &str) -> Option<usize> {
    let (digits, after) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
    let number: u32 = digits.parse().ok()?;
    *rest = after;
    Some(number as usize)
}

fn expectation(
    rest: &mut &str,
    severity: Severity,
    has_regexes: bool,
) -> Result<Expectation, String> {
    let start = *rest;
    let place = if take(rest, "@") {
        place(rest).ok_or(PLACES)?
    } else {
        Place::Offset(0)
    };
    let written_place = start[..start.len() - rest.len()].to_owned();
    *rest = rest.trim_ascii_start();
    let count =
        count(rest).ok_or("a range of counts goes from the least to the most, as in `1-3`")?;
    *rest = rest.trim_ascii_start();
    let written = braced(rest, has_regexes)?;
    // clang drops what follows the last `\n`.
    let text = written
        .rfind("\\n")
        .map_or(written, |at| &written[..at + 2])
        .replace("\\n", "\n");
    let text = match has_regexes {
        true if !text.contains("{{") => {
            return Err("`-re` needs a `{{regex}}` inside the text".to_owned());
        }
        true => Text::with_regexes(&text)?,
        false => Text::plain(&text),
    };
    Ok(Expectation {
        severity,
        place,
        written_place,
        count,
        text,
    })
}

fn place(rest: &mut &str) -> Option<Place> {
    for (sign, factor) in [("+", 1), ("-", -1)] {
        if take(rest, sign) {
            return Some(Place::Offset(factor * isize::try_from(number(rest)?).ok()?));
        }
    }
    if let Some(line) = number(rest) {
        return Some(Place::Line(line));
    }
    if let Some(name) = marker(rest) {
        *rest = &rest[name.len()..];
        return Some(Place::Marker(name.to_owned()));
    }
    if take(rest, "*:*") || take(rest, "*") {
        return Some(Place::Anywhere);
    }
    let (path, after) = rest.split_at(rest.find([':', '{', '\n'])?);
    *rest = after.strip_prefix(':')?;
    let line = if take(rest, "*") {
        None
    } else {
        Some(number(rest)?)
    };
    Some(Place::File(path.to_owned(), line))
}

fn count(rest: &mut &str) -> Option<RangeInclusive<usize>> {
    let written = number(rest);
    let least = written.unwrap_or(1);
    if take(rest, "+") {
        Some(least..=usize::MAX)
    } else if written.is_some() && take(rest, "-") {
        Some(least..=number(rest).filter(|&most| most >= least)?)
    } else {
        Some(least..=least)
    }
}

/// Braces nest, and a plain text may open with more than two so as to hold unbalanced ones.
fn braced<'a>(rest: &mut &'a str, has_regexes: bool) -> Result<&'a str, String> {
    let opening = rest.bytes().take_while(|&byte| byte == b'{').count();
    if rest.starts_with("<<") || rest.starts_with('@') {
        return Err("this is not clang's syntax; leave out `--syntax clang`, or write `expected-error@+1 {{text}}`".to_owned());
    } else if opening < 2 {
        return Err("the message text must follow, as `{{text}}`".to_owned());
    }
    let width = if has_regexes { 2 } else { opening };
    let (open, inside) = rest.split_at(width);
    let close = "}".repeat(width);
    let mut depth = 1;
    let mut at = 0;
    while at < inside.len() {
        let ahead = &inside.as_bytes()[at..];
        if ahead.starts_with(open.as_bytes()) {
            depth += 1;
        } else if ahead.starts_with(close.as_bytes()) {
            depth -= 1;
        } else {
            at += 1;
            continue;
        }
        if depth == 0 {
            *rest = &inside[at + width..];
            return Ok(&inside[..at]);
        }
        at += width;
    }
    Err(format!(
        "the text opens with `{open}` and has no `{close}` in this comment"
    ))
}
