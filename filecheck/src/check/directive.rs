//! Finds the directives of a check file: a prefix, a suffix, modifiers and a colon.

use std::cmp::Reverse;
use std::fmt;

use memchr::memmem::Finder;

use super::text::{Parsed, Problem, eat, eat_while, fail, lossy};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Kind {
    /// `CHECK:`, or `CHECK-COUNT-n:` when the count is above one.
    Plain(u32),
    Next,
    Same,
    Empty,
    Not,
    Dag,
    Label,
}

pub(super) const SUFFIXES: [(&str, Kind); 6] = [
    ("NEXT", Kind::Next),
    ("SAME", Kind::Same),
    ("NOT", Kind::Not),
    ("DAG", Kind::Dag),
    ("LABEL", Kind::Label),
    ("EMPTY", Kind::Empty),
];

impl Kind {
    /// Whether its line is fixed by the match before it.
    pub(super) fn follows(self) -> bool {
        matches!(self, Self::Next | Self::Same | Self::Empty)
    }

    /// The suffix without its hyphen or count.
    pub(super) fn suffix(self) -> Option<&'static str> {
        match self {
            Self::Plain(1) => None,
            Self::Plain(_) => Some("COUNT"),
            _ => SUFFIXES
                .iter()
                .find(|(_, kind)| *kind == self)
                .map(|(suffix, _)| *suffix),
        }
    }
}

/// The part of a directive before the colon.
#[derive(Clone, Copy, Debug)]
pub(super) struct Head<'a> {
    pub prefix: &'a [u8],
    pub kind: Kind,
    pub literal: bool,
}

impl Head<'_> {
    /// How it is written, with its colon.
    pub(super) fn spelling(self) -> String {
        let modifier = if self.literal { "{LITERAL}" } else { "" };
        match self.kind {
            Kind::Plain(count @ 2..) => format!("{self}-{count}{modifier}:"),
            _ => format!("{self}{modifier}:"),
        }
    }

    /// How to write this directive so that its pattern is plain text.
    pub(super) fn as_literal(self) -> String {
        Self {
            literal: true,
            ..self
        }
        .spelling()
    }
}

impl fmt::Display for Head<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&lossy(self.prefix))?;
        self.kind
            .suffix()
            .map_or(Ok(()), |suffix| write!(out, "-{suffix}"))
    }
}

/// A directive, or a comment when it has no head.
pub(super) struct Found<'a> {
    pub head: Option<Head<'a>>,
    /// Where the prefix starts.
    pub offset: usize,
    /// The rest of the line after the colon.
    pub body: &'a [u8],
}

pub(super) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'-' || byte == b'_'
}

struct Prefix<'p> {
    finder: Finder<'p>,
    is_comment: bool,
    /// Its next occurrence.
    next: Option<usize>,
}

pub(super) struct Scanner<'a, 'p> {
    text: &'a [u8],
    at: usize,
    prefixes: Vec<Prefix<'p>>,
}

impl<'a, 'p> Scanner<'a, 'p> {
    pub(super) fn new(
        text: &'a [u8],
        check_prefixes: &'p [String],
        comment_prefixes: &'p [String],
    ) -> Self {
        let prefix = |name: &'p String, is_comment| {
            let finder = Finder::new(name.as_bytes());
            Prefix {
                next: finder.find(text),
                finder,
                is_comment,
            }
        };
        let checks = check_prefixes.iter().map(|name| prefix(name, false));
        let all = checks.chain(comment_prefixes.iter().map(|name| prefix(name, true)));
        Self {
            text,
            at: 0,
            prefixes: all
                .filter(|prefix| !prefix.finder.needle().is_empty())
                .collect(),
        }
    }

    /// The earliest prefix and, of those that start there, the longest.
    fn next_prefix(&mut self) -> Option<(usize, usize, bool)> {
        let (text, at) = (self.text, self.at);
        let occurrences = self.prefixes.iter_mut().filter_map(|prefix| {
            if prefix.next? < at {
                prefix.next = prefix.finder.find(&text[at..]).map(|offset| at + offset);
            }
            Some((
                prefix.next?,
                prefix.finder.needle().len(),
                prefix.is_comment,
            ))
        });
        occurrences.min_by_key(|&(offset, length, _)| (offset, Reverse(length)))
    }
}

impl<'a> Iterator for Scanner<'a, '_> {
    type Item = Parsed<'a, Found<'a>>;

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let (offset, length, is_comment) = self.next_prefix()?;
            let starts_word = offset == 0 || !is_word_byte(self.text[offset - 1]);
            let start = &self.text[offset..];
            let mut rest = &start[length..];
            self.at = offset + length + rest.iter().take_while(|&&byte| is_word_byte(byte)).count();
            let head = match (starts_word, is_comment) {
                (true, true) if eat(&mut rest, ":") => None,
                (true, false) => match parse_head(start, length, &mut rest) {
                    Ok(None) => continue,
                    Ok(head) => head,
                    Err(problem) => return Some(Err(problem)),
                },
                _ => continue,
            };
            let body = &rest[..memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())];
            self.at = self.text.len() - rest.len() + body.len();
            return Some(Ok(Found { head, offset, body }));
        }
    }
}

/// Reads from the end of a prefix to the colon. Text that is no directive gives `None`.
fn parse_head<'a>(
    start: &'a [u8],
    prefix_length: usize,
    rest: &mut &'a [u8],
) -> Parsed<'a, Option<Head<'a>>> {
    let prefix = &start[..prefix_length];
    let underscore = eat(rest, "_");
    let kind = if underscore || eat(rest, "-") {
        parse_suffix(prefix, rest)
    } else {
        Ok(Some(Kind::Plain(1)))
    };
    let head = kind.map(|kind| {
        Some(Head {
            prefix,
            kind: kind?,
            literal: parse_modifiers(rest)?,
        })
    });
    if underscore && !matches!(head, Ok(None)) {
        let written = lossy(&start[..start.len() - rest.len()]);
        let fixed = format!(
            "{}-{}",
            &written[..prefix_length],
            &written[prefix_length + 1..]
        );
        let problem = Problem::new(start, format!("misspelled directive '{written}'"));
        return Err(problem.with_help(format!("write `{fixed}`")));
    }
    head
}

fn parse_suffix<'a>(prefix: &[u8], rest: &mut &'a [u8]) -> Parsed<'a, Option<Kind>> {
    if eat(rest, "COUNT-") {
        let count = lossy(eat_while(rest, |byte| byte.is_ascii_digit())).parse::<i32>();
        return match (count, *rest) {
            (Ok(count @ 1..), [b':' | b'{', ..]) => Ok(Some(Kind::Plain(count.unsigned_abs()))),
            _ => fail(
                rest,
                format!(
                    "invalid count in -COUNT specification on prefix '{}'",
                    lossy(prefix)
                ),
            ),
        };
    }
    let start = *rest;
    let Some(&(_, kind)) = SUFFIXES.iter().find(|(suffix, _)| eat(rest, suffix)) else {
        return Ok(None);
    };
    let second = SUFFIXES.iter().find(|(suffix, _)| {
        let mut after = *rest;
        eat(&mut after, "-") && eat(&mut after, suffix) && eat(&mut after, ":")
    });
    match (kind, second) {
        (Kind::Not | Kind::Label, Some((_, Kind::Not))) | (_, Some((_, Kind::Label))) => Ok(None),
        (Kind::Not, Some(_)) | (_, Some((_, Kind::Not))) => fail(
            start,
            format!("unsupported -NOT combo on prefix '{}'", lossy(prefix)),
        ),
        _ => Ok(Some(kind)),
    }
}

/// Reads `:` or `{LITERAL}:`, and says which.
fn parse_modifiers(rest: &mut &[u8]) -> Option<bool> {
    if eat(rest, ":") {
        return Some(false);
    }
    let mut more = eat(rest, "{").then_some(true)?;
    while more {
        *rest = rest.trim_ascii_start();
        eat(rest, "LITERAL").then_some(())?;
        *rest = rest.trim_ascii_start();
        more = eat(rest, ",");
    }
    eat(rest, "}:").then_some(true)
}
