//! Cuts source text of any language into tokens and lines, and puts edits into it.

use std::ops::Range;

/// Some bytes of a text.
pub(super) type Span = Range<usize>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Class {
    Word,
    /// A word with a sign before it, as in `%0` or `@main`.
    Name,
    Number,
    Text,
    Mark,
}

#[derive(Clone, Debug)]
pub(super) struct Token {
    pub class: Class,
    pub range: Span,
}

pub(super) const BRACKETS: [[u8; 2]; 4] = [*b"()", *b"[]", *b"{}", *b"<>"];

pub(super) fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

/// White space belongs to no token.
pub(super) fn tokens(text: &[u8]) -> Vec<Token> {
    let mut tokens = Vec::with_capacity(text.len() / 3);
    let mut at = 0;
    while let Some(rest @ [first, ..]) = text.get(at..) {
        let word = |from: usize| {
            from + rest[from..]
                .iter()
                .take_while(|&&byte| is_word_byte(byte))
                .count()
        };
        let (class, length) = match rest {
            _ if first.is_ascii_whitespace() => {
                at += 1;
                continue;
            }
            [b'0'..=b'9', ..] => match rest[word(0)..] {
                [b'.', b'0'..=b'9', ..] => (Class::Number, word(word(0) + 1)),
                _ => (Class::Number, word(0)),
            },
            _ if is_word_byte(*first) => (Class::Word, word(0)),
            [b'%' | b'@' | b'^' | b'#' | b'$' | b'!', next, ..] if is_word_byte(*next) => {
                (Class::Name, word(1))
            }
            [b'"', inner @ ..] => match memchr::memchr2(b'"', b'\n', inner) {
                Some(end) if inner[end] == b'"' => (Class::Text, end + 2),
                _ => (Class::Mark, 1),
            },
            [b'-' | b'=', b'>', ..] | [b'<' | b'>' | b'=' | b'!', b'=', ..] | [b'.', b'.', ..] => {
                (Class::Mark, 2)
            }
            _ => (Class::Mark, 1),
        };
        tokens.push(Token {
            class,
            range: at..at + length,
        });
        at += length;
    }
    tokens
}

/// Each line with its newline.
pub(super) fn lines(text: &[u8]) -> Vec<Span> {
    let lines = text.split_inclusive(|&byte| byte == b'\n');
    lines
        .scan(0, |start, line| {
            Some(std::mem::replace(start, *start + line.len())..*start)
        })
        .collect()
}

/// Spans of a text, each with what takes its place.
pub(super) type Edit = Vec<(Span, Vec<u8>)>;

/// Gives `None` if two of the spans overlap.
pub(super) fn apply(text: &[u8], mut edit: Edit) -> Option<Vec<u8>> {
    edit.sort_by_key(|(span, _)| (span.start, span.end));
    let mut edited = Vec::with_capacity(text.len());
    let mut at = 0;
    for (span, replacement) in edit {
        edited.extend_from_slice(text.get(at..span.start)?);
        edited.extend_from_slice(&replacement);
        at = span.end;
    }
    edited.extend_from_slice(text.get(at..)?);
    Some(edited)
}

pub(super) fn covers(outer: &Span, inner: &Span) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}
