//! Finds the comments, the preprocessing directives and the possible macro calls of a C-like file.

use std::ops::Range;

/// Ranges are bytes of the text.
pub(super) enum Token {
    Comment(Range<usize>),
    /// Follows the comments on its line. The range starts after the `#`.
    Directive(Range<usize>),
    /// A name with arguments in parentheses, over several lines.
    Call {
        name: Range<usize>,
        end: usize,
        has_directive: bool,
    },
}

/// Directives that take the rest of their line as it stands, comments included.
const VERBATIM: [&str; 3] = ["error", "warning", "pragma mark"];

pub(super) fn tokens(text: &str) -> Vec<Token> {
    let bytes = text.as_bytes();
    let mut tokens = Vec::new();
    let mut directive = None;
    let mut is_line_start = true;
    let mut last_name = None;
    let mut open_calls: Vec<(Option<Range<usize>>, usize, usize)> = Vec::new();
    let mut last_directive = 0;
    let mut newlines = 0;
    let mut at = text.len() - text.trim_start_matches('\u{feff}').len();
    while let Some(&byte) = bytes.get(at) {
        let rest = &bytes[at..];
        if let Some(length) = comment_length(rest) {
            tokens.push(Token::Comment(at..at + length));
            newlines += usize::from(rest[..length].contains(&b'\n'));
            at += length;
            continue;
        }
        if let Some(length) = splice_length(rest) {
            newlines += 1;
            at += length;
            continue;
        }
        if byte == b'\n' {
            tokens.extend(directive.take().map(|start| Token::Directive(start..at)));
            is_line_start = true;
            newlines += 1;
        }
        if byte.is_ascii_whitespace() {
            at += 1;
            continue;
        }
        let name = last_name.take();
        let mut length = 1;
        match byte {
            b'#' if is_line_start => {
                directive = Some(at + 1);
                last_directive = at;
                let words = text[at + 1..].trim_start_matches([' ', '\t']);
                if VERBATIM.iter().any(|name| words.starts_with(name)) {
                    length = line_length(rest);
                }
            }
            b'"' => {
                let prefix = name.filter(|name: &Range<usize>| name.end == at);
                let is_raw =
                    prefix.is_some_and(|it| matches!(&text[it], "R" | "LR" | "uR" | "UR" | "u8R"));
                let raw = is_raw.then(|| raw_string_length(&text[at..])).flatten();
                length = raw.unwrap_or_else(|| quoted_length(rest));
                newlines += usize::from(rest[..length].contains(&b'\n'));
            }
            b'\'' => length = quoted_length(rest),
            b'0'..=b'9' => length = number_length(rest),
            b'(' if directive.is_none() => open_calls.push((name, newlines, at)),
            b')' if directive.is_none() => {
                if let Some((Some(name), opened, start)) = open_calls.pop()
                    && opened < newlines
                {
                    tokens.push(Token::Call {
                        name,
                        end: at,
                        has_directive: last_directive > start,
                    });
                }
            }
            _ if is_in_name(byte) => {
                length = rest.iter().take_while(|&&byte| is_in_name(byte)).count();
                last_name = Some(at..at + length);
            }
            _ => {}
        }
        is_line_start = false;
        at += length;
    }
    tokens.extend(directive.map(|start| Token::Directive(start..text.len())));
    tokens
}

/// For a language without the preprocessor, whose comments run from `opener` to the line's end.
pub(super) fn line_comments(text: &str, opener: &str) -> Vec<Token> {
    let mut start = 0;
    let mut tokens = Vec::new();
    for line in text.split_inclusive('\n') {
        let end = start + line.trim_end().len();
        tokens.extend(
            line.trim_end()
                .find(opener)
                .map(|at| Token::Comment(start + at..end)),
        );
        start += line.len();
    }
    tokens
}

fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

/// Of a backslash that joins its line to the next.
fn splice_length(rest: &[u8]) -> Option<usize> {
    let after = rest.strip_prefix(b"\\")?;
    let blanks = after
        .iter()
        .take_while(|byte| b" \t\r".contains(byte))
        .count();
    (after.get(blanks) == Some(&b'\n')).then_some(blanks + 2)
}

/// Up to the line end that no backslash continues.
fn line_length(rest: &[u8]) -> usize {
    let mut at = 0;
    while at < rest.len() && rest[at] != b'\n' && !rest[at..].starts_with(b"\r\n") {
        at += splice_length(&rest[at..]).unwrap_or(1);
    }
    at
}

fn comment_length(rest: &[u8]) -> Option<usize> {
    match rest {
        [b'/', b'/', ..] => Some(line_length(rest)),
        [b'/', b'*', inside @ ..] => {
            Some(memchr::memmem::find(inside, b"*/").map_or(rest.len(), |end| end + 4))
        }
        _ => None,
    }
}

/// A literal that is never closed ends with its line.
fn quoted_length(rest: &[u8]) -> usize {
    let mut at = 1;
    while let Some(&byte) = rest.get(at) {
        match byte {
            b'\n' => return at,
            b'\\' => at += splice_length(&rest[at..]).unwrap_or(2),
            _ if byte == rest[0] => return at + 1,
            _ => at += 1,
        }
    }
    rest.len()
}

fn raw_string_length(rest: &str) -> Option<usize> {
    const LONGEST_DELIMITER: usize = 16;
    let open = rest
        .bytes()
        .take(LONGEST_DELIMITER + 2)
        .position(|byte| byte == b'(')?;
    let closer = format!("){}\"", &rest[1..open]);
    Some(rest.find(&closer)? + closer.len())
}

/// The quotes in `1'000'000` open no literal.
fn number_length(rest: &[u8]) -> usize {
    let is_separator =
        |at: usize| rest[at] == b'\'' && rest.get(at + 1).is_some_and(|&next| is_in_name(next));
    (0..rest.len())
        .take_while(|&at| is_in_name(rest[at]) || rest[at] == b'.' || is_separator(at))
        .count()
}
