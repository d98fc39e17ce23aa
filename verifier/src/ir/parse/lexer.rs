//! Splits text into tokens.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Word,
    /// `@name`
    Symbol,
    /// `#name`
    Hash,
    /// `%name`
    Percent,
    /// `^name`
    Caret,
    /// `!name`
    Bang,
    Integer,
    Float,
    String,
    Punctuation,
    End,
    /// Text that starts no token, with MLIR's message for it.
    Invalid(Flaw),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Flaw {
    Character,
    Ellipsis,
    Name(u8),
    OpenString,
    Escape,
}

impl Flaw {
    pub(crate) fn message(self) -> &'static str {
        match self {
            Self::Character => "unexpected character",
            Self::Ellipsis => "expected three consecutive dots for an ellipsis",
            Self::Name(b'@') => "@ identifier expected to start with letter or '_'",
            Self::Name(b'#') => "invalid attribute name",
            Self::Name(b'%') => "invalid SSA name",
            Self::Name(b'^') => "invalid block name",
            Self::Name(_) => "invalid type identifier",
            Self::OpenString => "expected '\"' in string literal",
            Self::Escape => "unknown escape in string literal",
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub kind: Kind,
    pub start: usize,
    pub end: usize,
}

const DIGIT: u8 = 1;
const HEX: u8 = 2;
const WORD: u8 = 4;
const SUFFIX: u8 = 8;
const BLANK: u8 = 16;

static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0u8;
    while byte < 128 {
        classes[byte as usize] = match byte {
            b'0'..=b'9' => DIGIT | HEX | WORD | SUFFIX,
            b'a'..=b'f' | b'A'..=b'F' => HEX | WORD | SUFFIX,
            b'g'..=b'z' | b'G'..=b'Z' | b'_' | b'$' | b'.' => WORD | SUFFIX,
            b'-' => SUFFIX,
            b' ' | b'\t' | b'\n' | b'\r' | 0 => BLANK,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[inline]
fn skip(text: &[u8], mut at: usize, class: u8) -> usize {
    while at < text.len() && CLASSES[text[at] as usize] & class != 0 {
        at += 1;
    }
    at
}

/// Whether `name` needs no quotes as a keyword, an attribute's name or a symbol.
pub(in crate::ir) fn is_word(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && skip(name.as_bytes(), 0, WORD) == name.len()
}

/// The first byte at or after `at` that is neither blank nor in a comment.
#[inline]
pub(super) fn skip_trivia(text: &[u8], mut at: usize) -> usize {
    loop {
        at = skip(text, at, BLANK);
        if text.get(at) != Some(&b'/') || text.get(at + 1) != Some(&b'/') {
            return at;
        }
        at = memchr::memchr2(b'\n', b'\r', &text[at..]).map_or(text.len(), |length| at + length);
    }
}

/// The first token at or after `at`.
#[inline]
pub(super) fn lex(text: &[u8], at: usize) -> Token {
    let start = skip_trivia(text, at);
    let Some(&first) = text.get(start) else {
        return Token {
            kind: Kind::End,
            start,
            end: start,
        };
    };
    let (rest, next) = (&text[start + 1..], start + 1);
    let (kind, end) = match first {
        b'a'..=b'z' | b'A'..=b'Z' | b'_' => (Kind::Word, skip(text, next, WORD)),
        b'%' => prefixed(text, start, Kind::Percent),
        b'0'..=b'9' => number(text, start),
        b'-' if rest.starts_with(b">") => (Kind::Punctuation, start + 2),
        b'{' if rest.starts_with(b"-#") => (Kind::Punctuation, start + 3),
        b'#' if rest.starts_with(b"-}") => (Kind::Punctuation, start + 3),
        b'.' if rest.starts_with(b"..") => (Kind::Punctuation, start + 3),
        b':' | b',' | b'(' | b')' | b'{' | b'}' | b'[' | b']' | b'<' | b'>' | b'=' | b'+'
        | b'*' | b'-' | b'?' | b'|' => (Kind::Punctuation, next),
        b'#' => prefixed(text, start, Kind::Hash),
        b'^' => prefixed(text, start, Kind::Caret),
        b'!' => prefixed(text, start, Kind::Bang),
        b'"' => string(text, next, Kind::String),
        b'@' => match rest.first() {
            Some(b'"') => string(text, start + 2, Kind::Symbol),
            Some(b'a'..=b'z' | b'A'..=b'Z' | b'_') => (Kind::Symbol, skip(text, next, WORD)),
            _ => (Kind::Invalid(Flaw::Name(first)), next),
        },
        b'.' => (Kind::Invalid(Flaw::Ellipsis), next),
        _ => {
            let continuation = rest.iter().take_while(|&&byte| byte & 0xc0 == 0x80).count();
            (Kind::Invalid(Flaw::Character), next + continuation)
        }
    };
    Token { kind, start, end }
}

#[inline]
fn prefixed(text: &[u8], start: usize, kind: Kind) -> (Kind, usize) {
    let class = if text.get(start + 1).is_some_and(u8::is_ascii_digit) {
        DIGIT
    } else {
        SUFFIX
    };
    match skip(text, start + 1, class) {
        end if end == start + 1 => (Kind::Invalid(Flaw::Name(text[start])), end),
        end => (kind, end),
    }
}

fn number(text: &[u8], start: usize) -> (Kind, usize) {
    if text[start..].starts_with(b"0x") && text.get(start + 2).is_some_and(u8::is_ascii_hexdigit) {
        return (Kind::Integer, skip(text, start + 2, HEX));
    }
    let end = skip(text, start, DIGIT);
    if text.get(end) != Some(&b'.') {
        return (Kind::Integer, end);
    }
    let end = skip(text, end + 1, DIGIT);
    match text[end..] {
        [b'e' | b'E', b'0'..=b'9', ..] | [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => {
            (Kind::Float, skip(text, end + 2, DIGIT))
        }
        _ => (Kind::Float, end),
    }
}

fn string(text: &[u8], mut at: usize, kind: Kind) -> (Kind, usize) {
    loop {
        at += match text[at..] {
            [b'"', ..] => return (kind, at + 1),
            [] | [b'\n' | 0x0b | 0x0c, ..] => return (Kind::Invalid(Flaw::OpenString), at),
            [b'\\', b'"' | b'\\' | b'n' | b't', ..] => 2,
            [b'\\', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => 3,
            [b'\\', ..] => return (Kind::Invalid(Flaw::Escape), at + 1),
            _ => 1,
        };
    }
}

/// A byte that is not UTF-8 is kept in a string as the private-use character this far above it.
const RAW_BYTES: u32 = 0x10_ff00;

/// The contents of a string token.
pub(super) fn unquote(token: &str) -> String {
    let inner = &token[1..token.len() - 1];
    if !inner.contains('\\') {
        return inner.to_owned();
    }
    let (mut bytes, mut rest) = (Vec::new(), inner);
    while let Some((plain, escape)) = rest.split_once('\\') {
        bytes.extend(plain.bytes());
        let (byte, length) = match escape.as_bytes()[0] {
            b'n' => (b'\n', 1),
            b't' => (b'\t', 1),
            byte @ (b'"' | b'\\') => (byte, 1),
            _ => (u8::from_str_radix(&escape[..2], 16).unwrap_or_default(), 2),
        };
        bytes.push(byte);
        rest = &escape[length..];
    }
    bytes.extend(rest.bytes());
    let raw = |&byte: &u8| char::from_u32(RAW_BYTES + u32::from(byte));
    let chunks = bytes.utf8_chunks();
    chunks
        .flat_map(|chunk| {
            chunk
                .valid()
                .chars()
                .chain(chunk.invalid().iter().filter_map(raw))
        })
        .collect()
}

/// The bytes that a string attribute stands for.
pub fn string_bytes(text: &str) -> Vec<u8> {
    let mut bytes = Vec::with_capacity(text.len());
    for character in text.chars() {
        match u32::from(character).checked_sub(RAW_BYTES) {
            Some(raw @ 0x80..) => bytes.push(raw as u8),
            _ => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    bytes
}
