//! Cuts source text of any language into tokens, lines and bracketed groups.

use std::ops::Range;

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
    pub range: Range<usize>,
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
pub(super) fn lines(text: &[u8]) -> Vec<Range<usize>> {
    let lines = text.split_inclusive(|&byte| byte == b'\n');
    lines
        .scan(0, |start, line| {
            Some(std::mem::replace(start, *start + line.len())..*start)
        })
        .collect()
}

/// Each balanced group with its brackets, outer ones first. A `<` with no `>` is passed over.
pub(super) fn groups(text: &[u8], tokens: &[Token]) -> Vec<Range<usize>> {
    let (mut groups, mut open): (Vec<Range<usize>>, Vec<usize>) = (Vec::new(), Vec::new());
    for token in tokens.iter().filter(|token| token.range.len() == 1) {
        let at = token.range.start;
        if BRACKETS.iter().any(|pair| pair[0] == text[at]) {
            open.push(at);
        } else if let Some(&[opener, closer]) = BRACKETS.iter().find(|pair| pair[1] == text[at]) {
            while closer != b'>' && open.pop_if(|start| text[*start] == b'<').is_some() {}
            groups.extend(
                open.pop_if(|start| text[*start] == opener)
                    .map(|start| start..at + 1),
            );
        }
    }
    groups.sort_by_key(|group| group.start);
    groups
}

/// `text` with `range` replaced.
pub(super) fn splice(text: &[u8], range: Range<usize>, replacement: &[u8]) -> Vec<u8> {
    [&text[..range.start], replacement, &text[range.end..]].concat()
}
