//! Cuts C, C++, Rust and Python into the words, string literals and marks that sites are made of.

use std::path::Path;

use logos::{Lexer, Logos, Skip};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Language {
    /// C++ too.
    C,
    Rust,
    Python,
}

impl Language {
    pub(super) fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "c" | "cc" | "cpp" | "cxx" | "c++" | "h" | "hh" | "hpp" | "hxx" | "inc" | "inl"
            | "ipp" | "cu" => Some(Self::C),
            "rs" => Some(Self::Rust),
            "py" | "pyx" => Some(Self::Python),
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A name, a keyword or a number.
    Word,
    /// A string or character literal, with its prefix and quotes.
    Text,
    Mark,
}

#[derive(Debug)]
pub(super) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub line: usize,
    /// The index of the token after this one or, if it opens a bracket, after the closing one.
    pub next: usize,
}

#[derive(Logos)]
#[logos(skip r"[ \t\r\n\f\\]+")]
#[logos(skip(r"//[^\n]*", allow_greedy = true))]
#[logos(skip r"/\*[^*]*\*+([^/*][^*]*\*+)*/")]
#[logos(skip(r"#[ \t]*if[ \t]+0", disabled_code))]
enum C {
    #[regex(r"[A-Za-z_][A-Za-z_0-9]*|[0-9]('?[A-Za-z_0-9])*", |_| Kind::Word)]
    #[regex(r#"(u8|[uUL])?"([^"\\\n]|\\\r?(.|\n))*""#, |_| Kind::Text)]
    #[regex(r"'([^'\\\n]|\\.[A-Za-z0-9]*)'", |_| Kind::Text)]
    #[regex(r#"(u8|[uUL])?R"[A-Za-z_0-9]*\("#, raw_c_string)]
    #[regex(r"<<|::|->|[=!<>+]=", |_| Kind::Mark)]
    Token(Kind),
}

#[derive(Logos)]
#[logos(skip r"[ \t\r\n\f]+")]
#[logos(skip(r"//[^\n]*", allow_greedy = true))]
#[logos(skip(r"/\*", nested_comment))]
enum Rust {
    #[regex(r"[A-Za-z_0-9]+", |_| Kind::Word)]
    #[regex(r#""([^"\\]|\\(.|\n))*""#, |_| Kind::Text)]
    #[regex(r"'([^'\\\n]|\\.[A-Za-z0-9{}]*)'", |_| Kind::Text)]
    #[regex(r#"[bc]?r#*""#, raw_rust_string)]
    #[regex(r"::|->|=>|[=!<>+]=", |_| Kind::Mark)]
    Token(Kind),
}

#[derive(Logos)]
#[logos(skip r"[ \t\r\n\f\\]+")]
#[logos(skip(r"#[^\n]*", allow_greedy = true))]
enum Python {
    #[regex(r"[A-Za-z_0-9]+", |_| Kind::Word)]
    #[regex(r#"[bfruBFRU]{0,2}("|'|"""|''')"#, python_string)]
    #[regex(r"->|[=!<>+]=", |_| Kind::Mark)]
    Token(Kind),
}

/// Takes the text up to and including `closer`, or all of it.
fn take_through<'a, T: Logos<'a, Source = str>>(lexer: &mut Lexer<'a, T>, closer: &str) -> Kind {
    let rest = lexer.remainder();
    lexer.bump(rest.find(closer).map_or(rest.len(), |at| at + closer.len()));
    Kind::Text
}

fn raw_c_string(lexer: &mut Lexer<'_, C>) -> Kind {
    let opener = lexer.slice().trim_end_matches('(');
    let delimiter = opener.rsplit('"').next().unwrap_or_default();
    take_through(lexer, &format!("){delimiter}\""))
}

fn raw_rust_string(lexer: &mut Lexer<'_, Rust>) -> Kind {
    let hashes = "#".repeat(lexer.slice().matches('#').count());
    take_through(lexer, &format!("\"{hashes}"))
}

fn python_string(lexer: &mut Lexer<'_, Python>) -> Kind {
    let opener = lexer.slice();
    let closer = opener.trim_start_matches(char::is_alphabetic).as_bytes();
    let is_formatted = opener.contains(['f', 'F']);
    let rest = lexer.remainder().as_bytes();
    let mut at = 0;
    // A field of an f-string may hold the string's own quotation mark.
    let mut open_fields = 0_usize;
    while at < rest.len() && (open_fields > 0 || !rest[at..].starts_with(closer)) {
        match rest[at..] {
            [b'\n', ..] if closer.len() == 1 => break,
            [b'\\', b'\r', b'\n', ..] => at += 2,
            [b'\\', ..] => at += 1,
            [b'{', b'{', ..] if open_fields == 0 => at += 1,
            [b'{', ..] if is_formatted => open_fields += 1,
            [b'}', ..] => open_fields = open_fields.saturating_sub(1),
            _ => {}
        }
        at += 1;
    }
    lexer.bump(lexer.remainder().ceil_char_boundary(at + closer.len()));
    Kind::Text
}

fn nested_comment(lexer: &mut Lexer<'_, Rust>) -> Skip {
    let rest = lexer.remainder().as_bytes();
    let mut depth = 1;
    let mut at = 0;
    while depth > 0 && at < rest.len() {
        let change = match rest[at..] {
            [b'/', b'*', ..] => 1,
            [b'*', b'/', ..] => -1,
            _ => 0,
        };
        depth += change;
        at += 1 + usize::from(change != 0);
    }
    lexer.bump(at);
    Skip
}

/// Passes over the first branch of `#if 0`.
fn disabled_code(lexer: &mut Lexer<'_, C>) -> Skip {
    let mut depth = 0;
    for line in lexer.remainder().split_inclusive('\n') {
        match line.trim_start().strip_prefix('#').map(str::trim_start) {
            Some(directive) if directive.starts_with("if") => depth += 1,
            Some(directive) if directive.starts_with("endif") && depth > 0 => depth -= 1,
            Some(directive) if directive.starts_with("error") => {}
            Some(directive) if directive.starts_with('e') && depth == 0 => break,
            _ => {}
        }
        lexer.bump(line.len());
    }
    Skip
}

pub(super) fn tokens(source: &str, language: Language) -> Vec<Token<'_>> {
    match language {
        Language::C => collect(source, |C::Token(kind)| kind),
        Language::Rust => collect(source, |Rust::Token(kind)| kind),
        Language::Python => collect(source, |Python::Token(kind)| kind),
    }
}

/// Any character that no rule takes is a mark.
fn collect<'a, T>(source: &'a str, kind: fn(T) -> Kind) -> Vec<Token<'a>>
where
    T: Logos<'a, Source = str, Extras = ()>,
{
    let mut tokens: Vec<Token<'a>> = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    let mut line = 1;
    let mut counted = 0;
    for (token, span) in T::lexer(source).spanned() {
        line += memchr::memchr_iter(b'\n', &source.as_bytes()[counted..span.start]).count();
        counted = span.start;
        let text = &source[span];
        let next = tokens.len() + 1;
        if matches!(text, "(" | "[" | "{") {
            open.push(tokens.len());
        } else if let Some(opener) = open.pop_if(|opener| {
            matches!(
                (tokens[*opener].text, text),
                ("(", ")") | ("[", "]") | ("{", "}")
            )
        }) {
            tokens[opener].next = next;
        }
        tokens.push(Token {
            kind: token.map_or(Kind::Mark, kind),
            text,
            line,
            next,
        });
    }
    tokens
}

/// The characters that a literal stands for.
pub(super) fn unquote(literal: &str, language: Language) -> String {
    let (prefix, quoted) = literal.split_at(literal.find(['"', '\'']).unwrap_or(0));
    let quoted = quoted.trim_end_matches('#');
    let is_triple = quoted.starts_with("\"\"\"") || quoted.starts_with("'''");
    let quotes = if is_triple && language == Language::Python {
        3
    } else {
        1
    };
    let body = quoted.get(quotes..quoted.len().saturating_sub(quotes));
    let body = body.unwrap_or_default().replace("\r\n", "\n");
    match (prefix.contains(['r', 'R']), language) {
        (false, _) => unescape(&body, language),
        (true, Language::C) => {
            let inner = body.split_once('(').and_then(|(_, it)| it.rsplit_once(')'));
            inner.unwrap_or_default().0.to_owned()
        }
        (true, _) => body,
    }
}

fn unescape(mut rest: &str, language: Language) -> String {
    let mut text = String::new();
    while let Some((plain, escaped)) = rest.split_once('\\') {
        text += plain;
        let mut characters = escaped.chars();
        let first = characters.next();
        rest = characters.as_str();
        match first {
            Some('n') => text.push('\n'),
            Some('t') => text.push('\t'),
            Some('\n') if language == Language::Rust => rest = rest.trim_start(),
            None | Some('\n' | 'r' | '0') => {}
            Some(letter @ ('x' | 'u')) => {
                let length = match rest.strip_prefix('{') {
                    Some(braced) => braced.find('}').map_or(0, |end| end + 2),
                    None if letter == 'x' => 2,
                    None => 4,
                };
                let (digits, after) = rest.split_at_checked(length).unwrap_or(("", rest));
                let code = u32::from_str_radix(digits.trim_matches(['{', '}']), 16);
                text.extend(code.ok().and_then(char::from_u32));
                rest = after;
            }
            Some(other) => text.push(other),
        }
    }
    text + rest
}
