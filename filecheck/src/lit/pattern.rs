//! Python's regular expressions, as lit's substitutions, filters and features use them.

use std::borrow::Cow;
use std::sync::OnceLock;

use fancy_regex::{Captures, Regex};

/// The longest result of a replacement, in bytes. It stops definitions that multiply.
const LONGEST: usize = 16 << 20;

/// A pattern that is compiled only once some text might match it. Suites define hundreds of
/// substitutions, and most of those are plain text or never occur.
#[derive(Debug)]
pub(super) struct Pattern {
    source: String,
    /// Text that every match contains.
    required: String,
    /// Whether a match is exactly `required`.
    is_literal: bool,
    regex: OnceLock<Result<Regex, String>>,
}

/// One character of a pattern, or an escape.
#[derive(Clone, Copy, PartialEq)]
enum Token {
    Literal(char),
    /// A backslash and a letter or digit.
    Escape(char),
    Operator(char),
    /// Anything between `[` and `]`, or `{` and `}`, that is not escaped.
    Enclosed(char),
}

impl Pattern {
    pub(super) fn new(source: &str) -> Self {
        let tokens = tokens(source);
        Pattern {
            source: source.to_owned(),
            required: required_text(&tokens, source),
            is_literal: tokens
                .iter()
                .all(|token| matches!(token, Token::Literal(_))),
            regex: OnceLock::new(),
        }
    }

    pub(super) fn source(&self) -> &str {
        &self.source
    }

    pub(super) fn is_match(&self, text: &str) -> Result<bool, String> {
        if self.is_literal {
            return Ok(text.contains(&self.required));
        }
        self.regex()?
            .is_match(text)
            .map_err(|error| self.invalid(&error))
    }

    /// Replaces every match, as `re.sub` does.
    pub(super) fn replace<'a>(
        &self,
        text: &'a str,
        template: &str,
    ) -> Result<Cow<'a, str>, String> {
        if !text.contains(&self.required) {
            return Ok(Cow::Borrowed(text));
        }
        if self.is_literal && !template.contains('\\') {
            check_length(
                text.matches(&self.required)
                    .count()
                    .saturating_mul(template.len()),
            )?;
            return Ok(Cow::Owned(text.replace(&self.required, template)));
        }
        let (mut replaced, mut position) = (String::new(), 0);
        for captures in self.regex()?.captures_iter(text) {
            let captures = captures.map_err(|error| self.invalid(&error))?;
            let whole = captures
                .get(0)
                .map_or(position..position, |whole| whole.range());
            replaced += &text[position..whole.start];
            expand(template, &captures, &mut replaced)
                .map_err(|cause| format!("the replacement `{template}` {cause}"))?;
            check_length(replaced.len())?;
            position = whole.end;
        }
        Ok(Cow::Owned(replaced + &text[position..]))
    }

    fn regex(&self) -> Result<&Regex, String> {
        let compile = || Regex::new(&translate(&self.source)).map_err(|error| self.invalid(&error));
        self.regex
            .get_or_init(compile)
            .as_ref()
            .map_err(String::clone)
    }

    fn invalid(&self, error: &fancy_regex::Error) -> String {
        format!(
            "cannot use the regular expression `{}`: {error}",
            self.source
        )
    }
}

fn check_length(length: usize) -> Result<(), String> {
    if length > LONGEST {
        Err(format!("the command grows past {} MiB", LONGEST >> 20))
    } else {
        Ok(())
    }
}

fn tokens(source: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut closer = None;
    let mut characters = source.chars();
    while let Some(character) = characters.next() {
        let starts_class = matches!(
            tokens[..],
            [.., Token::Operator('[')] | [.., Token::Operator('['), Token::Enclosed('^')]
        );
        tokens.push(match character {
            '\\' => match characters.next() {
                Some(letter) if letter.is_ascii_alphanumeric() => Token::Escape(letter),
                Some(other) => Token::Literal(other),
                None => Token::Operator('\\'),
            },
            ']' if starts_class => Token::Literal(']'),
            _ if closer == Some(character) => {
                closer = None;
                Token::Operator(character)
            }
            '[' | '&' | '~' if closer.is_some() => Token::Literal(character),
            _ if closer.is_some() => Token::Enclosed(character),
            '[' | '{' if character == '[' || starts_count(characters.as_str()) => {
                closer = Some(if character == '[' { ']' } else { '}' });
                Token::Operator(character)
            }
            '.' | '^' | '$' | '*' | '+' | '?' | '(' | ')' | '|' => Token::Operator(character),
            _ => Token::Literal(character),
        });
    }
    tokens
}

/// Python reads `{` as text unless a count follows, which is why `%{name}` works.
fn starts_count(rest: &str) -> bool {
    let after = rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == ',');
    after.len() < rest.len() && after.starts_with('}')
}

/// Respells a pattern for `fancy_regex`.
fn translate(source: &str) -> String {
    let mut translated = String::new();
    for token in tokens(source) {
        match token {
            // These follow `(?`, where they must stay bare; elsewhere they are plain anyway.
            Token::Literal(character @ '#') => translated.push(character),
            Token::Literal('-') if translated.ends_with("(?") => translated.push('-'),
            Token::Literal(character) => translated += &regex::escape(&character.to_string()),
            Token::Escape('Z') => translated += r"\z",
            Token::Escape(letter) => translated.extend(['\\', letter]),
            Token::Enclosed(',') if translated.ends_with('{') => translated += "0,",
            Token::Operator(character) | Token::Enclosed(character) => translated.push(character),
        }
    }
    translated
}

/// The longest run of plain characters outside all groups.
fn required_text(tokens: &[Token], source: &str) -> String {
    let has_flags = source
        .split("(?")
        .skip(1)
        .any(|rest| rest.starts_with(char::is_lowercase));
    let mut runs = vec![String::new()];
    let mut depth = 0;
    for (index, token) in tokens.iter().enumerate() {
        let is_optional = matches!(
            tokens.get(index + 1),
            Some(Token::Operator('?' | '*' | '{'))
        );
        match *token {
            Token::Literal(character) if depth == 0 && !is_optional => {
                runs.last_mut()
                    .into_iter()
                    .for_each(|run| run.push(character));
                continue;
            }
            Token::Operator('|') if depth == 0 => return String::new(),
            // The characters after these belong to the escape.
            Token::Escape('x' | 'u' | 'U' | 'N' | '0'..='9') => return String::new(),
            Token::Operator('(' | '[') => depth += 1,
            Token::Operator(')' | ']') => depth -= 1,
            _ => {}
        }
        runs.push(String::new());
    }
    runs.into_iter()
        .max_by_key(String::len)
        .filter(|_| !has_flags)
        .unwrap_or_default()
}

/// Appends `template` with its escapes and group references filled in.
fn expand(template: &str, captures: &Captures<'_, str>, output: &mut String) -> Result<(), String> {
    let mut rest = template;
    while let Some((text, escaped)) = rest.split_once('\\') {
        *output += text;
        let first = escaped.chars().next().ok_or("ends in a backslash")?;
        let digits = escaped
            .bytes()
            .take(2)
            .take_while(u8::is_ascii_digit)
            .count();
        let named = escaped
            .strip_prefix("g<")
            .and_then(|name| name.split_once('>'));
        if let Some((name, after)) = named.or((digits > 0).then(|| escaped.split_at(digits))) {
            let group = match name.parse() {
                Ok(index) if index < captures.len() => captures.get(index),
                Ok(_) => return Err(format!("refers to group {name}, which does not exist")),
                Err(_) => captures.name(name),
            };
            *output += group.map_or("", |group| group.as_str());
            rest = after;
            continue;
        }
        match control_character(first) {
            Some(control) => output.push(control),
            None if first.is_ascii_alphabetic() => {
                return Err(format!(
                    "has the unknown escape `\\{first}`; double the backslash"
                ));
            }
            None => output.extend(['\\', first]),
        }
        rest = &escaped[first.len_utf8()..];
    }
    *output += rest;
    Ok(())
}

/// What a backslash and `letter` stand for in Python and in `echo -e`.
pub(super) fn control_character(letter: char) -> Option<char> {
    "abfnrtv\\"
        .find(letter)
        .map(|index| char::from(b"\x07\x08\x0c\n\r\t\x0b\\"[index]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn replacement_follows_python() {
        for (pattern, template, text, expected) in [
            ("%{cc}", "gcc $1", "%{cc} x", "gcc $1 x"),
            (r"%\{a\}", r"\\n\n\.", "%{a}", "\\n\n\\."),
            (
                r"(?<!(\.|-|/|\<))\bopt\b(?!(-|\.))",
                "X",
                "opt llvm-opt opt.x <opt",
                "X llvm-opt opt.x <opt",
            ),
            (
                r"%lib\((?P<name>\w+)\)",
                r"lib\g<name>.\1",
                "%lib(m)",
                "libm.m",
            ),
            ("ab?c{,2}d", "X", "ad abccd", "X X"),
            ("(?i)abc", "X", "ABC", "X"),
            ("ab|cd", "X", "cd", "X"),
            (r"[]a[&-]+\Z", "X", "a ]&[-", "a X"),
            (r"\x41B", "X", "AB", "X"),
        ] {
            assert_eq!(
                Pattern::new(pattern).replace(text, template).unwrap(),
                expected,
                "{pattern}"
            );
        }
    }

    #[test]
    fn mistakes_are_errors() {
        assert!(
            Pattern::new("a(")
                .is_match("a")
                .unwrap_err()
                .contains("`a(`")
        );
        assert!(
            Pattern::new("a")
                .replace("a", r"\2")
                .unwrap_err()
                .contains("group 2")
        );
        assert!(
            Pattern::new("a")
                .replace("a", r"C:\dir")
                .unwrap_err()
                .contains(r"`\d`")
        );
    }
}
