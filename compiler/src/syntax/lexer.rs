//! Cuts text into tokens.

use sylvite_verifier::diag::{Sink, Span};

use super::MAX_ERRORS;
use super::diagnostics::{BadNumber, StrayCharacter, Unterminated};

/// Longer spellings come before their prefixes.
const PUNCTUATION: [&str; 49] = [
    "..=", "<<=", ">>=", "..", "::", "->", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+=",
    "-=", "*=", "/=", "%=", "&=", "|=", "^=", "**", "+", "-", "*", "/", "%", "&", "|", "^", "!",
    "~", "<", ">", "=", "(", ")", "[", "]", "{", "}", ",", ";", ":", ".", "?", "@", "\\",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum TokenKind {
    Word,
    Integer(i128),
    Float(f64),
    Text,
    Punctuation,
    /// Already reported.
    Invalid,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token<'a> {
    pub kind: TokenKind,
    pub text: &'a str,
    pub span: Span,
    /// The width of the blank before it, if it is the first token of its line.
    pub indent: Option<usize>,
    pub follows_blank: bool,
}

/// `whole` is the span of `text`.
pub(super) fn tokenize<'a>(text: &'a str, whole: Span, sink: &mut Sink) -> Vec<Token<'a>> {
    let mut lexer = Lexer {
        text,
        position: 0,
        whole,
        sink,
        tokens: Vec::new(),
    };
    while lexer
        .tokens
        .last()
        .is_none_or(|token| token.kind != TokenKind::End)
    {
        lexer.token();
    }
    lexer.tokens
}

struct Lexer<'a, 'b> {
    text: &'a str,
    position: usize,
    whole: Span,
    sink: &'b mut Sink,
    tokens: Vec<Token<'a>>,
}

impl<'a> Lexer<'a, '_> {
    fn rest(&self) -> &'a str {
        &self.text[self.position..]
    }

    fn span_from(&self, start: usize) -> Span {
        self.whole.slice(start..self.position)
    }

    fn skip_while(&mut self, wanted: impl Fn(char) -> bool) {
        self.position += self
            .rest()
            .find(|c| !wanted(c))
            .unwrap_or(self.rest().len());
    }

    fn token(&mut self) {
        let previous_end = self.position;
        self.skip_blanks();
        let blank = &self.text[previous_end..self.position];
        let line_start = blank
            .rfind(is_line_break)
            .map(|at| at + 1)
            .or(self.tokens.is_empty().then_some(0));
        if self.sink.error_count() >= MAX_ERRORS {
            self.position = self.text.len();
        }
        let start = self.position;
        let kind = self.kind();
        let span = if kind == TokenKind::End {
            self.whole.slice(previous_end..previous_end)
        } else {
            self.span_from(start)
        };
        self.tokens.push(Token {
            kind,
            text: &self.text[start..self.position],
            span,
            indent: line_start.map(|at| blank.len() - at),
            follows_blank: !blank.is_empty(),
        });
    }

    fn skip_blanks(&mut self) {
        loop {
            self.skip_while(char::is_whitespace);
            if self.rest().starts_with("//") {
                self.skip_while(|c| !is_line_break(c));
            } else if let Some(comment) = self.rest().strip_prefix("/*") {
                let end = comment.find("*/");
                if end.is_none() {
                    let at = self.whole.slice(self.position..self.position + 2);
                    self.sink.report(Unterminated {
                        at,
                        what: "comment",
                        closer: "*/",
                    });
                }
                self.position += 2 + end.map_or(comment.len(), |end| end + 2);
            } else {
                return;
            }
        }
    }

    fn kind(&mut self) -> TokenKind {
        let rest = self.rest();
        let Some(first) = rest.chars().next() else {
            return TokenKind::End;
        };
        if first.is_ascii_digit() || self.at_bare_fraction() {
            self.number()
        } else if first.is_alphabetic() || first == '_' {
            self.skip_while(is_word_part);
            TokenKind::Word
        } else if first == '"' {
            self.quoted()
        } else if let Some(spelling) = PUNCTUATION
            .iter()
            .find(|spelling| rest.starts_with(**spelling))
        {
            self.position += spelling.len();
            TokenKind::Punctuation
        } else {
            self.stray(first)
        }
    }

    /// Tells `.5` from the `.0` that picks an element of a tuple.
    fn at_bare_fraction(&self) -> bool {
        let ends_value = |token: &Token<'_>| {
            token.kind != TokenKind::Punctuation || matches!(token.text, ")" | "]")
        };
        self.rest().strip_prefix('.').is_some_and(starts_with_digit)
            && !self.tokens.last().is_some_and(ends_value)
    }

    fn number(&mut self) -> TokenKind {
        let start = self.position;
        let is_field = self.tokens.last().is_some_and(|token| token.text == ".");
        self.skip_while(is_word_part);
        let has_fraction = self
            .rest()
            .strip_prefix('.')
            .is_some_and(|after| !after.starts_with('.'));
        if has_fraction && !is_field {
            self.position += 1;
            self.skip_while(is_word_part);
        }
        let so_far = &self.text[start..self.position];
        let has_signed_exponent = self
            .rest()
            .strip_prefix(['+', '-'])
            .is_some_and(starts_with_digit);
        if has_signed_exponent && so_far.ends_with(['e', 'E']) && !so_far.starts_with("0x") {
            self.position += 1;
            self.skip_while(is_word_part);
        }
        let text = &self.text[start..self.position];
        parse_number(text).unwrap_or_else(|| {
            self.sink.report(BadNumber {
                at: self.span_from(start),
                text: text.chars().take(60).collect(),
            });
            TokenKind::Invalid
        })
    }

    fn quoted(&mut self) -> TokenKind {
        let start = self.position;
        self.position += 1;
        loop {
            self.skip_while(|c| !matches!(c, '"' | '\\') && !is_line_break(c));
            if self.rest().starts_with('"') {
                self.position += 1;
                return TokenKind::Text;
            }
            let Some(escaped) = self.rest().strip_prefix('\\') else {
                self.sink.report(Unterminated {
                    at: self.span_from(start),
                    what: "string",
                    closer: "\"",
                });
                return TokenKind::Invalid;
            };
            self.position += 1 + usize::from(escaped.starts_with(['"', '\\']));
        }
    }

    /// Skips the rest of the line, where more strays would only repeat the mistake.
    fn stray(&mut self, character: char) -> TokenKind {
        let at = self
            .whole
            .slice(self.position..self.position + character.len_utf8());
        let advice = match character {
            '#' => "comments start with `//`",
            '\'' | '“' | '”' | '‘' | '’' | '`' => {
                "strings go between straight double quotes"
            }
            '−' | '–' | '—' => "the minus sign is `-`",
            _ => "remove it",
        };
        self.sink.report(StrayCharacter {
            at,
            character: character.escape_debug().to_string(),
            advice,
        });
        self.position += character.len_utf8();
        self.skip_while(|c| !is_line_break(c) && (character == '#' || !matches!(c, '{' | '}')));
        TokenKind::Invalid
    }
}

fn is_line_break(c: char) -> bool {
    matches!(c, '\n' | '\r')
}

/// Combining accents are included, since some systems save `é` as two characters.
fn is_word_part(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || ('\u{300}'..='\u{36f}').contains(&c)
}

fn starts_with_digit(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}

fn parse_number(text: &str) -> Option<TokenKind> {
    let digits = text.replace('_', "");
    let integer = |digits: &str, radix| {
        u64::from_str_radix(digits, radix)
            .ok()
            .map(|n| TokenKind::Integer(n.into()))
    };
    if let Some(hex) = digits.strip_prefix("0x") {
        integer(hex, 16)
    } else if let Some(binary) = digits.strip_prefix("0b") {
        integer(binary, 2)
    } else if digits.bytes().all(|byte| byte.is_ascii_digit()) {
        integer(&digits, 10)
    } else {
        // C's `0.5f` is common in ported code.
        let value: f64 = digits.strip_suffix('f').unwrap_or(&digits).parse().ok()?;
        value.is_finite().then_some(TokenKind::Float(value))
    }
}

/// The value of a [`TokenKind::Text`]. Only `\"` and `\\` are escapes, so Windows paths survive.
pub(super) fn unquote(text: &str) -> String {
    let pieces = text[1..text.len() - 1].split("\\\\");
    pieces
        .map(|piece| piece.replace("\\\"", "\""))
        .collect::<Vec<_>>()
        .join("\\")
}
